/** @import { Editor } from "../editor.js" */
import { timeText } from "../clock.js";
import { VIEWS } from "../commands/seeing.js";
import { byId, fill, h, setText, showPressed } from "../dom.js";
import { SPEEDS } from "../picture/player.js";

/** The controls for playing. @param {Editor} editor */
export function addTransport(editor) {
  const { player, clock } = editor;
  const [number, speed] = [byId("frame-number"), byId("speed")];
  fill(speed, ...SPEEDS.map((value) => h("option", { value }, `${value}×`)));
  speed.addEventListener("change", () => {
    player.setSpeed(Number(speed.value));
    speed.blur();
  });
  const volume = byId("volume");
  byId("loudness").hidden = !editor.footage.media.has_sound;
  volume.addEventListener("input", () => player.setSound({ volume: Number(volume.value), muted: false }));
  setText(byId("last-frame"), `/ ${clock.count - 1}`);
  number.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && /^\d+$/.test(number.value.trim())) editor.goTo(Number(number.value));
    if (event.key === "Enter" || event.key === "Escape") number.blur();
  });
  number.addEventListener("blur", () => (number.value = editor.frame));
  editor.on("frame", () => {
    if (document.activeElement !== number) number.value = editor.frame;
    setText(byId("time"), timeText(clock.edges[editor.frame], 3));
  });
  editor.on("player", () => {
    speed.value = player.speed;
    document.body.classList.toggle("playing", player.showsVideo);
    showPressed("play", player.direction > 0);
    showPressed("play-back", player.direction < 0);
    showPressed("loop", player.looping);
    showPressed("mute", player.video.muted);
    volume.value = player.loudness;
  });
}

/** The controls for the picture. @param {Editor} editor */
export function addViewControls(editor) {
  const { lens, footage, picture, sheet } = editor;
  const adjust = () => {
    const [brightness, contrast] = [byId("brightness").value, byId("contrast").value];
    const plain = brightness === "1" && contrast === "1";
    document.body.style.setProperty("--adjustment", plain ? "none" : `brightness(${brightness}) contrast(${contrast})`);
  };
  for (const id of ["brightness", "contrast"]) byId(id).addEventListener("input", adjust);
  editor.on("view", () => {
    adjust();
    for (const view of Object.keys(VIEWS)) showPressed(`view-${view}`, view === lens.view);
    showPressed("sheet", sheet.open);
    showPressed("neutral-beside", picture.neutral.beside);
    byId("find-face").hidden = !footage.media.face_box;
    byId("tracking").hidden = !footage.tracking;
  });
}
