/** @import { Editor } from "../editor.js" */
import { blankContext, byId, pointIn } from "../dom.js";
import { clamp, range } from "../numbers.js";
import { CAPTION, drawTile } from "./tiles.js";

const GAP = 5;
const MOST_WIDTH = 150;

/** The frames before and after the present one. They run down the side, where the window has room to spare. */
export class Filmstrip {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {HTMLCanvasElement} */
    this.canvas = byId("filmstrip");
    this.canvas.addEventListener("click", (event) => {
      const { reach, pitch } = this.layout();
      editor.goTo(editor.frame - reach + Math.floor(pointIn(event, this.canvas)[1] / pitch));
    });
  }

  layout() {
    const { picture } = this.editor;
    const lens = this.editor.lens.forTiles;
    const room = picture.room[1];
    const reach = clamp(Math.round((room / 95 - 1) / 2), 1, 4);
    const height = Math.floor(Math.min(room / (2 * reach + 1) - GAP - CAPTION, MOST_WIDTH / lens.aspect));
    return { reach, pitch: height + GAP + CAPTION, width: Math.round(height * lens.aspect) };
  }

  draw() {
    const { editor } = this;
    const { reach, pitch, width } = this.layout();
    const g = blankContext(this.canvas, width + GAP, (2 * reach + 1) * pitch);
    if (editor.player.showsVideo) return;
    range(editor.frame - reach, editor.frame + reach).forEach((frame, n) => {
      if (frame === editor.clock.limit(frame))
        drawTile(editor, g, frame, [GAP / 2, n * pitch + GAP / 2, width, pitch - GAP]);
    });
  }
}
