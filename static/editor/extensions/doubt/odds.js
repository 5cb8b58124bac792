/**
 * Reading a model's log-odds: one signed byte a frame, in sixteenths.
 *
 * @import { Lane, Span } from "../../labels/intervals.js"
 */
import { PRESENT } from "../../labels/intervals.js";

export const UNKNOWN = -128;
const STEPS = 16;
// Between probabilities of about 0.27 and 0.73.
const DOUBT = STEPS;
const LINGERING_SECONDS = 0.1;
const USUAL_EVENT_SECONDS = 0.5;

/** @param {string} base64 */
export const decode = (base64) => Int8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

/** @param {number} steps */
export const probability = (steps) => 1 / (1 + Math.exp(-steps / STEPS));

/** Every onset passes through doubt, so a quick crossing from absent to present, or back, does not count.
 * @param {Int8Array} odds @param {ArrayLike<number>} edges of the frames, in seconds @returns {Span[]} */
export function doubtfulPlaces(odds, edges) {
  /** @type {Span[]} */
  const places = [];
  for (let first = 0; first < odds.length; first++) {
    if (Math.abs(odds[first]) >= DOUBT) continue;
    let last = first;
    while (Math.abs(odds[last + 1]) < DOUBT) last++;
    const crosses = odds[first - 1] * odds[last + 1] < 0;
    if (!crosses || edges[last + 1] - edges[first] >= LINGERING_SECONDS) places.push([first, last]);
    first = last;
  }
  return places;
}

/** The median length of the lane's events that are longer than a frame.
 * @param {Lane} lane @param {ArrayLike<number>} edges */
export function usualSeconds(lane, edges) {
  const events = lane.filter(({ state, onset, offset }) => state === PRESENT && onset < offset);
  const lengths = events.map(({ onset, offset }) => edges[offset + 1] - edges[onset]).sort((a, b) => a - b);
  return lengths[lengths.length >> 1] ?? USUAL_EVENT_SECONDS;
}

/** The frames around an apex that are likely, or, where the model missed the event, nearly as likely as the apex.
 * @param {Int8Array} odds @param {ArrayLike<number>} edges @param {number} apex
 * @param {number} reach how many seconds from the apex an unlikely frame may lie @returns {Span} */
export function eventAround(odds, edges, apex, reach) {
  const level = Math.min(0, odds[apex] - DOUBT);
  /** @param {number} frame */
  const belongs = (frame) =>
    odds[frame] > Math.max(level, UNKNOWN) &&
    (odds[frame] > 0 || Math.abs(edges[frame] - edges[apex]) <= reach);
  let [first, last] = [apex, apex];
  while (belongs(first - 1)) first--;
  while (belongs(last + 1)) last++;
  return [first, last];
}
