// Marking trials on a recording's timeline. The paused picture is a still from the server, so it is exact.

import { placeIn } from "./editor/address.js";
import { request } from "./editor/api.js";
import { Clock } from "./editor/clock.js";
import { byId, drag, pointIn } from "./editor/dom.js";
import { keepWanting, Stream } from "./editor/picture/stream.js";

const DRAG_PIXELS = 4;

const { clip, lead, sound } = byId("marking").dataset;
const api = `/api/clips/${clip}/`;
const clock = new Clock(new Float64Array(await (await request(`${api}clock/`)).arrayBuffer()));
/** @type {HTMLImageElement} */
const still = byId("still");
/** @type {HTMLVideoElement} */
const video = byId("video");
const stream = new Stream(video, api, clock, { proxy_lead: Number(lead), has_sound: sound !== undefined }, (error) => {
  goTo(frame);
  byId("where").textContent = `The recording cannot be played. ${error.message}`;
});
const [first, last, slider, timeline] = ["id_first", "id_last", "frame", "timeline"].map(byId);
let frame = 0;

const percent = (/** @type {number} */ frames) => `${(100 * frames) / clock.count}%`;

/** @param {number} to */
function place(to) {
  frame = clock.limit(to);
  slider.value = frame;
  byId("playhead").style.left = percent(frame + 0.5);
  byId("where").textContent = `Frame ${frame}, at ${clock.edges[frame].toFixed(2)} s`;
}

/** One still is fetched at a time, so a drag skips those that it has passed. */
function fetchStill() {
  const url = `${api}frames/${frame}.jpg?width=960`;
  if (still.getAttribute("src") === url) still.dataset.frame = String(frame);
  else if (still.complete) still.src = url;
}

/** @param {boolean} playing */
function showVideo(playing) {
  if (!playing) video.pause();
  [still.hidden, video.hidden] = [playing, !playing];
  byId("play").textContent = playing ? "Pause" : "Play";
}

/** @param {number} to */
function goTo(to) {
  showVideo(false);
  place(to);
  fetchStill();
}

function playOrPause() {
  if (!video.hidden) return goTo(frame);
  showVideo(true);
  stream.playFrom(frame).catch(() => video.hidden || goTo(frame));
  const follow = () => {
    if (video.hidden) return;
    place(clock.frameAt(video.currentTime - Number(lead)));
    requestAnimationFrame(follow);
  };
  follow();
}

function showMarked() {
  const [from, to] = [first.value || last.value, last.value || first.value].map((value) => clock.limit(Number(value)));
  byId("marked").hidden = !(first.value || last.value) || to < from;
  Object.assign(byId("marked").style, { left: percent(from), width: percent(to + 1 - from) });
}

/** @param {HTMLInputElement} field */
function mark(field) {
  field.value = String(frame);
  showMarked();
}

const frameAt = (/** @type {PointerEvent} */ event) =>
  clock.limit(Math.floor((pointIn(event, timeline)[0] / timeline.clientWidth) * clock.count));

timeline.addEventListener("pointerdown", (/** @type {PointerEvent} */ press) => {
  const from = frameAt(press);
  goTo(from);
  drag(press, (event) => {
    if (Math.abs(event.clientX - press.clientX) < DRAG_PIXELS) return;
    goTo(frameAt(event));
    [first.value, last.value] = [Math.min(from, frame), Math.max(from, frame)];
    showMarked();
  });
});

addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input:not([type=range])")) return;
  if (target.matches("button, a") && ["Space", "Enter"].includes(event.code)) return;
  const step = event.shiftKey ? Math.round(clock.rate) : 1;
  const action = {
    ArrowLeft: () => goTo(frame - step),
    ArrowRight: () => goTo(frame + step),
    KeyI: () => mark(first),
    KeyO: () => mark(last),
    Space: playOrPause,
    Enter: () => byId("mark").requestSubmit(),
  }[event.code];
  if (!action) return;
  event.preventDefault();
  action();
});

still.addEventListener("load", fetchStill);
video.addEventListener("ended", () => goTo(clock.count - 1));
slider.addEventListener("input", () => goTo(Number(slider.value)));
byId("play").addEventListener("click", playOrPause);
byId("mark-first").addEventListener("click", () => mark(first));
byId("mark-last").addEventListener("click", () => mark(last));
for (const field of [first, last]) {
  field.addEventListener("input", () => {
    goTo(Number(field.value));
    showMarked();
  });
}
goTo(placeIn(location.href).frame || Number(first.value));
showMarked();
keepWanting(api, () => frame);
