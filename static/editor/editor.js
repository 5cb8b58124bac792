/**
 * @import { Clock } from "./clock.js"
 * @import { Lane, Span } from "./labels/intervals.js"
 * @import { Opening } from "./opening.js"
 * @import { Stills } from "./picture/stills.js"
 * @typedef {{au: string, rewrite: (lane: Lane) => Lane}} Preview
 */
import { readColors } from "./colors.js";
import { Commands } from "./commands/registry.js";
import { byId, h, oncePerPaint } from "./dom.js";
import { nextBoundary } from "./labels/intervals.js";
import { Labels } from "./labels/labels.js";
import { Rules } from "./labels/rules.js";
import { auLabel } from "./labels/score.js";
import { Marking } from "./marking.js";
import { range } from "./numbers.js";
import { keepFolded } from "./panels/layout.js";
import { Filmstrip } from "./picture/filmstrip.js";
import { Footage } from "./picture/footage.js";
import { Lens } from "./picture/lens.js";
import { Picture } from "./picture/picture.js";
import { Player } from "./picture/player.js";
import { Sheet } from "./picture/sheet.js";
import { Activity } from "./saving/activity.js";
import { Coding } from "./saving/coding.js";
import { History } from "./saving/history.js";
import { Notes } from "./saving/notes.js";
import { Outbox } from "./saving/outbox.js";
import { Speech } from "./saving/speech.js";
import { Timeline } from "./timeline/timeline.js";

const NO_LABELS = new Labels([], []);
const MESSAGE_MS = 5000;
const STALL_MS = 2000;
const LONGEST_STEP = 12;

/** The editor's state, and the parts that show it. Extensions get this object. */
export class Editor {
  /** @param {Opening} opening @param {Clock} clock @param {Stills} stills */
  constructor(opening, clock, stills) {
    const api = `/api/clips/${opening.clip.id}/`;
    this.opening = opening;
    this.clock = clock;
    this.events = new EventTarget();
    this.colors = readColors(opening.aus);
    /** The frame that is drawn. Labels attach to this one. */
    this.frame = 0;
    /** The frame that was asked for, whose still may be on its way. */
    this.target = 0;
    /** @type {Promise<void> | null} */
    this.seeking = null;
    /** Whether that has taken so long that the coder may go elsewhere. */
    this.stalled = false;
    this.heading = 1;
    /** @type {Span | null} */
    this.selection = null;
    /** The AUs of the present pass. */
    this.aus = opening.aus.map(({ code }) => code);
    this.lane = this.aus[0];
    /** @type {Preview | null} */
    this.previewed = null;
    this.messageTimer = 0;

    this.rules = new Rules(opening.rules);
    this.outbox = new Outbox(() => this.emit("saving"));
    this.history = new History(this.outbox);
    this.coding = opening.coding && new Coding(this, opening.coding);
    this.speech = new Speech(this);
    this.notes = new Notes(`${this.coding?.url}notes/`, opening.notes, () => this.emit("notes"));
    this.commands = new Commands(opening.keys, this, (error) => this.say(error.message));
    this.footage = new Footage(api, opening.media, () => this.emit("view"));
    this.stills = stills;
    stills.arrived = () => this.stillArrived();
    this.lens = new Lens(this.footage, () => this.code(this.au)?.view);
    this.player = new Player(this);
    this.picture = new Picture(this);
    this.filmstrip = new Filmstrip(this);
    this.sheet = new Sheet(this);
    this.timeline = new Timeline(this);
    this.marking = new Marking(this);
    this.activity = new Activity(this);
    this.drawTiles = oncePerPaint(() => (this.sheet.open ? this.sheet : this.filmstrip).draw());
    this.drawPicture = oncePerPaint(() => this.picture.redraw());
    for (const event of ["labels", "lane", "marking", "notes", "pass", "speech", "view", "colors"])
      this.on(event, () => this.redraw());
    for (const event of ["frame", "selection"]) this.on(event, this.drawTiles);
  }

  /** @param {string} event @param {() => unknown} handler */
  on(event, handler) {
    this.events.addEventListener(event, () => handler());
  }

  /** @param {string} event */
  emit(event) {
    this.events.dispatchEvent(new Event(event));
  }

  redraw() {
    this.drawPicture();
    this.drawTiles();
    this.timeline.redraw();
  }

  /** @param {string} text */
  say(text) {
    byId("message").textContent = text;
    clearTimeout(this.messageTimer);
    this.messageTimer = setTimeout(() => (byId("message").textContent = ""), MESSAGE_MS);
  }

  /** @param {string} title */
  addPanel(title) {
    const body = h("div");
    const panel = h("details", { class: "panel" }, h("summary", {}, title), body);
    keepFolded(panel);
    byId("extension-panels").append(panel);
    return body;
  }

  /** Pause and go to a frame. @param {number} frame */
  goTo(frame) {
    this.player.halt();
    return this.seek(frame);
  }

  /** What keys must wait for. */
  get awaited() {
    return this.seeking ?? this.history.reading;
  }

  async stopWaiting() {
    this.stalled = false;
    this.stills.cancel();
    await this.seeking;
  }

  /** @param {number} frame */
  async seek(frame) {
    if (this.stalled) await this.stopWaiting();
    this.target = this.clock.limit(frame);
    const still = this.stills.get(this.target);
    if (still) return this.show(this.target, still);
    this.timeline.placeCursors();
    await (this.seeking ??= this.awaitStills().finally(() => (this.seeking = null)));
    this.timeline.redraw();
  }

