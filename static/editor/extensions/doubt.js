/**
 * What the model knows beyond its suggestions: probabilities under the lanes, doubtful places, and events from an apex.
 *
 * @import { Editor } from "../editor.js"
 * @import { View } from "../timeline/viewport.js"
 * @typedef {Map<string, Int8Array>} Odds
 */
import { get } from "../api.js";
import { h } from "../dom.js";
import { PRESENT, eventAt, interval, isSuggested, overlapping, paint } from "../labels/intervals.js";
import { auLabel } from "../labels/score.js";
import { addChangeLane } from "./doubt/change.js";
import { UNKNOWN, decode, doubtfulPlaces, eventAround, probability, usualSeconds } from "./doubt/odds.js";

/** @param {Editor} editor @param {{url: string, newer: boolean}} setup */
export default async function install(editor, { url, newer }) {
  /** @type {{log_odds: Record<string, string>, face_change: string | null, left_to_coder: string[]}} */
  const { log_odds: encoded, face_change: change, left_to_coder: left } = await get(url);
  /** @type {Odds} */
  const odds = new Map(Object.entries(encoded).map(([au, text]) => [au, decode(text)]));
  editor.timeline.underlay((g, view, au) => drawProbability(g, view, odds.get(au), editor));

  if (change) addChangeLane(editor, decode(change));

  const add = editor.commands.group("Suggestions");
  const goToDoubt = doubtFinder(editor, new Map([...odds].filter(([au]) => !left.includes(au))));
  add("next-doubt", "Next place where the model is unsure", ["Z"], () => goToDoubt(1));
  add("previous-doubt", "Previous place where the model is unsure", ["Shift+Z"], () => goToDoubt(-1));
  const apex = editor.commands.all.get("apex");
  const run = () => (canPropose(editor, odds) ? propose(editor, odds) : apex?.run());
  if (apex) editor.commands.add({ ...apex, run });
  // The panel may be folded, or out of sight.
  if (left.length && editor.editable) editor.say(`Not pre-filled, and yours to code: ${auLabel(left)}.`);
  addPanel(editor, odds, left, newer);
  editor.redraw();
}

/** @param {Editor} editor @param {Odds} odds @param {string[]} left
 * @param {boolean} newer whether the probabilities are by a later model than this coding's suggestions */
function addPanel(editor, odds, left, newer) {
  const unknown = editor.opening.aus.map(({ code }) => code).filter((au) => !odds.has(au) && !left.includes(au));
  /** @param {string[]} aus @param {string} why */
  const leftToYou = (aus, why) =>
    aus.length ? [h("p", {}, h("b", {}, `${auLabel(aus)}: left to you.`), why)] : [];
  const hints = ["The grey curve in each lane is the model’s probability."];
  if (newer) hints.push("It comes from a newer model than the suggestions that this coding started with.");
  if (editor.editable) hints.push("Mark an apex outside any event, and its onset and offset are proposed.");
  editor
    .addPanel("Model")
    .append(
      ...leftToYou(left, " Correcting the model would not save you work."),
      ...leftToYou(unknown, " The model has nothing to go on."),
      h("p", { class: "actions" }, editor.commands.button("next-doubt", "Next doubt")),
      h("p", { class: "hint" }, hints.join(" ")),
    );
}

/** Each column shows its most probable frame, so that a short event is not lost when zoomed out.
 * @param {CanvasRenderingContext2D} g @param {View} view @param {Int8Array | undefined} odds @param {Editor} editor */
function drawProbability(g, view, odds, { colors }) {
  if (!odds) return;
  const step = Math.max(1, Math.floor((view.last - view.first + 1) / view.width));
  g.beginPath();
  g.moveTo(view.x(view.first), view.height);
  for (let first = view.first; first <= view.last; first += step) {
    const after = Math.min(first + step, view.last + 1);
    let highest = UNKNOWN;
    for (let frame = first; frame < after; frame++) highest = Math.max(highest, odds[frame]);
    const y = view.height * (1 - probability(highest));
    g.lineTo(view.x(first), y);
    g.lineTo(view.x(after), y);
  }
  g.lineTo(view.x(view.last + 1), view.height);
  g.fillStyle = colors.faint(colors.muted, 0.3);
  g.fill();
}

/** Places are visited in time order, and down the lanes where several start together.
 * @param {Editor} editor @param {Odds} odds */
function doubtFinder(editor, odds) {
  const order = editor.opening.aus.map(({ code }) => code);
  /** @param {number} frame @param {string | null} au */
  const rank = (frame, au) => frame * order.length + Math.max(0, order.indexOf(au ?? ""));
  const places = [...odds]
    .flatMap(([au, steps]) => doubtfulPlaces(steps, editor.clock.edges).map((span) => ({ au, span })))
    .sort((a, b) => rank(a.span[0], a.au) - rank(b.span[0], b.au));
  /** @param {1 | -1} direction */
  return (direction) => {
    const here = rank(editor.frame, editor.au);
    /** @param {(typeof places)[number]} place */
    const wanted = ({ au, span }) =>
      direction * (rank(span[0], au) - here) > 0 &&
      editor.aus.includes(au) &&
      overlapping(editor.labels.lane(au), ...span).every(isSuggested);
    const place = direction > 0 ? places.find(wanted) : places.findLast(wanted);
    if (!place) return editor.say(`No doubtful place ${direction > 0 ? "after" : "before"} this one.`);
    editor.focusLane(place.au);
    return editor.reveal(...place.span);
  };
}

/** On a frame that is unmarked, or marked alone without an apex. @param {Editor} editor @param {Odds} odds */
function canPropose({ au, frame, labels, editable, marking }, odds) {
  if (marking.has(au ?? "")) return false;
  const lane = labels.lane(au ?? "");
  const [here] = overlapping(lane, frame, frame);
  const [first, last] = eventAt(lane, frame) ?? [0, -1];
  const known = (odds.get(au ?? "")?.[frame] ?? UNKNOWN) !== UNKNOWN;
  return editable && known && (!here || (here.state === PRESENT && first === last && here.apex === null));
}

/** The apex is the coder's; the rest is a suggestion until they accept or change it.
 * @param {Editor} editor @param {Odds} odds */
function propose(editor, odds) {
  const { frame } = editor;
  const au = editor.au ?? "";
  const steps = /** @type {Int8Array} */ (odds.get(au));
  const { edges } = editor.clock;
  const [onset, offset] = eventAround(steps, edges, frame, usualSeconds(editor.labels.lane(au), edges) / 2);
  editor.edit(au, (lane) => {
    // It stops at what is already marked.
    const first = (overlapping(lane, onset, frame - 1).at(-1)?.offset ?? onset - 1) + 1;
    const last = (overlapping(lane, frame + 1, offset)[0]?.onset ?? offset + 1) - 1;
    const [own] = overlapping(lane, frame, frame);
    const style = { intensity: own?.intensity ?? "", side: own?.side ?? "" };
    editor.say(`${auLabel(au)}: frames ${first} to ${last} are proposed.`);
    return paint(lane, interval(au, first, last, { ...style, apex: frame, provenance: "suggested" }));
  });
}
