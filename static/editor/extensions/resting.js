/**
 * The neutral frame that was found when nobody has chosen one, and word of suggestions that arrive late.
 *
 * @import { Editor } from "../editor.js"
 * @typedef {{clip: number, clip_name: string, frame: number, chosen: boolean}} Resting
 */
import { get, send } from "../api.js";
import { fill, h } from "../dom.js";

const POLL_MS = 2000;

/** @param {Editor} editor @param {{url: string, fillable: boolean}} setup */
export default function install(editor, { url, fillable }) {
  const { footage, commands } = editor;
  const panel = editor.addPanel("Neutral frame");
  /** @type {Resting | null} */
  let resting = null;
  let timer = 0;
  let known = "";

  async function ask(wasRenewing = false) {
    clearTimeout(timer);
    const { neutral, renewing, never_relaxed: tense } = await get(url);
    resting = neutral;
    const awaited = renewing && fillable && isUntouched(editor);
    if (awaited) timer = setTimeout(() => ask(true).catch(() => {}), POLL_MS);
    fill(panel, ...described(editor, resting, tense), news(editor, awaited, wasRenewing));
    editor.emit("view");
  }

  editor.on("view", () => {
    const { media } = footage;
    const found = resting?.chosen === false ? resting : null;
    const chosen = media.neutral && "chosen" in media.neutral ? null : media.neutral;
    media.neutral = chosen ?? found;
    const state = JSON.stringify([chosen, media.version]);
    if (state === known) return;
    if (known) editor.emit("measured-anew");
    known = state;
    // Opening a clip does not wait for this, nor fail for it.
    ask().catch(() => fill(panel, h("p", { class: "muted" }, "The server cannot be reached.")));
  });
  commands.group("See")("find-neutral", "Find the neutral frame automatically", [], async () => {
    await send("DELETE", `${footage.api}neutral/`);
    await footage.refresh();
  });
  editor.emit("view");
}

/** Only such a coding is filled again when it is opened. @param {Editor} editor */
function isUntouched({ coding, editable }) {
  return editable && coding?.stored.status === "not started" && !coding.steps.length;
}

/** @param {Editor} editor @param {Resting | null} resting @param {string[]} tense */
function described({ commands, editable }, resting, tense) {
  if (!resting && !tense.length) return [h("p", { class: "muted" }, "None has been found yet.")];
  const buttons = [commands.button("set-neutral", "Use this frame")];
  if (resting?.chosen) buttons.push(commands.button("find-neutral", "Find automatically"));
  const text = resting
    ? `Frame ${resting.frame} of ${resting.clip_name}, ${resting.chosen ? "chosen by a coder" : "found automatically"}.`
    : `This person is never seen with ${tense.map((part) => (part === "mouth" ? "a relaxed mouth" : `relaxed ${part}`)).join(" or ")}, ` +
      "so the face is compared with people in general. If this is how it rests, choose a frame.";
  return [h("p", { id: "resting", class: "muted" }, text), editable && h("div", { class: "row" }, ...buttons)];
}

/** @param {Editor} editor @param {boolean} awaited @param {boolean} wasRenewing */
function news(editor, awaited, wasRenewing) {
  if (awaited) return h("p", { class: "muted", role: "status" }, "New suggestions are on their way…");
  if (!wasRenewing || !isUntouched(editor)) return null;
  editor.say("New suggestions are ready. Reload the page to get them.");
  const load = h("button", { type: "button", class: "primary", onclick: () => location.reload() }, "Load the new suggestions");
  return h("div", { class: "row" }, load);
}
