/**
 * Pure changes to a lane: one AU's intervals, sorted and without overlaps. Frames `onset` to `offset`
 * are both included, and present intervals that touch are the parts of one event.
 *
 * @typedef {object} Interval
 * @property {string} au
 * @property {number} onset
 * @property {number} offset
 * @property {string} state
 * @property {string} intensity
 * @property {string} side
 * @property {number | null} apex
 * @property {string} provenance
 * @typedef {readonly Interval[]} Lane
 * @typedef {[number, number]} Span
 */
import { firstWhere } from "../numbers.js";

export const PRESENT = "present";
export const UNSCORABLE = "unscorable";
export const NOT_CODED = "not coded";

/** @param {string} au @param {number} onset @param {number} offset @param {Partial<Interval>} [more] @returns {Interval} */
export function interval(au, onset, offset, more) {
  return { au, onset, offset, state: PRESENT, intensity: "", side: "", apex: null, provenance: "drawn", ...more };
}

/** @param {Interval} i */
export const isSuggested = (i) => i.provenance === "suggested";

/** The interval after a coder's change. What came from a model becomes corrected.
 * @param {Interval} original @param {Partial<Interval>} changes @returns {Interval} */
export function changed(original, changes) {
  const i = { ...original, ...changes };
  if (identity(i) === identity(original)) return original;
  const apex = i.apex !== null && i.onset <= i.apex && i.apex <= i.offset ? i.apex : null;
  return { ...i, apex, provenance: i.provenance === "drawn" ? "drawn" : "corrected" };
}

/** Intervals are identified by value. @param {Interval} i */
export const identity = (i) => [i.au, i.onset, i.offset, i.state, i.intensity, i.side, i.apex, i.provenance].join("|");

/** The index of the first interval that ends at or after the frame. @param {Lane} lane @param {number} frame */
export const indexFrom = (lane, frame) => firstWhere(lane.length, (n) => lane[n].offset >= frame);

/** @param {Lane} lane @param {number} first @param {number} last */
export function overlapping(lane, first, last) {
  return lane.slice(
    indexFrom(lane, first),
    firstWhere(lane.length, (n) => lane[n].onset > last),
  );
}

/** @param {Lane} lane @param {number} frame @returns {Interval | undefined} */
export const intervalAt = (lane, frame) => overlapping(lane, frame, frame)[0];

/** @param {Interval | undefined} before @param {Interval | undefined} after */
export const touching = (before, after) =>
  !!before && !!after && before.offset + 1 === after.onset && before.state === after.state;

/** The first and last frame of the event on this frame. @param {Lane} lane @param {number} frame @returns {Span | null} */
export function eventAt(lane, frame) {
  if (!intervalAt(lane, frame)) return null;
  let first = indexFrom(lane, frame);
  let last = first;
  while (touching(lane[first - 1], lane[first])) first--;
  while (touching(lane[last], lane[last + 1])) last++;
  return [lane[first].onset, lane[last].offset];
}

/** The parts of a lane that lie in the range. @param {Lane} lane @param {number} first @param {number} last */
export function within(lane, first, last) {
  return overlapping(lane, first, last).map((i) =>
    first <= i.onset && i.offset <= last
      ? i
      : changed(i, { onset: Math.max(i.onset, first), offset: Math.min(i.offset, last) }),
  );
}

/** @param {Lane} lane @param {number} first @param {number} last @param {Lane} inside @returns {Lane} */
function replace(lane, first, last, inside) {
  return [...within(lane, -Infinity, first - 1), ...inside, ...within(lane, last + 1, Infinity)];
}

/** @param {Lane} lane @param {number} first @param {number} last */
export const erase = (lane, first, last) => replace(lane, first, last, []);

/** Put an interval over whatever lies under it. That some frames cannot be scored is no verdict on the rest of a
 * suggestion, which stays one. @param {Lane} lane @param {Interval} cover @returns {Lane} */
