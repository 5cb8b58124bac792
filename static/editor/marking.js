/**
 * @import { Editor } from "./editor.js"
 * @import { Lane } from "./labels/intervals.js"
 * @typedef {{start: number, intensity: string, side: string, apex: number | null}} OpenEvent
 */
import { interval, mark, markEvent } from "./labels/intervals.js";
import { auLabel } from "./labels/score.js";

/** The events that have been started with their AU's key and not yet ended. Only the coder ends one. */
export class Marking {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.storageKey = `facslab.open.${editor.coding?.name}`;
    const stored = JSON.parse(localStorage.getItem(this.storageKey) ?? "{}");
    /** @type {Map<string, OpenEvent>} */
    this.events = new Map(editor.aus.filter((au) => editor.editable && au in stored).map((au) => [au, stored[au]]));
    /** For undo: what each change replaced, and how many saved edits stood before it.
     * @type {{au: string, before: OpenEvent | undefined, depth: number}[]} */
    this.changes = [...this.events.keys()].map((au) => ({ au, before: undefined, depth: 0 }));
    editor.on("frame", () => this.events.size && editor.timeline.redraw());
  }

  /** @param {string} au */
  has(au) {
    return this.events.has(au);
  }

  /** @param {string} au */
  account(au) {
    return `${auLabel(au)} is still open, from frame ${this.events.get(au)?.start}.`;
  }

  /** The lane as it would be if the AU were ended now. @param {string} au @param {Lane} lane */
  ended(au, lane) {
    const open = this.events.get(au);
    if (!open) return lane;
    const [{ start, ...style }, { frame }] = [open, this.editor];
    return markEvent(lane, interval(au, Math.min(start, frame), Math.max(start, frame), style));
  }

  /** @param {string} au */
  press(au) {
    const { editor } = this;
    const { selection, frame } = editor;
    editor.focusLane(au);
    editor.requireEditable();
    if (this.has(au)) this.end(au);
    else if (editor.code(au)?.point) editor.edit(au, (lane) => markEvent(lane, interval(au, frame, frame)));
    else if (selection && !editor.player.direction) editor.edit(au, (lane) => mark(lane, interval(au, ...selection)));
    else this.change(au, {});
  }

  /** A key that was held while frames went by ends its AU. During playback, a tap only starts it.
   * @param {string} au @param {boolean} held */
  release(au, held) {
    if (held && this.has(au) && this.events.get(au)?.start !== this.editor.frame) this.end(au);
  }

  /** Starts the event if it is not open. @param {string} au @param {Partial<OpenEvent>} changes */
  change(au, changes) {
    const before = this.events.get(au);
    this.changes.push({ au, before, depth: this.editor.history.depth });
    this.events.set(au, { start: this.editor.frame, intensity: "", side: "", apex: null, ...before, ...changes });
    this.store();
  }

  /** @param {string} au */
  end(au) {
    const { editor } = this;
    editor.requireEditable();
    const apex = this.events.get(au)?.apex ?? null;
    editor.edit(au, (lane) => this.ended(au, lane));
    this.cancel([au]);
    if (apex !== null && editor.labels.at(au, apex)?.apex !== apex)
      editor.say(`${auLabel(au)} has no apex, since frame ${apex} lies outside the event.`);
  }

  cancel(aus = [...this.events.keys()]) {
    for (const au of aus) this.events.delete(au);
    this.changes = this.changes.filter(({ au }) => this.has(au));
    this.store();
  }

  /** Take back the last change to an open event, unless an edit came after it. @returns {boolean} whether it did */
  undo() {
    const last = this.changes.at(-1);
    if (!last || last.depth < this.editor.history.depth) return false;
    this.changes.pop();
    if (last.before) this.events.set(last.au, last.before);
    else this.events.delete(last.au);
    this.store();
    return true;
  }

  /** They are still open after a reload. */
  store() {
    this.editor.emit("marking");
    if (this.events.size) localStorage.setItem(this.storageKey, JSON.stringify(Object.fromEntries(this.events)));
    else localStorage.removeItem(this.storageKey);
  }
}
