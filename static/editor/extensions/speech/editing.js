/**
 * @import { Editor } from "../../editor.js"
 * @import { Segment } from "../../timeline/speech.js"
 * @import { Pointer } from "../../timeline/timeline.js"
 */
import { ask } from "../../dialogs/dialog.js";
import { applied, around, moved, replaced } from "../../labels/segments.js";
import { segmentAt } from "../../timeline/speech.js";

const REACH = 4;
const NUDGE = 0.01;
const NEW_LENGTH = 0.1;

/** Changing the segments of one lane, by dragging and by keys. */
export class TierEditing {
  /** @param {Editor} editor @param {"words" | "phones"} tier */
  constructor(editor, tier) {
    this.editor = editor;
    this.speech = editor.speech;
    this.tier = tier;
    this.lane = `@${tier}`;
    /** Where the lane was clicked, while that frame is on show: a phone can be shorter than a frame. */
    this.clicked = { frame: -1, seconds: 0 };
    editor.on("frame", () => editor.lane === this.lane && editor.timeline.redraw());
    this.extendLane();
  }

  get segments() {
    return this.editor.speech[this.tier];
  }

  get seconds() {
    const { frame, clock } = this.editor;
    return this.clicked.frame === frame ? this.clicked.seconds : clock.middle(frame);
  }

  get current() {
    const segment = segmentAt(this.segments, this.seconds);
    if (!segment) throw new Error("Click a word or phoneme first.");
    return segment;
  }

  extendLane() {
    const lane = this.editor.timeline.lane(this.lane);
    const { draw, cursor, press } = lane;
    lane.cursor = (pointer) => (this.boundaryAt(pointer) === undefined ? (cursor?.(pointer) ?? "") : "col-resize");
    lane.press = (pointer) => {
      const boundary = this.boundaryAt(pointer);
      this.clicked = { frame: boundary === undefined ? pointer.frame : this.editor.frame, seconds: pointer.seconds };
      this.editor.timeline.redraw();
      return boundary === undefined ? press?.(pointer) : this.dragging(boundary);
    };
    lane.draw = (g, view) => {
      draw(g, view);
      const segment = this.editor.lane === this.lane && segmentAt(this.segments, this.seconds);
      if (!segment) return;
      Object.assign(g, { strokeStyle: view.colors.accent, lineWidth: 2 });
      g.strokeRect(
        view.xAt(segment.start) + 1,
        1,
        view.xAt(segment.end) - view.xAt(segment.start) - 1,
        view.height - 2,
      );
    };
  }

  /** The middle of even a narrow segment is left for clicking. @param {Pointer} pointer */
  boundaryAt({ x, seconds, view }) {
    const edges = around(this.segments, seconds).flatMap((segment) => {
      if (!segment) return [];
      const reach = Math.min(REACH, (view.xAt(segment.end) - view.xAt(segment.start)) / 4);
      return [segment.start, segment.end].filter((edge) => Math.abs(view.xAt(edge) - x) <= reach);
    });
    return edges[0];
  }

  /** @param {number} boundary */
  dragging(boundary) {
    const { words, phones } = this.editor.speech;
    const { end } = this.editor.clock;
    let change = moved({ words, phones }, boundary, boundary, end);
    let dragged = false;
    return {
      move: (/** @type {Pointer} */ { seconds }) => {
        dragged = true;
        change = moved({ words, phones }, boundary, seconds, end);
        this.speech.show(applied({ words, phones }, change));
      },
      release: () => {
        if (!dragged) return;
        this.speech.show({ words, phones });
        this.editor.commands.attempt(() => this.speech.apply(change));
      },
    };
  }

  /** @param {Segment[]} remove @param {Segment[]} add */
  replace(remove, add) {
    this.speech.apply(replaced(this.tier, remove, add));
  }

  /** @param {"start" | "end"} edge @param {number} direction */
  nudge(edge, direction) {
    const segment = this.current;
    const change = moved(this.editor.speech, segment[edge], segment[edge] + direction * NUDGE, this.editor.clock.end);
    const after = change.add[this.tier][change.remove[this.tier].indexOf(segment)];
    this.clicked = { frame: this.editor.frame, seconds: (after.start + after.end) / 2 };
    this.speech.apply(change);
  }

  label() {
    const old = segmentAt(this.segments, this.seconds);
    const segment = old ?? this.inGap();
    const title = `${old ? "Change the" : "Add a"} ${this.tier === "words" ? "word" : "phoneme"}`;
    const use = (/** @type {string} */ label) =>
      label && this.speech.apply(this.speech.rebased(replaced(this.tier, old ? [old] : [], [{ ...segment, label }])));
    return ask(title, { label: "Label", value: segment.label, use });
  }

  /** A new segment over the selected frames, or a short one, within the gap at the playhead. */
  inGap() {
    const { selection, clock } = this.editor;
    const [start, end] = selection
      ? [clock.edges[selection[0]], clock.edges[selection[1] + 1]]
      : [this.seconds - NEW_LENGTH / 2, this.seconds + NEW_LENGTH / 2];
    const [before, after] = around(this.segments, this.seconds);
    const gap = { start: Math.max(start, before?.end ?? clock.start), end: Math.min(end, after?.start ?? clock.end) };
    if (gap.start >= gap.end) throw new Error("There is no room here.");
    return { label: "", ...gap };
  }

  split() {
    const segment = this.current;
    const at = Math.round(this.seconds * 1000) / 1000;
    if (at <= segment.start || at >= segment.end) throw new Error("Click further inside it to split it.");
    this.replace(
      [segment],
      [
        { ...segment, end: at },
        { ...segment, start: at },
      ],
    );
  }

  merge() {
    const segment = this.current;
    const next = this.segments[this.segments.indexOf(segment) + 1];
    if (!next) throw new Error("Nothing comes after it.");
    const label =
      this.tier === "words" && next.label !== segment.label ? `${segment.label} ${next.label}` : segment.label;
    this.replace([segment, next], [{ label, start: segment.start, end: next.end }]);
  }
}
