/** @import { Editor } from "../editor.js" */
import { blankContext, byId, pointIn } from "../dom.js";
import { clamp, range } from "../numbers.js";
import { CAPTION, drawTile } from "./tiles.js";

const GAP = 6;
const MAX_WIDTH = 150;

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

  /** Its width does not depend on the view, so that the picture stays in place. */
  layout() {
    const { aspect } = this.editor.lens.forTiles;
    const room = this.editor.picture.room[1];
    const across = clamp(Math.round(room / 5), 60, MAX_WIDTH);
    const reach = clamp(Math.round((room / (across / aspect + GAP + CAPTION) - 1) / 2), 1, 4);
    const height = Math.floor(Math.min(room / (2 * reach + 1) - GAP - CAPTION, across / aspect));
    return { reach, across, pitch: height + GAP + CAPTION, width: Math.round(height * aspect) };
  }

  draw() {
    const { editor } = this;
    if (editor.player.showsVideo) return;
    const { reach, across, pitch, width } = this.layout();
    const g = blankContext(this.canvas, across + GAP, (2 * reach + 1) * pitch);
    range(editor.frame - reach, editor.frame + reach).forEach((frame, n) => {
      const corner = [Math.round((across + GAP - width) / 2), n * pitch + GAP / 2];
      if (frame === editor.clock.limit(frame)) drawTile(editor, g, frame, [...corner, width, pitch - GAP]);
    });
  }
}
