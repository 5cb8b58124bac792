/**
 * @import { Editor } from "../../editor.js"
 * @import { Labels } from "../../labels/labels.js"
 * @import { Comparison, Disagreement, Side } from "./comparison.js"
 * @typedef {{au: string, onset: number, offset: number}} Place
 */
import { get, send } from "../../api.js";
import { ask } from "../../dialogs/dialog.js";
import { h, setText } from "../../dom.js";
import { erase, mark, touching, within } from "../../labels/intervals.js";
import { auLabel } from "../../labels/score.js";

/** @param {Place} place */
const keyOf = ({ au, onset, offset }) => `${au} ${onset} ${offset}`;

/** What some labels say on these frames, however it is cut into intervals. @param {Labels} labels @param {Place} place */
function content(labels, { au, onset, offset }) {
  const parts = within(labels.lane(au), onset, offset);
  return parts
    .flatMap((i, n) => {
      const [before, after] = [parts[n - 1], parts[n + 1]];
      const same = (/** @type {typeof i} */ other) => other.intensity === i.intensity && other.side === i.side;
      return [
        touching(before, i) && same(before) ? [] : [i.onset, i.state, i.intensity, i.side],
        touching(i, after) && same(after) ? [] : [i.offset],
      ].flat();
    })
    .join();
}

/** The keys that settle a disagreement, and where it stands.
 * @param {Editor} editor @param {Comparison} comparison @param {HTMLElement} panel @param {string} url of the decisions */
export async function adjudicate(editor, comparison, panel, url) {
  /** @type {(Place & {reason: string})[]} */
  const decisions = await get(url);
  const reasons = new Map(decisions.map((decision) => [keyOf(decision), decision.reason]));
  const { all, settled, sides } = comparison;
  if (!all.length) return;
  const current = () => all[comparison.index];

  /** @param {Disagreement} item @param {string} [reason] */
  async function settle(item, reason) {
    const { au, onset, offset } = item;
    reasons.set(keyOf(item), (await send("POST", url, { au, onset, offset, reason })).reason);
    update();
  }

  /** @param {Side} [side] without one, the consensus stays as it is */
  function take(side) {
    editor.requireEditable();
    const item = current();
    if (side) {
      const theirs = within(side.labels.lane(item.au), item.onset, item.offset);
      editor.edit(item.au, (lane) => theirs.reduce(mark, erase(lane, item.onset, item.offset)), `As ${side.name}`);
    }
    return settle(item);
  }

  function giveReason() {
    editor.requireEditable();
    const item = current();
    const value = reasons.get(keyOf(item));
    return ask(`Reason for ${auLabel(item.au)}`, { label: "Reason", value, use: (text) => settle(item, text) });
  }

  function update() {
    for (const item of all) if (reasons.has(keyOf(item))) settled.add(item);
    const item = current();
    const followed = sides.find(({ labels }) => content(labels, item) === content(editor.labels, item));
    const outcome = followed ? `as ${followed.name}` : "as neither coder";
    setText(standing, settled.has(item) ? `✓ Settled ${outcome}` : `Open. The consensus is now ${outcome}.`);
    setText(why, reasons.get(keyOf(item)) ?? "");
    setText(count, settled.size < all.length ? `${all.length - settled.size} still open` : "All settled. Submit it.");
    editor.timeline.redraw();
  }

  const { commands } = editor;
  const add = commands.group("Disagreements");
  add("take-first", "Take the first coder's version", ["J"], () => take(sides[0]));
  add("take-second", "Take the second coder's version", ["K"], () => take(sides[1]));
  add("take-edited", "Settle it as you have edited it", ["Shift+J"], () => take());
  add("give-reason", "Give a reason", ["Shift+K"], giveReason);
  const [standing, why, count] = [h("p", { id: "settled" }), h("p", { class: "muted" }), h("p", { id: "still-open" })];
  const buttons = h(
    "div",
    { class: "pair" },
    commands.button("take-first", sides[0].name),
    commands.button("take-second", sides[1].name),
    commands.button("take-edited", "As edited"),
    commands.button("give-reason", "Reason"),
  );
  panel.append(buttons, standing, why, count);
  for (const event of ["disagreement", "labels"]) editor.on(event, update);
  update();
}
