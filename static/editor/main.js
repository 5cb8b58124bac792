import { get, request } from "./api.js";
import { readColors } from "./colors.js";
import { addCodingCommands } from "./commands/coding.js";
import { addMovingCommands } from "./commands/moving.js";
import { addSeeingCommands } from "./commands/seeing.js";
import { addSessionCommands } from "./commands/session.js";
import { addSuggestionCommands } from "./commands/suggestions.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { openClip } from "./opening.js";
import { addDivider, addTransport, addViewControls } from "./panels/controls.js";
import { addInspector } from "./panels/inspector.js";
import { addPasses } from "./panels/passes.js";
import { addStanding } from "./panels/standing.js";
import { FIRST_WIDTH, stillsUrl } from "./picture/stills.js";
import { addAuLanes } from "./timeline/aus.js";
import { addOverview } from "./timeline/overview.js";
import { addRuler } from "./timeline/ruler.js";
import { addSoundLanes } from "./timeline/sound.js";
import { addSpeechLanes } from "./timeline/speech.js";

const PARTS = [
  ...[addCodingCommands, addSuggestionCommands, addMovingCommands, addSeeingCommands, addSessionCommands],
  ...[addOverview, addRuler, addSoundLanes, addSpeechLanes, addAuLanes],
  ...[addTransport, addViewControls, addDivider, addInspector, addStanding, addPasses],
];
const FIRST_SECONDS_SHOWN = 10;
const NEXT_CLIP_DELAY_MS = 2000;

/** `#frame=N&au=25` names a place in the clip. @param {Editor} editor */
function goToAddress(editor) {
  const place = new URLSearchParams(location.hash.slice(1));
  if (editor.aus.includes(place.get("au") ?? "")) editor.focusLane(place.get("au") ?? "");
  return editor.goTo(Number.parseInt(place.get("frame") ?? "") || 0);
}

/** Keep the frame in the address, so that a reload or a copied link comes back to it. @param {Editor} editor */
function followInAddress(editor) {
  let timer = 0;
  editor.on("frame", () => {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", `#frame=${editor.frame}`), 400);
  });
  addEventListener("hashchange", () => goToAddress(editor));
}

/** @param {Editor} editor */
async function installExtensions(editor) {
  const loading = Object.entries(editor.opening.extensions).map(([name, data]) => ({
    data,
    module: import(`./extensions/${name}.js`),
  }));
  for (const { data, module } of loading)
    await editor.commands.attempt(async () => (await module).default(editor, data));
}

/** Have the browser fetch the next clip's first frame. Opening it would start its coding. @param {Editor} editor */
function prefetchNextClip({ opening }) {
  if (!opening.next) return;
  const api = `/api/clips/${opening.next.id}/`;
  for (const url of [`${api}clock/`, stillsUrl(api, 0, 1, FIRST_WIDTH)])
    request(url).then(
      (response) => response.blob(),
      () => {},
    );
}

async function start() {
  const editor = new Editor(...(await openClip(`/api/clips/${document.body.dataset.clip}/`)));
  const { commands, coding, footage, timeline } = editor;
  for (const add of PARTS) add(editor);
  timeline.viewport.set(editor.clock.start, FIRST_SECONDS_SHOWN);
  editor.on("keys", () => commands.labelButtons());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    editor.colors = readColors(editor.opening.aus);
    editor.emit("colors");
  });
  for (const event of ["labels", "notes", "player", "view", "keys"]) editor.emit(event);
  commands.listen();
  followInAddress(editor);
  Object.assign(window, { editor });

  await goToAddress(editor);
  commands.attempt(async () => (await coding?.recover()) && editor.say("Edits from a closed tab have now been saved."));
  const speech = commands.attempt(async () => editor.setSpeech(await get(`${footage.api}speech/`)));
  await Promise.all([speech, footage.watch(), installExtensions(editor)]);
  editor.emit("keys");
  document.body.dataset.ready = "";
  setTimeout(() => prefetchNextClip(editor), NEXT_CLIP_DELAY_MS);
}

start().catch((error) => {
  byId("message").textContent = `The clip cannot be opened. ${error.message}`;
  throw error;
});
