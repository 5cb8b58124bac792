/** @typedef {{id: number, frame: number, text: string, author: string | null}} Note */
import { send } from "../api.js";

/** Notes pinned to frames. They belong to the coding, and so are as hidden as its labels. */
export class Notes {
  /** @param {string} url @param {Note[]} all @param {() => void} changed */
  constructor(url, all, changed) {
    this.url = url;
    this.all = all;
    this.changed = changed;
  }

  /** Empty text removes the note. @param {Note | undefined} note @param {number} frame @param {string} text */
  async write(note, frame, text) {
    if (!note && !text) return;
    const saved = note
      ? await send(text ? "PUT" : "DELETE", `${this.url}${note.id}/`, { frame, text })
      : await send("POST", this.url, { frame, text });
    this.all = [...this.all.filter((other) => other !== note), ...(saved ? [saved] : [])].sort(
      (a, b) => a.frame - b.frame,
    );
    this.changed();
  }
}
