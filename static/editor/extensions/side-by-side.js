/**
 * Two codings side by side, with their disagreements: from a report, for adjudication, or against gold.
 *
 * @import { Editor } from "../editor.js"
 * @typedef {object} Setup
 * @property {"report" | "adjudication" | "practice"} mode
 * @property {string} url of the comparison
 * @property {Record<string, string>} links by their text
 * @property {string} decisions
 * @property {boolean} outdated whether a coder has submitted again since the consensus was submitted
 * @property {{id: number, url: string} | null} next
 * @property {number} pass_mark
 */
import { get } from "../api.js";
import { h } from "../dom.js";
import { adjudicate } from "./side-by-side/adjudication.js";
import { Comparison } from "./side-by-side/comparison.js";
import { addLanes } from "./side-by-side/lanes.js";

const TITLES = { report: "Disagreements", adjudication: "Adjudication", practice: "Against the gold coding" };

/** @param {Editor} editor @param {Setup} setup */
export default async function install(editor, setup) {
  if (setup.mode !== "practice" || !editor.editable) return show(editor, setup, !editor.frame);
  // A trainee stays on the clip after submitting, to see the misses.
  const { next } = editor.opening;
  setNext(editor, null);
  editor.on("submitted", () =>
    editor.commands.attempt(async () => {
      await show(editor, setup, true);
      setNext(editor, next);
      editor.say("Submitted. Your score and each miss are in the side panel.");
    }),
  );
}

/** @param {Editor} editor @param {Setup["next"]} next */
function setNext(editor, next) {
  editor.opening.next = next;
  editor.emit("saving");
}

/** @param {Editor} editor @param {Setup} setup @param {boolean} move false when the address names a frame */
async function show(editor, setup, move) {
  if (editor.commands.all.has("next-disagreement")) return;
  const answer = await get(setup.url);
  if (setup.mode === "practice") answer.first.coder = "gold";
  const comparison = new Comparison(editor, answer);
  const panel = editor.addPanel(TITLES[setup.mode]);
  panel.classList.add("side-by-side");
  document.head.append(h("link", { rel: "stylesheet", href: new URL("side-by-side/panel.css", import.meta.url) }));
  if (setup.mode === "practice") panel.append(scoreLine(answer.score, setup.pass_mark));
  if (answer.first.model_labelled || answer.second.model_labelled)
    panel.append(h("p", {}, h("span", { class: "badge" }, "model-labelled")));
  if (setup.outdated) panel.append(outdatedLine(editor));
  comparison.addControls(panel);
  addLanes(editor, comparison);
  if (setup.mode === "adjudication") {
    setNext(editor, setup.next);
    await adjudicate(editor, comparison, panel, setup.decisions);
  }
  panel.append(...Object.entries(setup.links).map(([text, href]) => h("a", { href }, text)));
  editor.emit("keys");
  await comparison.start(move);
}

/** @param {Editor} editor */
function outdatedLine(editor) {
  const badge = h("span", { class: "badge bad" }, "outdated");
  const line = h("p", {}, badge, " A coder has submitted again. Reopen the consensus and settle what has changed.");
  editor.on("submitted", () => line.remove());
  return line;
}

/** @param {number | null} score @param {number} passMark */
function scoreLine(score, passMark) {
  if (score === null) return h("p", {}, "This clip has no score, since one of the codings marks nothing.");
  const [tone, verdict] = score >= passMark ? ["good", "passes"] : ["bad", "below"];
  const badge = h("span", { class: `badge ${tone}` }, `${verdict} the mark of ${passMark.toFixed(2)}`);
  return h("p", {}, h("b", {}, `Score ${score.toFixed(2)} `), badge);
}
