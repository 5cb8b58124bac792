/**
 * FACS notation, such as 1C+2C+L12B.
 * @import { Lane } from "./intervals.js"
 * @typedef {{au: string, side: string, intensity: string}} Score
 */
import { PRESENT, erase, interval, mark, restyle, within } from "./intervals.js";

/** @param {Score} score */
export const scoreText = ({ side, au, intensity }) => side + au + intensity;

/** Throws an error for the coder to read when a part is no score of one of `aus`.
 * @param {string} text @param {string[]} aus @returns {Score[]} */
export function parseScore(text, aus) {
  const parts = text
    .toUpperCase()
    .replace(/A[UD] *(?=[M\d])/g, "")
    .split(/[\s+,;]+/)
    .filter((part) => part && part !== "0");
  const scores = parts.map((part) => {
    const match = /^([LRUATBG]?)(M?)0*(\d+)([A-E]?)$/.exec(part);
    if (!match) throw new Error(`“${part}” is not a score. Write a side, a number and an intensity, as in L12B.`);
    const au = match[2] + match[3];
    if (!aus.includes(au)) throw new Error(`This study does not code AU ${au}.`);
    return { au, side: match[1], intensity: match[4] };
  });
  const twice = scores.find(({ au }, n) => scores.findIndex((other) => other.au === au) !== n);
  if (twice) throw new Error(`AU ${twice.au} is there twice. For sides that differ, write A${twice.au}.`);
  return scores;
}

/** The lane with a range scored as given, or absent there when there is no score.
 * @param {Lane} lane @param {number} first @param {number} last @param {Score | undefined} score @returns {Lane} */
export function scored(lane, first, last, score) {
  if (!score) {
    const present = within(lane, first, last).filter((i) => i.state === PRESENT);
    return present.reduce((rest, i) => erase(rest, i.onset, i.offset), lane);
  }
  const { au, ...style } = score;
  return restyle(mark(lane, interval(au, first, last, style)), first, last, style);
}
