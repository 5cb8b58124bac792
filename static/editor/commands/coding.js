/**
 * @import { Editor } from "../editor.js"
 * @import { Lane, Span } from "../labels/intervals.js"
 */
import { typeScore } from "../dialogs/score.js";
import * as lanes from "../labels/intervals.js";
import { auLabel } from "../labels/score.js";
import { AU_KEYS } from "./keys.js";

export const SIDES = {
  "": "Both sides",
  L: "Left",
  R: "Right",
  U: "One side",
  A: "Asymmetric",
  T: "Top lip",
  B: "Bottom lip",
  G: "G",
};
const HOLD_MS = 250;

/** Commands that change labels. They act on the selection, or else on what is under the playhead.
 * @param {Editor} editor */
export function addCodingCommands(editor) {
  addAuKeys(editor);
  const code = editor.commands.group("Code");
  /** @param {(lane: Lane, au: string) => Lane} rewrite */
  const edit = (rewrite) => () => editFocused(editor, rewrite);
  /** @param {string} state @returns {(lane: Lane, au: string) => Lane} */
  const marker = (state) => (lane, au) => {
    const span = editor.selection ?? [editor.frame, editor.frame];
    const [only, ...more] = lanes.within(lane, ...span);
    const already = !more.length && only?.state === state && only.onset === span[0] && only.offset === span[1];
    return already ? lanes.erase(lane, ...span) : lanes.mark(lane, lanes.interval(au, ...span, { state }));
  };

  code("type-score", "Type a score, such as 1C+2C+L12B", ["T"], () => typeScore(editor));
  for (const intensity of "ABCDE")
    code(`intensity-${intensity}`, `Intensity ${intensity}`, [intensity], () => toggleIntensity(editor, intensity));
  code("side", "Next side: left, right and others", ["Shift+S"], () => {
    const sides = Object.keys(SIDES);
    setStyle(editor, { side: sides[(sides.indexOf(styled(editor)[0].side) + 1) % sides.length] });
  });
  code("apex", "Apex on this frame", ["X"], () => toggleApex(editor));
  code("unscorable", "Unscorable in this lane", ["U"], () => editor.edit(focusedAu(editor), marker(lanes.UNSCORABLE)));
  code("not-coded", "Not coded in this lane", ["Shift+U"], edit(marker(lanes.NOT_CODED)));
  const inAll = (/** @type {string} */ state) => () => editAll(editor, marker(state));
  code("all-unscorable", "Unscorable in all lanes of the pass", ["Alt+U"], inAll(lanes.UNSCORABLE));
  code("all-not-coded", "Not coded in all lanes of the pass", ["Alt+Shift+U"], inAll(lanes.NOT_CODED));
  code("lane-done", "This lane is done", ["Shift+D"], () => {
    const au = focusedAu(editor);
    editor.coding?.apply(editor.labels.changeFor([], (lane) => lane, { [au]: !editor.labels.coded.has(au) }));
  });

  const nudging = editor.commands.group("Correct", { repeats: true });
  nudging("onset-earlier", "Onset a frame earlier", ["Alt+ArrowLeft"], () => nudge(editor, "onset", -1));
  nudging("onset-later", "Onset a frame later", ["Alt+ArrowRight"], () => nudge(editor, "onset", 1));
  nudging("offset-earlier", "Offset a frame earlier", ["Alt+Shift+ArrowLeft"], () => nudge(editor, "offset", -1));
  nudging("offset-later", "Offset a frame later", ["Alt+Shift+ArrowRight"], () => nudge(editor, "offset", 1));
  const correct = editor.commands.group("Correct");
  correct(
    "split",
    "Split before this frame",
    ["S"],
    edit((lane) => part(editor, lane) && lanes.split(lane, editor.frame)),
  );
  correct(
    "merge",
    "Merge with the next, or all selected",
    ["M"],
    edit((lane) => merged(editor, lane)),
  );
  correct("delete", "Delete", ["Delete", "Backspace"], () => {
    const au = focusedAu(editor);
    if (editor.marking.has(au)) editor.marking.cancel([au]);
    else editor.edit(au, (lane) => lanes.erase(lane, ...deleteSpan(editor, lane)));
  });
  nudging("undo", "Undo", ["Ctrl+Z"], () => step(editor, "undo"));
  nudging("redo", "Redo", ["Ctrl+Shift+Z", "Ctrl+Y"], () => step(editor, "redo"));
}

/** @param {Editor} editor */
function addAuKeys(editor) {
  for (const { code, name, key } of editor.opening.aus) {
    let pressed = Infinity;
    editor.commands.add({
      id: `au-${code}`,
      title: `${auLabel(code)}, ${name}`,
      group: "Start and end an AU",
      keys: [key || AU_KEYS[code] || []].flat(),
      insists: !!key,
      when: () => editor.aus.includes(code),
      run() {
        pressed = performance.now();
        editor.marking.press(code);
      },
      release() {
        editor.marking.release(code, performance.now() - pressed > HOLD_MS);
        pressed = Infinity;
      },
    });
  }
}

/** @param {Editor} editor */
export function focusedAu(editor) {
  editor.requireEditable();
  if (!editor.au) throw new Error("Go to an AU’s lane first, with ↑ and ↓.");
  editor.timeline.scrollToFocus();
  return editor.au;
}

