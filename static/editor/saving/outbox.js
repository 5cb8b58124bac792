/**
 * @import { Change } from "../labels/labels.js"
 * @typedef {Change & {request_id: string, kind: string, reason: string}} Entry
 * @typedef {"saved" | "saving" | "offline" | "failing" | "signed out" | "refused"} SaveState
 */
import { ApiError, randomId, send } from "../api.js";

const RETRY_MS = 1500;
const TIMEOUT_MS = 20_000;

/**
 * Edits on their way to the server, sent one at a time and in order. Until the server has acknowledged one it is
 * also in localStorage, under a key of this tab's own, so that a later tab can send it.
 */
export class Outbox {
  /** @param {string} url @param {string} name the same in every tab @param {number} revision @param {() => void} changed */
  constructor(url, name, revision, changed) {
    this.url = url;
    this.prefix = `facslab.outbox.${name}.`;
    this.key = this.prefix + randomId();
    /** The revision that the first entry builds on. */
    this.revision = revision;
    this.changed = changed;
    /** @type {Entry[]} */
    this.entries = [];
    /** @type {SaveState} */
    this.state = "saved";
    this.refusal = "";
    this.sending = false;
    /** @type {(() => void)[]} */
    this.waiting = [];
  }

  /** @param {Change} change @param {string} kind @param {string} reason */
  add(change, kind, reason) {
    this.entries.push({ ...change, kind, reason, request_id: randomId() });
    this.store();
    if (this.state !== "refused") this.flush();
    this.changed();
  }

  /** Replace what waits. @param {number} revision @param {Entry[]} entries */
  restart(revision, entries) {
    Object.assign(this, { revision, entries });
    this.store();
    this.flush();
  }

  /** The keys under which other tabs have left edits. */
  leftovers() {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.prefix) && key !== this.key);
  }

  /** Send another tab's edits. It may be sending them too: the server knows a repeat by its id. @param {string} key */
  adopt(key) {
    const left = JSON.parse(localStorage.getItem(key) ?? "null");
    if (left) this.restart(left.revision, left.entries);
    localStorage.removeItem(key);
  }

  /** @returns {Promise<void>} */
  emptied() {
    return this.entries.length ? new Promise((resolve) => this.waiting.push(resolve)) : Promise.resolve();
  }

  store() {
    try {
      if (!this.entries.length) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, JSON.stringify({ revision: this.revision, entries: this.entries }));
    } catch {
      // The browser's storage is full. The edits are still sent, and leaving the page still asks first.
    }
  }

  /** @param {SaveState} state */
  become(state) {
    this.state = state;
    this.changed();
  }

  async flush() {
    if (this.sending) return;
    this.sending = true;
    this.become("saving");
    while (this.entries.length && this.state !== "refused") await this.sendFirst();
    this.sending = false;
    if (this.entries.length) return;
    this.become("saved");
    this.waiting.splice(0).forEach((resolve) => resolve());
  }

  async sendFirst() {
    try {
      const body = { ...this.entries[0], revision: this.revision };
      this.revision = (await send("POST", this.url, body, { signal: AbortSignal.timeout(TIMEOUT_MS) })).revision;
      this.entries.shift();
      this.store();
      this.become("saving");
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      this.refusal = /** @type {Error} */ (error).message;
      if (status >= 400 && status < 500 && status !== 401) return this.become("refused");
      this.become(status === 401 ? "signed out" : status ? "failing" : "offline");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
