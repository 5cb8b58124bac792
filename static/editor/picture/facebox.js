/** @import { Editor } from "../editor.js" */
import { send } from "../api.js";
import { drag, pointIn } from "../dom.js";
import { clamp } from "../numbers.js";

const SMALLEST = 8;

/** Let the next drag on the picture say which face to track. @param {Editor} editor */
export function pickFace(editor) {
  const { picture, lens, footage } = editor;
  editor.player.stop();
  editor.sheet.toggle(false);
  if (lens.view !== "frame") editor.setView("frame");
  editor.say("Drag a box around the subject’s face. Esc cancels.");
  picture.canvas.classList.add("picking");

  /** @param {PointerEvent} event */
  const inFrame = (event) => {
    const [x, y] = pointIn(event, picture.canvas);
    const point = lens.matrix(editor.frame, picture.space).inverse().transformPoint({ x, y });
    return [clamp(point.x, 0, footage.media.width), clamp(point.y, 0, footage.media.height)].map(Math.round);
  };
  picture.tool = (press) => {
    const from = inFrame(press);
    let to = from;
    picture.addOverlay((g, place) => outline(g, place(from[0], from[1]), place(to[0], to[1])));
    const move = (/** @type {PointerEvent} */ event) => {
      to = inFrame(event);
      editor.redraw();
    };
    drag(press, move, () => {
      picture.overlays.pop();
      stopPicking(editor);
      const [width, height] = [0, 1].map((axis) => Math.abs(to[axis] - from[axis]));
      const box = { frame: editor.frame, x: Math.min(from[0], to[0]), y: Math.min(from[1], to[1]), width, height };
      if (Math.min(width, height) >= SMALLEST)
        trackAgain(editor, "PUT", box).catch((error) => editor.say(error.message));
    });
  };
}

/** @param {Editor} editor */
export function stopPicking(editor) {
  editor.picture.tool = null;
  editor.picture.canvas.classList.remove("picking");
  editor.redraw();
}

/** @param {Editor} editor @param {string} method @param {object} [box] */
export async function trackAgain(editor, method, box) {
  const { footage } = editor;
  await send(method, `${footage.api}face-box/`, box);
  editor.say("Tracking the face again. You can go on coding.");
  await footage.refresh();
}

/** @param {CanvasRenderingContext2D} g @param {number[]} from @param {number[]} to */
function outline(g, [left, top], [right, bottom]) {
  for (const [strokeStyle, lineWidth] of [
    ["#000", 4],
    ["#fff", 2],
  ]) {
    Object.assign(g, { strokeStyle, lineWidth });
    g.strokeRect(left, top, right - left, bottom - top);
  }
}
