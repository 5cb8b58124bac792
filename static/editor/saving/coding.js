/**
 * @import { Editor } from "../editor.js"
 * @import { Change } from "../labels/labels.js"
 * @import { StoredCoding } from "../opening.js"
 * @import { Edit } from "./outbox.js"
 * @typedef {Change & {kind: string, revision: number, user: string | null, at: string, reason: string}} Logged
 */
import { ApiError, get, randomId, send } from "../api.js";
import { isSuggested } from "../labels/intervals.js";
import { Labels, ausOf, inverse, isEmpty } from "../labels/labels.js";
import { auLabel } from "../labels/score.js";
import { Work } from "./work.js";

/** The coding on screen. */
export class Coding extends Work {
  /** @param {Editor} editor @param {StoredCoding} stored */
  constructor(editor, stored) {
    super(editor, `/api/codings/${stored.id}/`, stored.id, "labels");
    /** @type {StoredCoding} */
    this.stored = stored;
    this.labels = new Labels([], []);
    /** The changes made here since `stored` was read. @type {Change[]} */
    this.steps = [];
    this.replace(stored);
  }

  get allowed() {
    return super.allowed && this.stored.editable;
  }

  get submitted() {
    return this.stored.status === "submitted";
  }

  /** @param {StoredCoding} stored */
  show({ submitted_intervals, intervals, coded }) {
    this.labels = new Labels(submitted_intervals ?? intervals, coded);
    this.steps = [];
  }

  /** @param {Change} change */
  put(change) {
    this.labels.apply(change);
    this.steps.push(change);
  }

  /** @param {Change} change */
  rebased(change) {
    return this.labels.rebased(change);
  }

  /** @param {Change} change */
  inverse(change) {
    return inverse(change);
  }

  /** @param {Change} change */
  isEmpty(change) {
    return isEmpty(change);
  }

  /** @param {Change} change */
  describe({ remove, add, coded }) {
    const where = add[0] ?? remove[0];
    return `${auLabel([...ausOf(remove, add), ...Object.keys(coded)])}${where ? ` at frame ${where.onset}` : ""}`;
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

  /** An interval table, which can be imported. */
  table() {
    const whose = [document.documentElement.dataset.subject, this.editor.opening.clip.name, this.editor.opening.user];
    const columns = /** @type {const} */ (["au", "onset", "offset", "state", "intensity", "side", "apex"]);
    const own = [...this.labels.lanes.values()].flat().filter((i) => !isSuggested(i));
    return [["subject", "clip", "coder", ...columns], ...own.map((i) => [...whose, ...columns.map((name) => i[name])])];
  }

  /** @param {StoredCoding} stored */
  differs(stored) {
    return super.differs(stored) || stored.editable !== this.stored.editable;
  }

  /** @param {StoredCoding} stored */
  mayContinue({ editable, status, coder }) {
    return editable || (status === "submitted" && coder === this.stored.coder && this.editor.opening.may_reopen);
  }

  /** @param {Edit[]} edits */
  async resolve(edits) {
    if (edits.length && (await get(this.url)).status === "submitted") await send("POST", `${this.url}reopen/`);
    await super.resolve(edits);
  }

  /** @param {"submit" | "reopen" | "restore"} action @param {object} [body] */
  request(action, body) {
    const settled = this.outbox.settled();
    return this.exclusively(async () => {
      await settled;
      try {
        await send("POST", `${this.url}${action}/`, { ...body, revision: this.revision, request_id: randomId() });
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 409)) throw error;
        const { revision } = this;
        this.replace(await get(this.url));
        if (this.revision === revision) throw error;
        throw new Error("This coding was changed elsewhere. You now see those changes; look, then try again.", {
          cause: error,
        });
      }
    });
  }
}
