/**
 * @import { Editor } from "../editor.js"
 * @import { View } from "./viewport.js"
 * @typedef {{x: number, y: number, frame: number, seconds: number, view: View, shift: boolean}} Pointer
 * @typedef {{move: (pointer: Pointer) => void, release?: (pointer: Pointer) => void}} Drag
 *
 * @typedef {object} TimelineLane
 * @property {string} id an AU's is its code, so the others start with an at sign, which no code has
 * @property {string | Node} label
 * @property {number} height
 * @property {(g: CanvasRenderingContext2D, view: View) => void} draw
 * @property {string} [after] the id of the lane above it
 * @property {string} [au] hides the lane when that AU is not in the pass
 * @property {boolean} [pinned] stays on top while the others scroll
 * @property {boolean} [endsGroup] has a darker line under it
 * @property {boolean} [passive] never takes the focus
 * @property {() => boolean} [when] hides the lane while it is false
 * @property {(pointer: Pointer) => Drag | void} [press] without a drag, a click seeks and a drag selects
 * @property {(pointer: Pointer) => void} [doubleClick]
 * @property {(pointer: Pointer) => string} [cursor]
 * @property {(pointer: Pointer) => string} [describe]
 */
import { blankContext, byId, drag, h, oncePerPaint, pointIn } from "../dom.js";
import { Viewport } from "./viewport.js";

const SLOP = 3;

