/**
 * @import { ApiError } from "../../api.js"
 * @import { Editor } from "../../editor.js"
 * @import { Change, Tiers } from "./segments.js"
 * @typedef {{revision: number, state: string, note: string, transcript: string, replaceable: boolean}} Facts
 */
import { get, send } from "../../api.js";
import { applied, inverse } from "./segments.js";

const RETRY_MS = 2000;
const LOGGED_OUT = "You are logged out. Log in in another tab, and your changes here will be saved.";

/** @param {number} ms */
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** Shows each edit at once, and sends them to the server one after another. */
export class SpeechSaver {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.url = `${editor.footage.api}speech/`;
    /** @type {Change[]} */
    this.unsent = [];
    /** @type {Record<"undo" | "redo", Change[]>} */
    this.stacks = { undo: [], redo: [] };
    this.sending = Promise.resolve();
    addEventListener("beforeunload", (event) => this.unsent.length && event.preventDefault());
  }

  /** The editor keeps the server's whole answer. */
  get facts() {
    return /** @type {Tiers & Partial<Facts>} */ (this.editor.speech);
  }

  /** @param {Partial<Tiers & Facts>} changes */
  show(changes) {
    this.editor.setSpeech({ ...this.editor.speech, ...changes });
  }

  /** @param {Change} change */
  edit(change) {
    if (JSON.stringify(change.remove) === JSON.stringify(change.add)) return;
    this.stacks = { undo: [...this.stacks.undo, inverse(change)], redo: [] };
    this.apply(change);
  }

  /** @param {"undo" | "redo"} way */
  step(way) {
    const change = /** @type {Change} */ (this.stacks[way].pop());
    this.stacks[way === "undo" ? "redo" : "undo"].push(inverse(change));
    this.apply(change);
  }

  /** @param {Change} change */
  apply(change) {
    if (this.unsent.push(change) === 1) this.sending = this.editor.commands.attempt(() => this.sendAll());
    this.show({ ...applied(this.editor.speech, change), replaceable: false });
  }

  async sendAll() {
    while (this.unsent.length) {
      try {
        const standing = await send("POST", `${this.url}edits/`, { revision: this.facts.revision, ...this.unsent[0] });
        this.unsent.shift();
        this.show(standing);
      } catch (error) {
        const { message, status } = /** @type {ApiError} */ (error);
        const passing = status === 0 || status === 401 || status >= 500;
        const outlook = passing ? "Trying again." : "Your last change to them was not saved.";
        this.editor.say(status === 401 ? LOGGED_OUT : `${message} ${outlook}`);
        await (passing ? pause(RETRY_MS) : this.reload());
      }
    }
  }

  async reload() {
    const fresh = await get(this.url).finally(() => (this.unsent = []));
    this.stacks = { undo: [], redo: [] };
    this.show(fresh);
  }
}
