/**
 * @import { Editor } from "../editor.js"
 * @import { View } from "./viewport.js"
 * @typedef {{label: string, start: number, end: number}} Segment
 */
import { firstWhere } from "../numbers.js";

/** @param {Segment[]} segments @param {number} seconds */
const indexFrom = (segments, seconds) => firstWhere(segments.length, (n) => segments[n].end > seconds);

/** @param {Segment[]} segments @param {number} seconds @returns {Segment | undefined} */
export function segmentAt(segments, seconds) {
  const segment = segments[indexFrom(segments, seconds)];
  return segment?.start <= seconds ? segment : undefined;
}

/** @param {CanvasRenderingContext2D} g @param {View} view @param {Segment[]} segments */
function drawSegments(g, view, segments) {
  const { colors, height } = view;
  Object.assign(g, { font: `11px ${colors.font}`, textBaseline: "middle", textAlign: "center" });
  const fill = colors.faint(colors.muted);
  const pixel = (view.end - view.start) / view.width;
  for (let n = indexFrom(segments, view.start); segments[n]?.start < view.end;) {
    const { label, start, end } = segments[n];
    const left = Math.round(Math.max(view.xAt(start), -1));
    const width = Math.round(Math.min(view.xAt(end), view.width)) - left;
    g.fillStyle = fill;
    g.fillRect(left + 1, 1, Math.max(2, width - 1), height - 2);
    g.fillStyle = colors.text;
    if (width > 8 && g.measureText(label).width < width + 2)
      g.fillText(label, left + width / 2 + 0.5, height / 2 + 0.5);
    // An hour has more phones than the lane has pixels.
    n = width > 1 ? n + 1 : Math.max(n + 1, indexFrom(segments, start + 2 * pixel));
  }
}

/** A click on a word or phoneme plays it, and a double click selects its frames. @param {Editor} editor */
export function addSpeechLanes(editor) {
  const { clock, timeline } = editor;
  for (const [id, label] of /** @type {const} */ ([
    ["words", "Words"],
    ["phones", "Phonemes"],
  ])) {
    const under = (/** @type {{seconds: number}} */ { seconds }) => segmentAt(editor.speech[id], seconds);
    timeline.addLane({
      id: `@${id}`,
      label,
      height: 18,
      pinned: true,
      when: () => editor.lane === `@${id}` || (timeline.showsSound && editor.speech[id].length > 0),
      draw: (g, view) => drawSegments(g, view, editor.speech[id]),
      cursor: (pointer) => (under(pointer) ? "pointer" : ""),
      describe: (pointer) => under(pointer)?.label ?? "",
      press(pointer) {
        const segment = under(pointer);
        if (segment) editor.player.hear(segment.start, segment.end).catch((error) => editor.say(error.message));
      },
      doubleClick(pointer) {
        const segment = under(pointer);
        if (!segment) return;
        const first = clock.frameStartingAt(segment.start);
        editor.reveal(first, Math.max(first, clock.frameAt(segment.end - 0.5 / clock.rate)));
      },
    });
  }
}
