/**
 * Why the rules suggest an AU: the distances that they measure, drawn on the face and listed beside it.
 *
 * @import { Editor } from "../editor.js"
 * @import { Measured, Reason } from "./explanations/store.js"
 * @typedef {{url: string, checked: Record<string, boolean>, by_rules: boolean}} Setup
 */
import { fill, h, oncePerPaint } from "../dom.js";
import { isSuggested, overlapping } from "../labels/intervals.js";
import { auLabel } from "../labels/score.js";
import { drawDistances } from "./explanations/drawing.js";
import { ReasonStore } from "./explanations/store.js";

/** @param {Editor} editor @param {Setup} setup */
export default function install(editor, { url, checked, by_rules: byRules }) {
  if (!Object.keys(checked).length) return;
  document.head.append(h("link", { rel: "stylesheet", href: new URL("explanations/panel.css", import.meta.url) }));
  const account = h("div", { id: "reason" });
  let drawn = true;
  const update = oncePerPaint(() => {
    const au = editor.au ?? "";
    const wanted = au in checked && !editor.player.showsVideo;
    fill(account, ...(wanted ? explained(au, store.need(au, editor.frame), checked[au]) : [noRule(au, checked)]));
  });
  const store = new ReasonStore(url, () => {
    update();
    editor.drawPicture();
  });

  editor.picture.addOverlay((g, place, colors) => {
    const { au, frame, labels, player } = editor;
    const onSuggestion = au && overlapping(labels.lane(au), frame, frame).some(isSuggested);
    const reason = drawn && onSuggestion && !player.showsVideo && store.get(au, frame);
    if (reason) drawDistances(g, place, reason.measured, colors.font);
  });
  editor.commands.group("Suggestions")("draw-reasons", "Draw a suggestion’s reason on the face", ["Shift+R"], () => {
    drawn = !drawn;
    toggle.setAttribute("aria-pressed", String(drawn));
    editor.drawPicture();
  });
  const toggle = editor.commands.button("draw-reasons", "Draw on the face");
  toggle.setAttribute("aria-pressed", "true");
  editor.addPanel(byRules ? "Reason" : "Second opinion, from the rules").append(account, h("div", { class: "row" }, toggle));

  for (const event of ["frame", "lane", "pass", "player"]) editor.on(event, update);
  editor.on("measured-anew", () => store.forget());
  update();
}

/** @param {string} au @param {Setup["checked"]} checked */
function noRule(au, checked) {
  const text = au in checked ? "Pause to see it." : au ? `No rule measures ${au}.` : "Choose an AU’s lane.";
  return h("p", { class: "muted" }, text);
}

/** @param {string} au @param {Reason | Error | undefined} reason @param {boolean} checked */
function explained(au, reason, checked) {
  if (!reason || reason instanceof Error) return [h("p", { class: "muted" }, reason?.message ?? "Measuring…")];
  const { probability, certainty, measured, gestures, ruled_out_by: rivals } = reason;
  if (probability === null) return [h("p", { class: "muted" }, "No face is seen in this frame.")];
  const verdict = `${auLabel(au)} is ${probability >= 0.5 ? "likely" : "unlikely"} here: ${Math.round(100 * probability)}%`;
  const [supporting, against] = [true, false].map((up) => Object.keys(gestures).filter((name) => gestures[name] > 0 === up));
  const remarks = [
    supporting.length && `The sound supports it: ${supporting.join(", ")}.`,
    against.length && `The sound is against it: ${against.join(", ")}.`,
    rivals.length && `Ruled out by ${auLabel(rivals)}.`,
    certainty !== null && certainty < 0.8 && "The tracking is unsure here.",
    !checked && "This rule has not been checked on real faces.",
  ];
  return [h("p", {}, verdict), ...measured.map(measurement), h("p", { class: "muted" }, remarks.filter(Boolean).join(" "))];
}

/** @param {Measured} measured */
function measurement({ name, tests, holds, millimetres, neutral_millimetres: neutral, unit }) {
  return h(
    "p",
    { class: holds ? "measured holds" : "measured" },
    h("b", { role: "img", "aria-label": holds ? "Speaks for it" : "Does not speak for it" }, holds ? "✓" : "✗"),
    h("span", {}, name),
    h("span", { title: "At rest, and now" }, `${neutral.toFixed(1)} → ${millimetres.toFixed(1)} ${unit}`),
    tests.length > 0 && h("small", { class: "muted" }, `needs: ${tests.join(", ")}`),
  );
}