/** The lanes under the picture. Each is a canvas; the playhead and selection float above, so a step redraws none. */
export class Timeline {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {Map<string, {lane: TimelineLane, row: HTMLElement, canvas: HTMLCanvasElement}>} */
    this.rows = new Map();
    /** @type {((g: CanvasRenderingContext2D, view: View, au: string) => void)[]} */
    this.underlays = [];
    this.showsSound = true;
    this.redraw = oncePerPaint(() => this.draw());
    this.viewport = new Viewport(editor.clock, () => this.viewMoved());
    /** @type {HTMLElement} */
    this.scroller = byId("lanes");
    /** @type {Set<Element>} */
    this.outOfSight = new Set();
    this.sight = new IntersectionObserver((entries) => this.notice(entries), {
      root: this.scroller,
      rootMargin: "60px",
    });
    /** The AUs whose lanes are not scrolled away. Measured when that changes, since a step must cause no layout.
     * @type {string[]} */
    this.ausInSight = [];
    const survey = oncePerPaint(() => this.survey());
    new ResizeObserver(([{ contentRect }]) => {
      this.viewport.width = contentRect.width;
      this.draw();
      survey();
    }).observe(byId("cursors"));
    new ResizeObserver(survey).observe(this.scroller);
    this.scroller.addEventListener("scroll", survey);
    editor.on("pass", () => requestAnimationFrame(survey));
    this.scroller.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    editor.on("frame", () => this.follow());
    editor.on("selection", () => this.placeCursors());
    editor.on("lane", () => this.scrollToFocus());
  }

  /** Keys act on the selection, so one that cannot be seen is dropped. */
  viewMoved() {
    const { selection, colors } = this.editor;
    const { first, last } = this.viewport.view(0, colors);
    if (selection && (selection[1] < first || selection[0] > last)) this.editor.select(null);
    this.redraw();
  }

  survey() {
    const top = byId("pinned-lanes").getBoundingClientRect().bottom;
    const { bottom } = this.scroller.getBoundingClientRect();
    this.ausInSight = this.editor.aus.filter((au) => {
      const box = this.rows.get(au)?.row.getBoundingClientRect();
      return box && top < box.top + box.height / 2 && box.top + box.height / 2 < bottom;
    });
    this.editor.emit("sight");
  }

  scrollToFocus() {
    const { lane, row } = this.rows.get(this.editor.lane) ?? {};
    this.scroller.style.scrollPaddingTop = `${byId("pinned-lanes").offsetHeight}px`;
    if (!lane?.pinned) row?.scrollIntoView({ block: "nearest" });
  }

  /** @param {TimelineLane} lane */
  addLane(lane) {
    const canvas = h("canvas", { "aria-hidden": "true" });
    const row = h("div", { class: "lane", "data-lane": lane.id }, h("div", { class: "lane-name" }, lane.label), canvas);
    row.classList.toggle("ends-group", !!lane.endsGroup);
    row.style.height = `${lane.height + 1}px`;
    const above = this.rows.get(lane.after ?? "");
    if (above) above.row.after(row);
    else byId(lane.pinned ? "pinned-lanes" : "scrolling-lanes").append(row);
    this.rows.set(lane.id, { lane, row, canvas });
    this.sight.observe(row);
    this.listen(lane, row, canvas);
    this.redraw();
  }

  /** @param {string} id */
  lane(id) {
    return /** @type {TimelineLane} */ (this.rows.get(id)?.lane);
  }

  /** @param {Timeline["underlays"][number]} underlay */
  underlay(underlay) {
    this.underlays.push(underlay);
    this.redraw();
  }

  /** @param {TimelineLane} lane */
  shows(lane) {
    return (!lane.au || this.editor.aus.includes(lane.au)) && (lane.when?.() ?? true);
  }

  /** The ids of the lanes that can take the focus, from the top. */
  focusable() {
    const ids = [...this.scroller.querySelectorAll(".lane")].map((row) => row.getAttribute("data-lane") ?? "");
    return ids.filter((id) => !this.lane(id).passive && this.shows(this.lane(id)));
  }

  /** @param {IntersectionObserverEntry[]} entries */
  notice(entries) {
    for (const { target, isIntersecting } of entries) this.outOfSight[isIntersecting ? "delete" : "add"](target);
    this.redraw();
  }

  draw() {
    for (const { lane, row, canvas } of this.rows.values()) {
      row.hidden = !this.shows(lane);
      row.classList.toggle("focused", lane.id === this.editor.lane);
      if (row.hidden || this.outOfSight.has(row) || this.viewport.width <= 1) continue;
      const view = this.viewport.view(lane.height, this.editor.colors);
      lane.draw(blankContext(canvas, view.width, view.height), view);
    }
    this.placeCursors();
    this.editor.emit("viewport");
  }

  follow() {
    this.viewport.follow(this.editor.target);
    this.placeCursors();
  }

  placeCursors() {
    const { target, selection, colors } = this.editor;
    const { x, width } = this.viewport.view(0, colors);
    for (const [id, span] of Object.entries({ playhead: [target, target], selection })) {
      const element = byId(id);
      element.hidden = !span;
      if (!span) continue;
      const left = Math.max(x(span[0]), -SLOP);
      element.style.transform = `translateX(${left}px)`;
      element.style.width = `${Math.max(0, Math.min(x(span[1] + 1), width + SLOP) - left)}px`;
    }
  }

  /** The wheel zooms over the pinned lanes or with Ctrl, pans sideways or with Shift, and else scrolls the lanes.
   * @param {WheelEvent} event */
  wheel(event) {
    const { viewport, scroller } = this;
    const scrolls = scroller.scrollHeight > scroller.clientHeight && !byId("pinned-lanes").contains(event.target);
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      viewport.set(viewport.secondsAt(event.deltaX || event.deltaY), viewport.length);
    } else if (event.ctrlKey || event.metaKey || !scrolls) {
      viewport.zoom(Math.exp(-event.deltaY / 300), viewport.secondsAt(pointIn(event, byId("cursors"))[0]));
    } else return;
    event.preventDefault();
  }

  /** @param {TimelineLane} lane @param {HTMLElement} row @param {HTMLCanvasElement} canvas */
  listen(lane, row, canvas) {
    const { editor, viewport } = this;
    /** @param {MouseEvent} event @returns {Pointer} */
    const pointer = (event) => {
      const [x, y] = pointIn(event, canvas);
      const seconds = viewport.secondsAt(x);
      const view = viewport.view(lane.height, editor.colors);
      return { x, y, seconds, frame: editor.clock.frameAt(seconds), view, shift: event.shiftKey };
    };
    row.addEventListener("pointerdown", () => lane.passive || editor.focusLane(lane.id));
    canvas.addEventListener("dblclick", (event) => lane.doubleClick?.(pointer(event)));
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons) return;
      editor.stills.expect(pointer(event).frame);
      canvas.style.cursor = lane.cursor?.(pointer(event)) ?? "";
      canvas.title = lane.describe?.(pointer(event)) ?? "";
    });
    canvas.addEventListener("pointerdown", (press) => {
      if (press.button) return;
      const { move, release } = lane.press?.(pointer(press)) ?? this.selecting(pointer(press));
      let moved = false;
      drag(
        press,
        (event) => (moved ||= Math.abs(event.clientX - press.clientX) > SLOP) && move(pointer(event)),
        (event) => release?.(pointer(event)),
      );
    });
  }

  /** @param {Pointer} press @returns {Drag} */
  selecting(press) {
    const { editor } = this;
    const from = press.frame;
    editor.select(null);
    editor.goTo(from);
    return {
      move({ frame }) {
        editor.select([Math.min(from, frame), Math.max(from, frame)]);
        editor.goTo(frame);
      },
    };
  }
}
