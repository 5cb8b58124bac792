/**
 * @import { Editor } from "../../editor.js"
 * @import { View } from "../../timeline/viewport.js"
 * @import { Comparison, Disagreement } from "./comparison.js"
 */
import { h } from "../../dom.js";
import { drawIntervals } from "../../timeline/bars.js";

const ROW = 17;
const STRIP = 5;

/** Under each AU on which the coders differ, a row for each of them. @param {Editor} editor @param {Comparison} comparison */
export function addLanes(editor, comparison) {
  for (const [au, items] of Map.groupBy(comparison.all, (item) => item.au)) {
    const at = (/** @type {number} */ frame) => items.find((item) => item.onset <= frame && frame <= item.offset);
    editor.timeline.addLane({
      id: `compared-${au}`,
      after: au,
      au,
      passive: true,
      height: 2 * ROW + STRIP,
      label: h("div", { class: "compared-names" }, ...comparison.sides.map(({ name }) => h("span", {}, name))),
      draw(g, view) {
        drawPlaces(g, view, items, comparison.settled);
        for (const { labels } of comparison.sides) {
          drawIntervals(g, { ...view, height: ROW }, labels.lane(au), view.colors.muted);
          g.translate(0, ROW + STRIP);
        }
      },
      cursor: ({ frame }) => (at(frame) ? "pointer" : ""),
      describe({ frame }) {
        const item = at(frame);
        return item ? `${item.kind} (${comparison.describe(item).join("; ")})` : "";
      },
      press({ frame }) {
        const item = at(frame);
        if (!item) return undefined;
        comparison.goTo(comparison.all.indexOf(item));
        return { move() {} };
      },
    });
  }
  editor.on("disagreement", () => editor.redraw());
}

/** Between the two rows: a thick mark for an open disagreement, and a thin one once it is settled.
 * @param {CanvasRenderingContext2D} g @param {View} view @param {Disagreement[]} items @param {Set<Disagreement>} settled */
function drawPlaces(g, view, items, settled) {
  for (const item of items) {
    if (item.offset < view.first || item.onset > view.last) continue;
    const left = view.x(item.onset);
    const width = Math.max(1, view.x(item.offset + 1) - left);
    const [color, thickness] = settled.has(item) ? [view.colors.good, 1] : [view.colors.warning, STRIP];
    g.fillStyle = view.colors.faint(color);
    g.fillRect(left, 0, width, view.height);
    g.fillStyle = color;
    g.fillRect(left, (view.height - thickness) / 2, width, thickness);
  }
}
