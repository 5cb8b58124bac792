/**
 * FACS notation, such as 1C+2C+L12B.
 * @import { Lane } from "./intervals.js"
 * @typedef {{au: string, side: string, intensity: string}} Score
 */
import { PRESENT, erase, interval, mark, restyle, within } from "./intervals.js";

/** @param {Score} score */
export const scoreText = ({ side, au, intensity }) => side + au + intensity;

/** @param {string} code */
const isNumbered = (code) => /^M?\d\d?$/.test(code);

/** Such as “AU 1, 2”, but a study's own codes go by their names. @param {string | string[]} codes @returns {string} */
export function auLabel(codes) {
  const all = [codes].flat();
  if (all.every(isNumbered)) return `AU ${all.join(", ")}`;
  return all.map((code) => (isNumbered(code) ? auLabel(code) : code)).join(", ");
}

/** @param {Score} score */
export const scoreLabel = (score) => (isNumbered(score.au) ? "AU " : "") + scoreText(score);

/** @param {string} part @returns {Score | undefined} */
function facsScore(part) {
  const match = /^([LRUATBG]??)(?:A[UD])?(M?)0*(\d+)([A-E]?)$/.exec(part.toUpperCase());
  return match ? { au: match[2] + match[3], side: match[1], intensity: match[4] } : undefined;
}

/** As the server reads it: the exact spelling comes first. @param {string} part @param {string[]} own */
function ownScore(part, own) {
  const readings = [0, 1].flatMap((before) =>
    [part.length, part.length - 1].map((end) => ({
      au: part.slice(before, end),
      side: part.slice(0, before).toUpperCase(),
      intensity: part.slice(end).toUpperCase(),
    })),
  );
  const possible = readings.filter(({ side, intensity }) => "LRUATBG".includes(side) && "ABCDE".includes(intensity));
  const loosely = (/** @type {string} */ code) => code.toLowerCase().replace(/^au(?=\d)/, "");
  return [String, loosely].flatMap((fold) =>
    possible.flatMap((score) => own.filter((au) => fold(au) === fold(score.au)).map((au) => ({ ...score, au }))),
  )[0];
}

/** Throws an error for the coder to read when a part is no score of one of `aus`.
 * @param {string} text @param {string[]} aus @returns {Score[]} */
export function parseScore(text, aus) {
  const parts = text
    .normalize()
    .replace(/\b([LRUATBG]?A[UD]) +(?=M?\d)/gi, "$1")
    .split(/[\s+,;]+/)
    .filter((part) => part && part !== "0");
  const own = aus.filter((au) => !isNumbered(au));
  const scores = parts.map((part) => {
    const numbered = own.includes(part) ? undefined : facsScore(part);
    const score = numbered && aus.includes(numbered.au) ? numbered : ownScore(part, own);
    if (score) return score;
    if (numbered) throw new Error(`This study does not code AU ${numbered.au}.`);
    throw new Error(`“${part}” is not a score. Write a side, a code and an intensity, as in L12B.`);
  });
  const twice = scores.find(({ au }, n) => scores.findIndex((other) => other.au === au) !== n);
  if (twice) throw new Error(`${auLabel(twice.au)} is there twice. For sides that differ, write A${twice.au}.`);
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
