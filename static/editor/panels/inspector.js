/** @import { Editor } from "../editor.js" */
import { SIDES, setStyle } from "../commands/coding.js";
import { byId, fill, h, oncePerPaint, setText } from "../dom.js";
import { PRESENT, intervalAt, isSuggested } from "../labels/intervals.js";
import { auLabel, scoreText } from "../labels/score.js";
import { counted } from "../numbers.js";

/** The side panel's account of the present frame: its whole score, and the focused AU's event. @param {Editor} editor */
export function addInspector(editor) {
  const side = byId("side");
  fill(side, ...Object.entries(SIDES).map(([value, name]) => h("option", { value }, name)));
  side.addEventListener("change", () => {
    side.blur();
    editor.commands.attempt(() => setStyle(editor, { side: side.value }));
  });
  byId("start-au").addEventListener("click", () =>
    editor.commands.inTurn(() => editor.commands.run(`au-${editor.au}`)),
  );
  const update = oncePerPaint(() => {
    showScore(editor);
    showEvent(editor);
  });
  for (const event of ["frame", "labels", "lane", "marking", "selection", "pass", "keys", "view"]) editor.on(event, update);
  for (const event of ["labels", "pass"]) editor.on(event, () => showSuggestions(editor));
  editor.on("notes", () => showNotes(editor));
}

/** @param {Editor} editor */
function showScore(editor) {
  const { frame, labels, rules } = editor;
  const masked = (/** @type {string} */ au) => editor.masks(au, frame, frame).length > 0;
  const aus = editor.opening.aus.map(({ code }) => code);
  const marks = aus.flatMap((au) => intervalAt(editor.shownLane(au), frame) ?? []);
  const counts = marks.filter((i) => i.state === PRESENT && !masked(i.au));
  const score = counts.map((i) => scoreText(i) + (isSuggested(i) ? "?" : "")).join("+");
  setText(byId("score"), editor.coding ? score || "0" : "–");

  const unscored = [
    ...Map.groupBy(
      marks.filter((i) => i.state !== PRESENT),
      (i) => i.state,
    ),
  ];
  const remarks = [
    ...unscored.map(([state, lanes]) =>
      lanes.length === aus.length ? `This frame is ${state}.` : `${auLabel(lanes.map((i) => i.au))}: ${state}.`,
    ),
    ...new Set(marks.flatMap((i) => rules.warnings(labels, i.au, frame, editor.masks(i.au, frame, frame)))),
  ];
  setText(byId("remarks"), remarks.join("\n"));
}

/** @param {Editor} editor */
function showEvent(editor) {
  const { au, frame, selection, commands } = editor;
  const i = au ? intervalAt(editor.shownLane(au), frame) : undefined;
  const present = i?.state === PRESENT ? i : undefined;
  const { name, definition, point, takes_side } = editor.code(au) ?? {};
  setText(byId("definition"), definition ?? "");
  setText(byId("event-title"), au ? `${auLabel(au)} · ${name}` : "No AU’s lane is focused");

  const key = commands.keyLabel(`au-${au}`);
  const span = (/** @type {number} */ first, /** @type {number} */ last) =>
    `${first}–${last} (${counted(last - first + 1, "frame")})`;
  const account = () => {
    if (au && editor.marking.has(au)) return `Started at ${editor.marking.events.get(au)?.start}. Go to its last frame.`;
    if (selection) return `Selected ${span(...selection)}`;
    if (i)
      return `${present ? (isSuggested(i) ? "Suggested" : "Present") : `Marked ${i.state}`} ${span(i.onset, i.offset)}`;
    return au && editor.editable && editor.sheet.open ? "Drag across the tiles to paint it." : "No mark on this frame.";
  };
  setText(byId("event-account"), account());

  const start = byId("start-au");
  const starting = point ? "Mark it on this frame" : selection ? "Mark the selection" : "Start it on this frame";
  const action = au && editor.marking.has(au) ? "End it on this frame" : starting;
  setText(start.firstChild, action);
  setText(start.lastChild, key);
  if (start.disabled !== !au) start.disabled = !au;

  const usable = editor.editable && !!au && !!(present || selection);
  if (byId("event-controls").disabled === usable) byId("event-controls").disabled = !usable;
  if (byId("side").disabled !== (takes_side === false)) byId("side").disabled = takes_side === false;
  if (byId("side").value !== (present?.side ?? "")) byId("side").value = present?.side ?? "";
  for (const button of byId("intensities").children) {
    const pressed = String(button.textContent === present?.intensity);
    if (button.ariaPressed !== pressed) button.ariaPressed = pressed;
  }
}

/** @param {Editor} editor */
function showSuggestions(editor) {
  const left = editor.aus.reduce((sum, au) => sum + editor.labels.lane(au).filter(isSuggested).length, 0);
  byId("suggestions").hidden = !left || !editor.editable;
  setText(byId("suggestions-left"), `${counted(left, "suggestion")} to review`);
}

/** @param {Editor} editor */
function showNotes(editor) {
  const rows = editor.notes.all.map(({ frame, text, author }) => {
    const by = author && author !== editor.opening.user && h("i", {}, ` ${author}`);
    return h(
      "button",
      { type: "button", onclick: () => editor.goTo(frame) },
      h("b", {}, String(frame)),
      h("span", {}, text, by),
    );
  });
  fill(byId("notes"), ...rows);
}
