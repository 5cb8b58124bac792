import { request } from "../api.js";
import { range } from "../numbers.js";

const JPEG_BYTES = 64e6;
const BITMAP_BYTES = 120e6;
const RUN = 6;
const [HOVER_MS, SOON_MS, LATER_MS] = [40, 100, 2000];
// A request can hang, as after a laptop's sleep, while the same request sent again is answered at once.
const [FIRST_TRY_MS, SECOND_TRY_MS] = [4000, 15_000];
const FIRST_WIDTH = 960;
const WIDTHS = [FIRST_WIDTH, 1280, 1920];

/** @param {string} api the clip's address in the API @param {number} first @param {number} count @param {number} width */
const stillsUrl = (api, first, count, width) => `${api}stills/?first=${first}&count=${count}&width=${width}`;

/** What a clip asks for first when it opens at its start. The run is then in the server's cache.
 * @param {string} api @param {number} width */
export const openingUrls = (api, width) => [
  stillsUrl(api, 0, 1, FIRST_WIDTH),
  stillsUrl(api, 0, 4 * RUN, width),
];

/** Each JPEG follows its length. @param {ArrayBuffer} body */
function* jpegsIn(body) {
  const view = new DataView(body);
  for (let at = 0; at < body.byteLength; at += 4 + view.getUint32(at, true)) {
    yield new Uint8Array(body, at + 4, view.getUint32(at, true));
  }
}

/** Drop the oldest entries that are not wanted until the rest fit.
 * @template T @param {Map<number, T>} cache @param {number[]} wanted @param {number} limit
 * @param {(item: T) => number} sizeOf @returns {T[]} */
function evict(cache, wanted, limit, sizeOf) {
  let total = [...cache.values()].reduce((sum, item) => sum + sizeOf(item), 0);
  const dropped = [];
  for (const [frame, item] of cache) {
    if (total <= limit) break;
    if (wanted.includes(frame)) continue;
    cache.delete(frame);
    total -= sizeOf(item);
    dropped.push(item);
  }
  return dropped;
}

/** The exact frames that the server cuts: JPEGs fetched ahead of the coder, and the nearest ones decoded. */
export class Stills {
  /** @param {string} api @param {number} count */
  constructor(api, count) {
    this.api = api;
    this.count = count;
    /** Called for each decoded frame. */
    this.arrived = () => {};
    this.timer = 0;
    this.expecting = 0;
    this.width = FIRST_WIDTH;
    /** @type {Map<number, {jpeg: Uint8Array<ArrayBuffer>, width: number}>} */
    this.jpegs = new Map();
    /** @type {Map<number, {bitmap: ImageBitmap, width: number}>} */
    this.bitmaps = new Map();
    /** @type {Map<number, Promise<void>>} */
    this.decoding = new Map();
    /** @type {{frames: number[], abort: AbortController, done: Promise<void>} | null} */
    this.fetching = null;
    /** @type {number[]} */
    this.toDecode = [];
    /** @type {number[]} */
    this.toFetch = [];
  }

  /** @param {number} frame */
  get(frame) {
    return this.bitmaps.get(frame)?.bitmap;
  }

  /** Small stills arrive sooner, so larger ones are fetched only once the picture is drawn that large.
   * @param {number} pixels */
  needWidth(pixels) {
    const width = WIDTHS.find((enough) => enough >= pixels) ?? WIDTHS[WIDTHS.length - 1];
    if (width === this.width) return;
    this.width = width;
    this.work();
  }

  /** Get one frame before anything else. @param {number} frame */
  async load(frame) {
    this.want([frame], []);
    while (!this.get(frame)) {
      if (!this.jpegs.has(frame))
        await (this.fetching?.frames.includes(frame) ? this.fetching.done : this.fetch(frame, 1));
      else await (this.decoding.get(frame) ?? this.decode(frame));
    }
  }

