/**
 * @import { Editor } from "../editor.js"
 * @import { Doubts, Place } from "../labels/unseen.js"
 * @import { Coding } from "../saving/coding.js"
 */
import { leaveFor } from "../address.js";
import { h } from "../dom.js";
import { PRESENT, isSuggested } from "../labels/intervals.js";
import { auLabel } from "../labels/score.js";
import { doubts, leftNotCoded } from "../labels/unseen.js";
import { counted } from "../numbers.js";
import { openDialog } from "./dialog.js";

const MEANINGS = "Absent means that you looked and it never occurs; not coded, that you did not look.";
const NOT_CODED = "Not coded";
const MAX_LISTED = 50;

/** Submit, asking first about an open event, and about whatever would become a label unseen.
 * @param {Editor} editor @param {Coding} coding @param {boolean} goOn whether to open the next clip
 * @returns {Promise<void>} */
export async function submit(editor, coding, goOn) {
  const { opening, marking, clock } = editor;
  if (goOn && opening.next && !coding.allowed) return leaveFor(editor, opening.next.url);
  editor.requireEditable();
  editor.player.stop();
  if (marking.events.size) return askAboutOpenEvent(editor, () => submit(editor, coding, goOn));

  /** @param {string[]} absent */
  const send = async (absent) => {
    await editor.activity.report();
    await coding.request("submit", { absent });
    editor.emit("submitted");
    if (goOn && opening.next) leaveFor(editor, opening.next.url);
    else editor.say(opening.next ? "Submitted." : "Submitted. No other clip is waiting for you.");
  };
  const aus = opening.aus.map(({ code }) => code);
  const found = doubts(coding.labels, editor.activity.shown, aus, editor.aus, Math.round(clock.rate));
  // The two coders have seen the frames that an adjudicator passes over.
  if (coding.stored.kind === "consensus") found.stretches = [];
  const ungraded = withoutIntensity(editor);
  if (ungraded.length) return askForIntensities(editor, ungraded);
  const masking = suggestedMasks(editor);
  if (!found.lanes.length && !found.suggestions.length && !found.stretches.length && !masking.length) return send([]);

  const { content, answer } = questions(editor, found);
  const notices = masking.map((text) => h("p", { class: "notice warn" }, text));
  const remarks = cautions(editor, found).map((text) => h("p", { class: "muted" }, text));
  const dialog = openDialog("Submit this coding", [...notices, ...content, ...remarks], { Submit: () => send(answer()) });
  /** @type {HTMLElement} */ (dialog.querySelector(".primary")).focus();
}

/** @param {Editor} editor @param {() => Promise<unknown>} goOn */
function askAboutOpenEvent(editor, goOn) {
  const { marking } = editor;
  const [au] = marking.events.keys();
  /** @param {() => void} settle */
  const after = (settle) => () => {
    settle();
    dialog.close();
    editor.commands.attempt(goOn);
  };
  const text = `${marking.account(au)} It needs its last frame before the coding can be submitted.`;
  const dialog = openDialog("An event has no end", [h("p", {}, text)], {
    "Go back to it": () => editor.focusLane(au),
    [`End it on frame ${editor.frame}`]: after(() => marking.end(au)),
    "Drop it": after(() => marking.cancel([au])),
  });
}

/** Those whose code needs one. A suggestion that was not seen may yet be left out. @param {Editor} editor */
function withoutIntensity({ opening, labels, activity }) {
  return opening.aus
    .flatMap(({ code, needs_intensity }) => (needs_intensity ? labels.lane(code) : []))
    .filter((i) => i.state === PRESENT && !i.intensity)
    .filter((i) => !isSuggested(i) || activity.shown.covers(i.au, i.onset, i.offset));
}

/** @param {Editor} editor @param {Place[]} events */
function askForIntensities(editor, events) {
  /** @param {Place} event */
  const go = ({ au, onset, offset }) => {
    dialog.close();
    if (!editor.aus.includes(au)) editor.commands.run("all-aus");
    editor.focusLane(au);
    return editor.reveal(onset, offset);
  };
  const links = events.slice(0, MAX_LISTED).map((event) => {
    const text = `${auLabel(event.au)}, frames ${event.onset}–${event.offset}`;
    return h("p", {}, h("button", { type: "button", onclick: () => go(event) }, text));
  });
  const title = `An intensity is missing for ${counted(events.length, "event")}`;
  const dialog = openDialog(title, [h("p", {}, "This study needs one. Go there, and press A to E."), ...links], {});
}

/** A choice between making something a label and leaving it not coded.
 * @param {string} name @param {(Node | string)[]} title @param {string} keeping @param {boolean} kept at first */
