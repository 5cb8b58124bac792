/**
 * A lane that shows where the face changes, and keys that pass over the stretches where it is still.
 *
 * @import { Editor } from "../../editor.js"
 * @import { View } from "../../timeline/viewport.js"
 */

// In the server's units, a change as large as relaxed faces differ from each other.
const PLAIN = 32;
const FULL = 127;
// A briefer lull belongs to the same change.
const MIN_STILL_SECONDS = 0.5;

/** @param {Editor} editor @param {Int8Array} change */
export function addChangeLane(editor, change) {
  const starts = startsOf(change, editor.clock.edges);
  /** @param {1 | -1} direction */
  const go = (direction) => {
    const frame = direction > 0 ? starts.find((start) => start > editor.frame) : starts.findLast((start) => start < editor.frame);
    if (frame === undefined) return editor.say(`The face does not change ${direction > 0 ? "after" : "before"} this.`);
    return editor.goTo(frame);
  };
  const add = editor.commands.group("Suggestions");
  add("next-change", "Next place where the face changes", ["Shift+N"], () => go(1));
  add("previous-change", "Previous place where the face changes", ["Alt+Shift+N"], () => go(-1));
  editor.timeline.addLane({
    id: "@change",
    label: "Face changes",
    height: 16,
    pinned: true,
    passive: true,
    draw: (g, view) => draw(g, view, change),
  });
}

/** @param {Int8Array} change @param {ArrayLike<number>} edges */
function startsOf(change, edges) {
  const starts = [];
  let last = -Infinity;
  for (let frame = 0; frame < change.length; frame++) {
    if (change[frame] < PLAIN) continue;
    if (edges[frame] - last > MIN_STILL_SECONDS) starts.push(frame);
    last = edges[frame + 1];
  }
  return starts;
}

/** Each column shows its largest change, so that a brief one is not lost when zoomed out.
 * @param {CanvasRenderingContext2D} g @param {View} view @param {Int8Array} change */
function draw(g, view, change) {
  const step = Math.max(1, Math.floor((view.last - view.first + 1) / view.width));
  const faint = view.colors.faint(view.colors.muted, 0.3);
  for (let first = view.first; first <= view.last; first += step) {
    const after = Math.min(first + step, view.last + 1);
    const largest = Math.max(...change.subarray(first, after));
    const [left, right] = [first, after].map((frame) => Math.round(view.x(frame)));
    g.fillStyle = largest < PLAIN ? faint : view.colors.muted;
    g.fillRect(left, view.height, right - left, (-view.height * largest) / FULL);
  }
}
