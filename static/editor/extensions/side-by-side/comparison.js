/**
 * @import { Editor } from "../../editor.js"
 * @import { Interval } from "../../labels/intervals.js"
 * @typedef {{au: string, onset: number, offset: number, kind: string, only: "first" | "second" | ""}} Disagreement
 * @typedef {{coder: string, coded: string[], intervals: Interval[]}} Version
 * @typedef {{name: string, labels: Labels}} Side
 */
import { fill, h } from "../../dom.js";
import { UNSCORABLE, within } from "../../labels/intervals.js";
import { Labels } from "../../labels/labels.js";
import { scoreText } from "../../labels/score.js";

/** @param {Version} version @returns {Side} */
const sideOf = ({ coder, coded, intervals }) => ({ name: coder, labels: new Labels(intervals, coded) });

/** Two codings, their disagreements, and the one being looked at. Emits "disagreement" when that changes. */
export class Comparison {
  /** @param {Editor} editor @param {{first: Version, second: Version, disagreements: Disagreement[]}} answer */
  constructor(editor, { first, second, disagreements }) {
    this.editor = editor;
    this.sides = [sideOf(first), sideOf(second)];
    this.all = disagreements;
    this.index = 0;
    /** Adjudication fills this. @type {Set<Disagreement>} */
    this.settled = new Set();
  }

  /** @returns {Disagreement | undefined} */
  get current() {
    return this.all[this.index];
  }

  /** @param {boolean} move whether to go to the first that is open */
  start(move) {
    const open = this.all.findIndex((item) => !this.settled.has(item));
    if (this.current && move) return this.goTo(Math.max(0, open));
    this.editor.emit("disagreement");
  }

  /** @param {number} index wraps round */
  async goTo(index) {
    this.index = (index + this.all.length) % this.all.length;
    const { au, onset, offset } = this.all[this.index];
    document.querySelector(`[data-lane="compared-${au}"]`)?.scrollIntoView({ block: "nearest" });
    this.editor.focusLane(au);
    this.editor.emit("disagreement");
    await this.editor.reveal(onset, offset);
  }

  /** @param {Disagreement} item */
  describe(item) {
    return this.sides.map(({ name, labels }) => `${name}: ${scoresIn(labels, item)}`);
  }

  /** @param {HTMLElement} panel */
  addControls(panel) {
    const { commands } = this.editor;
    const add = commands.group("Disagreements", { when: () => this.all.length > 0 });
    add("next-disagreement", "Next disagreement", ["Z"], () => this.goTo(this.index + 1));
    add("previous-disagreement", "Previous disagreement", ["Shift+Z"], () => this.goTo(this.index - 1));
    if (!this.all.length) return panel.append(h("p", {}, "The two codings agree."));
    const shown = h("div", { id: "disagreement", "aria-live": "polite" });
    const buttons = [commands.button("previous-disagreement", "Back"), commands.button("next-disagreement", "Next")];
    panel.append(shown, h("div", { class: "pair" }, ...buttons));
    this.editor.on("disagreement", () => {
      const item = this.all[this.index];
      const frames = item.onset === item.offset ? `frame ${item.onset}` : `frames ${item.onset}–${item.offset}`;
      fill(
        shown,
        h("p", {}, `${this.index + 1} of ${this.all.length} `, h("span", { class: "badge warn" }, item.kind)),
        h("p", {}, h("b", {}, `AU${item.au}`), `, ${frames}`),
        h("p", { class: "muted" }, this.describe(item).join(" · ")),
      );
    });
  }
}

/** @param {Labels} labels @param {Disagreement} item */
function scoresIn(labels, { au, onset, offset }) {
  const scores = within(labels.lane(au), onset, offset).map((i) => (i.state === UNSCORABLE ? i.state : scoreText(i)));
  return [...new Set(scores)].join(", ") || "absent";
}
