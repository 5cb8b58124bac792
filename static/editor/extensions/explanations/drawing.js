/** @import { Measured } from "./store.js" */

// Fixed, since they lie on video and not on the page.
const HOLDS = "#7dffb0";
const FAILS = "#ffd27d";
const OUTLINE = "#13181c";
const TICK = 4;
const ROW = 20;
const MARGIN = 10;

/** Each distance as a line with end marks, and its change from neutral in a corner, away from the lines.
 * @param {CanvasRenderingContext2D} g @param {(x: number, y: number) => number[]} place
 * @param {Measured[]} measured @param {string} font */
export function drawDistances(g, place, measured, font) {
  const placed = measured.map(({ lines }) => lines.map(([a, b, c, d]) => [...place(a, b), ...place(c, d)]));
  Object.assign(g, { font: `600 12px ${font}`, textBaseline: "middle", lineJoin: "round", lineCap: "round" });
  const texts = measured.map(caption);
  const width = Math.max(...texts.map((text) => g.measureText(text).width)) + 12;
  const { clientHeight: height } = g.canvas;
  const high = placed.flat().some(([, y1, , y2]) => Math.min(y1, y2) < height / 4);
  const top = high ? height - ROW * texts.length : ROW;
  g.fillStyle = `${OUTLINE}d0`;
  g.fillRect(MARGIN, top - ROW / 2, width, ROW * texts.length);
  measured.forEach(({ holds }, n) => {
    const color = holds ? HOLDS : FAILS;
    for (const line of placed[n]) drawLine(g, line, color);
    g.fillStyle = color;
    g.fillText(texts[n], MARGIN + 6, top + ROW * n);
  });
}

/** @param {Measured} measured */
function caption({ name, millimetres, neutral_millimetres: neutral, unit }) {
  return `${name} ${millimetres < neutral ? "−" : "+"}${Math.abs(millimetres - neutral).toFixed(1)} ${unit}`;
}

/** @param {CanvasRenderingContext2D} g @param {number[]} line @param {string} color */
function drawLine(g, [x1, y1, x2, y2], color) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const [dx, dy] = [-TICK * Math.sin(angle), TICK * Math.cos(angle)];
  const path = new Path2D(`M${x1} ${y1}L${x2} ${y2}`);
  for (const [x, y] of [[x1, y1], [x2, y2]])
    path.addPath(new Path2D(`M${x - dx} ${y - dy}L${x + dx} ${y + dy}`));
  Object.assign(g, { strokeStyle: OUTLINE, lineWidth: 3 }).stroke(path);
  Object.assign(g, { strokeStyle: color, lineWidth: 1.5 }).stroke(path);
}
