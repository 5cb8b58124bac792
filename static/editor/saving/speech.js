/**
 * @import { Editor } from "../editor.js"
 * @import { Change, Tiers } from "../labels/segments.js"
 * @typedef {{revision: number, state: string, note: string, transcript: string, replaceable: boolean}} Facts
 */
import { get } from "../api.js";
import { TIERS, applied, rebased } from "../labels/segments.js";
import { Work } from "./work.js";

/** The clip's words and phonemes, which all of its coders share. */
export class Speech extends Work {
  /** @param {Editor} editor */
  constructor(editor) {
    super(editor, `/api/clips/${editor.opening.clip.id}/speech/`, "speech", "speech");
    /** @type {Tiers["words"]} */
    this.words = [];
    /** @type {Tiers["phones"]} */
    this.phones = [];
    /** @type {Partial<Facts>} */
    this.facts = {};
  }

  /** @param {Partial<Tiers & Facts>} changes */
  show({ words = this.words, phones = this.phones, ...facts }) {
    Object.assign(this, { words, phones, facts: { ...this.facts, ...facts } });
    this.changed();
  }

  /** @param {Change} change */
  put(change) {
    this.show({ ...applied(this, change), replaceable: false });
  }

  /** @param {Facts} answer */
  acknowledge(answer) {
    super.acknowledge(answer);
    this.show(answer);
  }

  /** @param {Facts} stored */
  differs(stored) {
    return super.differs(stored) || stored.state !== this.facts.state;
  }

  /** @param {Change} change */
  rebased(change) {
    return rebased(this, change);
  }

  /** @param {Change} change */
  inverse({ remove, add }) {
    return { remove: add, add: remove };
  }

  /** @param {Change} change */
  isEmpty({ remove, add }) {
    return JSON.stringify(remove) === JSON.stringify(add);
  }

  /** @param {Change} change */
  describe({ remove, add }) {
    const [{ label, start }] = [...add.words, ...remove.words, ...add.phones, ...remove.phones];
    return `“${label}” at frame ${this.editor.clock.frameAt(start)}`;
  }

  async log() {
    return get(`${this.url}changes/`);
  }

  table() {
    const rows = TIERS.flatMap((tier) => this[tier].map(({ label, start, end }) => [tier, label, start, end]));
    return [["tier", "label", "start", "end"], ...rows];
  }
}
