/**
 * @import { Clock } from "../clock.js"
 * @import { Editor } from "../editor.js"
 * @import { View } from "./viewport.js"
 */
import { timeText } from "../clock.js";
import { h } from "../dom.js";
import { range } from "../numbers.js";

const LABEL_ROOM = 96;
const FRAME_STEPS = [1, 2, 5, 10, 25];
const SECOND_STEPS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];

/** Each has a frame and a time. They fall on round frames when frames can be told apart, and else on round times.
 * @param {Clock} clock @param {View} view @returns {{x: number, frame: number, time: string}[]} */
export function ticks(clock, { first, last, start, end, width, x, xAt }) {
  const frames = FRAME_STEPS.find((step) => (step * width) / (last - first + 1) >= LABEL_ROOM);
  if (frames)
    return range(Math.ceil(first / frames), Math.floor(last / frames))
      .map((n) => n * frames)
      .map((frame) => ({ x: x(frame), frame, time: timeText(clock.edges[frame], 2) }));
  const step = SECOND_STEPS.find((seconds) => (seconds * width) / (end - start) >= LABEL_ROOM) ?? end - start;
  return range(Math.ceil(start / step), Math.floor(end / step)).map((n) => ({
    x: xAt(n * step),
    frame: clock.frameStartingAt(n * step),
    time: timeText(n * step, step < 1 ? 1 : 0),
  }));
}

/** Faint lines between frames, once there is room for them. @param {CanvasRenderingContext2D} g @param {View} view */
export function drawFrameLines(g, view) {
  if (view.width / (view.last - view.first + 1) < 9) return;
  g.fillStyle = view.colors.grid;
  for (let frame = view.first + 1; frame <= view.last; frame++)
    g.fillRect(Math.round(view.x(frame)), 0, 1, view.height);
}

/** The scale, with the pins of the notes. Dragging on it scrubs. @param {Editor} editor */
export function addRuler(editor) {
  const { timeline, notes } = editor;
  const zoom = (/** @type {string} */ id, /** @type {string} */ text, /** @type {string} */ name) =>
    h("button", { type: "button", "data-command": id, "aria-label": name }, text);
  const noteNear = (/** @type {View} */ view, /** @type {number} */ x) =>
    notes.all.find(({ frame }) => Math.abs((view.x(frame) + view.x(frame + 1)) / 2 - x) < 7);
  timeline.addLane({
    id: "@ruler",
    label: h(
      "span",
      { class: "zoom" },
      zoom("zoom-out", "−", "Zoom the timeline out"),
      zoom("zoom-in", "+", "Zoom the timeline in"),
      zoom("zoom-fit", "Fit", "Fit the selection or the clip"),
      editor.footage.media.has_sound && h("button", { type: "button", "data-command": "sound-lanes" }, "Sound lanes"),
    ),
    height: 24,
    pinned: true,
    passive: true,
    draw(g, view) {
      Object.assign(g, { font: `11px ${view.colors.font}`, textBaseline: "middle" });
      for (const { x, frame, time } of ticks(editor.clock, view)) {
        const left = Math.round(x);
        g.fillStyle = view.colors.text;
        g.fillText(String(frame), left + 4, 14);
        g.fillStyle = view.colors.muted;
        g.fillRect(left, 8, 1, view.height);
        g.fillText(time, left + 10 + g.measureText(String(frame)).width, 14);
      }
      g.fillStyle = view.colors.warning;
      for (const { frame } of notes.all) {
        g.fill(new Path2D(`M${(view.x(frame) + view.x(frame + 1)) / 2} ${view.height}l-5 -7v-7h10v7z`));
      }
    },
    cursor: () => "ew-resize",
    describe: ({ view, x }) => noteNear(view, x)?.text ?? "",
    press({ view, x, frame }) {
      editor.goTo(noteNear(view, x)?.frame ?? frame);
      return { move: (pointer) => editor.goTo(pointer.frame) };
    },
  });
}