export function paint(lane, cover) {
  const painted = replace(lane, cover.onset, cover.offset, [cover]);
  if (cover.state === PRESENT) return painted;
  const cut = overlapping(lane, cover.onset, cover.offset).filter(isSuggested);
  return painted.map((i) => (i !== cover && intervalAt(cut, i.onset) ? { ...i, provenance: "suggested" } : i));
}

/** An event whose ends the coder gave. It takes the place of the suggestions that it overlaps, and joins none.
 * @param {Lane} lane @param {Interval} event @returns {Lane} */
export function markEvent(lane, event) {
  const { onset, offset, intensity, side, apex } = event;
  const rest = reject(lane, onset, offset);
  const provenance = rest.length < lane.length ? "corrected" : "drawn";
  const own = rest.filter((i) => !isSuggested(i));
  const style = { ...(intensity && { intensity }), ...(side && { side }) };
  const marked = restyle(mark(own, { ...event, apex: null, provenance }), onset, offset, style);
  const peaks = apex !== null && onset <= apex && apex <= offset && intervalAt(marked, apex)?.apex !== apex;
  const whole = [...(peaks ? toggleApex(marked, apex) : marked), ...rest.filter(isSuggested)];
  return whole.sort((a, b) => a.onset - b.onset);
}

/** @param {Interval} a @param {Interval} b @returns {Interval} */
function joined(a, b) {
  return changed(a.provenance === "drawn" ? b : a, {
    onset: a.onset,
    offset: b.offset,
    intensity: a.intensity > b.intensity ? a.intensity : b.intensity,
    side: a.side || b.side,
    apex: a.apex ?? b.apex,
  });
}

/** Join neighbours that say the same, but only around a change, so that splits elsewhere stay.
 * @param {Lane} lane @param {number} first @param {number} last @returns {Lane} */
function tidy(lane, first, last) {
  /** @type {Interval[]} */
  const result = [];
  for (const b of lane) {
    const a = result[result.length - 1];
    const near = b.onset >= first && b.onset <= last + 1 && touching(a, b);
    if (near && a.intensity === b.intensity && a.side === b.side && (a.apex === null || b.apex === null)) {
      result[result.length - 1] = joined(a, b);
    } else result.push(b);
  }
  return result;
}

/** The stretches of a range that none of these intervals covers.
 * @param {readonly {onset: number, offset: number}[]} inside @param {number} first @param {number} last @returns {Span[]} */
export function gaps(inside, first, last) {
  const starts = [first, ...inside.map((i) => i.offset + 1)];
  return starts
    .map((start, n) => /** @type {Span} */ ([start, n < inside.length ? inside[n].onset - 1 : last]))
    .filter(([start, end]) => start <= end);
}

/** Give a range the cover's state. Frames that already have it keep their intensity, side and apex, and an
 * event passes around an unscorable stretch that lies inside it.
 * @param {Lane} lane @param {Interval} cover */
export function mark(lane, cover) {
  const { onset, offset } = cover;
  const passed = (/** @type {Interval} */ i) =>
    cover.state === PRESENT && i.state === UNSCORABLE && onset < i.onset && i.offset < offset;
  const kept = overlapping(lane, onset, offset).filter((i) => i.state === cover.state || passed(i));
  const fills = gaps(kept, onset, offset).map(([first, last]) => ({ ...cover, onset: first, offset: last }));
  return fills.length ? tidy(fills.reduce(paint, lane), onset, offset) : lane;
}

/** Set the intensity or side of the present frames in a range.
 * @param {Lane} lane @param {number} first @param {number} last @param {Partial<Interval>} changes */
export function restyle(lane, first, last, changes) {
  const differing = overlapping(lane, first, last).filter((i) => i.state === PRESENT && changed(i, changes) !== i);
  const parts = within(differing, first, last).map((i) => changed(i, changes));
  return parts.length ? tidy(parts.reduce(paint, lane), first, last) : lane;
}

/** Start a new part at this frame. @param {Lane} lane @param {number} frame @returns {Lane} */
export function split(lane, frame) {
  return [...within(lane, -Infinity, frame - 1), ...within(lane, frame, Infinity)];
}

