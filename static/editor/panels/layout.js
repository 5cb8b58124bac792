/** @import { Editor } from "../editor.js" */
import { byId, drag, showPressed } from "../dom.js";
import { clamp } from "../numbers.js";

const STORAGE_KEY = "facslab.layout";

/** A panel that was folded away stays so in the next clip. @param {HTMLDetailsElement} panel */
export function keepFolded(panel) {
  const key = `facslab.folded.${panel.firstElementChild?.textContent}`;
  panel.open = !localStorage.getItem(key);
  panel.addEventListener("toggle", () => (panel.open ? localStorage.removeItem(key) : localStorage.setItem(key, "yes")));
}

/** How the window is shared between the picture and the timeline. This browser remembers it. @param {Editor} editor */
export function addLayout(editor) {
  const [divider, timeline] = [byId("divider"), byId("timeline")];
  /** @type {{large: boolean, sound: boolean, height: number | null}} */
  const layout = { large: false, sound: true, height: null, ...JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}") };
  /** @param {Partial<typeof layout>} changes */
  const change = (changes) => {
    Object.assign(layout, changes);
    localStorage.setItem(STORAGE_KEY, JSON.stringify(layout));
    document.body.classList.toggle("large", layout.large);
    timeline.style.maxHeight = layout.height ? `clamp(100px, ${layout.height}px, 100vh - 240px)` : "";
    editor.timeline.showsSound = layout.sound;
    editor.focusLane(editor.au || layout.sound ? editor.lane : editor.aus[0]);
    editor.timeline.draw();
    editor.timeline.scrollToFocus();
    showPressed("large", layout.large);
    showPressed("sound-lanes", layout.sound);
  };
  const see = editor.commands.group("See", { looks: true });
  see("large", "Large picture", ["Shift+M"], () => change({ large: !layout.large, sound: layout.large, height: null }));
  see("sound-lanes", "Show or hide the sound and words", ["Alt+S"], () => change({ sound: !layout.sound }));
  change({});
  for (const panel of document.querySelectorAll("details")) keepFolded(panel);

  /** @param {number} height */
  const resize = (height) => change({ height: clamp(height, 1, innerHeight) });
  const announce = () => (divider.ariaValueNow = Math.round((100 * timeline.offsetHeight) / innerHeight));
  new ResizeObserver(announce).observe(timeline);
  divider.addEventListener("pointerdown", (/** @type {PointerEvent} */ event) => {
    event.preventDefault();
    drag(event, ({ clientY }) => resize(innerHeight - clientY));
  });
  divider.addEventListener("keydown", (/** @type {KeyboardEvent} */ { key }) => {
    if (key === "ArrowUp" || key === "ArrowDown") resize(timeline.offsetHeight + (key === "ArrowUp" ? 24 : -24));
  });
}
