/**
 * @import { ApiError } from "../api.js"
 * @import { Editor } from "../editor.js"
 * @import { Edit } from "./outbox.js"
 */
import { get, randomId } from "../api.js";

/** @param {ApiError} error */
const isDenial = ({ status }) => status === 403 || status === 404;

/** Null when the user may no longer see it. @param {string} url */
const getIfAllowed = (url) => get(url).catch((error) => (isDenial(error) ? null : Promise.reject(error)));

/**
 * What the coder edits and the server keeps in revisions: the coding, or the words and phonemes. A change shows at
 * once and is saved in the background.
 */
export class Work {
  /** @param {Editor} editor @param {string} url @param {string | number} id @param {string} event tells of a change */
  constructor(editor, url, id, event) {
    const { clip, user } = editor.opening;
    this.editor = editor;
    this.outbox = editor.outbox;
    this.url = url;
    // Ids start again in another data folder served at the same address; the clip's key does not.
    this.name = `${clip.key}.${id}.${user}`;
    this.changed = () => editor.emit(event);
    /** The revision that the first unsent edit builds on. */
    this.revision = 0;
    /** @type {any} */
    this.stored = null;
    this.busy = false;
    /** Whether it has been taken from the coder since the clip was opened. */
    this.lost = false;
  }

  /** @abstract Show the server's answer.
   * @type {(stored: any) => void} */
  show() {}

  /** @abstract Show a change.
   * @type {(change: any) => void} */
  put() {}

  /** @abstract A change that was made to another revision, made to this one.
   * @type {(change: any) => any} */
  rebased() {}

  /** @abstract
   * @type {(change: any) => any} */
  inverse() {}

  /** @abstract
   * @type {(change: any) => any} */
  isEmpty() {}

  /** @abstract What a change is to, in words.
   * @type {(change: any) => any} */
  describe() {}

  /** @abstract The saved changes, oldest first.
   * @returns {Promise<{revision: number, at: string, kind?: string}[]>} */
  async log() {
    return [];
  }

  /** @abstract What is on screen, as rows under a heading.
   * @returns {unknown[][]} */
  table() {
    return [];
  }

  get allowed() {
    return !!this.stored && !this.lost;
  }

  get editable() {
    return this.allowed && !this.busy;
  }

  requireFree() {
    if (this.lost) throw new Error("This is no longer yours to change.");
    if (this.busy || !this.stored) throw new Error("Earlier changes are still being saved. Try again in a moment.");
  }

  /** @param {object} change @param {string} kind @param {string} reason */
  apply(change, kind = "edit", reason = "") {
    this.requireFree();
    if (this.isEmpty(change) && kind === "edit") return;
    this.put(change);
    this.editor.history.record({ work: this, change, kind });
    this.outbox.add(this, { ...change, kind, reason, request_id: randomId() });
    this.changed();
  }

  /** @param {{revision: number}} answer the server's, to an edit */
  acknowledge(answer) {
    this.revision = answer.revision;
  }

  /** Start from what the server has, and make these edits on top. @param {{revision: number}} stored @param {Edit[]} edits */
  replace(stored, edits = []) {
    Object.assign(this, { stored, revision: stored.revision, lost: false });
    this.show(stored);
    const again = edits.flatMap((edit) => {
      const change = this.rebased(edit);
      this.put(change);
      return this.isEmpty(change) ? [] : [{ ...change, kind: "edit", reason: edit.reason, request_id: randomId() }];
    });
    this.outbox.restart(this, again);
    this.editor.history.restart(this);
    this.changed();
  }

  /** Do something that needs every edit saved, allowing none meanwhile, then read the work again.
   * @param {() => Promise<unknown>} action */
  async exclusively(action) {
    this.busy = true;
    try {
      await this.outbox.emptied(this);
      await action();
      this.replace(await get(this.url));
    } finally {
      this.busy = false;
      this.changed();
    }
  }

  reload() {
    return this.exclusively(async () => {});
  }

  /** Save what closed tabs left unsent. @returns {Promise<boolean>} whether there was any, and none was refused */
  async recover() {
    const { stored } = this;
    let accepted = true;
    const keys = this.outbox.leftovers(this);
    if (!keys.length) return false;
    await this.exclusively(async () => {
      for (const key of keys) {
        this.outbox.adopt(this, key);
        for (const edit of this.outbox.editsTo(this)) this.put(this.rebased(edit));
        this.changed();
        await this.outbox.emptied(this);
      }
      // Deciding about a refusal reads the work again.
      accepted = this.stored === stored;
    });
    return accepted;
  }

  /** Take up what was saved elsewhere, if nothing here is unsaved. @returns {Promise<boolean>} whether there was any */
  async catchUp() {
    const { revision } = this;
    const stored = await getIfAllowed(this.url);
    if (this.busy || this.outbox.editsTo(this).length || this.revision !== revision) return false;
    if (!stored) this.lose();
    else if (this.lost || this.differs(stored)) this.replace(stored);
    else return false;
    return true;
  }

  /** @param {any} stored */
  differs(stored) {
    return stored.revision !== this.revision;
  }

  lose() {
    this.lost = true;
    this.changed();
  }

  retry() {
    this.lost = false;
    this.outbox.restart(this, this.outbox.editsTo(this));
    this.changed();
  }

  /** Whether the coder's edits could go on top of this. @param {any} stored */
  mayContinue(stored) {
    return !!stored;
  }

  /** @param {ApiError} refusal @returns {Promise<"conflict" | "invalid" | "lost">} */
  async diagnose(refusal) {
    const stored = isDenial(refusal) ? null : await getIfAllowed(this.url);
    if (stored && this.mayContinue(stored)) return refusal.status === 409 ? "conflict" : "invalid";
    this.lose();
    return "lost";
  }

  /** After a refusal, start from the server's revision and make these edits again. @param {Edit[]} edits */
  async resolve(edits) {
    this.replace(await get(this.url), edits);
  }
}
