/** @import { Editor } from "./editor.js" */

const REST_MS = 400;

/** `#frame=N&au=25&view=mouth` names a place in the clip. @param {string} url */
export function placeIn(url) {
  const place = new URLSearchParams(new URL(url).hash.slice(1));
  return { frame: Number.parseInt(place.get("frame") ?? ""), au: place.get("au") ?? "", view: place.get("view") };
}

/** Go where the address says, and keep it in step, so that a reload or a copied link comes back here.
 * @param {Editor} editor */
export function followAddress(editor) {
  /** A view has to wait for the tracked face. @type {string | null} */
  let wanted = null;
  const takeView = () => {
    const view = wanted;
    if (!view || !editor.footage.poses) return;
    wanted = null;
    if (view === "frame" || Object.hasOwn(editor.footage.media.views, view)) editor.setView(view);
  };
  const go = () => {
    const { frame, au, view } = placeIn(location.href);
    if (editor.aus.includes(au)) editor.focusLane(au);
    wanted = view;
    takeView();
    return editor.goTo(Number.isNaN(frame) ? editor.frame : frame);
  };
  /** @param {string} hash */
  const write = (hash) =>
    hash !== location.hash && history.replaceState(null, "", location.pathname + location.search + hash);
  let timer = 0;
  const update = () => {
    // Browsers limit how often the address changes. A stale one would make a link to that frame do nothing.
    if (placeIn(location.href).frame !== editor.target) write("");
    clearTimeout(timer);
    timer = setTimeout(() => write(`#frame=${editor.target}${viewPart("&", wanted ?? editor.lens.view)}`), REST_MS);
  };
  editor.on("view", takeView);
  addEventListener("popstate", go);
  const arrived = go();
  for (const event of ["frame", "view"]) editor.on(event, update);
  return arrived;
}

/** Open another clip in the present view. @param {Editor} editor @param {string} url */
export function leaveFor(editor, url) {
  location.assign(url + viewPart("#", editor.lens.view));
}

/** @param {string} joint @param {string} view */
const viewPart = (joint, view) => (view === "frame" ? "" : `${joint}view=${view}`);
