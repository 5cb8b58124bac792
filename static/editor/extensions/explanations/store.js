/**
 * @typedef {object} Measured
 * @property {string} name
 * @property {string[]} tests
 * @property {boolean} holds
 * @property {number} millimetres
 * @property {number} neutral_millimetres
 * @property {string} unit
 * @property {number[][]} lines x and y of both ends, in pixels of the frame
 * @typedef {object} Reason
 * @property {number | null} probability
 * @property {number | null} certainty
 * @property {Measured[]} measured
 * @property {Record<string, number>} gestures
 * @property {string[]} ruled_out_by
 */
import { get } from "../../api.js";

const FRAMES_A_REQUEST = 150;
const MAX_KEPT = 60;

/** @param {string} au @param {number} frame */
const queryFor = (au, frame) => `?au=${au}&first=${frame - (frame % FRAMES_A_REQUEST)}&count=${FRAMES_A_REQUEST}`;

/** Reasons, fetched a stretch at a time. One request is under way at most, so that scrubbing stays cheap. */
export class ReasonStore {
  /** @param {string} url @param {() => void} changed */
  constructor(url, changed) {
    this.url = url;
    this.changed = changed;
    /** @type {Map<string, Reason[]>} */
    this.stretches = new Map();
    this.fetching = false;
    /** Reported once, after which the next need asks again. @type {Error | undefined} */
    this.failure = undefined;
  }

  /** @param {string} au @param {number} frame */
  get(au, frame) {
    return this.stretches.get(queryFor(au, frame))?.[frame % FRAMES_A_REQUEST];
  }

  /** As `get`, and fetches what is missing. @param {string} au @param {number} frame */
  need(au, frame) {
    const found = this.get(au, frame) ?? this.failure;
    this.failure = undefined;
    if (!found && !this.fetching) this.fetch(queryFor(au, frame));
    return found;
  }

  /** @param {string} query */
  async fetch(query) {
    const { stretches } = this;
    this.fetching = true;
    try {
      stretches.set(query, await get(this.url + query));
      if (stretches.size > MAX_KEPT) stretches.delete([...stretches.keys()][0]);
    } catch (error) {
      this.failure = /** @type {Error} */ (error);
    }
    this.fetching = false;
    this.changed();
  }

  forget() {
    this.stretches = new Map();
    this.changed();
  }
}
