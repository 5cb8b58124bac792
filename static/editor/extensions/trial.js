/**
 * The seconds before a trial, which can be watched but not coded, and the way to the next trial.
 *
 * @import { Editor } from "../editor.js"
 */
import { leaveFor } from "../address.js";
import { keyName } from "../commands/keys.js";
import { blankContext, byId, h } from "../dom.js";
import { range } from "../numbers.js";
import { Stills } from "../picture/stills.js";

const AHEAD = 12;
const STEPS = { "previous-frame": -1, "next-frame": 1 };

/** @param {Editor} editor
 * @param {{lead_in: number[], next: string | null}} data the start of each earlier frame, in seconds below zero */
export default function install(editor, { lead_in: starts, next }) {
  const { commands } = editor;
  const add = commands.group("Trial", { looks: true });
  add("next-trial", "Open the next trial", ["]"], () => {
    const url = next ?? editor.opening.next?.url;
    return url ? leaveFor(editor, url) : editor.say("There is no further trial for you.");
  });
  const buttons = [commands.button("next-trial", "Next trial")];
  if (starts.length) {
    const leadIn = new LeadIn(editor, starts);
    add("lead-in", "Play the lead-in, and on into the trial", ["["], () => leadIn.play());
    buttons.unshift(commands.button("lead-in", `Lead-in, ${Number((-starts[0]).toFixed(1))} s`));
  }
  const panel = editor.addPanel("Trial");
  panel.append(h("div", { class: "row" }, ...buttons));
  byId("extension-panels").prepend(/** @type {Element} */ (panel.parentElement));
}

/** It covers the picture while the editor stays on frame 0, so no label can ever land in it. */
class LeadIn {
  /** @param {Editor} editor @param {number[]} starts */
  constructor(editor, starts) {
    this.editor = editor;
    this.starts = starts;
    this.stills = new Stills(`${editor.footage.api}lead-in/`, starts.length);
    /** The frame on show. `starts.length` is the trial's first. */
    this.at = starts.length;
    /** Counts the steps and plays, so that an earlier one dies out. */
    this.run = 0;
    this.canvas = h("canvas", { role: "img", "aria-label": "A frame before the trial" });
    this.caption = h("figcaption");
    this.figure = h("figure", { id: "lead-in", hidden: true }, this.canvas, this.caption);
    byId("picture").parentElement.append(this.figure);
    document.head.append(h("link", { rel: "stylesheet", href: new URL("trial.css", import.meta.url).href }));
    addEventListener("keydown", (event) => this.press(event), { capture: true });
    addEventListener("pointerdown", () => this.leave(), { capture: true });
    editor.on("frame", () => editor.frame && this.leave());
  }

  get isShown() {
    return this.at < this.starts.length;
  }

  /** Stepping back from frame 0 enters it. Within it, any other key only leaves. @param {KeyboardEvent} event */
  press(event) {
    const { editor } = this;
    const key = keyName(event);
    const isKeyOf = (/** @type {string} */ id) => editor.commands.keysOf(id).includes(key);
    const by = Object.entries(STEPS).find(([id]) => isKeyOf(id))?.[1];
    if (!key || isKeyOf("lead-in") || isKeyOf("next-trial")) return;
    if (/** @type {Element} */ (event.target).closest("dialog, input, select, textarea")) return;
    // A key that is held down stops at the trial's first frame.
    const rests = !editor.target && !editor.player.direction && !editor.commands.waiting.length;
    const enters = by === -1 && !event.repeat && rests && !editor.sheet.open;
    if (!this.isShown && !enters) return;
    event.preventDefault();
    event.stopPropagation();
    if (by) editor.commands.attempt(() => this.show(Math.max(0, this.at + by), ++this.run, by));
    else if (isKeyOf("play")) editor.commands.attempt(() => this.play(this.at));
    else {
      this.leave();
      if (key !== "Escape") editor.say("The lead-in cannot be coded. This is the trial’s first frame.");
    }
  }

  leave() {
    this.run++;
    this.at = this.starts.length;
    this.figure.hidden = true;
  }

  /** @param {number} frame @param {number} run @param {number} heading */
  async show(frame, run, heading = 1) {
    if (frame >= this.starts.length) return this.leave();
    const { stills, editor } = this;
    this.at = frame;
    try {
      if (!stills.get(frame)) await stills.load(frame);
    } catch (error) {
      // A later step cancels this one's request.
      if (run !== this.run) return;
      this.leave();
      throw error;
    }
    const image = stills.get(frame);
    if (run !== this.run || !image) return;
    const ahead = range(0, AHEAD).map((distance) => frame + heading * distance);
    stills.want(ahead, range(0, this.starts.length - 1));
    const { space } = editor.picture;
    const [width, height] = editor.lens.layout(space).size;
    editor.lens.draw(blankContext(this.canvas, width, height), image, 0, space);
    this.caption.textContent = `Lead-in, ${(-this.starts[frame]).toFixed(2)} s before the trial. It cannot be coded.`;
    this.figure.dataset.frame = String(frame - this.starts.length);
    this.figure.hidden = false;
  }

  /** Time waits for a still that is late. */
  async play(from = 0) {
    const { editor, starts } = this;
    await editor.goTo(0);
    const run = ++this.run;
    for (let seconds = starts[from]; seconds < 0; ) {
      await this.show(
        starts.findLastIndex((start) => start <= seconds),
        run,
      );
      const before = performance.now();
      await new Promise(requestAnimationFrame);
      if (run !== this.run) return;
      seconds += (editor.player.speed * (performance.now() - before)) / 1000;
    }
    this.leave();
    await editor.player.play(1);
  }
}
