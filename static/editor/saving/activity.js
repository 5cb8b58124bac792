/** @import { Editor } from "../editor.js" */
import { send } from "../api.js";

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
    for (const event of ["keydown", "pointerdown", "wheel"])
      addEventListener(event, () => this.tick(), { passive: true });
    editor.on("frame", () => this.see());
    editor.on("view", () => this.see());
    setInterval(() => this.report(), REPORT_MS);
    document.addEventListener("visibilitychange", () => document.hidden && this.report());
  }

  /** A longer pause counts as being away. */
  tick() {
    const gap = performance.now() - this.latest;
    this.latest += gap;
    if (gap < IDLE_MS) this.milliseconds += gap;
  }

  see() {
    const { frame, player, sheet, clock } = this.editor;
    for (const shown of sheet.open ? sheet.frames() : [frame]) this.seen.add(shown);
    // Playback faster than the screen drops frames, which still count as watched.
    const skipped = (frame - this.previous) * player.direction;
    if (skipped < clock.rate / 4) for (let n = 1; n < skipped; n++) this.seen.add(frame - n * player.direction);
    if (player.direction) this.tick();
    this.previous = frame;
  }

  async report() {
    const { coding } = this.editor;
    const seconds = Math.min(Math.floor(this.milliseconds / 1000), 3600);
    const frames = [...this.seen].sort((a, b) => a - b);
    if (!coding?.stored.editable || !(seconds || frames.length)) return;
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
