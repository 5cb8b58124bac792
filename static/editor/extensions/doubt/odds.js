/**
 * Reading a model's log-odds: one signed byte a frame, in sixteenths.
 *
 * @import { Span } from "../../labels/intervals.js"
 */

export const UNKNOWN = -128;
const STEPS = 16;
// Between probabilities of about 0.27 and 0.73.
const DOUBT = STEPS;
const LINGERING_SECONDS = 0.1;
const FARTHEST_GUESS_SECONDS = 0.5;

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

/** The frames around an apex that are likely, or, where the model missed the event, nearly as likely as the apex.
 * @param {Int8Array} odds @param {ArrayLike<number>} edges @param {number} apex @returns {Span} */
export function eventAround(odds, edges, apex) {
  const level = Math.min(0, odds[apex] - DOUBT);
  /** @param {number} frame */
  const belongs = (frame) =>
    odds[frame] > Math.max(level, UNKNOWN) &&
    (odds[frame] > 0 || Math.abs(edges[frame] - edges[apex]) <= FARTHEST_GUESS_SECONDS);
  let [first, last] = [apex, apex];
  while (belongs(first - 1)) first--;
  while (belongs(last + 1)) last++;
  return [first, last];
}
