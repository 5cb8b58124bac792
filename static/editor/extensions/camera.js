/**
 * A second camera beside the picture. The server matches its frames to the clip's, so they have the clip's numbers.
 *
 * @import { Editor } from "../editor.js"
 */
import { get, send } from "../api.js";
import { blankContext, byId, h, oncePerPaint, setText } from "../dom.js";
import { range } from "../numbers.js";
import { Stills } from "../picture/stills.js";

const AHEAD = 12;

/** @param {Editor} editor @param {{may_nudge: boolean}} data */
export default async function install(editor, { may_nudge }) {
  document.head.append(h("link", { rel: "stylesheet", href: new URL("camera.css", import.meta.url).href }));
  const camera = new Camera(editor);
  const add = editor.commands.group("Second camera", { looks: true });
  add("second-camera", "Show or hide the second camera", [], () => (camera.figure.hidden = !camera.figure.hidden));
  const panel = editor.addPanel("Second camera");
  panel.append(h("div", { class: "row" }, editor.commands.button("second-camera", "Show or hide")));
  await camera.reload();
  if (!may_nudge) return;

  const url = `${editor.footage.api}attachments/`;
  /** @type {{attachment: string, offset: number}[]} */
  const attached = await get(url);
  let offset = attached.find(({ attachment }) => attachment === "camera")?.offset ?? 0;
  const line = h("p", { id: "camera-offset", class: "muted", "aria-live": "polite" });
  const tell = () => setText(line, `Offset ${offset.toFixed(3)} s, for every coder.`);
  /** @param {number} frames */
  async function nudge(frames) {
    ({ offset } = await send("PUT", url, { attachment: "camera", offset: offset + frames / editor.clock.rate }));
    await camera.reload();
    tell();
  }
  add("camera-back", "Nudge the second camera a frame back", [], () => nudge(1));
  add("camera-on", "Nudge the second camera a frame on", [], () => nudge(-1));
  const buttons = [editor.commands.button("camera-back", "Nudge back"), editor.commands.button("camera-on", "Nudge on")];
  tell();
  panel.append(line, h("div", { class: "row" }, ...buttons));
}

class Camera {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** The first and last frame during which it ran. @type {number[] | null} */
    this.running = null;
    /** @type {Stills | undefined} */
    this.stills = undefined;
    this.loading = false;
    this.canvas = h("canvas", { role: "img", "aria-label": "The second camera" });
    this.caption = h("figcaption");
    this.figure = h("figure", { id: "camera" }, this.canvas, this.caption);
    byId("stage").after(this.figure);
    this.update = oncePerPaint(() => this.follow());
    new ResizeObserver(this.update).observe(this.figure);
    for (const event of ["frame", "player"]) editor.on(event, this.update);
  }

  async reload() {
    const api = `${this.editor.footage.api}camera/`;
    this.running = (await get(api)).running;
    this.stills?.want([], []);
    this.stills = new Stills(api, this.editor.clock.count);
    this.update();
  }

  /** Paused, it shows the very frame or nothing. Playing, it shows the newest that has come. */
  async follow() {
    const { stills, running, figure } = this;
    const { frame, heading, player } = this.editor;
    if (!stills || !figure.clientWidth) return;
    if (!running || frame < running[0] || frame > running[1]) return this.blank("The second camera was not running.");
    if (stills.get(frame)) return this.draw(stills, frame, heading);
    if (!player.direction) this.blank("");
    if (this.loading) return;
    this.loading = true;
    try {
      await stills.load(frame);
      if (player.direction) this.draw(stills, frame, heading);
      this.update();
    } catch (error) {
      this.blank(`The second camera cannot be shown. ${/** @type {Error} */ (error).message}`);
    } finally {
      this.loading = false;
    }
  }

  /** @param {string} reason */
  blank(reason) {
    blankContext(this.canvas, this.figure.clientWidth, this.figure.clientHeight);
    delete this.canvas.dataset.frame;
    setText(this.caption, reason);
  }

  /** @param {Stills} stills @param {number} frame @param {number} heading */
  draw(stills, frame, heading) {
    const image = /** @type {ImageBitmap} */ (stills.get(frame));
    const { clientWidth: across, clientHeight: down } = this.figure;
    const scale = Math.min(across / image.width, down / image.height);
    const [width, height] = [scale * image.width, scale * image.height];
    blankContext(this.canvas, across, down).drawImage(image, (across - width) / 2, (down - height) / 2, width, height);
    this.canvas.dataset.frame = String(frame);
    setText(this.caption, "");
    const ahead = range(-2, AHEAD).map((distance) => frame + heading * distance);
    if (!this.loading) stills.want([frame, ...ahead], []);
  }
}
