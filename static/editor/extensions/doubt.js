/**
 * What the model knows beyond its suggestions: probabilities under the lanes, doubtful places, and events from an apex.
 *
 * @import { Editor } from "../editor.js"
 * @import { View } from "../timeline/viewport.js"
 * @typedef {Map<string, Int8Array>} Odds
 */
import { get } from "../api.js";
import { h } from "../dom.js";
import { eventAt, interval, isSuggested, mark, overlapping, toggleApex } from "../labels/intervals.js";
import { UNKNOWN, decode, doubtfulPlaces, eventAround, probability } from "./doubt/odds.js";

/** @param {Editor} editor @param {{url: string}} setup */
export default async function install(editor, { url }) {
  /** @type {{log_odds: Record<string, string>, left_to_coder: string[]}} */
  const { log_odds: encoded, left_to_coder: left } = await get(url);
  /** @type {Odds} */
  const odds = new Map(Object.entries(encoded).map(([au, text]) => [au, decode(text)]));
  editor.timeline.underlay((g, view, au) => drawProbability(g, view, odds.get(au), editor));

  const add = editor.commands.group("Suggestions");
  const goToDoubt = doubtFinder(editor, new Map([...odds].filter(([au]) => !left.includes(au))));
  add("next-doubt", "Next place where the model is unsure", ["Z"], () => goToDoubt(1));
  add("previous-doubt", "Previous place where the model is unsure", ["Shift+Z"], () => goToDoubt(-1));
  add("apex-to-event", "Propose an event around this apex", ["Shift+X"], () => proposeEvent(editor, odds));
  addPanel(editor, odds, left);
  editor.redraw();
}

/** @param {Editor} editor @param {Odds} odds @param {string[]} left */
function addPanel(editor, odds, left) {
  const unknown = editor.opening.aus.map(({ code }) => code).filter((au) => !odds.has(au) && !left.includes(au));
  /** @param {string[]} aus @param {string} why */
  const leftToYou = (aus, why) => (aus.length ? [h("p", {}, h("b", {}, `AU ${aus.join(", ")}: left to you.`), why)] : []);
  const buttons = [editor.commands.button("next-doubt", "Next doubt")];
  if (editor.editable) buttons.push(editor.commands.button("apex-to-event", "Apex to event"));
  editor
    .addPanel("Model")
    .append(
      ...leftToYou(left, " Correcting the model would be no less work than coding."),
      ...leftToYou(unknown, " The model has nothing to go on."),
      h("p", { class: "actions" }, ...buttons),
      h("p", { class: "hint" }, "The grey curve in each lane is the model’s probability."),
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

/** The event is a suggestion until the coder accepts or changes it. @param {Editor} editor @param {Odds} odds */
function proposeEvent(editor, odds) {
  const { au, frame } = editor;
  const steps = odds.get(au ?? "");
  if (!au) return editor.say("Choose an AU’s lane first.");
  if (!steps || steps[frame] === UNKNOWN) return editor.say(`The model has nothing to go on for AU ${au} here.`);
  return editor.edit(au, (lane) => {
    const [first, last] = eventAt(lane, frame) ?? [0, -1];
    const more = { provenance: "suggested" };
    const grown = first < last ? lane : mark(lane, interval(au, ...eventAround(steps, editor.clock.edges, frame), more));
    return overlapping(grown, frame, frame)[0].apex === frame ? grown : toggleApex(grown, frame);
  });
}
