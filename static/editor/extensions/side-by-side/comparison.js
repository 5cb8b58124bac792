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
import { auLabel, scoreText } from "../../labels/score.js";

const LAST_SEEN = "disagreement";

/** @param {Disagreement} item */
const placeOf = ({ au, onset, offset, kind }) => [location.pathname, au, onset, offset, kind].join(" ");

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

  /** @param {boolean} move whether to go to the first that is open, or stay on the frame that is shown */
  start(move) {
    const open = this.all.findIndex((item) => !this.settled.has(item));
    if (!this.current) return this.editor.emit("disagreement");
    if (move) return this.goTo(Math.max(0, open));
    this.choose(this.nearest());
  }

  /** The one nearest the frame. Several lanes can disagree there, so the one last looked at wins a tie. */
  nearest() {
    const { frame } = this.editor;
    const distances = this.all.map(({ onset, offset }) => Math.max(0, onset - frame, frame - offset));
    const least = distances.reduce((one, other) => Math.min(one, other));
    const last = this.all.findIndex((item) => placeOf(item) === sessionStorage.getItem(LAST_SEEN));
    return distances[last] === least ? last : distances.indexOf(least);
  }

  /** @param {number} index */
  choose(index) {
    this.index = index;
    const item = this.all[index];
    sessionStorage.setItem(LAST_SEEN, placeOf(item));
    document.querySelector(`[data-lane="compared-${item.au}"]`)?.scrollIntoView({ block: "nearest" });
    this.editor.focusLane(item.au);
    this.editor.emit("disagreement");
  }

  /** @param {number} index wraps round */
  async goTo(index) {
    this.choose((index + this.all.length) % this.all.length);
    const { onset, offset } = this.all[this.index];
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
        h("p", {}, h("b", {}, auLabel(item.au)), `, ${frames}`),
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