/** @param {Editor} editor @param {(lane: Lane, au: string) => Lane} rewrite */
export function editFocused(editor, rewrite) {
  const au = focusedAu(editor);
  if (editor.marking.has(au)) throw new Error(`${editor.marking.account(au)} End it first.`);
  editor.edit(au, rewrite);
}

/** @param {Editor} editor @param {(lane: Lane, au: string) => Lane} rewrite */
function editAll(editor, rewrite) {
  editor.requireEditable();
  editor.edit(editor.aus, rewrite);
}

/** The interval under the playhead. @param {Editor} editor @param {Lane} lane */
function part(editor, lane) {
  const found = lanes.intervalAt(lane, editor.frame);
  if (!found) throw new Error(`${auLabel(editor.au ?? "")} has no event on this frame.`);
  return found;
}

/** @param {Editor} editor */
function toggleApex(editor) {
  const { marking, frame } = editor;
  const au = focusedAu(editor);
  const open = marking.events.get(au);
  if (open) marking.change(au, { apex: open.apex === frame ? null : frame });
  else editor.edit(au, (lane) => part(editor, lane) && lanes.toggleApex(lane, frame));
}

/** What an intensity or a side would go to: the open event, or else present intervals. @param {Editor} editor
 * @returns {{intensity: string, side: string}[]} */
function styled(editor) {
  const open = editor.marking.events.get(focusedAu(editor));
  return open ? [open] : presentParts(editor);
}

/** @param {Editor} editor */
function presentParts(editor) {
  const lane = editor.labels.lane(focusedAu(editor));
  const found = editor.selection ? lanes.within(lane, ...editor.selection) : [part(editor, lane)];
  const present = found.filter((i) => i.state === lanes.PRESENT);
  if (!present.length) throw new Error(`${auLabel(editor.au ?? "")} is not present here.`);
  return present;
}

/** @param {Editor} editor @param {{intensity?: string, side?: string}} style */
export function setStyle(editor, style) {
  const au = focusedAu(editor);
  editor.checkSide(au, style.side);
  if (editor.marking.has(au)) return editor.marking.change(au, style);
  const parts = presentParts(editor);
  editor.edit(au, (lane) => lanes.restyle(lane, parts[0].onset, parts[parts.length - 1].offset, style));
}

/** @param {Editor} editor @param {string} intensity */
function toggleIntensity(editor, intensity) {
  setStyle(editor, { intensity: styled(editor).every((i) => i.intensity === intensity) ? "" : intensity });
}

/** The playhead goes along, so that the coder sees the frame that the event now starts or ends on.
 * @param {Editor} editor @param {"onset" | "offset"} end @param {number} by */
function nudge(editor, end, by) {
  const au = focusedAu(editor);
  const open = editor.marking.events.get(au);
  if (open && end === "onset") {
    const start = editor.clock.limit(open.start + by);
    editor.marking.change(au, { start });
    return editor.goTo(start);
  }
  let frame = editor.frame;
  editFocused(editor, (lane) => {
    const moving = part(editor, lane);
    const moved = editor.code(au)?.point
      ? lanes.slide(lane, moving.onset, by, editor.clock.count)
      : lanes.moveEnd(lane, moving.onset, end, moving[end] + by, editor.clock.count);
    frame = moved[lane.indexOf(moving)][end];
    return moved;
  });
  return editor.goTo(frame);
}

/** @param {Editor} editor @param {Lane} lane */
function merged(editor, lane) {
  const span = mergeSpan(editor, lane);
  const result = lanes.merge(lane, ...span);
  if (result.length < lane.length) return result;
  const barrier = lanes.overlapping(lane, ...span).find((i) => i.state !== lanes.PRESENT);
  throw new Error(
    barrier
      ? `Frames ${barrier.onset} to ${barrier.offset} are ${barrier.state}. Delete that mark to merge across them.`
      : "There is nothing to merge with.",
  );
}

/** @param {Editor} editor @param {Lane} lane @returns {Span} */
function mergeSpan({ selection, frame }, lane) {
  if (selection) return selection;
  const n = lanes.indexFrom(lane, frame);
  const [first, second] = lanes.intervalAt(lane, frame) ? [lane[n], lane[n + 1]] : [lane[n - 1], lane[n]];
  if (!first || !second) throw new Error("There is nothing to merge with.");
  return [first.onset, second.offset];
}

/** @param {Editor} editor @param {Lane} lane @returns {Span} */
function deleteSpan(editor, lane) {
  const { onset, offset } = editor.selection
    ? { onset: editor.selection[0], offset: editor.selection[1] }
    : part(editor, lane);
  return [onset, offset];
}

/** Says what changed, since that may be out of sight. @param {Editor} editor @param {"undo" | "redo"} kind */
async function step(editor, kind) {
  if (kind === "undo" && editor.marking.undo()) return;
  const done = await editor.history.step(kind);
  if (done) return editor.say(`${kind === "undo" ? "Undid" : "Redid"} a change to ${done}.`);
  editor.requireEditable();
  editor.say(`There is nothing to ${kind}.`);
}
