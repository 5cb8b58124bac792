import { followAddress } from "./address.js";
import { request } from "./api.js";
import { readColors } from "./colors.js";
import { addCodingCommands } from "./commands/coding.js";
import { addMovingCommands } from "./commands/moving.js";
import { addSeeingCommands } from "./commands/seeing.js";
import { addSessionCommands } from "./commands/session.js";
import { addSuggestionCommands } from "./commands/suggestions.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { opened } from "./opening.js";
import { addTransport, addViewControls } from "./panels/controls.js";
import { addInspector } from "./panels/inspector.js";
import { addLayout } from "./panels/layout.js";
import { addPasses } from "./panels/passes.js";
import { addStanding } from "./panels/standing.js";
import { openingUrls } from "./picture/stills.js";
import { keepWanting } from "./picture/stream.js";
import { addAuLanes } from "./timeline/aus.js";
import { addOverview } from "./timeline/overview.js";
import { addRuler } from "./timeline/ruler.js";
import { addSoundLanes } from "./timeline/sound.js";
import { addSpeechLanes } from "./timeline/speech.js";

const PARTS = [
  ...[addCodingCommands, addSuggestionCommands, addMovingCommands, addSeeingCommands, addSessionCommands],
  ...[addOverview, addRuler, addSoundLanes, addSpeechLanes, addAuLanes],
  ...[addTransport, addViewControls, addInspector, addStanding, addPasses, addLayout],
];
const FIRST_SECONDS_SHOWN = 10;
const NEXT_CLIP_DELAY_MS = 2000;

/** @param {Editor} editor */
async function installExtensions(editor) {
  const loading = Object.entries(editor.opening.extensions).map(([name, data]) => ({
    data,
    module: import(`./extensions/${name}.js`),
  }));
  for (const { data, module } of loading)
    await editor.commands.attempt(async () => (await module).default(editor, data));
}

/** Into the browser's cache, where the request that needs it finds it. @param {string} url */
const fetchAhead = (url) =>
  request(url)
    .then((response) => response.blob())
    .catch(() => {});

/** Only its media: opening the next clip would start its coding. @param {Editor} editor */
async function prefetchNextClip({ opening, stills }) {
  if (!opening.next) return;
  const api = `/api/clips/${opening.next.id}/`;
  for (const url of [`${api}clock/`, ...openingUrls(api, stills.width)]) await fetchAhead(url);
  keepWanting(api, () => 0);
}

/** @param {Editor} editor @param {Editor["coding" | "speech"]} work */
const recover = (editor, work) =>
  editor.commands.attempt(
    async () => (await work?.recover()) && editor.say("Edits from a closed tab have now been saved."),
  );

async function start() {
  const editor = new Editor(...(await opened));
  const { commands, coding, speech, footage, timeline, marking } = editor;
  for (const add of PARTS) add(editor);
  timeline.viewport.set(editor.clock.start, FIRST_SECONDS_SHOWN);
  editor.on("keys", () => commands.labelButtons());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    editor.colors = readColors(editor.opening.aus);
    editor.emit("colors");
  });
  for (const event of ["labels", "notes", "player", "view", "keys", "marking"]) editor.emit(event);
  commands.listen();
  Object.assign(window, { editor });

  editor.picture.resize();
  await followAddress(editor);
  recover(editor, coding);
  const spoken = commands.attempt(() => speech.reload().then(() => void recover(editor, speech)));
  await Promise.all([spoken, footage.watch(), installExtensions(editor)]);
  for (const au of marking.events.keys()) editor.focusLane(au);
  if (marking.events.size) editor.say([...marking.events.keys()].map((au) => marking.account(au)).join(" "));
  editor.emit("keys");
  timeline.draw();
  document.body.dataset.ready = "";
  keepWanting(footage.api, () => editor.frame);
  setTimeout(() => prefetchNextClip(editor), NEXT_CLIP_DELAY_MS);
}

start().catch((error) => {
  byId("message").textContent = `The clip cannot be opened. ${error.message}`;
  throw error;
});
