/** @import { Editor } from "../editor.js" */
import { barStyle } from "../timeline/bars.js";
import { NOT_CODED, PRESENT, intervalAt, isSuggested } from "../labels/intervals.js";
import { scoreLabel, scoreText } from "../labels/score.js";

export const CAPTION = 15;
// Tiles lie on the dark theatre in either theme.
const [BLANK, NUMBER, PRESENT_FRAME] = ["#ffffff14", "#b9c3ca", "#ffffff"];

/** One frame of the filmstrip or the sheet, with its number and what the focused AU is on it.
 * @param {Editor} editor @param {CanvasRenderingContext2D} g @param {number} frame @param {number[]} box x, y, width, height */
export function drawTile(editor, g, frame, [x, y, width, height]) {
  const { stills, colors, au, selection } = editor;
  const space = [width, height - CAPTION];
  const image = stills.get(frame);
  const mark = au ? intervalAt(editor.shownLane(au), frame) : undefined;
  g.save();
  g.translate(x, y);
  g.fillStyle = BLANK;
  g.fillRect(0, 0, width, height);
  if (image) editor.lens.forTiles.draw(g, image, frame, space);

  const selected = selection && selection[0] <= frame && frame <= selection[1];
  const style = mark && au ? barStyle(g, mark, colors.ofAu(au), colors) : null;
  for (const fill of style ? [colors.surface, style.fill] : []) {
    g.fillStyle = fill;
    g.fillRect(0, space[1], width, CAPTION);
  }
  Object.assign(g, { fillStyle: style?.ink ?? NUMBER, font: `11px ${colors.font}`, textBaseline: "middle" });
  g.fillText(selected ? `[${frame}]` : String(frame), 4, height - CAPTION / 2);
  if (mark) {
    Object.assign(g, { font: `600 11px ${colors.font}`, textAlign: "right" });
    const present = `${(width > 100 ? scoreLabel : scoreText)(mark)}${isSuggested(mark) ? "?" : ""}${mark.apex === frame ? " ◆" : ""}`;
    g.fillText(
      mark.state === PRESENT ? present : mark.state === NOT_CODED ? "not coded" : "unscorable",
      width - 4,
      height - CAPTION / 2,
      width - 30,
    );
  }
  if (frame === editor.frame) {
    Object.assign(g, { strokeStyle: PRESENT_FRAME, lineWidth: 2 });
    g.strokeRect(-1, -1, width + 2, height + 2);
  }
  g.restore();
}
