/** @import { Editor } from "../editor.js" */
import { blankContext, byId, drag, pointIn } from "../dom.js";
import { PRESENT, interval, mark } from "../labels/intervals.js";
import { scored } from "../labels/score.js";
import { clamp, range } from "../numbers.js";
import { CAPTION, drawTile } from "./tiles.js";

const TILES = 40;
const GAP = 6;

/** Consecutive frames in a grid, on which the focused AU is painted by dragging. */
export class Sheet {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {HTMLCanvasElement} */
    this.canvas = byId("sheet");
    this.open = false;
    this.first = 0;
    this.canvas.addEventListener("pointerdown", (event) => this.press(event));
    this.canvas.addEventListener(
      "wheel",
      (event) => editor.goTo(editor.frame + Math.sign(event.deltaY) * this.layout().columns),
      {
        passive: true,
      },
    );
  }

  /** @param {boolean} open */
  toggle(open) {
    const { editor } = this;
    this.open = open;
    this.first = editor.frame - TILES / 2;
    this.canvas.hidden = !open;
    document.body.classList.toggle("sheet-open", open);
    editor.player.stop();
    editor.emit("view");
    editor.prefetch();
  }

  /** The grid whose tiles are largest. */
  layout() {
    const { picture } = this.editor;
    const lens = this.editor.lens.forTiles;
    const grids = range(2, 10).map((rows) => {
      const columns = Math.ceil(TILES / rows);
      const tallest = picture.room[1] / rows - GAP - CAPTION;
      const width = Math.max(8, Math.floor(Math.min(picture.room[0] / columns - GAP, tallest * lens.aspect)));
      return { columns, rows, width, height: Math.round(width / lens.aspect) + CAPTION };
    });
    return grids.reduce((best, grid) => (grid.width > best.width ? grid : best));
  }

  /** The frames on show. The sheet scrolls by whole rows to keep the present frame among them. */
  frames() {
    const { frame, clock } = this.editor;
    const { columns, rows } = this.layout();
    const row = Math.floor((frame - this.first) / columns);
    this.first += columns * (row - clamp(row, 0, rows - 1));
    this.first = clamp(this.first, 0, Math.max(0, clock.count - columns * rows));
    return range(this.first, clock.limit(this.first + columns * rows - 1));
  }

  draw() {
    const { editor } = this;
    const { columns, rows, width, height } = this.layout();
    const g = blankContext(this.canvas, columns * (width + GAP), rows * (height + GAP));
    editor.stills.needWidth(editor.lens.forTiles.widthNeeded(editor.frame, [width, height - CAPTION]));
    this.frames().forEach((frame, n) => {
      const corner = [(n % columns) * (width + GAP), Math.floor(n / columns) * (height + GAP)];
      drawTile(editor, g, frame, [...corner.map((edge) => edge + GAP / 2), width, height]);
    });
  }

  /** @param {PointerEvent} event */
  frameUnder(event) {
    const { columns, rows, width, height } = this.layout();
    const [x, y] = pointIn(event, this.canvas);
    const column = clamp(Math.floor(x / (width + GAP)), 0, columns - 1);
    const row = clamp(Math.floor(y / (height + GAP)), 0, rows - 1);
    return this.editor.clock.limit(this.first + row * columns + column);
  }

  /** A drag from a tile without the AU paints it, and one from a tile with it rubs it out. @param {PointerEvent} press */
  press(press) {
    const { editor } = this;
    const { au } = editor;
    const from = this.frameUnder(press);
    const rubbing = au && editor.labels.at(au, from)?.state === PRESENT;
    editor.goTo(from);
    /** @param {PointerEvent} event */
    const move = (event) => {
      if (Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < 2 * GAP)
        return editor.preview(null);
      const [first, last] = [from, this.frameUnder(event)].sort((a, b) => a - b);
      if (press.shiftKey || !au || !editor.editable) return editor.select([first, last]);
      editor.preview({
        au,
        rewrite: (lane) =>
          rubbing ? scored(lane, first, last, undefined) : mark(lane, interval(au, ...editor.spanFor(au, first, last))),
      });
    };
    drag(press, move, () => editor.applyPreview());
  }
}
