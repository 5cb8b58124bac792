/**
 * @import { Editor } from "../editor.js"
 * @import { View } from "./viewport.js"
 */
import { request } from "../api.js";

const MAX_COLUMNS = 4096;
const REST_MS = 120;

/** A picture of the sound around the view. The last one is stretched to fit until the next has come.
 * @template T */
class Strip {
  /** @param {Editor} editor @param {string} name @param {(response: Response) => Promise<T>} read */
  constructor(editor, name, read) {
    this.editor = editor;
    this.url = `${editor.footage.api}${name}/`;
    this.read = read;
    /** @type {{start: number, end: number, scale: number, data: T} | null} */
    this.piece = null;
    this.busy = false;
  }

  /** @param {View} view */
  around(view) {
    const { piece } = this;
    const covers = piece && piece.start <= view.start + 1e-6 && piece.end >= view.end - 1e-6;
    const sharp = piece && Math.abs(Math.log(piece.scale / view.xAt(view.start + 1))) < 0.3;
    if (!(covers && sharp) && !this.busy && !this.editor.seeking) this.fetch(view);
    return piece;
  }

  /** @param {View} view */
  async fetch(view) {
    const { clock, timeline } = this.editor;
    const margin = (view.end - view.start) / 2;
    const [start, end] = [Math.max(clock.start, view.start - margin), Math.min(clock.end, view.end + margin)];
    const columns = Math.min(MAX_COLUMNS, Math.ceil(view.xAt(end) - view.xAt(start)));
    this.busy = true;
    try {
      const data = await this.read(await request(`${this.url}?start=${start}&end=${end}&columns=${columns}`));
      this.piece = { start, end, scale: view.xAt(view.start + 1), data };
      timeline.redraw();
      // Zooming asks on every paint; the frames matter more than the sound.
      setTimeout(timeline.redraw, REST_MS + 1);
    } catch {
      // The lane keeps its last picture, and asks again when it is next drawn.
    }
    setTimeout(() => (this.busy = false), REST_MS);
  }
}

/** @param {CanvasRenderingContext2D} g @param {View} view @param {{start: number, end: number, data: Int8Array}} piece */
function drawWaveform(g, view, { start, end, data }) {
  const left = view.xAt(start);
  const step = (view.xAt(end) - left) / (data.length / 2);
  const scale = view.height / 256;
  g.fillStyle = view.colors.muted;
  for (let n = Math.max(0, Math.floor(-left / step)); 2 * n < data.length && left + n * step < view.width; n++) {
    const [low, high] = [data[2 * n], data[2 * n + 1]];
    g.fillRect(Math.round(left + n * step), (127 - high) * scale, Math.ceil(step), Math.max(1, (high - low) * scale));
  }
}

/** @param {Editor} editor */
export function addSoundLanes(editor) {
  const peaks = new Strip(editor, "waveform", async (response) => new Int8Array(await response.arrayBuffer()));
  const spectra = new Strip(editor, "spectrogram", async (response) => createImageBitmap(await response.blob()));
  const when = () => editor.timeline.showsSound && editor.footage.media.has_sound;
  const shared = { pinned: true, passive: true, when };
  editor.timeline.addLane({
    ...shared,
    id: "@waveform",
    label: "Waveform",
    height: innerHeight > 900 ? 30 : 20,
    draw(g, view) {
      const piece = peaks.around(view);
      if (piece) drawWaveform(g, view, piece);
    },
  });
  editor.timeline.addLane({
    ...shared,
    id: "@sound",
    label: "Spectrogram",
    height: innerHeight > 900 ? 52 : 30,
    draw(g, view) {
      const piece = spectra.around(view);
      if (piece)
        g.drawImage(piece.data, view.xAt(piece.start), 0, view.xAt(piece.end) - view.xAt(piece.start), view.height);
    },
  });
}
