/** @import { Editor } from "../editor.js" */
import { timeText } from "../clock.js";
import { VIEWS } from "../commands/seeing.js";
import { byId, drag, fill, h, setText } from "../dom.js";
import { clamp } from "../numbers.js";
import { SPEEDS } from "../picture/player.js";

/** @param {string} command @param {boolean} pressed */
function press(command, pressed) {
  document.querySelector(`[data-command="${command}"]`)?.setAttribute("aria-pressed", String(pressed));
}

/** The controls for playing. @param {Editor} editor */
export function addTransport(editor) {
  const { player, clock } = editor;
  const [number, speed] = [byId("frame-number"), byId("speed")];
  fill(speed, ...SPEEDS.map((value) => h("option", { value }, `${value}×`)));
  speed.addEventListener("change", () => {
    player.setSpeed(Number(speed.value));
    speed.blur();
  });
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
    press("play", player.direction > 0);
    press("play-back", player.direction < 0);
    press("loop", player.looping);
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
    for (const view of Object.keys(VIEWS)) press(`view-${view}`, view === lens.view);
    press("sheet", sheet.open);
    press("neutral-beside", picture.neutral.beside);
    byId("find-face").hidden = !footage.media.face_box;
    setText(byId("tracking"), footage.tracking ? "Tracking the face…" : "");
  });

  // The view is kept from clip to clip, once the face is there to hold steady.
  let wanted = sessionStorage.getItem("facslab.view");
  editor.on("view", () => {
    if (!footage.poses) return;
    const view = wanted;
    wanted = null;
    if (view) editor.setView(view);
    else sessionStorage.setItem("facslab.view", lens.view);
  });
}

/** The bar between the picture and the timeline shares out the height. */
export function addDivider() {
  const [divider, timeline] = [byId("divider"), byId("timeline")];
  /** @param {number} height */
  const resize = (height) => (timeline.style.maxHeight = `${clamp(height, 120, innerHeight - 200)}px`);
  new ResizeObserver(() => (divider.ariaValueNow = Math.round((100 * timeline.offsetHeight) / innerHeight))).observe(
    timeline,
  );
  divider.addEventListener("pointerdown", (/** @type {PointerEvent} */ event) => {
    event.preventDefault();
    drag(event, ({ clientY }) => resize(innerHeight - clientY));
  });
  divider.addEventListener("keydown", (/** @type {KeyboardEvent} */ { key }) => {
    if (key === "ArrowUp" || key === "ArrowDown") resize(timeline.offsetHeight + (key === "ArrowUp" ? 24 : -24));
  });
}
