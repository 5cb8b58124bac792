/**
 * @import { Editor } from "../editor.js"
 * @import { Coding } from "../saving/coding.js"
 */
import { leaveFor } from "../address.js";
import { h } from "../dom.js";
import { isSuggested } from "../labels/intervals.js";
import { counted } from "../numbers.js";
import { openDialog } from "./dialog.js";

const MEANINGS = "Absent means that you looked and it never occurs; not coded, that you did not look.";

/** Submit, asking first only if some lane was never touched, or a suggestion would take out other codes.
 * @param {Editor} editor @param {Coding} coding @param {boolean} goOn whether to open the next clip */
export async function submit(editor, coding, goOn) {
  const { opening } = editor;
  if (goOn && opening.next && !coding.stored.editable) return leaveFor(editor, opening.next.url);
  editor.requireEditable();
  editor.player.stop();
  editor.marking.endAll();

  /** @param {string[]} absent */
  const send = async (absent) => {
    await editor.activity.report();
    await coding.request("submit", { absent });
    editor.emit("submitted");
    if (goOn && opening.next) leaveFor(editor, opening.next.url);
    else editor.say(opening.next ? "Submitted." : "Submitted. No other clip is waiting for you.");
  };
  const untouched = opening.aus.filter(
    ({ code }) => !coding.labels.lane(code).length && !coding.labels.coded.has(code),
  );
  const masking = suggestedMasks(editor);
  if (!untouched.length && !masking.length) return send([]);

  const rows = untouched.map(({ code, name }) => {
    const choice = (/** @type {string} */ text, /** @type {boolean} */ checked) =>
      h("label", {}, h("input", { type: "radio", name: code, value: text, checked }), text);
    // Lanes outside the present pass were not on screen, so they are not taken for absent.
    const shown = editor.aus.includes(code);
    return h(
      "div",
      { class: "choice", role: "radiogroup", "aria-label": `AU ${code}` },
      h("span", {}, h("b", {}, code), ` ${name}`),
      choice("Absent", shown),
      choice("Not coded", !shown),
    );
  });
  const absent = () => untouched.filter((_, n) => rows[n].querySelector("input")?.checked).map(({ code }) => code);
  const setAll = (/** @type {string} */ text) => {
    const onclick = () =>
      rows.forEach((row) => row.querySelectorAll("input").forEach((radio) => (radio.checked = radio.value === text)));
    return h("button", { type: "button", onclick }, `All ${text.toLowerCase()}`);
  };
  const content = [
    ...masking.map((text) => h("p", { class: "notice warn" }, text)),
    rows.length > 0 && h("p", {}, `${counted(rows.length, "lane")} without a mark. ${MEANINGS}`),
    ...rows,
    rows.length > 2 && h("div", { class: "choice" }, h("span"), setAll("Absent"), setAll("Not coded")),
    ...cautions(editor).map((text) => h("p", { class: "muted" }, text)),
  ];
  const dialog = openDialog("Submit this coding", content, { Submit: () => send(absent()) });
  /** @type {HTMLElement} */ (dialog.querySelector(".primary")).focus();
}

/** @param {Editor} editor */
function suggestedMasks({ opening, labels, rules }) {
  return rules.masks.flatMap(({ by, aus, state }) => {
    const count = labels.lane(by).filter(isSuggested).length;
    const lost = aus.filter((au) => opening.aus.some(({ code }) => code === au));
    const left = `${counted(count, "suggestion")} of code ${by} that you left in will count as accepted`;
    return count && lost.length ? [`${left}: AU ${lost.join(", ")} will be ${state} there.`] : [];
  });
}

/** @param {Editor} editor */
function cautions({ opening, labels, rules, clock }) {
  const aus = opening.aus.map(({ code }) => code);
  const suggested = aus.flatMap((au) => labels.lane(au).filter(isSuggested)).length;
  const clashes = aus.flatMap((au) => rules.clashes(labels, au, 0, clock.count - 1)).length / 2;
  return [
    suggested && `${counted(suggested, "suggestion")} that you left in will count as accepted.`,
    clashes && `Codes that exclude each other overlap in ${counted(clashes, "place")}.`,
  ].filter((text) => text !== 0);
}