function question(name, title, keeping, kept) {
  const radios = [kept, !kept].map((checked) => h("input", { type: "radio", name, checked }));
  const labels = [keeping, NOT_CODED].map((text, n) => h("label", {}, radios[n], text));
  const attributes = { class: "choice", role: "radiogroup", "aria-label": name };
  return { row: h("div", attributes, h("span", {}, ...title), ...labels), radios, kept: () => radios[0].checked };
}

/** `answer` marks what is to be not coded, and gives the AUs that are absent.
 * @param {Editor} editor @param {Doubts} found */
function questions(editor, { lanes, suggestions, stretches }) {
  const { clock } = editor;
  const asked = lanes.map(({ au, looked, suggested }) => {
    const title = [h("b", {}, au), ` ${editor.code(au)?.name}`];
    return { au, suggested, ...question(auLabel(au), title, suggested ? "As suggested" : "Absent", looked) };
  });
  const setAll = (/** @type {string} */ text, /** @type {number} */ n, /** @type {typeof asked} */ rows) =>
    h("button", { type: "button", onclick: () => rows.forEach(({ radios }) => (radios[n].checked = true)) }, text);
  /** @param {typeof asked} rows @param {string} text @param {string} keeping */
  const section = (rows, text, keeping) => [
    rows.length > 0 && h("p", {}, `${counted(rows.length, "lane")} ${text}`),
    ...rows.map(({ row }) => row),
    rows.length > 2 &&
      h("div", { class: "choice" }, h("span"), setAll(keeping, 0, rows), setAll("All not coded", 1, rows)),
  ];
  const unseen = `${counted(suggestions.length, "suggestion")} not seen in full`;
  const skipped = "Frames that you have not seen";
  const accept = question("Unseen suggestions", [unseen, listed(editor, suggestions)], "Accept", false);
  const skip = question("Unseen frames", [skipped, listed(editor, stretches)], "Absent", false);
  const content = [
    stretches.length > 0 && skip.row,
    suggestions.length > 0 && accept.row,
    ...section(
      asked.filter((it) => it.suggested),
      "with only suggestions that you have not seen.",
      "All as suggested",
    ),
    ...section(
      asked.filter((it) => !it.suggested),
      `without an event. ${MEANINGS}`,
      "All absent",
    ),
  ];
  const answer = () => {
    const left = asked.filter(({ kept }) => !kept()).map(({ au }) => au);
    const places = [...(skip.kept() ? [] : stretches), ...(accept.kept() ? [] : suggestions)];
    const byAu = Map.groupBy(places, ({ au }) => au);
    editor.edit([...new Set([...left, ...byAu.keys()])], (lane, au) => {
      if (!left.includes(au)) return leftNotCoded(lane, byAu.get(au) ?? []);
      // The server takes a lane with any mark for coded, and one with none for not coded.
      return lane.every(isSuggested) ? [] : leftNotCoded(lane, [{ au, onset: 0, offset: clock.count - 1 }]);
    });
    return asked.filter(({ kept }) => kept()).map(({ au }) => au);
  };
  return { content, answer };
}

/** Where they are, in a line. @param {Editor} editor @param {readonly Place[]} places */
function listed({ opening }, places) {
  const first = places.reduce((least, { onset }) => Math.min(least, onset), Infinity);
  const last = places.reduce((most, { offset }) => Math.max(most, offset), 0);
  const aus = [...new Set(places.map(({ au }) => au))];
  const named = aus.length === opening.aus.length ? "All AUs" : auLabel(aus);
  return h("small", { class: "muted" }, `${named}, within frames ${first}–${last}`);
}

/** @param {Editor} editor */
function suggestedMasks({ opening, labels, rules }) {
  return rules.masks.flatMap(({ by, aus, state }) => {
    const count = labels.lane(by).filter(isSuggested).length;
    const lost = aus.filter((au) => opening.aus.some(({ code }) => code === au));
    const left = `Code ${by} has ${counted(count, "suggestion")}. Where one is accepted`;
    return count && lost.length ? [`${left}, ${auLabel(lost)} will be ${state} there.`] : [];
  });
}

/** @param {Editor} editor @param {Doubts} found */
function cautions({ opening, labels, rules, clock }, { lanes, suggestions }) {
  const aus = opening.aus.map(({ code }) => code);
  const asked = lanes.reduce((sum, { suggested }) => sum + suggested, suggestions.length);
  const seen = aus.flatMap((au) => labels.lane(au).filter(isSuggested)).length - asked;
  const clashes = aus.flatMap((au) => rules.clashes(labels, au, 0, clock.count - 1)).length / 2;
  return [
    seen && `${counted(seen, "suggestion")} that you saw and left in will count as accepted.`,
    clashes && `Codes that exclude each other overlap in ${counted(clashes, "place")}.`,
  ].filter((text) => text !== 0);
}