/** Make one interval of the present ones that a range touches, with the highest intensity. Frames that are
 * unscorable or not coded stay so, and keep apart what lies on either side.
 * @param {Lane} lane @param {number} first @param {number} last */
export function merge(lane, first, last) {
  /** @type {Interval[]} */
  const merged = [];
  for (const i of overlapping(lane, first, last)) {
    const before = merged.at(-1);
    if (before?.state === PRESENT && i.state === PRESENT) merged[merged.length - 1] = joined(before, i);
    else merged.push(i);
  }
  return merged.length ? replace(lane, merged[0].onset, merged[merged.length - 1].offset, merged) : lane;
}

/** Move one end of the interval on frame `at`. It stops at a neighbour, or takes along one that it touches.
 * @param {Lane} lane @param {number} at @param {"onset" | "offset"} end @param {number} to @param {number} count
 * @returns {Lane} */
export function moveEnd(lane, at, end, to, count) {
  const n = indexFrom(lane, at);
  const [step, other] = end === "onset" ? /** @type {const} */ ([-1, "offset"]) : /** @type {const} */ ([1, "onset"]);
  const [moved, next] = [lane[n], lane[n + step]];
  const shared = step < 0 ? touching(next, moved) : touching(moved, next);
  const outermost = next ? next[shared ? end : other] - step : step < 0 ? 0 : count - 1;
  const frame = step * Math.max(step * moved[other], Math.min(step * to, step * outermost));
  const result = lane.with(n, changed(moved, { [end]: frame }));
  return shared ? result.with(n + step, changed(next, { [other]: frame + step })) : result;
}

/** Slide the event on frame `at`, as far as its neighbours allow.
 * @param {Lane} lane @param {number} at @param {number} distance @param {number} count @returns {Lane} */
export function slide(lane, at, distance, count) {
  const [first, last] = /** @type {Span} */ (eventAt(lane, at));
  const least = (lane[indexFrom(lane, first) - 1]?.offset ?? -1) + 1 - first;
  const most = (lane[indexFrom(lane, last) + 1]?.onset ?? count) - 1 - last;
  const by = Math.max(least, Math.min(distance, most));
  const moved = overlapping(lane, first, last).map((i) =>
    changed(i, { onset: i.onset + by, offset: i.offset + by, apex: i.apex === null ? null : i.apex + by }),
  );
  return replace(lane, first, last, moved);
}

/** Make this frame its event's only apex, or no apex if it already is. @param {Lane} lane @param {number} frame */
export function toggleApex(lane, frame) {
  const parts = overlapping(lane, ...(eventAt(lane, frame) ?? [frame, frame])).filter((i) => i.state === PRESENT);
  const apexOf = (/** @type {Interval} */ i) => (i === intervalAt(lane, frame) && i.apex !== frame ? frame : null);
  return parts.map((i) => changed(i, { apex: apexOf(i) })).reduce(paint, lane);
}

/** @param {Lane} lane @param {number} first @param {number} last @returns {Lane} */
export function accept(lane, first, last) {
  return lane.map((i) => (isSuggestedIn(i, first, last) ? { ...i, provenance: "accepted" } : i));
}

/** @param {Lane} lane @param {number} first @param {number} last @returns {Lane} */
export const reject = (lane, first, last) => lane.filter((i) => !isSuggestedIn(i, first, last));

/** @param {Interval} i @param {number} first @param {number} last */
const isSuggestedIn = (i, first, last) => isSuggested(i) && i.onset <= last && i.offset >= first;

/** The nearest onset or offset after (1) or before (-1) a frame.
 * @param {Lane} lane @param {number} frame @param {number} direction @returns {number | undefined} */
export function nextBoundary(lane, frame, direction) {
  const n = indexFrom(lane, frame);
  const ends = lane.slice(Math.max(0, n - 1), n + 2).flatMap((i) => [i.onset, i.offset]);
  return direction > 0 ? ends.find((end) => end > frame) : ends.findLast((end) => end < frame);
}
