/** @import { Span } from "../labels/intervals.js" */

/** The frames that were on screen while each AU's lane was too. This browser remembers them until the submission. */
export class Shown {
  /** @param {string} key @param {number} count of frames */
  constructor(key, count) {
    this.key = key;
    this.count = count;
    /** @type {Map<string, Uint8Array>} */
    this.lanes = new Map();
    this.load();
  }

  /** @param {string} au */
  flags(au) {
    const flags = this.lanes.get(au) ?? new Uint8Array(this.count);
    this.lanes.set(au, flags);
    return flags;
  }

  /** @param {string} au @param {number[]} frames */
  add(au, frames) {
    const flags = this.flags(au);
    for (const frame of frames) flags[frame] = 1;
  }

  /** The stretches that were shown (1), or were not (0). @param {string} au @param {0 | 1} flag */
  spans(au, flag) {
    const flags = this.flags(au);
    /** @type {Span[]} */
    const spans = [];
    for (let first = flags.indexOf(flag); first >= 0; ) {
      const after = flags.indexOf(1 - flag, first);
      spans.push([first, (after < 0 ? this.count : after) - 1]);
      first = after < 0 ? -1 : flags.indexOf(flag, after);
    }
    return spans;
  }

  /** @param {string} au @param {number} first @param {number} last */
  covers(au, first, last) {
    return !this.flags(au)
      .subarray(first, last + 1)
      .includes(0);
  }

  load() {
    /** @type {Record<string, Span[]>} */
    const stored = JSON.parse(localStorage.getItem(this.key) ?? "{}");
    for (const [au, spans] of Object.entries(stored))
      for (const [first, last] of spans) this.flags(au).fill(1, first, last + 1);
  }

  /** Together with what another tab has stored meanwhile. */
  store() {
    this.load();
    const spans = [...this.lanes.keys()].map((au) => [au, this.spans(au, 1)]);
    localStorage.setItem(this.key, JSON.stringify(Object.fromEntries(spans)));
  }

  forget() {
    localStorage.removeItem(this.key);
  }
}
