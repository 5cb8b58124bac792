/**
 * Edits to words and phones, as pure functions. A segment that an edit leaves alone stays the same object.
 * @import { Segment } from "../timeline/speech.js"
 * @typedef {{words: Segment[], phones: Segment[]}} Tiers
 * @typedef {{remove: Tiers, add: Tiers}} Change
 */
import { firstWhere } from "../numbers.js";

export const TIERS = /** @type {const} */ (["words", "phones"]);

const SHORTEST = 0.005;
// Two tiers of one file may round the same boundary differently.
const SAME = 0.0005;

/** @param {(tier: keyof Tiers) => Segment[]} make @returns {Tiers} */
const eachTier = (make) => ({ words: make("words"), phones: make("phones") });

/** The segments on each side of a time, which need not touch it. @param {Segment[]} tier @param {number} seconds */
export function around(tier, seconds) {
  const next = firstWhere(tier.length, (n) => tier[n].end > seconds + SAME);
  return /** @type {(Segment | undefined)[]} */ ([tier[next - 1], tier[next]]);
}

/** Move a boundary in both tiers, as far towards `to` as its neighbours and the clip allow.
 * @param {Tiers} tiers @param {number} from @param {number} to @param {number} clipEnd @returns {Change} */
export function moved(tiers, from, to, clipEnd) {
  const ends = (/** @type {Segment=} */ segment) => !!segment && Math.abs(segment.end - from) <= SAME;
  const starts = (/** @type {Segment=} */ segment) => !!segment && Math.abs(segment.start - from) <= SAME;
  // A file may have brought a boundary that lies outside already.
  let [low, high] = [Math.min(0, from), Math.max(clipEnd, from)];
  const remove = eachTier((tier) => {
    const [before, after] = around(tiers[tier], from);
    const touching = [before, after].filter((segment) => segment && (ends(segment) || starts(segment)));
    if (before && touching.length) low = Math.max(low, ends(before) ? before.start + SHORTEST : before.end);
    if (after && touching.length) high = Math.min(high, starts(after) ? after.end - SHORTEST : after.start);
    return /** @type {Segment[]} */ (touching);
  });
  const at = low > high ? from : Math.min(Math.max(Math.round(to * 1000) / 1000, low), high);
  const add = eachTier((tier) => remove[tier].map((s) => (ends(s) ? { ...s, end: at } : { ...s, start: at })));
  return { remove, add };
}

/** @param {keyof Tiers} tier @param {Segment[]} remove @param {Segment[]} add @returns {Change} */
export function replaced(tier, remove, add) {
  const only = (/** @type {Segment[]} */ segments) => eachTier((name) => (name === tier ? segments : []));
  return { remove: only(remove), add: only(add) };
}

/** @param {Segment} one @param {Segment} other */
const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** @param {Segment} one @param {Segment} other */
const byStart = (one, other) => one.start - other.start;

/** @param {Segment[]} segments @param {Segment} span */
function erase(segments, span) {
  return segments.flatMap((segment) => {
    if (!overlap(segment, span)) return [segment];
    const rests = [
      { ...segment, end: span.start },
      { ...segment, start: span.end },
    ];
    return rests.filter(({ start, end }) => end - start >= SHORTEST);
  });
}

/** A change that was made to other tiers, made to these: it wins on the times that it touched.
 * @param {Tiers} tiers @param {Change} change @returns {Change} */
export function rebased(tiers, change) {
  const touched = eachTier((tier) => [...change.remove[tier], ...change.add[tier]]);
  const remove = eachTier((tier) => tiers[tier].filter((one) => touched[tier].some((other) => overlap(one, other))));
  const add = eachTier((tier) => [...touched[tier].reduce(erase, remove[tier]), ...change.add[tier]].sort(byStart));
  return { remove, add };
}

/** @param {Tiers} tiers @param {Change} change */
export function applied(tiers, { remove, add }) {
  return eachTier((tier) =>
    [...tiers[tier].filter((segment) => !remove[tier].includes(segment)), ...add[tier]].sort(byStart),
  );
}
