/**
 * @import { Editor } from "../editor.js"
 * @import { Interval } from "../labels/intervals.js"
 * @import { Coding, Logged } from "../saving/coding.js"
 */
import { h } from "../dom.js";
import { PRESENT } from "../labels/intervals.js";
import { ausOf } from "../labels/labels.js";
import { auLabel, scoreLabel } from "../labels/score.js";
import { counted } from "../numbers.js";
import { openDialog } from "./dialog.js";

const PAGE = 100;
/** @type {Record<string, string>} */
const KINDS = {
  undo: "Undo",
  redo: "Redo",
  restore: "Restored",
  prefill: "Pre-filled",
  import: "Imported",
  submit: "Submitted",
  reopen: "Reopened",
  reassign: "Reassigned",
  discard: "Discarded",
  reinstate: "Brought back",
};

/** @param {Interval[]} intervals */
function listed(intervals) {
  if (intervals.length > 3) return `${counted(intervals.length, "mark")} of ${auLabel([...ausOf(intervals, [])])}`;
  /** @param {Interval} i */
  const one = (i) => {
    const frames = i.onset === i.offset ? `frame ${i.onset}` : `frames ${i.onset}–${i.offset}`;
    const [state, apex] = [i.state === PRESENT ? "" : ` ${i.state}`, i.apex === null ? "" : `, apex ${i.apex}`];
    return `${scoreLabel(i)}${state} on ${frames}${apex}`;
  };
  return intervals.map(one).join("; ");
}

/** @param {Logged} edit */
function described({ kind, remove, add, coded, reason }) {
  const accepted = add.length && add.every((i) => i.provenance === "accepted") && remove.length === add.length;
  const changed = remove.length && add.length ? `${listed(remove)} → ${listed(add)}` : "";
  const marks = accepted
    ? `accepted ${listed(add)}`
    : changed || (add.length ? `added ${listed(add)}` : remove.length && `removed ${listed(remove)}`);
  const flags =
    kind in KINDS && kind !== "undo" && kind !== "redo"
      ? []
      : Object.entries(coded).map(([au, done]) => `${auLabel(au)} ${done ? "done" : "not done"}`);
  const text = [KINDS[kind], marks, ...flags].filter(Boolean).join(": ") + (reason ? ` (${reason})` : "");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Who changed what, newest first. @param {Editor} editor @param {Coding} coding */
export async function showHistory(editor, coding) {
  editor.player.stop();
  if (editor.outbox.state === "saving") await editor.outbox.emptied();
  const log = (await coding.log()).reverse();

  /** @param {number} revision */
  const restore = async (revision) => {
    dialog.close();
    await coding.request("restore", { to_revision: revision });
    editor.say(`Restored revision ${revision}. Undo takes that back.`);
  };
  /** @param {number} revision @param {...string} cells */
  const row = (revision, ...cells) => {
    const onclick = () => editor.commands.attempt(() => restore(revision));
    const button = h("button", { type: "button", onclick, "aria-label": `Restore revision ${revision}` }, "Restore");
    const restorable = editor.editable && revision !== (log[0]?.revision ?? 0);
    return h(
      "tr",
      {},
      ...[String(revision), ...cells].map((text) => h("td", {}, text)),
      h("td", {}, restorable && button),
    );
  };
  const when = (/** @type {string} */ at) =>
    new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const rows = h("tbody");
  const more = h("button", { type: "button", onclick: () => showMore() }, "Show earlier");
  const showMore = () => {
    const page = log.slice(rows.children.length, rows.children.length + PAGE);
    rows.append(...page.map((edit) => row(edit.revision, when(edit.at), edit.user ?? "facslab", described(edit))));
    more.hidden = rows.children.length >= log.length;
    if (more.hidden) rows.append(row(0, "", "", "No labels"));
  };
  showMore();
  const head = h("tr", {}, ...["Revision", "When", "Who", "What", "Go back"].map((text) => h("th", {}, text)));
  const dialog = openDialog(
    "History",
    [h("table", { tabindex: 0 }, h("thead", {}, head), rows), more],
    {},
    { kind: "wide", close: "Close" },
  );
}