  /** A drag moves the target faster than stills come. Each is shown as it arrives. */
  async awaitStills() {
    try {
      for (let frame; frame !== this.target;) {
        frame = this.target;
        await this.load(frame);
        if (
          this.player.showsVideo ||
          (frame !== this.target && this.target === this.frame && this.stills.get(this.frame))
        )
          return;
        this.show(frame, /** @type {ImageBitmap} */ (this.stills.get(frame)), this.target);
      }
    } catch (error) {
      const dropped = this.commands.dropWaiting() ? " The keys that waited for it did nothing." : "";
      this.say(`Frame ${this.target} cannot be shown. ${/** @type {Error} */ (error).message}${dropped}`);
      this.target = this.frame;
      this.timeline.follow();
    }
  }

  /** @param {number} frame */
  async load(frame) {
    const timer = setTimeout(() => {
      this.stalled = true;
      this.say(`Frame ${frame} is slow to come. Esc stops waiting for it.`);
    }, STALL_MS);
    try {
      await this.stills.load(frame);
      if (this.stalled) this.say("");
    } finally {
      clearTimeout(timer);
      this.stalled = false;
    }
  }

  /** @param {number} frame @param {CanvasImageSource} image */
  show(frame, image, target = frame) {
    const jumped = Math.abs(frame - this.frame) > LONGEST_STEP && !this.player.direction;
    this.heading = Math.sign(frame - this.frame) || this.heading;
    Object.assign(this, { frame, target });
    this.picture.draw(image);
    this.emit("frame");
    if (!this.player.showsVideo) this.prefetch(jumped);
  }

  /** Most of all in the direction that the coder is going. */
  prefetch(jumped = false) {
    const around = (/** @type {number} */ reach) =>
      range(1, reach).flatMap((n) => [2 * n - 1, 2 * n, -n].map((distance) => this.frame + this.heading * distance));
    const soon = [this.frame, ...(this.sheet.open ? this.sheet.frames() : around(4))];
    const boundaries = [1, -1].flatMap((way) => nextBoundary(this.labels.lane(this.au ?? ""), this.frame, way) ?? []);
    const later = [...around(8), ...boundaries, ...around(30)];
    if (jumped) this.stills.wantInAWhile(soon, later);
    else this.stills.want(soon, later);
  }

  stillArrived() {
    this.drawTiles();
    if (!this.player.showsVideo && this.picture.image !== this.stills.get(this.frame)) this.drawPicture();
  }

  /** @param {string} view */
  setView(view) {
    this.lens.reset(view);
    this.emit("view");
  }

  /** @param {Span | null} span */
  select(span) {
    this.selection = span;
    this.emit("selection");
  }

  /** Select some frames, and bring them into view. @param {number} first @param {number} last */
  reveal(first, last) {
    const { viewport } = this.timeline;
    const view = viewport.view(0, this.colors);
    if (first < view.first || last > view.last) viewport.centre(first, last);
    this.select([first, last]);
    return this.goTo(first);
  }

  /** @param {string} id */
  focusLane(id) {
    this.lane = id;
    this.emit("lane");
  }

  /** The focused lane's AU. */
  get au() {
    const au = this.timeline.lane(this.lane)?.au;
    return au && this.aus.includes(au) ? au : null;
  }


  /** What the codebook says of it. @param {string | null} au */
  code(au) {
    return this.opening.aus.find(({ code }) => code === au);
  }

  /** The frames that a mark between these two gets. A point gets the first. @param {string} au
   * @param {number} from @param {number} to @returns {Span} */
  spanFor(au, from, to) {
    return this.code(au)?.point ? [from, from] : [Math.min(from, to), Math.max(from, to)];
  }

  /** @param {string} au @param {string} [side] */
  checkSide(au, side) {
    if (side && this.code(au)?.takes_side === false) throw new Error(`${auLabel(au)} takes no side.`);
  }

  get labels() {
    return this.coding?.labels ?? NO_LABELS;
  }

  /** Where submitting will take an AU out because of another code. In a submitted coding that has been done.
   * @param {string} au @param {number} first @param {number} last */
  masks(au, first, last) {
    return this.coding?.submitted ? [] : this.rules.masked(this.labels, au, first, last);
  }

  get editable() {
    return !!this.coding?.editable;
  }

  requireEditable() {
    if (this.editable) return;
    this.coding?.requireFree();
    throw new Error(
      this.coding?.submitted ? "This coding is submitted. Reopen it to change it." : "You can look, but not code here.",
    );
  }

  /** One edit, which is saved and can be undone.
   * @param {string | string[]} aus @param {(lane: Lane, au: string) => Lane} rewrite @param {string} [reason] */
  edit(aus, rewrite, reason) {
    if (this.editable) this.coding?.apply(this.labels.changeFor([aus].flat(), rewrite), "edit", reason);
  }

  /** Show the edit that a drag would make. @param {Preview | null} previewed */
  preview(previewed) {
    this.previewed = previewed;
    this.redraw();
  }

  applyPreview() {
    if (this.previewed) this.edit(this.previewed.au, this.previewed.rewrite);
    this.preview(null);
  }

  /** A lane with the drag or the mark that is under way. @param {string} au */
  shownLane(au) {
    const lane = this.labels.lane(au);
    return this.marking.ended(au, this.previewed?.au === au ? this.previewed.rewrite(lane) : lane);
  }
}