  /** Say what comes next, most urgent first. @param {number[]} soon are decoded @param {number[]} later only fetched */
  want(soon, later) {
    const inClip = (/** @type {number} */ frame) => frame >= 0 && frame < this.count;
    this.toDecode = soon.filter(inClip);
    this.toFetch = [...this.toDecode, ...later.filter(inClip)];
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.work());
  }

  /** One jump often follows another, which should find the server free. The first step fetches the rest at once.
   * @param {number[]} soon @param {number[]} later */
  wantInAWhile(soon, later) {
    this.want(soon.slice(0, 1), []);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.want(soon, []);
      this.timer = setTimeout(() => this.want(soon, later), LATER_MS);
    }, SOON_MS);
  }

  /** The pointer rests on a frame, so a click there may follow. @param {number} frame */
  expect(frame) {
    clearTimeout(this.expecting);
    const fetch = () => this.fetching || this.jpegs.has(frame) || this.fetch(frame, 1).catch(() => {});
    this.expecting = setTimeout(fetch, HOVER_MS);
  }

  /** @param {Map<number, {width: number}>} cache @param {number} frame */
  lacks(cache, frame) {
    return (cache.get(frame)?.width ?? 0) < this.width;
  }

  /** Failures are left alone here: they are reported when the coder comes to that frame. */
  work() {
    const ready = this.toDecode.find((frame) => this.lacks(this.bitmaps, frame) && !this.lacks(this.jpegs, frame));
    if (ready !== undefined && !this.decoding.size) this.decode(ready).catch(() => {});
    const missing = this.toFetch.find((frame) => this.lacks(this.jpegs, frame));
    if (missing === undefined || this.fetching) return;
    const start = missing - (missing % RUN);
    const run = range(start, Math.min(start + RUN, this.count) - 1).filter((frame) => this.lacks(this.jpegs, frame));
    this.fetch(run[0], run[run.length - 1] - run[0] + 1).catch(() => {});
  }

  cancel() {
    this.fetching?.abort.abort();
  }

  /** @param {number} first @param {number} count */
  fetch(first, count) {
    this.cancel();
    const abort = new AbortController();
    const { width } = this;
    /** @param {number} patience */
    const ask = async (patience) => {
      const signal = AbortSignal.any([abort.signal, AbortSignal.timeout(patience)]);
      // The browser's cache costs time, and holds only a first frame that the clip before has fetched ahead.
      const cache = this.jpegs.size ? "no-store" : "default";
      return (await request(stillsUrl(this.api, first, count, width), { signal, cache })).arrayBuffer();
    };
    const receive = async () => {
      try {
        const body = await ask(FIRST_TRY_MS).catch((error) =>
          error.status || abort.signal.aborted ? Promise.reject(error) : ask(SECOND_TRY_MS),
        );
        const jpegs = [...jpegsIn(body)];
        jpegs.forEach((jpeg, n) => this.jpegs.set(first + n, { jpeg, width }));
      } finally {
        if (this.fetching?.abort === abort) this.fetching = null;
      }
      evict(this.jpegs, this.toFetch, JPEG_BYTES, ({ jpeg }) => jpeg.length);
      this.work();
    };
    this.fetching = { frames: range(first, first + count - 1), abort, done: receive() };
    return this.fetching.done;
  }

  /** @param {number} frame */
  decode(frame) {
    const { jpeg, width } = /** @type {{jpeg: Uint8Array<ArrayBuffer>, width: number}} */ (this.jpegs.get(frame));
    const done = createImageBitmap(new Blob([jpeg], { type: "image/jpeg" }))
      .finally(() => this.decoding.delete(frame))
      .then((bitmap) => {
        this.get(frame)?.close();
        this.bitmaps.set(frame, { bitmap, width });
        const dropped = evict(
          this.bitmaps,
          this.toDecode,
          BITMAP_BYTES,
          (old) => 4 * old.bitmap.width * old.bitmap.height,
        );
        dropped.forEach((old) => old.bitmap.close());
        this.arrived();
        this.work();
      });
    this.decoding.set(frame, done);
    return done;
  }
}
