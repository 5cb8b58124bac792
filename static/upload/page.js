// The add-clips page: a row for each recording that was chosen, sent one after another.

import { dropped, fileAway, picked } from "./choosing.js";
import { Row, counted, find, inUnits } from "./row.js";

const server = { ...JSON.parse(find("#rules").textContent), token: find("#chosen [name=csrfmiddlewaretoken]").value };
/** The files that have not been added yet, by path. @type {Map<string, File>} */
const chosen = new Map();
/** @type {Row[]} */
let rows = [];
let busy = false;
let estimate = "";
let filing = Promise.resolve();

/** @param {...Row["state"]} states */
const rowsThatAre = (...states) => rows.filter((row) => states.includes(row.state));
/** @param {string[]} names */
const options = (...names) => Object.fromEntries(names.map((name) => [name, find(`#chosen [name=${name}]`).value]));

function refresh() {
  const [waiting, added, failed] = [rowsThatAre("waiting"), rowsThatAre("added"), rowsThatAre("failed")];
  const total = rows.reduce((sum, row) => sum + row.size, 0);
  const done = rows.reduce((sum, row) => sum + (row.state === "sending" ? row.sent : row.state === "waiting" ? 0 : row.size), 0);
  const outcome = `${added.length} of ${counted(rows.length, "clip")} added${failed.length ? `, ${failed.length} refused` : ""}.`;
  const advice = busy ? "Keep this page open." : added.length ? "You can code them now." : "";
  const subjects = new Set(rows.map((row) => row.subject.value).filter(Boolean)).size;
  const plan = `${counted(rows.length, "clip")} of ${counted(subjects, "subject")}, ${inUnits(total)}. ${estimate}`;
  const summary = busy || waiting.length < rows.length ? `${outcome} ${advice}` : plan;
  if (find("#summary").textContent !== summary) find("#summary").textContent = summary;
  const open = [...waiting, ...failed];
  const hasPictures = open.some((row) => row.filed.are_pictures);
  find("#chosen").hidden = !rows.length;
  find("#options").hidden = busy || !open.length;
  find("#loose").hidden = open.every((row) => row.filed.subject);
  find("#rate").hidden = !hasPictures;
  find("#rate input").required = hasPictures;
  find("#see").hidden = busy || !added.length || waiting.length > 0;
  Object.assign(find("#overall"), { hidden: !busy, value: done / (total || 1) });
  Object.assign(find("#add"), {
    hidden: busy || added.length === rows.length,
    className: waiting.length ? "primary" : "",
    textContent: waiting.length ? `Add ${counted(open.length, "clip")}` : "Try again",
  });
}

/** @param {Row} row */
function remove(row) {
  for (const path of row.paths) chosen.delete(path);
  rows = rows.filter((other) => other !== row);
  row.element.remove();
  estimate = "";
  refresh();
}

/** @param {import("./choosing.js").Filing} answer */
function show(answer) {
  const earlier = new Map(rowsThatAre("waiting", "failed").map((row) => [row.paths[0], row]));
  rows = rowsThatAre("added");
  for (const filed of answer.recordings.filter(({ files, beside }) => chosen.has([...files, ...beside][0]))) {
    const row = new Row(filed, chosen);
    const before = earlier.get(row.paths[0]);
    if (!filed.subject) row.subject.value = find("#loose input").value;
    if (before) row.keepTyping(before);
    find("button", row.element).addEventListener("click", () => remove(row));
    rows.push(row);
  }
  find("#rows").replaceChildren(...rows.map((row) => row.element));
  const leftOut = Object.entries(answer.left_out);
  const list = document.createDocumentFragment();
  for (const [path, why] of leftOut) list.append(Object.assign(document.createElement("li"), { textContent: `${path}: ${why}` }));
  find("#passed-over ul").replaceChildren(list);
  find("#passed-over summary").textContent = `Left out: ${counted(leftOut.length, "file")}`;
  Object.assign(find("#passed-over"), { hidden: !leftOut.length, open: leftOut.length <= 5 || !rows.length });
  estimate = answer.estimate;
}

/** @param {string} textContent */
const complain = (textContent) => Object.assign(find("#problem"), { textContent, hidden: !textContent });

// One after another, so that an old answer never replaces a newer one, or a row that is being sent.
function fileAgain() {
  filing = filing.then(async () => {
    try {
      show(await fileAway(server, chosen, options("names")));
      complain("");
    } catch (error) {
      complain(/** @type {Error} */ (error).message);
    }
    refresh();
  });
}

/** @param {import("./choosing.js").Found[]} found */
function choose(found) {
  if (!found.length) return complain("No files were found there.");
  for (const { file, path } of found) chosen.set(path, file);
  return fileAgain();
}

async function addAll() {
  find("#unfinished")?.remove();
  for (const row of rowsThatAre("waiting", "failed")) {
    if (rows.includes(row)) await row.add(server, options("picture_rate", "sound_track", "sound_channel"), refresh);
    if (row.state === "added") for (const path of row.paths) chosen.delete(path);
  }
  busy = false;
  refresh();
}

for (const input of [find("#files"), find("#folder")]) {
  input.addEventListener("change", () => {
    choose(picked(input.files));
    input.value = "";
  });
}

find("#chosen [name=names]").addEventListener("change", fileAgain);
find("#loose input").addEventListener("input", () => {
  for (const row of rowsThatAre("waiting", "failed")) {
    if (!row.filed.subject) row.subject.value = find("#loose input").value;
  }
});
find("#chosen").addEventListener("input", refresh);

// Enter in the pattern shows the new filing. It must not send what has not been seen yet.
find("#chosen [name=names]").addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  fileAgain();
});

find("#chosen").addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  if (!busy) filing = filing.then(addAll);
  busy = true;
  refresh();
});

// The whole page takes a drop: one that missed would replace the page with the video.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  find("#drop").classList.add("over");
});
document.addEventListener("dragleave", () => find("#drop").classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  find("#drop").classList.remove("over");
  if (event.dataTransfer) choose(await dropped(event.dataTransfer));
});

addEventListener("beforeunload", (event) => busy && event.preventDefault());
