/**
 * @import { Editor } from "../editor.js"
 * @import { Coding } from "../saving/coding.js"
 */
import { askAboutRefusal } from "../dialogs/refusal.js";
import { byId, fill, h, setText } from "../dom.js";
import { auLabel } from "../labels/score.js";
import { counted } from "../numbers.js";

/** Whose coding is on screen, whether it is saved, and what can be done with it. @param {Editor} editor */
export function addStanding(editor) {
  const { coding, speech, outbox } = editor;
  showOthers(editor);
  if (coding) editor.on("labels", () => showWhose(editor, coding));
  else offerLabels(editor);
  /** @type {Error | undefined} */
  let asked;
  const update = () => {
    showSaving(editor);
    if (coding) showActions(editor, coding);
    const [refusal] = outbox.refusals.values();
    if (refusal === asked) return;
    asked = refusal;
    if (refusal) decide(editor);
  };
  for (const event of ["saving", "labels", "marking"]) editor.on(event, update);
  addEventListener("beforeunload", (event) => outbox.entries.length && event.preventDefault());
  addEventListener("focus", async () => {
    speech.catchUp().catch(() => {});
    if (!(await coding?.catchUp().catch(() => false))) return;
    editor.say(
      coding?.lost
        ? "This coding is no longer yours to change. A lead may have taken the clip back."
        : "This coding was changed elsewhere. You now see those changes.",
    );
  });
}

/** @param {Editor} editor */
const decide = (editor) => editor.commands.attempt(() => askAboutRefusal(editor));

/** What the bar says when no edit waits. @param {Editor} editor */
function resting({ coding, marking, history }) {
  const open = [...marking.events.keys()];
  if (coding?.allowed) return open.length ? `● ${auLabel(open)} still open` : "✓ Saved";
  if (coding?.stored.status === "discarded") return "Discarded";
  if (coding) return coding.submitted ? "✓ Submitted" : "Read-only";
  return history.steps.length ? "✓ Saved" : "";
}

/** @param {Editor} editor */
function showSaving(editor) {
  const { outbox, opening } = editor;
  const waiting = counted(outbox.entries.length, "edit");
  const login = (/** @type {string} */ text) => h("a", { href: byId("saving").dataset.login, target: "_blank" }, text);
  const texts = {
    saved: [resting(editor)],
    saving: ["Saving…"],
    offline: [`⚠ No connection: ${waiting} kept here`],
    failing: [`⚠ The server cannot save: ${waiting} kept here`],
    "signed out": [`⚠ Logged out: ${waiting} kept here. `, login("Log in")],
    "other user": [`⚠ Someone else is logged in: ${waiting} kept. `, login(`Log in as ${opening.user}`)],
    refused: [`⚠ ${waiting} not saved `, h("button", { type: "button", onclick: () => decide(editor) }, "Decide")],
  };
  const element = byId("saving");
  const text = texts[outbox.state].map((part) => (typeof part === "string" ? part : part.textContent)).join("");
  element.dataset.state = outbox.state;
  element.title = ["failing", "other user"].includes(outbox.state) ? outbox.trouble : "";
  if (element.textContent !== text) fill(element, ...texts[outbox.state]);
}

/** @param {Editor} editor @param {Coding} coding */
function showActions({ opening }, { allowed, submitted }) {
  document.body.classList.toggle("editable", allowed);
  byId("submit").hidden = !allowed;
  byId("submit-next").hidden = !allowed || !opening.next;
  byId("submit").classList.toggle("primary", !opening.next);
  byId("reopen").hidden = !submitted || !opening.may_reopen;
  byId("next-clip").hidden = allowed || !opening.next;
  byId("next-clip").href = opening.next?.url ?? "";
}

/** @param {{coder: string, kind: string}} coding */
const nameOf = ({ coder, kind }) =>
  kind === "suggestion" ? `Suggestions by ${coder}` : kind === "consensus" ? "The consensus" : `Coding by ${coder}`;

/** @param {Editor} editor @param {Coding} coding */
function showWhose({ opening }, { stored }) {
  byId("whose").hidden = stored.coder === opening.user;
  const badge = stored.origin === "model" && h("span", { class: "badge" }, "model-labelled");
  fill(byId("whose"), h("b", {}, nameOf(stored)), " ", badge);
}

/** @param {Editor} editor */
function showOthers({ opening, coding }) {
  const others = opening.codings.filter(({ id }) => id !== coding?.stored.id);
  const links = others.map((other) => {
    const facts = other.kind !== "suggestion" && h("small", { class: "muted" }, other.status);
    return h("a", { href: `?coding=${other.id}` }, h("span", {}, nameOf(other)), facts);
  });
  fill(byId("other-codings"), ...links);
  byId("others").hidden = others.length < (coding ? 1 : 2);
}

/** Without a coding on screen. An address with a query is a comparison, which brings its own labels.
 * @param {Editor} editor */
function offerLabels({ opening }) {
  const { codings, may_code, may_code_blind } = opening;
  const shown = codings.find(({ kind }) => kind === "consensus") ?? codings[0];
  document.body.classList.add("uncoded");
  byId("uncoded").hidden = !!location.search;
  byId("code-blind").hidden = !may_code_blind;
  byId("show-labels").hidden = !shown;
  byId("show-labels").href = `?coding=${shown?.id}`;
  setText(byId("uncoded-title"), shown || may_code ? "Someone else has this clip" : "There are no labels to show you");
  const blind = shown
    ? "Their labels are hidden, since you can code it blind only until you have seen them."
    : "You can code it as well, without seeing their labels.";
  setText(byId("uncoded-reason"), may_code_blind ? blind : "You can look through it and play it.");
}
