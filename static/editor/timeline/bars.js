/**
 * How intervals look. Shape and pattern carry the meaning, so that none rests on colour: a suggestion is
 * hollow with a dashed edge, unscorable is hatched, not coded is dotted, and intensity is a letter and a height.
 *
 * @import { Interval, Lane } from "../labels/intervals.js"
 * @import { Colors } from "../colors.js"
 * @import { View } from "./viewport.js"
 */
import { PRESENT, UNSCORABLE, isSuggested, overlapping, touching } from "../labels/intervals.js";
import { scoreText } from "../labels/score.js";

const MARGIN = 2;
const NARROW = 4;

/** @type {Map<string, CanvasPattern>} */
const patterns = new Map();

/** @param {CanvasRenderingContext2D} g @param {string} state @param {string} color */
export function pattern(g, state, color) {
  if (!patterns.has(state + color)) {
    const tile = new OffscreenCanvas(6, 6);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
    pen.fillStyle = color;
    pen.globalAlpha = 0.7;
    if (state === UNSCORABLE) for (let n = 0; n < 6; n++) pen.fillRect(n, 5 - n, 1, 1);
    else for (const at of [1, 4]) pen.fillRect(at, at, 1, 1);
    patterns.set(state + color, /** @type {CanvasPattern} */ (g.createPattern(tile, "repeat")));
  }
  return /** @type {CanvasPattern} */ (patterns.get(state + color));
}

/** @param {CanvasRenderingContext2D} g @param {Interval} i @param {string} color @param {Colors} colors */
export function barStyle(g, i, color, colors) {
  if (i.state !== PRESENT) return { fill: pattern(g, i.state, colors.muted), edge: colors.muted, ink: colors.text };
  if (isSuggested(i)) return { fill: colors.faint(color), edge: color, ink: colors.text };
  return { fill: color, edge: null, ink: colors.surface };
}

/** @param {CanvasRenderingContext2D} g @param {View} view @param {Lane} lane @param {string} color */
export function drawIntervals(g, view, lane, color) {
  const visible = overlapping(lane, view.first, view.last);
  let reached = -Infinity;
  Object.assign(g, { font: `600 11px ${view.colors.font}`, textBaseline: "middle" });
  visible.forEach((i, n) => {
    const left = Math.round(Math.max(view.x(i.onset), -NARROW));
    const right = Math.max(left + 1, Math.round(Math.min(view.x(i.offset + 1), view.width + NARROW)));
    // An hour has more events than the lane has pixels.
    if (right <= reached) return;
    reached = right;
    if (right - left >= NARROW) return drawBar(g, view, i, color, left + Number(touching(visible[n - 1], i)), right);
    const inset = isSuggested(i) ? view.height / 3 : MARGIN;
    g.fillStyle = i.state === PRESENT ? color : view.colors.muted;
    g.fillRect(left, inset, right - left, view.height - 2 * inset);
  });
}

/** @param {CanvasRenderingContext2D} g @param {View} view @param {Interval} i @param {string} color
 * @param {number} left @param {number} right */
function drawBar(g, view, i, color, left, right) {
  const { fill, edge, ink } = barStyle(g, i, color, view.colors);
  const drop = i.intensity ? "EDCBA".indexOf(i.intensity) * Math.min(1.5, (view.height - 13) / 4) : 0;
  const margin = view.height < 17 ? 1 : MARGIN;
  const [top, bottom] = [margin + drop, view.height - margin];
  g.fillStyle = fill;
  g.fillRect(left, top, right - left, bottom - top);
  if (edge) {
    g.strokeStyle = edge;
    g.setLineDash(isSuggested(i) ? [4, 2] : []);
    g.strokeRect(left + 0.5, top + 0.5, right - left - 1, bottom - top - 1);
    g.setLineDash([]);
  }
  g.fillStyle = ink;
  const middle = (top + bottom) / 2;
  const apex = i.apex === null ? Infinity : (view.x(i.apex) + view.x(i.apex + 1)) / 2;
  if (apex < right) g.fill(new Path2D(`M${apex} ${middle - 4}l4 4l-4 4l-4 -4z`));
  if (right - left < 12) return;
  const doubt = isSuggested(i) ? "?" : "";
  const names = i.state === PRESENT ? [scoreText(i) + doubt, i.intensity + doubt] : [i.state];
  const start = Math.max(left, 0) + 3;
  const name = names.find((text) => start + g.measureText(text).width < Math.min(right - 1, apex - 4));
  if (!name) return;
  if (i.state !== PRESENT) backText(g, name, start, middle, view.colors);
  else g.fillText(name, start, middle + 0.5);
}

/** Text that can be read over a pattern.
 * @param {CanvasRenderingContext2D} g @param {string} text @param {number} x @param {number} y @param {Colors} colors */
export function backText(g, text, x, y, colors) {
  g.fillStyle = colors.surface;
  g.fillRect(x - 1, y - 6, g.measureText(text).width + 2, 12);
  g.fillStyle = colors.muted;
  g.fillText(text, x, y + 0.5);
}
