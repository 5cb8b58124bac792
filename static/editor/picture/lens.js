/** @import { Footage } from "./footage.js" */
import { clamp } from "../numbers.js";

const MAX_ZOOM = 16;

/** What is shown of each frame. */
export class Lens {
  /** @param {Footage} footage @param {() => string | undefined} viewOfAu the view that suits the focused AU */
  constructor(footage, viewOfAu) {
    this.footage = footage;
    this.viewOfAu = viewOfAu;
    this.view = "frame";
    this.zoom = 1;
    /** The middle of what is shown, in shares of the view's width and height from its centre. */
    this.pan = [0, 0];
  }

  /** @param {string} view */
  reset(view) {
    Object.assign(this, { view, zoom: 1, pan: [0, 0] });
  }

  /** A whole frame is too small to read in a tile, so tiles then show where the focused AU acts. @returns {Lens} */
  get forTiles() {
    if (this.view !== "frame" || this.zoom > 1 || !this.footage.poses) return this;
    return Object.assign(new Lens(this.footage, this.viewOfAu), { view: this.viewOfAu() ?? "face" });
  }

  get aspect() {
    const { width, height } = this.footage.region(this.view, 0);
    return width / height;
  }

  /** The zoomed view in a space: its `full` size, the `size` that fits, and its `centre` within that.
   * @param {number[]} space width and height */
  layout(space) {
    const across = this.zoom * Math.min(space[0], space[1] * this.aspect);
    const full = [across, across / this.aspect];
    const size = full.map((length, axis) => Math.max(1, Math.round(Math.min(length, space[axis]))));
    const centre = full.map((length, axis) => {
      const slack = Math.max(0, (length - size[axis]) / 2);
      return size[axis] / 2 - clamp(this.pan[axis] * length, -slack, slack);
    });
    return { full, size, centre };
  }

  /** From the frame's pixels to the pixels of `layout(space).size`. @param {number} frame @param {number[]} space */
  matrix(frame, space) {
    const { full, centre } = this.layout(space);
    const { x, y, width, angle } = this.footage.region(this.view, frame);
    return new DOMMatrix()
      .translateSelf(centre[0], centre[1])
      .scaleSelf(full[0] / width)
      .rotateSelf((-angle * 180) / Math.PI)
      .translateSelf(-x, -y);
  }

  /** Draw a frame with its corner at the context's origin.
   * @param {CanvasRenderingContext2D} g @param {CanvasImageSource} image @param {number} frame @param {number[]} space */
  draw(g, image, frame, space) {
    const { a, b, c, d, e, f } = this.matrix(frame, space);
    const [width, height] = this.layout(space).size;
    g.save();
    g.beginPath();
    g.rect(0, 0, width, height);
    g.clip();
    g.transform(a, b, c, d, e, f);
    g.drawImage(image, 0, 0, this.footage.media.width, this.footage.media.height);
    g.restore();
  }

  /** How many screen pixels the whole frame would be across, up to its own width.
   * @param {number} frame @param {number[]} space */
  widthNeeded(frame, space) {
    const scale = this.layout(space).full[0] / this.footage.region(this.view, frame).width;
    return this.footage.media.width * Math.min(1, scale * devicePixelRatio);
  }

  /** Zoom by a factor about a point, then drag by a distance. Both are in pixels, the point from the middle.
   * @param {number[]} space @param {number} factor @param {number[]} point @param {number[]} distance */
  move(space, factor, point, distance) {
    const { full, size, centre } = this.layout(space);
    const zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    const under = full.map((length, axis) => (point[axis] + size[axis] / 2 - centre[axis]) / length);
    this.pan = full.map((length, axis) => under[axis] - ((point[axis] + distance[axis]) * this.zoom) / (length * zoom));
    this.zoom = zoom;
  }
}
