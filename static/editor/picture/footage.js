/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {object} Media what the server knows of the clip's picture and sound
 * @property {number} width
 * @property {number} height
 * @property {boolean} has_sound
 * @property {number} proxy_lead
 * @property {boolean} tracked
 * @property {boolean} has_face
 * @property {number} version
 * @property {string} problem
 * @property {object | null} face_box
 * @property {Record<string, Box>} views
 * @property {{clip: number, frame: number} | null} neutral
 */
import { get, request } from "../api.js";

const POLL_MS = 2000;

/** The clip's media, which can be coded while its face is still being tracked. */
export class Footage {
  /** @param {string} api @param {Media} media @param {() => void} changed */
  constructor(api, media, changed) {
    this.api = api;
    this.media = media;
    this.changed = changed;
    /** Four numbers a frame: x, y, size and angle. @type {Float32Array | null} */
    this.poses = null;
    this.timer = 0;
  }

  get tracking() {
    return !this.media.tracked && !this.media.problem;
  }

  async watch() {
    clearTimeout(this.timer);
    if (this.tracking) this.timer = setTimeout(() => this.refresh().catch(() => this.watch()), POLL_MS);
    if (!this.tracking && !this.poses && this.media.has_face) {
      // Without them the whole frame can still be coded.
      const response = await request(`${this.api}poses/?v=${this.media.version}`).catch(() => null);
      this.poses = response && new Float32Array(await response.arrayBuffer());
    }
    this.changed();
  }

  async refresh() {
    const media = await get(`${this.api}media/`);
    if (media.version !== this.media.version) this.poses = null;
    this.media = media;
    await this.watch();
  }

  /** The part of a frame that a view shows: its centre and size in pixels, and its roll in radians.
   * @param {string} view @param {number} frame */
  region(view, frame) {
    const { width, height, views } = this.media;
    if (!this.poses || !views[view]) return { x: width / 2, y: height / 2, width, height, angle: 0 };
    const [x, y, size, angle] = this.poses.subarray(4 * frame, 4 * frame + 4);
    const [box, cos, sin] = [views[view], Math.cos(angle), Math.sin(angle)];
    return {
      x: x + size * (cos * box.x - sin * box.y),
      y: y + size * (sin * box.x + cos * box.y),
      width: size * box.width,
      height: size * box.height,
      angle,
    };
  }
}
