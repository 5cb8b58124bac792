/** @import { Editor } from "../editor.js" */
import { send } from "../api.js";
import { openDialog } from "../dialogs/dialog.js";
import { byId, h } from "../dom.js";
import { pickFace, stopPicking, trackAgain } from "../picture/facebox.js";

export const VIEWS = { frame: "Whole frame", face: "Face", mouth: "Mouth", eyes: "Eyes" };
const PAN = 40;

/** Commands for the picture. @param {Editor} editor */
export function addSeeingCommands(editor) {
  const { picture, lens, sheet, footage } = editor;
  const { neutral } = picture;
  const views = Object.keys(VIEWS);
  const nextView = (/** @type {number} */ by) => () =>
    setView(editor, views.at((views.indexOf(lens.view) + by) % views.length) ?? "");

  const see = editor.commands.group("See", { looks: true });
  see("next-view", "Next view", ["V"], nextView(1));
  see("previous-view", "Previous view", ["Shift+V"], nextView(-1));
  for (const [view, name] of Object.entries(VIEWS))
    see(`view-${view}`, `View: ${name.toLowerCase()}`, [], () => setView(editor, view));
  see("sheet", "Sheet of frames", ["G"], () => sheet.toggle(!sheet.open));
  const flicker = (/** @type {boolean} */ flickering) => neutral.show({ flickering });
  editor.commands.group("See", { release: () => flicker(false) })("flicker", "Neutral frame, while held", ["F"], () =>
    flicker(true),
  );
  see("neutral-beside", "Neutral frame beside the picture", ["Shift+F"], () => {
    if (sheet.open) sheet.toggle(false);
    return footage.media.neutral ? neutral.show({ beside: !neutral.beside }) : offerNeutral(editor);
  });
  editor.commands.group("See")("set-neutral", "Make this the neutral frame", [], () => setNeutral(editor));
  see("pick-face", "Pick the subject’s face with a box", [], () => pickFace(editor));
  see("find-face", "Find the face automatically", [], () => trackAgain(editor, "DELETE"));
  editor.commands.group("See", { when: () => !!picture.tool })("stop-picking", "Stop picking", ["Escape"], () =>
    stopPicking(editor),
  );

  const adjust = editor.commands.group("Adjust the picture", { repeats: true, looks: true });
  adjust("picture-in", "Zoom in", ["Alt+ArrowUp"], () => picture.move(1.25));
  adjust("picture-out", "Zoom out", ["Alt+ArrowDown"], () => picture.move(0.8));
  for (const [way, distance] of Object.entries({ Left: [PAN, 0], Right: [-PAN, 0], Up: [0, PAN], Down: [0, -PAN] })) {
    adjust(`pan-${way}`, `Pan ${way.toLowerCase()}`, [`Ctrl+Shift+Arrow${way}`], () =>
      picture.move(1, [0, 0], distance),
    );
  }
  adjust("picture-reset", "Reset zoom, brightness and contrast", ["Alt+V"], () => {
    for (const id of ["brightness", "contrast"]) byId(id).value = 1;
    editor.setView(lens.view);
  });
}

/** @param {Editor} editor */
async function setNeutral(editor) {
  const { footage, frame } = editor;
  await send("PUT", `${footage.api}neutral/`, { frame });
  await footage.refresh();
  editor.say(`Frame ${frame} is now this subject’s neutral frame. Hold ${editor.commands.keyLabel("flicker")} to see it.`);
}

/** @param {Editor} editor */
function offerNeutral(editor) {
  editor.player.stop();
  const use = async () => {
    await setNeutral(editor);
    editor.picture.neutral.show({ beside: true });
  };
  const text = "Choose a frame on which the face is at rest. It then serves for all of this subject’s clips.";
  openDialog("No neutral frame yet", [h("p", {}, text)], { [`Use frame ${editor.frame}`]: use }, { kind: "aside" });
}

/** @param {Editor} editor @param {string} view */
function setView(editor, view) {
  const { footage } = editor;
  if (view !== "frame" && !footage.poses) {
    throw new Error(
      footage.tracking ? "The face is still being tracked." : footage.media.problem || "No face was found.",
    );
  }
  editor.setView(view);
}
