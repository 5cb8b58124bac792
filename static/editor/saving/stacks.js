/**
 * @import { Work } from "./work.js"
 * @typedef {{work: Pick<Work, "inverse" | "isEmpty">, change: any, kind?: string}} Step
 */

const UNDOABLE = ["edit", "restore"];

/** What undo and redo would do, worked out from a log of edits.
 * @template {Step} S */
export class Stacks {
  /** @param {S[]} log */
  constructor(log) {
    /** @type {{undo: S[], redo: S[]}} */
    this.next = { undo: [], redo: [] };
    for (const step of log) this.record(step);
  }

  /** @param {S} step */
  record(step) {
    const { next } = this;
    const { work, change, kind = this.kindOf(step) } = step;
    const back = { ...step, change: work.inverse(change) };
    if (kind === "undo" || kind === "redo") {
      const done = next[kind].findLastIndex((other) => other.work === work);
      if (done >= 0) next[kind].splice(done, 1);
      next[kind === "undo" ? "redo" : "undo"].push(back);
    } else if (work.isEmpty(change) || kind === "submit") return;
    else if (UNDOABLE.includes(kind)) {
      next.undo.push(back);
      next.redo = [];
    } else this.next = { undo: next.undo.filter((other) => other.work !== work), redo: [] };
  }

  /** The log of words and phonemes names no kinds. A step that does just what undo would do counts as one.
   * @param {S} step */
  kindOf({ work, change }) {
    const text = (/** @type {S["change"]} */ { remove, add }) => JSON.stringify([remove, add]);
    const does = (/** @type {S | undefined} */ next) => next?.work === work && text(next.change) === text(change);
    return does(this.next.undo.at(-1)) ? "undo" : does(this.next.redo.at(-1)) ? "redo" : "edit";
  }
}
