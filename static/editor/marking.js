/**
 * @import { Editor } from "./editor.js"
 * @import { Lane } from "./labels/intervals.js"
 */
import { interval, mark } from "./labels/intervals.js";

/** The AUs that have been started with their key and not yet ended. */
export class Marking {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** The frame on which each was started. @type {Map<string, number>} */
    this.starts = new Map();
    editor.on("frame", () => this.starts.size && editor.timeline.redraw());
    addEventListener("pagehide", () => this.endAll());
  }

  /** @param {string} au */
  has(au) {
    return this.starts.has(au);
  }

  /** The lane as it would be if the AU were ended now. @param {string} au @param {Lane} lane */
  ended(au, lane) {
    const [start, { frame }] = [this.starts.get(au), this.editor];
    return start === undefined ? lane : mark(lane, interval(au, Math.min(start, frame), Math.max(start, frame)));
  }

  /** @param {string} au */
  press(au) {
    const { editor } = this;
    const { selection } = editor;
    editor.focusLane(au);
    editor.requireEditable();
    if (this.has(au)) this.end(au);
    else if (selection && !editor.player.direction) editor.edit(au, (lane) => mark(lane, interval(au, ...selection)));
    else this.starts.set(au, editor.frame);
    editor.emit("marking");
  }

  /** A key that was held while frames went by ends its AU. During playback, a tap only starts it.
   * @param {string} au @param {boolean} held */
  release(au, held) {
    if (held && this.has(au) && this.starts.get(au) !== this.editor.frame) this.end(au);
  }

  /** @param {string} au */
  end(au) {
    const lane = this.ended(au, this.editor.labels.lane(au));
    this.starts.delete(au);
    this.editor.edit(au, () => lane);
    this.editor.emit("marking");
  }

  endAll() {
    for (const au of [...this.starts.keys()]) this.end(au);
  }

  cancel() {
    this.starts.clear();
    this.editor.emit("marking");
  }
}
