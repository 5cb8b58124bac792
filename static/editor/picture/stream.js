/** @import { Clock } from "../clock.js" */
import { request, send } from "../api.js";

const [SECONDS_AHEAD, SECONDS_BEHIND] = [4, 12];
// Less than the shortest frame, and more than any rounding of its time.
const INSIDE = 0.0002;
const WANT_MS = 60_000;
const TYPES = { pictures: 'video/mp4; codecs="avc1.42C033"', sound: 'audio/mp4; codecs="mp4a.40.2"' };
// Firefox on Linux borrows these decoders from the system, which may have none.
const NO_DECODER = "This browser lacks a decoder for H.264 or AAC. On Linux, install FFmpeg and restart the browser.";

/** The server makes and keeps a clip's pieces for as long as it is told that they are wanted.
 * @param {string} api the clip's address in the API @param {() => number} frame where the coder is */
export function keepWanting(api, frame) {
  const tell = () => document.hidden || send("POST", `${api}playback/`, { frame: frame() }).catch(() => {});
  document.addEventListener("visibilitychange", tell);
  setInterval(tell, WANT_MS);
  tell();
}

/** @param {EventTarget} target @param {string} event */
const next = (target, event) => new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));

/** The pictures or the sound. It holds one unbroken stretch, since browsers play across short gaps. */
class Track {
  /** @param {string} url @param {SourceBuffer} buffer */
  constructor(url, buffer) {
    this.url = url;
    this.buffer = buffer;
    this.busy = false;
  }

  /** Where the stretch that holds this time ends, or the time itself. @param {number} seconds */
  heldFrom(seconds) {
    const { buffered } = this.buffer;
    for (let n = 0; n < buffered.length; n++)
      if (buffered.start(n) <= seconds + INSIDE && seconds < buffered.end(n)) return buffered.end(n);
    return seconds;
  }

  /** Add the piece that playing on from this time needs next. @param {number} seconds */
  async extend(seconds) {
    const { buffer } = this;
    const from = this.heldFrom(seconds);
    const piece = await (await request(`${this.url}?at=${from + INSIDE}`)).arrayBuffer();
    const stale = from === seconds ? Infinity : seconds - SECONDS_BEHIND;
    if (buffer.buffered.length && buffer.buffered.start(0) < stale) {
      buffer.remove(0, stale);
      await next(buffer, "updateend");
    }
    buffer.appendBuffer(piece);
    await next(buffer, "updateend");
    if (this.heldFrom(from) === from) throw new Error("The browser did not accept a piece of it.");
  }
}

/** Feeds a video element with the pieces of the server's playback copy, while it plays. */
export class Stream {
  /** @param {HTMLVideoElement} video @param {string} api @param {Clock} clock
   * @param {{proxy_lead: number, has_sound: boolean}} media @param {(error: Error) => void} failed */
  constructor(video, api, clock, media, failed) {
    this.video = video;
    this.api = api;
    this.clock = clock;
    this.media = media;
    this.failed = failed;
    /** @type {MediaSource | null} */
    this.source = null;
    /** @type {Track[]} */
    this.tracks = [];
    for (const event of ["play", "seeking", "timeupdate", "waiting"]) video.addEventListener(event, () => this.feed());
    video.addEventListener("error", () => this.fail(this.source, new Error("The browser could not decode it.")));
  }

  get end() {
    return this.clock.end + this.media.proxy_lead;
  }

  /** @param {number} frame */
  playFrom(frame) {
    if (!this.source || this.video.error) this.open();
    this.video.currentTime = this.clock.edges[frame] + this.media.proxy_lead + INSIDE;
    const playing = this.video.play();
    this.feed();
    return playing;
  }

  async open() {
    const source = (this.source = new MediaSource());
    const url = (this.video.src = URL.createObjectURL(source));
    this.tracks = [];
    await next(source, "sourceopen");
    URL.revokeObjectURL(url);
    source.duration = this.end;
    const types = Object.entries(TYPES).filter(([kind]) => kind === "pictures" || this.media.has_sound);
    if (!types.every(([, type]) => MediaSource.isTypeSupported(type))) return this.fail(source, new Error(NO_DECODER));
    this.tracks = types.map(([kind, type]) => new Track(`${this.api}playback/${kind}/`, source.addSourceBuffer(type)));
    this.feed();
  }

  /** @param {Track} track */
  reachesEnd(track) {
    return track.heldFrom(this.video.currentTime) > this.end - INSIDE;
  }

  feed() {
    const { video, source, tracks } = this;
    if (!source || video.paused || video.error) return;
    const [seconds, ahead] = [video.currentTime, SECONDS_AHEAD * Math.max(1, video.playbackRate)];
    for (const track of tracks)
      if (!track.busy && !this.reachesEnd(track) && track.heldFrom(seconds) < seconds + ahead) this.extend(track, seconds);
    // Until it is told that no more will come, a browser holds the last frames back.
    const isComplete = tracks.length && tracks.every((track) => !track.busy && this.reachesEnd(track));
    if (isComplete && source.readyState === "open") source.endOfStream();
  }

  /** @param {Track} track @param {number} seconds */
  async extend(track, seconds) {
    const { source } = this;
    track.busy = true;
    try {
      await track.extend(seconds);
      track.busy = false;
      this.feed();
    } catch (error) {
      this.fail(source, /** @type {Error} */ (error));
    }
  }

  /** The next play begins with a new source. @param {MediaSource | null} source @param {Error} error */
  fail(source, error) {
    if (!source || source !== this.source) return;
    this.source = null;
    this.failed(error);
  }
}
