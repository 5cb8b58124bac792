/**
 * @import { Outbox } from "./outbox.js"
 * @import { Work } from "./work.js"
 * @typedef {{work: Work, change: any, kind?: string}} Step
 */
import { Stacks } from "./stacks.js";

const ignore = () => {};

/** One order of undo for labels, words and phonemes. */
export class History {
  /** @param {Outbox} outbox */
  constructor(outbox) {
    this.outbox = outbox;
    /** The revision of each up to which the server's log is read. @type {Map<Work, number>} */
    this.bases = new Map();
    /** The steps after those. @type {Step[]} */
    this.steps = [];
    /** The steps up to those, fetched at the first undo. @type {Step[] | null} */
    this.earlier = null;
    /** An undo that waits for the logs. Later keys wait for it. @type {Promise<void> | null} */
    this.reading = null;
    /** The edits made in this tab, less those undone. */
    this.depth = 0;
  }

  /** @param {Step} step */
  record(step) {
    this.steps.push(step);
    this.depth += step.kind === "undo" ? -1 : 1;
  }

  /** It has been read again, with steps that were not made here. @param {Work} work */
  restart(work) {
    this.bases = new Map([...this.bases.keys(), work].map((each) => [each, each.revision]));
    this.steps = this.outbox.entries.map(({ work, edit }) => ({ work, change: edit, kind: edit.kind }));
    this.earlier = null;
  }

  async read() {
    const { bases } = this;
    const logs = [...bases].map(async ([work, base]) =>
      (work.allowed && base ? await work.log() : [])
        .filter(({ revision }) => revision <= base)
        .map((edit) => ({ work, change: edit, kind: edit.kind, at: Date.parse(edit.at) })),
    );
    const earlier = (await Promise.all(logs)).flat().sort((a, b) => a.at - b.at);
    if (bases === this.bases) this.earlier = earlier;
    else await this.read();
  }

  /** @param {"undo" | "redo"} kind @returns {Promise<string | undefined>} what it changed */
  async step(kind) {
    const next = () =>
      new Stacks([...(this.earlier ?? []), ...this.steps]).next[kind].findLast(({ work }) => work.allowed);
    // Steps made here can be undone without the server.
    if (!next() && !this.earlier) {
      const reading = this.read().finally(() => (this.reading = null));
      this.reading = reading.then(ignore, ignore);
      await reading;
    }
    const step = next();
    step?.work.apply(step.work.rebased(step.change), kind);
    return step?.work.describe(step.change);
  }
}
