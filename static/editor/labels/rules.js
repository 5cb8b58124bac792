/**
 * What FACS makes of a coding while it is written: frames that another code takes out, and codes that
 * exclude each other. The server applies the same masks on submission.
 *
 * @import { Labels } from "./labels.js"
 * @typedef {{by: string, aus: string[], state: string}} Mask
 * @typedef {{onset: number, offset: number, other: string}} Stretch
 */
import { PRESENT, isSuggested, overlapping } from "./intervals.js";
import { auLabel } from "./score.js";

export class Rules {
  /** @param {{masks: Mask[], exclusions: [string, string][]}} rules */
  constructor({ masks, exclusions }) {
    this.masks = masks;
    this.exclusions = exclusions;
  }

  /** Where `au` is not scored because of another code. A mere suggestion of that code does not count.
   * @param {Labels} labels @param {string} au @param {number} first @param {number} last */
  masked(labels, au, first, last) {
    return this.masks
      .filter((mask) => mask.aus.includes(au))
      .flatMap(({ by, state }) =>
        present(labels, by, first, last)
          .filter((i) => !isSuggested(i))
          .map(({ onset, offset }) => ({ onset, offset, other: by, state })),
      );
  }

  /** Where `au` is present with a code that excludes it.
   * @param {Labels} labels @param {string} au @param {number} first @param {number} last @returns {Stretch[]} */
  clashes(labels, au, first, last) {
    const others = this.exclusions.filter((pair) => pair.includes(au)).map(([a, b]) => (a === au ? b : a));
    return others.flatMap((other) =>
      present(labels, other, first, last).flatMap((theirs) =>
        present(labels, au, Math.max(first, theirs.onset), Math.min(last, theirs.offset)).map((mine) => ({
          onset: Math.max(mine.onset, theirs.onset),
          offset: Math.min(mine.offset, theirs.offset),
          other,
        })),
      ),
    );
  }

  /** @param {Labels} labels @param {string} au @param {number} frame @param {ReturnType<Rules["masked"]>} masks */
  warnings(labels, au, frame, masks) {
    const pair = (/** @type {string} */ other) =>
      auLabel([au, other].sort((a, b) => a.localeCompare(b, "en", { numeric: true }))).replace(", ", " and ");
    return [
      ...this.clashes(labels, au, frame, frame).map(({ other }) => `${pair(other)} do not occur together.`),
      ...masks.map(({ other, state }) => `${auLabel(au)} is ${state} during code ${other}.`),
    ];
  }
}

/** @param {Labels} labels @param {string} au @param {number} first @param {number} last */
function present(labels, au, first, last) {
  return overlapping(labels.lane(au), first, last).filter((i) => i.state === PRESENT);
}
