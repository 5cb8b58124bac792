/**
 * @import { Interval, Lane } from "./intervals.js"
 * @typedef {{remove: Interval[], add: Interval[], coded: Record<string, boolean>}} Change
 */
import { erase, identity, intervalAt, paint } from "./intervals.js";

/** @type {Lane} */
const EMPTY = [];

/** One coding's labels. A lane is replaced and never altered, so it can serve as a cache key. */
export class Labels {
  /** @param {Interval[]} intervals @param {string[]} coded */
  constructor(intervals, coded) {
    /** @type {Map<string, Lane>} */
    this.lanes = new Map();
    this.coded = new Set(coded);
    this.apply({ remove: [], add: intervals, coded: {} });
  }

  /** @param {string} au */
  lane(au) {
    return this.lanes.get(au) ?? EMPTY;
  }

  /** @param {string} au @param {number} frame */
  at(au, frame) {
    return intervalAt(this.lane(au), frame);
  }

  /** @param {Change} change */
  apply({ remove, add, coded }) {
    const removed = new Set(remove.map(identity));
    const added = Map.groupBy(add, (i) => i.au);
    for (const au of ausOf(remove, add)) {
      const kept = this.lane(au).filter((i) => !removed.has(identity(i)));
      this.lanes.set(
        au,
        kept.concat(added.get(au) ?? []).sort((a, b) => a.onset - b.onset),
      );
    }
    for (const [au, done] of Object.entries(coded)) {
      if (done) this.coded.add(au);
      else this.coded.delete(au);
    }
  }

  /** The change that rewrites some lanes and sets some flags.
   * @param {Iterable<string>} aus @param {(lane: Lane, au: string) => Lane} rewrite
   * @param {Record<string, boolean>} [flags] @returns {Change} */
  changeFor(aus, rewrite, flags = {}) {
    const pairs = [...aus].map((au) => [this.lane(au), rewrite(this.lane(au), au)]);
    return {
      remove: pairs.flatMap(([before, after]) => without(before, after)),
      add: pairs.flatMap(([before, after]) => without(after, before)),
      coded: Object.fromEntries(Object.entries(flags).filter(([au, done]) => done !== this.coded.has(au))),
    };
  }

  /** A change that was made to other labels, made to these: it wins on the frames that it touched.
   * @param {Change} change */
  rebased({ remove, add, coded }) {
    /** @param {Lane} lane @param {string} au */
    const rewrite = (lane, au) => {
      const cleared = remove.filter((i) => i.au === au).reduce((rest, i) => erase(rest, i.onset, i.offset), lane);
      return add.filter((i) => i.au === au).reduce(paint, cleared);
    };
    return this.changeFor(ausOf(remove, add), rewrite, coded);
  }
}

/** @param {Lane} remove @param {Lane} add */
export const ausOf = (remove, add) => new Set([...remove, ...add].map((i) => i.au));

/** @param {Lane} lane @param {Lane} other */
function without(lane, other) {
  const known = new Set(other.map(identity));
  return lane.filter((i) => !known.has(identity(i)));
}

/** @param {Change} change */
export const isEmpty = ({ remove, add, coded }) => !remove.length && !add.length && !Object.keys(coded).length;

/** @param {Change} change @returns {Change} */
export function inverse({ remove, add, coded }) {
  return { remove: add, add: remove, coded: Object.fromEntries(Object.entries(coded).map(([au, on]) => [au, !on])) };
}
