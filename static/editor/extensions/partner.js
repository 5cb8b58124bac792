/**
 * Which of several people is being coded, and the others' final labels, in lanes that cannot be edited.
 *
 * @import { Editor } from "../editor.js"
 * @import { Interval } from "../labels/intervals.js"
 * @typedef {{coded: string[], intervals: Interval[], model_labelled: boolean}} Partner
 */
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { Labels } from "../labels/labels.js";
import { drawIntervals } from "../timeline/bars.js";

const ROW = 17;

/** @param {Editor} editor @param {{has_labels: boolean}} data */
export default function install(editor, { has_labels }) {
  editor.picture.addOverlay((g, place) => markSubject(editor, g, place));
  if (has_labels) offerLabels(editor);
}

/** Below the chin, so that it covers nothing that is coded.
 * @param {Editor} editor @param {CanvasRenderingContext2D} g @param {(x: number, y: number) => number[]} place */
function markSubject({ footage, lens, frame, colors }, g, place) {
  if (!footage.poses || footage.media.views[lens.view]) return;
  const face = footage.region("face", frame);
  const [x, bottom] = place(face.x, face.y + face.height / 2);
  const y = Math.min(bottom + 14, g.canvas.clientHeight - 14);
  const text = "▲ Code this person";
  Object.assign(g, { font: colors.font, textAlign: "center", textBaseline: "middle", fillStyle: "#13181c" });
  const width = g.measureText(text).width + 16;
  g.fillRect(x - width / 2, y - 11, width, 22);
  g.fillStyle = "#fff";
  g.fillText(text, x, y);
}

/** @param {Editor} editor */
function offerLabels(editor) {
  const panel = editor.addPanel("Partner");
  /** @type {Promise<Partner[]> | undefined} */
  let asked;
  const add = editor.commands.group("Partner", { looks: true });
  add("partner-labels", "Show the partner’s labels", [], async () => {
    if (asked) return;
    asked = get(`${editor.footage.api}partners/`);
    asked.catch(() => (asked = undefined));
    const partners = await asked;
    const lines = partners.map((one, n) => addLanes(editor, one, partners.length > 1 ? `Partner ${n + 1}` : "Partner"));
    fill(panel, ...lines.map((line) => h("p", {}, line)));
  });
  panel.append(
    editor.commands.button("partner-labels", "Show their labels"),
    h("p", { class: "muted" }, "You can then no longer code the partner blind."),
  );
}

/** A lane under each AU for which anything is marked. Returns a sentence that says so.
 * @param {Editor} editor @param {Partner} partner @param {string} name */
function addLanes(editor, { coded, intervals, model_labelled }, name) {
  const labels = new Labels(intervals, coded);
  const aus = editor.opening.aus.map(({ code }) => code).filter((au) => labels.lane(au).length);
  for (const au of aus) {
    const label = h("span", { class: "muted" }, name);
    Object.assign(label.style, { paddingLeft: "24px", fontSize: "11px" });
    editor.timeline.addLane({
      id: `${name}-${au}`,
      after: au,
      au,
      passive: true,
      height: ROW,
      label,
      draw: (g, view) => drawIntervals(g, view, labels.lane(au), view.colors.muted),
    });
  }
  const who = model_labelled ? `${name} (model-labelled)` : name;
  return `${who}: ${aus.length ? "in grey, under each AU that is marked" : "nothing is marked on these frames"}.`;
}
