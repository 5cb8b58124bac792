/**
 * @import { Change } from "../labels/labels.js"
 * @typedef {Change & {kind: string}} Step
 */
import { inverse, isEmpty } from "../labels/labels.js";

/** What undo and redo would do, worked out from a coding's edit log. */
export class Stacks {
  /** @param {Step[]} log */
  constructor(log) {
    /** @type {{undo: Change[], redo: Change[]}} */
    this.next = { undo: [], redo: [] };
    for (const step of log) this.record(step);
  }

  /** @param {Step} step */
  record(step) {
    const { next } = this;
    if (step.kind === "prefill" || step.kind === "import") this.next = { undo: [], redo: [] };
    else if (step.kind === "undo" || step.kind === "redo") {
      next[step.kind].pop();
      next[step.kind === "undo" ? "redo" : "undo"].push(inverse(step));
    } else if (!isEmpty(step)) {
      next.undo.push(inverse(step));
      next.redo = [];
    }
  }
}
