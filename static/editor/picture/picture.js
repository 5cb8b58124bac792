/**
 * @import { Editor } from "../editor.js"
 * @import { Colors } from "../colors.js"
 * @typedef {(g: CanvasRenderingContext2D, place: (x: number, y: number) => number[], colors: Colors) => void} Overlay
 */
import { blankContext, byId, drag, pointIn } from "../dom.js";
import { Neutral } from "./neutral.js";

/** The large picture. `canvas#picture` holds the frame and nothing else; all else is drawn over or beside it. */
export class Picture {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {HTMLCanvasElement} */
    this.canvas = byId("picture");
    /** @type {HTMLCanvasElement} */
    this.overlay = byId("overlay");
    /** @type {Overlay[]} */
    this.overlays = [];
    this.neutral = new Neutral(editor);
    /** @type {HTMLElement} */
    this.stage = byId("stage");
    this.room = [this.stage.clientWidth, this.stage.clientHeight];
    /** What was last drawn, to notice when a sharper still has come. @type {CanvasImageSource | undefined} */
    this.image = undefined;
    /** Takes the next drag on the picture in place of panning. @type {((press: PointerEvent) => void) | null} */
    this.tool = null;
    new ResizeObserver(() => this.resize()).observe(this.stage);
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.canvas.addEventListener("pointerdown", (event) => (this.tool ?? this.pan).call(this, event));
    this.canvas.addEventListener("dblclick", () => editor.setView(editor.lens.view));
  }

  get space() {
    return this.neutral.beside ? [this.room[0] / 2 - 4, this.room[1]] : this.room;
  }

  /** @param {Overlay} overlay */
  addOverlay(overlay) {
    this.overlays.push(overlay);
    this.editor.redraw();
  }

  /** @param {CanvasImageSource | undefined} image */
  draw(image) {
    if (!image) return;
    const { lens, frame, stills, sheet } = this.editor;
    const [width, height] = lens.layout(this.space).size;
    lens.draw(blankContext(this.canvas, width, height), image, frame, this.space);
    this.canvas.dataset.frame = String(frame);
    this.image = image;
    if (!sheet.open) stills.needWidth(lens.widthNeeded(frame, this.space));
    this.drawOver(width, height);
  }

  /** @param {number} width @param {number} height */
  drawOver(width, height) {
    const { lens, frame, colors } = this.editor;
    this.overlay.hidden = !this.overlays.length;
    if (this.overlay.hidden) return;
    const g = blankContext(this.overlay, width, height);
    const matrix = lens.matrix(frame, this.space);
    /** @param {number} x @param {number} y */
    const place = (x, y) => {
      const point = matrix.transformPoint({ x, y });
      return [point.x, point.y];
    };
    for (const overlay of this.overlays) {
      g.save();
      overlay(g, place, colors);
      g.restore();
    }
  }

  redraw() {
    const { stills, frame, player } = this.editor;
    // Until playback has presented a frame, its newest picture is from wherever it last was.
    this.draw(player.showsVideo && this.image === player.presented ? player.presented : stills.get(frame));
    this.neutral.draw(this.space);
  }

  resize() {
    this.room = [this.stage.clientWidth, this.stage.clientHeight];
    this.editor.redraw();
  }

  /** @param {number} factor @param {number[]} point @param {number[]} distance */
  move(factor, point = [0, 0], distance = [0, 0]) {
    this.editor.lens.move(this.space, factor, point, distance);
    this.editor.emit("view");
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    event.preventDefault();
    const [x, y] = pointIn(event, this.canvas);
    this.move(Math.exp(-event.deltaY / 500), [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2]);
  }

  /** @param {PointerEvent} press */
  pan(press) {
    let last = press;
    drag(press, (event) => {
      this.move(1, [0, 0], [event.clientX - last.clientX, event.clientY - last.clientY]);
      last = event;
    });
  }
}
