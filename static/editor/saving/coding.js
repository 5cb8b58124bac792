/**
 * @import { Change } from "../labels/labels.js"
 * @import { Opening, StoredCoding } from "../opening.js"
 * @import { Step } from "./stacks.js"
 * @typedef {Step & {revision: number, user: string | null, at: string, reason: string}} Logged
 */
import { ApiError, get, randomId, send } from "../api.js";
import { Labels, isEmpty } from "../labels/labels.js";
import { Outbox } from "./outbox.js";
import { Stacks } from "./stacks.js";

const ignore = () => {};

/** The coding on screen. A change shows at once and is saved in the background. */
export class Coding {
  /** @param {Opening} opening @param {StoredCoding} stored @param {(event: string) => void} emit */
  constructor(opening, stored, emit) {
    this.url = `/api/codings/${stored.id}/`;
    this.emit = emit;
    this.stored = stored;
    this.labels = new Labels(stored.intervals, stored.coded);
    // Ids start again in another data folder served at the same address; the clip's key does not.
    const name = `${opening.clip.key}.${stored.id}.${opening.user}`;
    this.outbox = new Outbox(`${this.url}edits/`, name, stored.revision, () => emit("saving"));
    /** The steps made here since `stored` was read. @type {Step[]} */
    this.steps = [];
    /** The log up to `stored`, fetched at the first undo. @type {Logged[] | null} */
    this.earlier = null;
    /** An undo that waits for the log. Later keys wait for it. @type {Promise<void> | null} */
    this.stepping = null;
    this.busy = false;
  }

  get editable() {
    return this.stored.editable && !this.busy;
  }

  /** @param {Change} change @param {string} kind @param {string} reason */
  apply(change, kind = "edit", reason = "") {
    if (isEmpty(change) && kind === "edit") return;
    this.labels.apply(change);
    this.steps.push({ ...change, kind });
    this.outbox.add(change, kind, reason);
    this.emit("labels");
  }

  /** @param {"undo" | "redo"} kind @returns {Promise<Change | undefined>} what was done */
  async step(kind) {
    const next = () => new Stacks([...(this.earlier ?? []), ...this.steps]).next[kind].at(-1);
    // Steps made here can be undone without the server.
    if (!next() && !this.earlier) {
      const reading = this.log().finally(() => (this.stepping = null));
      this.stepping = reading.then(ignore, ignore);
      this.earlier = (await reading).filter((edit) => edit.revision <= this.stored.revision);
    }
    const change = next();
    if (change) this.apply(this.labels.rebased(change), kind);
    return change;
  }

  /** @returns {Promise<Logged[]>} */
  async log() {
    const log = [];
    for (let page = 1, more = true; more; page++) {
      const { results, next } = await get(`${this.url}edits/?page_size=1000&page=${page}`);
      log.push(...results);
      more = !!next;
    }
    return log;
  }

  /** @param {StoredCoding} stored */
  replace(stored) {
    Object.assign(this, { stored, steps: [], earlier: null, labels: new Labels(stored.intervals, stored.coded) });
    this.outbox.restart(stored.revision, []);
  }

  /** Do something that needs every edit saved, allowing none meanwhile, then read the coding again.
   * @param {() => Promise<unknown>} work */
  async exclusively(work) {
    this.busy = true;
    try {
      await work();
      this.replace(await get(this.url));
    } finally {
      this.busy = false;
      this.emit("labels");
    }
  }

  /** @param {"submit" | "reopen" | "restore"} action @param {object} [body] */
  request(action, body) {
    const { outbox } = this;
    if (!["saved", "saving"].includes(outbox.state))
      throw new Error("Some edits are not saved yet. Try again when they are.");
    return this.exclusively(async () => {
      await outbox.emptied();
      try {
        await send("POST", `${this.url}${action}/`, { ...body, revision: outbox.revision, request_id: randomId() });
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 409)) throw error;
        this.replace(await get(this.url));
        throw new Error("This coding was changed elsewhere. You now see those changes; look, then try again.", {
          cause: error,
        });
      }
    });
  }

  /** Save what closed tabs left unsent. @returns {Promise<boolean>} whether there was any */
  async recover() {
    const keys = this.outbox.leftovers();
    if (!keys.length) return false;
    await this.exclusively(async () => {
      for (const key of keys) {
        this.outbox.adopt(key);
        await this.outbox.emptied();
      }
    });
    return true;
  }

  /** Take up what was saved elsewhere, if nothing here is unsaved. @returns {Promise<boolean>} whether there was any */
  async catchUp() {
    const { outbox } = this;
    const { revision } = outbox;
    const stored = await get(this.url);
    if (this.busy || outbox.entries.length || outbox.revision !== revision || stored.revision === revision)
      return false;
    this.replace(stored);
    this.emit("labels");
    return true;
  }

  /** After a refusal, start from the server's labels and either make the unsaved edits again or drop them.
   * @param {boolean} keep */
  async resolve(keep) {
    let stored = await get(this.url);
    if (keep && stored.status === "submitted") {
      await send("POST", `${this.url}reopen/`);
      stored = await get(this.url);
    }
    const labels = new Labels(stored.intervals, stored.coded);
    const entries = (keep ? this.outbox.entries : []).flatMap((entry) => {
      const change = labels.rebased(entry);
      labels.apply(change);
      return isEmpty(change) ? [] : [{ ...change, kind: "edit", reason: entry.reason, request_id: randomId() }];
    });
    Object.assign(this, { stored, labels, steps: [...entries], earlier: null });
    this.outbox.restart(stored.revision, entries);
    this.emit("labels");
  }
}
