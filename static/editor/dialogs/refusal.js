/**
 * @import { Editor } from "../editor.js"
 * @import { Work } from "../saving/work.js"
 */
import { send } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../numbers.js";
import { openDialog } from "./dialog.js";

/** Say why edits were refused, and offer only what can work. @param {Editor} editor */
export async function askAboutRefusal(editor) {
  const { outbox } = editor;
  const [[work, refusal]] = outbox.refusals;
  const cause = await work.diagnose(refusal);
  const edits = () => outbox.editsTo(work);
  const mine = counted(edits().length, "edit");
  const isCoding = work === editor.coding;
  if (cause === "lost" && isCoding && (await savedInTrials(work))) {
    const text = "A lead has just cut this recording into trials. All your edits are saved. You go on in the trials.";
    const queue = `/studies/${encodeURIComponent(editor.opening.clip.study)}/queue/`;
    return tell("This recording now has trials", [text], { "Open my queue": () => location.assign(queue) });
  }
  /** @type {Record<typeof cause, {title: string, text: string[], actions: Record<string, () => unknown>}>} */
  const offers = {
    conflict: {
      title: "Your latest edits are not saved",
      text: [
        refusal.message,
        `Nothing has been overwritten. You can put your ${mine} on top of what is saved: where both changed the same frames, yours win, and the history keeps both.`,
        isCoding ? "A submitted coding is reopened for this." : "",
      ],
      actions: { "Keep both": () => work.resolve(edits()), "Drop my edits": () => work.resolve([]) },
    },
    invalid: {
      title: "One edit cannot be saved",
      text: [refusal.message, `It is a change to ${work.describe(edits()[0])}. Your other edits are kept.`],
      actions: { "Drop that edit": () => work.resolve(edits().slice(1)), Download: () => download(editor, work) },
    },
    lost: {
      title: `${isCoding ? "This coding is" : "These words and phonemes are"} no longer yours to change`,
      text: [
        refusal.status === 403 ? refusal.message : "",
        "A lead may have taken the clip back, given it to someone else or removed it.",
        `Your unsaved work, ${mine}, stays in this browser. Try again if the clip is given back to you. You can also download what you see as a table${isCoding ? ", which a lead can import" : ""}.`,
      ],
      actions: {
        Download: () => download(editor, work),
        "Try again": () => work.retry(),
        "Drop my edits"() {
          outbox.restart(work, []);
          location.reload();
        },
      },
    },
  };
  const { title, text, actions } = offers[cause];
  tell(title, text, actions);
}

/** Whether the recording was cut into trials, and they have now been given every edit. @param {Work} work */
async function savedInTrials(work) {
  const edits = work.outbox.editsTo(work);
  let { revision } = work;
  try {
    // Should this break off and be tried again, the server knows those that it has.
    for (const edit of edits) ({ revision } = await send("POST", `${work.url}late-edits/`, { ...edit, revision }));
  } catch {
    return false;
  }
  work.outbox.restart(work, []);
  return edits.length > 0;
}

/** @param {string} title @param {string[]} text @param {Record<string, () => unknown>} actions */
function tell(title, text, actions) {
  const paragraphs = text.filter(Boolean).map((line) => h("p", {}, line));
  // Takes the focus, so that a key meant for coding decides nothing.
  openDialog(title, [h("div", { tabindex: -1, autofocus: true }, ...paragraphs)], actions, { close: "Later" });
}

/** @param {Editor} editor @param {Work} work */
function download({ opening }, work) {
  const cell = (/** @type {unknown} */ value) => `"${String(value ?? "").replaceAll('"', '""')}"`;
  const lines = work.table().map((row) => `${row.map(cell).join(",")}\r\n`);
  // Excel needs the mark to read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  h("a", { href, download: `${opening.clip.name}-${opening.user}.csv` }).click();
}
