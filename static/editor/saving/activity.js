/** @import { Editor } from "../editor.js" */
import { send } from "../api.js";
import { range } from "../numbers.js";
import { Shown } from "./shown.js";

const IDLE_MS = 30_000;
const REPORT_MS = 30_000;

/** Tells the server how long the coder was at work, and which frames were on screen. */
export class Activity {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.milliseconds = 0;
    this.latest = performance.now();
    /** @type {Set<number>} */
    this.seen = new Set();
    this.previous = editor.frame;
    this.shown = new Shown(`facslab.shown.${editor.coding?.name}`, editor.clock.count);
    for (const event of ["keydown", "pointerdown", "wheel"])
      addEventListener(event, () => this.tick(), { passive: true });
    for (const event of ["frame", "view", "sight"]) editor.on(event, () => this.see());
    setInterval(() => this.report(), REPORT_MS);
    document.addEventListener("visibilitychange", () => document.hidden && this.report());
    const keep = () => (editor.coding?.submitted ? this.shown.forget() : editor.coding?.allowed && this.shown.store());
    document.addEventListener("visibilitychange", () => document.hidden && keep());
    addEventListener("pagehide", keep);
  }

  /** A longer pause counts as being away. */
  tick() {
    const gap = performance.now() - this.latest;
    this.latest += gap;
    if (gap < IDLE_MS) this.milliseconds += gap;
  }

  see() {
    const { frame, player, sheet, clock, timeline, picture, aus } = this.editor;
    if (!picture.image) return;
    const frames = sheet.open ? sheet.frames() : [frame];
    // Playback faster than the screen drops frames, which still count as watched.
    const skipped = (frame - this.previous) * player.direction;
    if (skipped < clock.rate / 4) frames.push(...range(1, skipped - 1).map((n) => frame - n * player.direction));
    for (const shown of frames) this.seen.add(shown);
    for (const au of timeline.ausInSight) if (aus.includes(au)) this.shown.add(au, frames);
    if (player.direction) this.tick();
    this.previous = frame;
  }

  async report() {
    const { coding } = this.editor;
    const seconds = Math.min(Math.floor(this.milliseconds / 1000), 3600);
    const frames = [...this.seen].sort((a, b) => a - b);
    if (!coding?.allowed || !(seconds || frames.length)) return;
    const firsts = frames.filter((frame) => !this.seen.has(frame - 1));
    const lasts = frames.filter((frame) => !this.seen.has(frame + 1));
    this.seen.clear();
    this.milliseconds -= 1000 * seconds;
    try {
      await send(
        "POST",
        `${coding.url}activity/`,
        { seconds, seen: firsts.map((first, n) => [first, lasts[n]]) },
        { keepalive: true },
      );
    } catch {
      this.milliseconds += 1000 * seconds;
      for (const frame of frames) this.seen.add(frame);
    }
  }
}
