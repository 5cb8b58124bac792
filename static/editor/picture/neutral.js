/** @import { Editor } from "../editor.js" */
import { blankContext, byId } from "../dom.js";

/** The subject's neutral frame, beside the picture or flickered over it. It may come from another clip. */
export class Neutral {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {HTMLElement} */
    this.figure = byId("neutral");
    this.beside = false;
    this.flickering = false;
    this.image = new Image();
    this.image.addEventListener("load", () => editor.redraw());
  }

  /** @param {Partial<Pick<Neutral, "beside" | "flickering">>} how */
  show(how) {
    if (!this.editor.footage.media.neutral && (how.beside || how.flickering)) {
      throw new Error("This subject has no neutral frame yet. Go to one and choose Neutral.");
    }
    Object.assign(this, how);
    this.editor.emit("view");
  }

  /** @param {number[]} space */
  draw(space) {
    const { footage, lens } = this.editor;
    const { neutral, version } = footage.media;
    this.figure.hidden = !neutral || !(this.beside || this.flickering);
    this.figure.classList.toggle("over", !this.beside);
    if (!neutral) return;
    const view = footage.poses ? lens.view : "frame";
    const url = `/api/clips/${neutral.clip}/frames/${neutral.frame}.jpg?view=${view}&width=960&v=${version}`;
    if (this.image.getAttribute("src") !== url) this.image.src = url;
    if (this.figure.hidden) return;
    const { full, size, centre } = lens.layout(space);
    const g = blankContext(byId("neutral-picture"), size[0], size[1]);
    if (!this.image.complete || !this.image.naturalWidth) return;
    const height = (full[0] * this.image.naturalHeight) / this.image.naturalWidth;
    g.drawImage(this.image, centre[0] - full[0] / 2, centre[1] - height / 2, full[0], height);
  }
}
