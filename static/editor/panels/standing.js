/**
 * @import { Editor } from "../editor.js"
 * @import { Coding } from "../saving/coding.js"
 */
import { openDialog } from "../dialogs/dialog.js";
import { byId, fill, h, setText } from "../dom.js";
import { counted } from "../numbers.js";

/** Whose coding is on screen, whether it is saved, and what can be done with it. @param {Editor} editor */
export function addStanding(editor) {
  const { coding } = editor;
  showOthers(editor);
  if (!coding) return offerLabels(editor);
  showWhose(editor, coding);
  let refused = false;
  const update = () => {
    showSaving(coding);
    showActions(editor, coding);
    if (coding.outbox.state === "refused" && !refused) askAboutRefusal(coding);
    refused = coding.outbox.state === "refused";
  };
  for (const event of ["saving", "labels"]) editor.on(event, update);
  addEventListener("beforeunload", (event) => coding.outbox.entries.length && event.preventDefault());
  addEventListener("focus", async () => {
    if (await coding.catchUp().catch(() => false))
      editor.say("This coding was changed elsewhere. You now see those changes.");
  });
}

/** @param {Coding} coding */
function showSaving(coding) {
  const { outbox, stored } = coding;
  const waiting = counted(outbox.entries.length, "edit");
  const login = h("a", { href: byId("saving").dataset.login, target: "_blank" }, "Log in");
  const decide = h("button", { type: "button", onclick: () => askAboutRefusal(coding) }, "Decide");
  const resting = stored.status === "submitted" ? "✓ Submitted" : stored.editable ? "✓ Saved" : "Read-only";
  const texts = {
    saved: [resting],
    saving: ["Saving…"],
    offline: [`⚠ No connection: ${waiting} kept here`],
    failing: [`⚠ The server cannot save: ${waiting} kept here`],
    "signed out": [`⚠ Logged out: ${waiting} kept here. `, login],
    refused: [`⚠ ${waiting} not saved `, decide],
  };
  const element = byId("saving");
  const text = texts[outbox.state].map((part) => (typeof part === "string" ? part : part.textContent)).join("");
  element.dataset.state = outbox.state;
  element.title = outbox.state === "failing" ? outbox.refusal : "";
  if (element.textContent !== text) fill(element, ...texts[outbox.state]);
}

/** @param {Editor} editor @param {Coding} coding */
function showActions({ opening }, { stored }) {
  document.body.classList.toggle("editable", stored.editable);
  byId("submit").hidden = !stored.editable;
  byId("submit-next").hidden = !stored.editable || !opening.next;
  byId("submit").classList.toggle("primary", !opening.next);
  byId("reopen").hidden = stored.status !== "submitted" || !opening.may_reopen;
  byId("next-clip").hidden = stored.editable || !opening.next;
  byId("next-clip").href = opening.next?.url ?? "";
}

/** @param {Coding} coding */
function askAboutRefusal(coding) {
  const edits = counted(coding.outbox.entries.length, "edit");
  const content = [
    h("p", {}, coding.outbox.refusal),
    h(
      "p",
      {},
      `Nothing has been overwritten. You can put your ${edits} on top of what is saved: where both changed the same frames, yours win, and the history keeps both.`,
    ),
    // Takes the focus, so that a key meant for coding decides nothing.
    h("p", { class: "muted", tabindex: -1, autofocus: true }, "A submitted coding is reopened for this."),
  ];
  openDialog(
    "Your latest edits are not saved",
    content,
    { "Keep both": () => coding.resolve(true), "Drop my edits": () => coding.resolve(false) },
    { close: "Later" },
  );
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
