/**
 * @import { Clock } from "../clock.js"
 * @import { Colors } from "../colors.js"
 * @typedef {ReturnType<Viewport["view"]>} View what a lane needs to draw itself
 */
import { clamp } from "../numbers.js";

const MIN_FRAMES = 12;

/** The stretch of time that the timeline shows. */
export class Viewport {
  /** @param {Clock} clock @param {() => void} moved */
  constructor(clock, moved) {
    this.clock = clock;
    this.moved = moved;
    this.start = clock.start;
    this.length = clock.end - clock.start;
    this.width = 1;
  }

  /** @param {number} start @param {number} length */
  set(start, length) {
    const { clock } = this;
    this.length = this.allowed(length);
    this.start = clamp(start, clock.start, clock.end - this.length);
    this.moved();
  }

  /** @param {number} length */
  allowed(length) {
    return Math.min(Math.max(length, MIN_FRAMES / this.clock.rate), this.clock.end - this.clock.start);
  }

  /** @param {number} factor above 1 zooms in @param {number} about the time that stays in place */
  zoom(factor, about) {
    const length = this.allowed(this.length / factor);
    this.set(about - ((about - this.start) * length) / this.length, length);
  }

  /** Put these frames in the middle, zooming out if they do not fit.
   * @param {number} first @param {number} last @param {number} least the shortest time to show */
  centre(first, last, least = this.length) {
    const [start, end] = [this.clock.edges[first], this.clock.edges[last + 1]];
    const length = this.allowed(Math.max(least, 1.3 * (end - start)));
    this.set((start + end - length) / 2, length);
  }

  /** Turn the page when a frame is out of view. @param {number} frame */
  follow(frame) {
    const seconds = this.clock.middle(frame);
    const share = (seconds - this.start) / this.length;
    if (share >= 0 && share <= 1) return;
    const place = Math.abs(share - 0.5) > 1 ? 0.5 : share > 1 ? 0.1 : 0.9;
    this.set(seconds - place * this.length, this.length);
  }

  /** @param {number} x */
  secondsAt(x) {
    return this.start + (x / this.width) * this.length;
  }

  /** @param {number} height @param {Colors} colors */
  view(height, colors) {
    const { start, length, width, clock } = this;
    const scale = width / length;
    return {
      width,
      height,
      colors,
      start,
      end: start + length,
      first: clock.frameAt(start),
      last: clock.frameAt(start + length),
      /** @param {number} seconds */
      xAt: (seconds) => (seconds - start) * scale,
      /** The left edge of a frame. @param {number} frame */
      x: (frame) => (clock.edges[frame] - start) * scale,
    };
  }
}
