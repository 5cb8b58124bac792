/**
 * Correcting words and phonemes, aligning again, and cutting out a clip.
 * @import { Editor } from "../editor.js"
 */
import { pause } from "../api.js";
import { fill, h } from "../dom.js";
import { TIERS } from "../labels/segments.js";
import { correctTranscript, cutSelection, showHistory } from "./speech/dialogs.js";
import { TierEditing } from "./speech/editing.js";

const GROUP = "Words and phonemes";
const WAITING_POLL_MS = 3000;
/** @type {Record<string, string>} */
const NOTES = {
  waiting: "Being aligned…",
  "a guess": "These words are a guess. Correct the transcript to align them again.",
};

/** @param {Editor} editor @param {{page: string, may_cut: boolean}} data */
export default function install(editor, { page, may_cut }) {
  const tiers = new Map(TIERS.map((id) => [`@${id}`, new TierEditing(editor, id)]));
  const inLane = () => tiers.has(editor.lane);
  const tier = () => /** @type {TierEditing} */ (tiers.get(editor.lane));

  const add = editor.commands.group(GROUP, { when: inLane });
  add("speech-label", "Change the label, or add one in a gap", ["Enter"], () => tier().label());
  add("speech-split", "Split it", ["S"], () => tier().split());
  add("speech-merge", "Merge it with the next", ["M"], () => tier().merge());
  add("speech-remove", "Remove it", ["Delete", "Backspace"], () => tier().replace([tier().current], []));
  add("speech-history", "Their history", ["H"], () => showHistory(editor, page));
  const nudge = editor.commands.group(GROUP, { when: inLane, repeats: true });
  nudge("speech-start-earlier", "Start 10 ms earlier", ["Alt+ArrowLeft"], () => tier().nudge("start", -1));
  nudge("speech-start-later", "Start 10 ms later", ["Alt+ArrowRight"], () => tier().nudge("start", 1));
  nudge("speech-end-earlier", "End 10 ms earlier", ["Alt+Shift+ArrowLeft"], () => tier().nudge("end", -1));
  nudge("speech-end-later", "End 10 ms later", ["Alt+Shift+ArrowRight"], () => tier().nudge("end", 1));

  const anywhere = editor.commands.group(GROUP);
  // An empty lane is hidden until it has the focus.
  anywhere("words-lane", "Go to the Words lane, also when it is empty", [], () => editor.focusLane("@words"));
  anywhere("phones-lane", "Go to the Phonemes lane, also when it is empty", [], () => editor.focusLane("@phones"));
  if (editor.footage.media.has_sound)
    anywhere("transcript", "Correct the transcript and align", ["Shift+T"], () => correctTranscript(editor));
  if (may_cut) anywhere("cut", "Make a clip of the selection", ["Shift+C"], () => cutSelection(editor));

  addPanel(editor, page, inLane);
  followAlignment(editor);
}

/** Shown while these lanes have the focus, or when something is amiss.
 * @param {Editor} editor @param {string} page @param {() => boolean} inLane */
function addPanel(editor, page, inLane) {
  const { commands } = editor;
  const status = h("p", { role: "status" });
  const buttons = { label: "Label", split: "Split", merge: "Merge", remove: "Remove", history: "History" };
  const tools = h(
    "div",
    {},
    h("p", { class: "hint" }, "Drag a boundary to move it. Click a word or phoneme to choose it."),
    h("p", { class: "buttons" }, ...Object.entries(buttons).map(([id, text]) => commands.button(`speech-${id}`, text))),
  );
  const body = editor.addPanel(GROUP);
  const transcript = editor.footage.media.has_sound && commands.button("transcript", "Transcript");
  fill(body, status, tools, h("p", { class: "buttons" }, transcript, h("a", { href: page }, "More…")));
  const update = () => {
    const { state = "", note } = editor.speech.facts;
    status.textContent = note || (NOTES[state] ?? "");
    tools.hidden = !inLane();
    /** @type {HTMLElement} */ (body.parentElement).hidden = !inLane() && !status.textContent;
  };
  for (const event of ["speech", "lane"]) editor.on(event, update);
  update();
}

/** A clip may be opened before its turn to be aligned has come. @param {Editor} editor */
async function followAlignment({ speech }) {
  do {
    await pause(WAITING_POLL_MS);
    if (speech.facts.state === "waiting") await speech.catchUp().catch(() => {});
  } while ((speech.facts.state ?? "waiting") === "waiting");
}
