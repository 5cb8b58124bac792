/**
 * What a submission would turn into labels although the coder never said so, or never saw it.
 *
 * @import { Shown } from "../saving/shown.js"
 * @import { Lane, Span } from "./intervals.js"
 * @import { Labels } from "./labels.js"
 *
 * @typedef {{au: string, onset: number, offset: number}} Place
 * @typedef {object} Doubts
 * @property {{au: string, looked: boolean, suggested: number}[]} lanes with no event of the coder's, and no tick
 * @property {Lane} suggestions in the other lanes, with frames that were not shown
 * @property {Place[]} stretches of the lanes without a tick, unmarked and not shown
 */
import { NOT_CODED, PRESENT, gaps, interval, isSuggested, overlapping } from "./intervals.js";

/** @param {Lane} lane @param {Span} span */
const unmarked = (lane, span) => gaps(overlapping(lane, ...span), ...span);

/** @param {Labels} labels @param {Shown} shown @param {string[]} aus the study's @param {string[]} pass
 * @param {number} longestSkip the frames that a coder may step over without being asked @returns {Doubts} */
export function doubts(labels, shown, aus, pass, longestSkip) {
  const last = shown.count - 1;
  const unseen = (/** @type {string} */ au) =>
    labels.lane(au).filter((i) => isSuggested(i) && !shown.covers(au, i.onset, i.offset));
  const lanes = aus.flatMap((au) => {
    const lane = labels.lane(au);
    const looked = shown.covers(au, 0, last) || (pass.includes(au) && shown.spans(au, 1).length > 0);
    const suggested = lane.filter(isSuggested).length;
    const answered =
      labels.coded.has(au) ||
      lane.some((i) => i.state === PRESENT && !isSuggested(i)) ||
      (looked && unseen(au).length < suggested) ||
      (!suggested && !unmarked(lane, [0, last]).length);
    return answered ? [] : [{ au, looked: looked && !suggested, suggested }];
  });
  const skipped = (/** @type {string} */ au) =>
    shown
      .spans(au, 0)
      .filter(([first, end]) => end - first >= longestSkip)
      .flatMap((span) => unmarked(labels.lane(au), span))
      .map(([onset, offset]) => ({ au, onset, offset }));
  const unticked = aus.filter((au) => !labels.coded.has(au) && !lanes.some((it) => it.au === au && !it.looked));
  return {
    lanes,
    suggestions: aus.filter((au) => !lanes.some((doubt) => doubt.au === au)).flatMap(unseen),
    stretches: unticked.flatMap(skipped),
  };
}

/** The lane with these places not coded: the suggestions in them go, and the coder's own marks stay.
 * @param {Lane} lane @param {Place[]} places which do not overlap @returns {Lane} */
export function leftNotCoded(lane, places) {
  const dropped = new Set(places.flatMap(({ onset, offset }) => overlapping(lane, onset, offset).filter(isSuggested)));
  const kept = lane.filter((i) => !dropped.has(i));
  const fills = places.flatMap(({ au, onset, offset }) =>
    unmarked(kept, [onset, offset]).map((span) => interval(au, ...span, { state: NOT_CODED })),
  );
  return [...kept, ...fills].sort((a, b) => a.onset - b.onset);
}
