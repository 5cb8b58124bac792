import { clamp, firstWhere } from "./numbers.js";

/** Converts between seconds and frames, as the server's clock does. Frame n lasts from edges[n] to edges[n + 1]. */
export class Clock {
  /** @param {Float64Array} edges */
  constructor(edges) {
    this.edges = edges;
    this.count = edges.length - 1;
    this.start = edges[0];
    this.end = edges[this.count];
    /** For display and for sizing steps, never for finding a frame. */
    this.rate = this.count / (this.end - this.start);
  }

  /** @param {number} seconds */
  frameAt(seconds) {
    return this.limit(firstWhere(this.edges.length, (n) => this.edges[n] > seconds) - 1);
  }

  /** The frame that starts nearest to a time, which a video file has rounded. @param {number} seconds */
  frameStartingAt(seconds) {
    const frame = this.frameAt(seconds);
    return this.limit(frame + Number(seconds > this.middle(frame)));
  }

  /** @param {number} frame */
  middle(frame) {
    return (this.edges[frame] + this.edges[frame + 1]) / 2;
  }

  /** @param {number} frame */
  limit(frame) {
    return clamp(frame, 0, this.count - 1);
  }
}

/** Such as 1:02.50. @param {number} seconds @param {number} decimals */
export function timeText(seconds, decimals) {
  const total = Number(Math.abs(seconds).toFixed(decimals));
  const rest = (total % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${seconds < 0 && total ? "−" : ""}${Math.floor(total / 60)}:${rest}`;
}
