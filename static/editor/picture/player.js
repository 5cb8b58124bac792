/** @import { Editor } from "../editor.js" */
import { request } from "../api.js";
import { clamp } from "../numbers.js";
import { Stream } from "./stream.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2];
const SOUND_KEY = "facslab.sound";

/** Playback: forward from the server's playback copy, with sound, and backward from the stills. */
export class Player {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.video = document.createElement("video");
    this.video.addEventListener("ended", () => this.showsVideo && this.reachEnd());
    Object.assign(this.video, JSON.parse(localStorage.getItem(SOUND_KEY) ?? "{}"));
    this.stream = new Stream(this.video, editor.footage.api, editor.clock, editor.footage.media, (error) => {
      if (!this.showsVideo) return;
      this.stop();
      editor.say(`The clip cannot be played. ${error.message}`);
    });
    this.speed = 1;
    this.looping = false;
    /** 1 forward, -1 backward, 0 paused. */
    this.direction = 0;
    this.showsVideo = false;
    /** The video's newest picture. @type {VideoFrame | undefined} */
    this.presented = undefined;
    /** Counts the starts and stops, so that the callbacks of an earlier run die out. */
    this.run = 0;
    /** @type {AudioContext | undefined} */
    this.audio = undefined;
    /** @type {AudioBufferSourceNode | undefined} */
    this.sound = undefined;
    /** @type {GainNode | undefined} */
    this.gain = undefined;
  }

  get loudness() {
    return this.video.muted ? 0 : this.video.volume;
  }

  /** This browser remembers it. @param {{volume?: number, muted: boolean}} changes */
  setSound(changes) {
    const { volume, muted } = Object.assign(this.video, changes);
    if (this.gain) this.gain.gain.value = this.loudness;
    this.editor.emit("player");
    localStorage.setItem(SOUND_KEY, JSON.stringify({ volume, muted }));
  }

  get span() {
    return (this.looping && this.editor.selection) || [0, this.editor.clock.count - 1];
  }

  /** @param {number} direction */
  async play(direction) {
    const { frame } = this.editor;
    const [first, last] = this.span;
    const [start, end] = direction > 0 ? [first, last] : [last, first];
    const from = frame < first || frame > last || frame === end ? start : frame;
    this.run++;
    this.video.pause();
    this.direction = direction;
    this.showsVideo = direction > 0;
    this.editor.emit("player");
    if (this.showsVideo) return this.playVideo(from, this.run);
    this.playStills(from, this.run);
  }

  /** The exact still replaces the video's picture of the frame that was last drawn. */
  stop() {
    if (this.direction) this.editor.goTo(this.editor.frame);
  }

  halt() {
    if (!this.direction) return;
    this.run++;
    this.video.pause();
    this.direction = 0;
    this.showsVideo = false;
    this.editor.emit("player");
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = this.video.playbackRate = speed;
    this.editor.emit("player");
  }

  /** @param {number} by */
  shiftSpeed(by) {
    this.setSpeed(SPEEDS[clamp(SPEEDS.indexOf(this.speed) + by, 0, SPEEDS.length - 1)]);
  }

  /** @param {number} from @param {number} run */
  async playVideo(from, run) {
    const { video, editor } = this;
    const { clock, footage } = editor;
    const lead = footage.media.proxy_lead;
    const playing = this.stream.playFrom(from);
    this.showFirst(from, run);
    video.playbackRate = this.speed;
    /** @type {VideoFrameRequestCallback} */
    const presented = (_, { mediaTime }) => {
      if (run !== this.run) return;
      if (!video.seeking) {
        // The video may have moved on since it called, so the picture is held and asked for its own time.
        // Firefox does not give that, and `mediaTime` is then the later of the two.
        const picture = new VideoFrame(video);
        const seconds = Math.max(mediaTime, picture.timestamp / 1e6) - lead;
        const early = seconds < 2 * clock.edges[from] - clock.middle(from);
        const late = seconds > clock.middle(this.span[1]);
        (early || late ? picture : this.presented)?.close();
        if (late) return this.reachEnd();
        if (!early) editor.show(clock.frameStartingAt(seconds), (this.presented = picture));
      }
      video.requestVideoFrameCallback(presented);
    };
    video.requestVideoFrameCallback(presented);
    await playing.catch((error) => {
      if (run !== this.run) return;
      this.stop();
      throw new Error(`The clip cannot be played: ${error.message}`);
    });
  }

  /** A video presents the frame that it seeks to while it still says that it is seeking, so the still stands in.
   * @param {number} first @param {number} run */
  async showFirst(first, run) {
    const { editor, presented } = this;
    if (!editor.stills.get(first)) await editor.stills.load(first).catch(() => {});
    const still = editor.stills.get(first);
    if (run !== this.run) return;
    editor.stills.want([this.span[0]], []);
    if (still && this.presented === presented) editor.show(first, still);
  }

  reachEnd() {
    const [first, last] = this.span;
    if (this.looping) this.playVideo(first, ++this.run).catch((error) => this.editor.say(error.message));
    else this.editor.goTo(last);
  }

  /** Backward. Time waits for a still that is late. @param {number} from @param {number} run */
  async playStills(from, run) {
    const { editor } = this;
    const { clock } = editor;
    let seconds = clock.middle(from);
    let frame = from;
    while (run === this.run) {
      if (frame !== editor.frame) await editor.seek(frame);
      const before = performance.now();
      await new Promise(requestAnimationFrame);
      if (run !== this.run) return;
      if (frame !== editor.frame) return this.stop();
      seconds -= (this.speed * (performance.now() - before)) / 1000;
      const [first, last] = this.span;
      if (seconds < clock.edges[first] || seconds >= clock.edges[last + 1]) {
        if (!this.looping) return editor.goTo(first);
        seconds = clock.middle(last);
      }
      frame = clock.frameAt(seconds);
    }
  }

  /** Play exactly this stretch of the sound. @param {number} start @param {number} end seconds */
  async hear(start, end) {
    const { footage } = this.editor;
    if (!footage.media.has_sound) throw new Error("This clip has no sound.");
    const audio = (this.audio ??= new AudioContext());
    const response = await request(`${footage.api}sound/?start=${start}&end=${end}`);
    const buffer = await audio.decodeAudioData(await response.arrayBuffer());
    this.sound?.stop();
    this.sound = new AudioBufferSourceNode(audio, { buffer });
    this.gain = new GainNode(audio, { gain: this.loudness });
    this.sound.connect(this.gain).connect(audio.destination);
    this.sound.start();
  }
}
