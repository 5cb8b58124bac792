/** @import { Editor } from "../../editor.js" */
import { get, pause, send } from "../../api.js";
import { ask, openDialog } from "../../dialogs/dialog.js";
import { h } from "../../dom.js";

const POLL_MS = 700;

/** @param {{id: number, state: string, message: string}} job */
async function finished(job) {
  while (job.state === "waiting" || job.state === "running") {
    await pause(POLL_MS);
    job = await get(`/api/jobs/${job.id}/`);
  }
  if (job.state !== "done") throw new Error(job.message || "The job was cancelled.");
}

/** @param {Editor} editor */
export function correctTranscript(editor) {
  const { speech, outbox } = editor;
  const { transcript = "", replaceable } = speech.facts;
  const text = h("textarea", { rows: 8, style: "display: block; width: 100%; margin: 4px 0 8px" }, transcript);
  const align = async () => {
    await outbox.settled();
    const job = await send("POST", `${editor.footage.api}align/`, { transcript: text.value, overwrite: !replaceable });
    speech.show({ state: "waiting", note: "" });
    editor.commands.attempt(() => finished(job).finally(() => speech.reload()));
  };
  const warning = "This replaces words and phonemes that were edited or came from a file. They stay in the history.";
  openDialog(
    "Transcript",
    [h("label", {}, "What is said", text), !replaceable && h("p", { class: "notice warn" }, warning)],
    {
      [replaceable ? "Align" : "Replace and align"]: align,
    },
  );
}

/** @param {Editor} editor @param {string} page where the whole history is */
export async function showHistory(editor, page) {
  const { speech, outbox } = editor;
  await outbox.settled();
  const { results, next } = await get(`${speech.url}edits/?page_size=50`);
  /** @param {number} revision */
  const restore = async (revision) => {
    dialog.close();
    await speech.exclusively(() => send("POST", `${speech.url}restore/`, { revision }));
  };
  /** @param {{revision: number, summary: string, user: string | null}} edit @param {number} n */
  const row = ({ revision, summary, user }, n) => {
    const onclick = () => editor.commands.attempt(() => restore(revision));
    const button =
      n > 0 && h("button", { type: "button", onclick, "aria-label": `Restore version ${revision}` }, "Restore");
    return h("tr", {}, ...[String(revision), user ?? "facslab", summary, button].map((cell) => h("td", {}, cell)));
  };
  const table = h("table", { tabindex: 0 }, h("tbody", {}, ...results.map(row)));
  const content = [results.length ? table : "Nothing yet.", !!next && h("a", { href: page }, "Earlier changes")];
  const dialog = openDialog("History of the words and phonemes", content, {}, { close: "Close" });
}

/** @param {Editor} editor */
export function cutSelection(editor) {
  if (!editor.selection) throw new Error("Select the frames of the new clip first.");
  const [first, last] = editor.selection;
  /** @param {string} name */
  const use = async (name) => {
    await editor.outbox.settled();
    await finished(await send("POST", `${editor.footage.api}cuts/`, { cuts: [{ name, first, last }] }));
    // The clip on screen has been set aside for its pieces.
    const { study, id } = editor.opening.clip;
    location.assign(`/studies/${encodeURIComponent(study)}/trials/${id}/`);
  };
  const value = `${editor.opening.clip.name}-${first}`;
  return ask(`Make a clip of frames ${first}–${last}`, { label: "Name", value, use });
}
