/** @import { Editor } from "../editor.js" */
import { blankContext, byId, drag, oncePerPaint, pointIn } from "../dom.js";
import { PRESENT } from "../labels/intervals.js";

const HEIGHT = 10;

/** The whole clip in one bar: where its events are, and a window on what the lanes show. @param {Editor} editor */
export function addOverview(editor) {
  const { clock, timeline } = editor;
  const { viewport } = timeline;
  const bar = byId("overview");
  const share = (/** @type {number} */ seconds) => (seconds - clock.start) / (clock.end - clock.start);

  const draw = oncePerPaint(() => {
    const width = bar.clientWidth;
    const counts = new Uint16Array(width + 1);
    for (const au of editor.aus) {
      let next = 0;
      for (const i of editor.labels.lane(au).filter(({ state }) => state === PRESENT)) {
        const right = share(clock.edges[i.offset + 1]) * width;
        for (next = Math.max(next, Math.floor(share(clock.edges[i.onset]) * width)); next < right; next++)
          counts[next]++;
      }
    }
    const most = Math.max(3, ...counts);
    const g = blankContext(byId("overview-events"), width, HEIGHT);
    g.fillStyle = editor.colors.faint(editor.colors.muted, 0.55);
    counts.forEach((count, x) => count && g.fillRect(x, HEIGHT, 1, (-count / most) * (HEIGHT - 2)));
  });
  for (const event of ["labels", "pass", "colors"]) editor.on(event, draw);
  new ResizeObserver(draw).observe(bar);

  editor.on("viewport", () => {
    const { style } = byId("overview-window");
    style.left = `${100 * share(viewport.start)}%`;
    style.width = `${100 * share(clock.start + viewport.length)}%`;
  });
  editor.on("frame", () => (byId("overview-playhead").style.left = `${100 * share(clock.middle(editor.target))}%`));

  /** @param {PointerEvent} event */
  const centre = (event) => {
    const seconds = clock.start + (pointIn(event, bar)[0] / bar.clientWidth) * (clock.end - clock.start);
    viewport.set(seconds - viewport.length / 2, viewport.length);
    editor.goTo(clock.frameAt(seconds));
  };
  bar.addEventListener("pointerdown", (/** @type {PointerEvent} */ press) => {
    centre(press);
    drag(press, centre);
  });
}
