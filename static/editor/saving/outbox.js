/**
 * @import { Work } from "./work.js"
 * @typedef {{request_id: string, kind: string, reason: string}} Edit a change, with these beside it
 * @typedef {"saved" | "saving" | "offline" | "failing" | "signed out" | "other user" | "refused"} SaveState
 */
import { ApiError, TIMEOUT_MS, pause, randomId, send } from "../api.js";

const RETRY_MS = 1500;
/** Refusals that a login ends. @type {Record<number, SaveState>} */
const LOGIN_STATES = { 401: "signed out", 412: "other user" };

/** @param {Work} work */
const prefixOf = (work) => `facslab.outbox.${work.name}.`;

/**
 * Edits on their way to the server, sent one at a time and in order. Until the server has acknowledged one it is
 * also in localStorage, under a key of this tab's own, so that a later tab can send it.
 */
export class Outbox {
  /** @param {() => void} changed */
  constructor(changed) {
    this.tab = randomId();
    this.changed = changed;
    /** @type {{work: Work, edit: Edit}[]} */
    this.entries = [];
    /** @type {SaveState} */
    this.progress = "saved";
    /** Why the last request failed. */
    this.trouble = "";
    /** The edits to these wait until the coder decides. @type {Map<Work, ApiError>} */
    this.refusals = new Map();
    this.sending = false;
    /** @type {(() => void)[]} */
    this.waiting = [];
  }

  get state() {
    return this.refusals.size ? "refused" : this.progress;
  }

  /** @param {Work} work */
  editsTo(work) {
    return this.entries.filter((entry) => entry.work === work).map(({ edit }) => edit);
  }

  /** @param {Work} work @param {Edit} edit */
  add(work, edit) {
    this.entries.push({ work, edit });
    this.store(work);
    this.flush();
    this.changed();
  }

  /** Replace what waits. @param {Work} work @param {Edit[]} edits */
  restart(work, edits) {
    this.entries = [...this.entries.filter((entry) => entry.work !== work), ...edits.map((edit) => ({ work, edit }))];
    this.refusals.delete(work);
    this.store(work);
    this.flush();
    this.changed();
  }

  /** The keys under which other tabs have left edits. @param {Work} work */
  leftovers(work) {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefixOf(work)) && !key.endsWith(this.tab));
  }

  /** Send another tab's edits. It may be sending them too: the server knows a repeat.
   * @param {Work} work @param {string} key */
  adopt(work, key) {
    const left = JSON.parse(localStorage.getItem(key) ?? "null");
    if (!left) return;
    work.revision = left.revision;
    this.restart(work, left.entries);
    localStorage.removeItem(key);
  }

  /** @param {Work} [work] without it, wait for every edit */
  async emptied(work) {
    while ((work ? this.editsTo(work) : this.entries).length)
      await new Promise((resolve) => this.waiting.push(() => resolve(null)));
  }

  /** Like `emptied`, but refuses at once when that could take any time. */
  settled() {
    if (!["saved", "saving"].includes(this.state))
      throw new Error("Some edits are not saved yet. Try again when they are.");
    return this.emptied();
  }

  /** @param {Work} work */
  store(work) {
    const [key, entries] = [prefixOf(work) + this.tab, this.editsTo(work)];
    try {
      if (entries.length) localStorage.setItem(key, JSON.stringify({ revision: work.revision, entries }));
      else localStorage.removeItem(key);
    } catch {
      // The browser's storage is full. The edits are still sent, and leaving the page still asks first.
    }
  }

  /** @param {SaveState} progress */
  become(progress) {
    this.progress = progress;
    this.changed();
  }

  async flush() {
    if (this.sending) return;
    this.sending = true;
    this.become("saving");
    for (let entry; (entry = this.entries.find(({ work }) => !this.refusals.has(work))); ) await this.send(entry);
    this.sending = false;
    this.become("saved");
    this.waiting.splice(0).forEach((resolve) => resolve());
  }

  /** @param {Outbox["entries"][number]} entry */
  async send(entry) {
    const { work, edit } = entry;
    try {
      const body = { ...edit, revision: work.revision };
      work.acknowledge(await send("POST", `${work.url}edits/`, body, { signal: AbortSignal.timeout(TIMEOUT_MS) }));
      this.entries = this.entries.filter((other) => other !== entry);
      this.store(work);
      this.become("saving");
    } catch (error) {
      const { status, message } = error instanceof ApiError ? error : new ApiError(0, "");
      this.trouble = message;
      if (status >= 400 && status < 500 && !LOGIN_STATES[status]) {
        this.refusals.set(work, new ApiError(status, message));
        return this.changed();
      }
      this.become(LOGIN_STATES[status] ?? (status ? "failing" : "offline"));
      await pause(RETRY_MS);
    }
  }
}
