/**
 * @import { Editor } from "../editor.js"
 * @import { Au } from "../opening.js"
 * @import { Lane } from "../labels/intervals.js"
 * @import { Drag, Pointer } from "./timeline.js"
 * @import { View } from "./viewport.js"
 */
import { h, setText } from "../dom.js";
import {
  NOT_CODED,
  PRESENT,
  eventAt,
  interval,
  isSuggested,
  mark,
  moveEnd,
  overlapping,
  slide,
} from "../labels/intervals.js";
import { auLabel, scoreLabel } from "../labels/score.js";
import { clamp } from "../numbers.js";
import { backText, drawIntervals, pattern } from "./bars.js";
import { drawFrameLines } from "./ruler.js";

const GRIP = 5;
const MIN_HEIGHT = 15;
const SHARE_OF_WINDOW = 0.32;

/** A lane for each AU, grouped by face region. @param {Editor} editor */
export function addAuLanes(editor) {
  const { aus } = editor.opening;
  const fitting = Math.floor((SHARE_OF_WINDOW * innerHeight) / aus.length) - 1;
  const height = clamp(fitting, MIN_HEIGHT, innerHeight > 900 ? 24 : 20);
  for (const region of Map.groupBy(aus, (au) => au.region).values())
    for (const au of region) addLane(editor, au, height, au === region.at(-1));
}

/** @param {Editor} editor @param {Au} au @param {number} height @param {boolean} endsGroup */
function addLane(editor, au, height, endsGroup) {
  const { code } = au;
  editor.timeline.addLane({
    id: code,
    au: code,
    label: laneName(editor, au),
    height,
    endsGroup,
    draw: (g, view) => drawLane(editor, code, g, view),
    press: (pointer) => press(editor, code, pointer),
    describe: (pointer) => describe(editor, code, pointer.frame),
    cursor(pointer) {
      if (!editor.editable) return "";
      return !au.point && gripAt(editor.labels.lane(code), pointer)
        ? "col-resize"
        : editor.labels.at(code, pointer.frame)
          ? "grab"
          : "cell";
    },
    doubleClick: ({ frame }) => editor.select(eventAt(editor.labels.lane(code), frame)),
  });
}

/** @param {Editor} editor @param {Au} au */
function laneName(editor, { code, name, definition }) {
  const [key, state] = [h("kbd"), h("span", { class: "lane-state" })];
  const label = h(
    "span",
    { class: "au-name", title: [`${auLabel(code)}, ${name}`, definition].filter(Boolean).join("\n") },
    h("b", {}, code),
    h("span", {}, name),
    state,
    key,
  );
  const update = () => {
    const open = editor.marking.has(code);
    setText(key, editor.commands.keyLabel(`au-${code}`));
    setText(state, open ? "●" : editor.labels.coded.has(code) ? "✓" : "");
    label.classList.toggle("marking", open);
  };
  for (const event of ["labels", "keys", "marking"]) editor.on(event, update);
  return label;
}

/** @param {Editor} editor @param {string} au @param {CanvasRenderingContext2D} g @param {View} view */
function drawLane(editor, au, g, view) {
  const { labels, rules, colors } = editor;
  drawFrameLines(g, view);
  for (const underlay of editor.timeline.underlays) {
    g.save();
    underlay(g, view, au);
    g.restore();
  }
  if (editor.coding?.submitted && !labels.coded.has(au)) {
    g.fillStyle = pattern(g, NOT_CODED, colors.muted);
    g.fillRect(0, 0, view.width, view.height);
  }
  drawIntervals(g, view, editor.shownLane(au), colors.ofAu(au));
  /** @param {{onset: number, offset: number}} span */
  const extent = ({ onset, offset }) => [Math.max(view.x(onset), 0), Math.min(view.x(offset + 1), view.width)];
  for (const mask of editor.masks(au, view.first, view.last)) {
    const [left, right] = extent(mask);
    for (const fill of [colors.faint(colors.surface, 0.8), pattern(g, mask.state, colors.muted)]) {
      g.fillStyle = fill;
      g.fillRect(left, 0, right - left, view.height);
    }
    if (right - left > 110) backText(g, `${mask.state}: ${mask.other}`, left + 3, view.height / 2, colors);
  }
  for (const clash of rules.clashes(labels, au, view.first, view.last)) {
    const [left, right] = extent(clash);
    g.fillStyle = colors.danger;
    g.fillRect(left, view.height - 4, Math.max(1, right - left), 4);
    if (right - left < 8) continue;
    g.fillRect(right - 9, 2, 9, view.height - 2);
    g.fillStyle = colors.surface;
    g.fillText("!", right - 7, view.height / 2);
  }
}

/** @param {Editor} editor @param {string} au @param {number} frame */
function describe(editor, au, frame) {
  const i = editor.labels.at(au, frame);
  const what = i && (i.state === PRESENT ? `${scoreLabel(i)}${isSuggested(i) ? ", suggested" : ""}` : i.state);
  const warnings = editor.rules.warnings(editor.labels, au, frame, editor.masks(au, frame, frame));
  return [i && `${what}: frames ${i.onset} to ${i.offset}`, ...warnings].filter(Boolean).join("\n");
}

/** The end of an interval that the pointer can take hold of. @param {Lane} lane @param {Pointer} pointer */
function gripAt(lane, { x, frame, view }) {
  const reach = Math.ceil((GRIP * (view.last - view.first + 1)) / view.width);
  const grips = overlapping(lane, frame - reach, frame + reach).flatMap((i) => [
    { i, end: /** @type {const} */ ("onset"), distance: Math.abs(view.x(i.onset) - x) },
    { i, end: /** @type {const} */ ("offset"), distance: Math.abs(view.x(i.offset + 1) - x) },
  ]);
  return grips.filter(({ distance }) => distance <= GRIP).sort((a, b) => a.distance - b.distance)[0];
}

/** Dragging an end moves it, dragging an event slides it, and dragging elsewhere paints. Shift selects.
 * @param {Editor} editor @param {string} au @param {Pointer} pointer @returns {Drag | void} */
function press(editor, au, pointer) {
  if (pointer.shift || !editor.editable) return;
  const { clock } = editor;
  const from = pointer.frame;
  const grip = editor.code(au)?.point ? undefined : gripAt(editor.labels.lane(au), pointer);
  const inside = editor.labels.at(au, from);
  editor.select(null);
  editor.goTo(grip ? grip.i[grip.end] : from);
  return {
    move({ frame, seconds }) {
      const half = (grip?.end === "onset" ? 0.5 : -0.5) / clock.rate;
      const to = grip ? clock.frameAt(seconds + half) : frame;
      /** @param {Lane} lane */
      const rewrite = (lane) => {
        if (grip) return moveEnd(lane, grip.i.onset, grip.end, to, clock.count);
        if (inside) return slide(lane, from, to - from, clock.count);
        return mark(lane, interval(au, ...editor.spanFor(au, from, to)));
      };
      editor.preview({ au, rewrite });
      editor.goTo(to);
    },
    release: () => editor.applyPreview(),
  };
}
