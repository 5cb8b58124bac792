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
  if (!coding) return;
  let refused = false;
  const update = () => {
    showSaving(editor, coding);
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

/** @param {Editor} editor @param {Coding} coding */
function showSaving({ opening }, coding) {
  const { outbox, stored } = coding;
  const waiting = counted(outbox.entries.length, "edit");
  const login = h("a", { href: byId("saving").dataset.login, target: "_blank" }, "Log in");
  const decide = h("button", { type: "button", onclick: () => askAboutRefusal(coding) }, "Decide");
  const resting = stored.status === "submitted" ? "✓ Submitted" : stored.editable ? "✓ Saved" : "Read-only";
  const texts = {
    saved: [stored.coder === opening.user ? resting : `${resting} · ${stored.coder}`],
    saving: ["Saving…"],
    offline: [`⚠ No connection: ${waiting} kept here`],
    "signed out": [`⚠ Logged out: ${waiting} kept here. `, login],
    refused: [`⚠ ${waiting} not saved `, decide],
  };
  const element = byId("saving");
  const text = texts[outbox.state].map((part) => (typeof part === "string" ? part : part.textContent)).join("");
  element.dataset.state = outbox.state;
  if (element.textContent !== text) fill(element, ...texts[outbox.state]);
}

/** @param {Editor} editor @param {Coding} coding */
function showActions({ opening }, { stored }) {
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

/** @param {Editor} editor */
function showOthers({ opening, coding }) {
  const others = opening.codings.filter(({ id }) => id !== coding?.stored.id);
  const links = others.map(({ id, coder, kind, status }) =>
    h(
      "a",
      { href: `?coding=${id}` },
      kind === "suggestion" ? `Suggestions by ${coder}` : `${coder} (${kind}, ${status})`,
    ),
  );
  fill(byId("other-codings"), ...links);
  byId("others").hidden = !others.length || (!coding && others.length < 2);
  document.body.classList.toggle("uncoded", !coding);
  if (coding) return;
  byId("code-blind").hidden = !opening.may_code_blind;
  byId("show-labels").hidden = !others.length;
  byId("show-labels").href = links[0]?.href ?? "";
  const offer =
    opening.may_code_blind && others.length ? " Once you have seen their labels you cannot code it blind." : "";
  setText(
    byId("uncoded-reason"),
    (others.length || opening.may_code
      ? "Someone else has labels for this clip."
      : "This clip has no labels to show you.") + offer,
  );
}
