// The add-clips page: a row for each clip that was chosen, sent one after another.

import { dropped, intoClips, picked, suffixOf } from "./choosing.js";
import { send } from "./sending.js";

/** @param {string} selector @param {ParentNode} within @returns {any} */
const find = (selector, within = document) => within.querySelector(selector);
const rules = JSON.parse(find("#rules").textContent);
const server = { ...rules, token: find("#chosen [name=csrfmiddlewaretoken]").value };

/** @param {number} bytes */
const inUnits = (bytes) => (bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`);
/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

class Row {
  /** @type {"waiting" | "sending" | "added" | "failed"} */
  state = "waiting";
  sent = 0;

  /** @param {import("./choosing.js").Choice} choice */
  constructor(choice) {
    this.choice = choice;
    this.size = choice.files.reduce((sum, file) => sum + file.size, 0);
    this.element = find("#row").content.firstElementChild.cloneNode(true);
    this.subject = find("input", this.element);
    this.subject.value = choice.folder || find("#loose-subject").value;
    this.subject.ariaLabel = `Subject of ${choice.name}`;
    find("progress", this.element).ariaLabel = choice.name;
    find("th", this.element).textContent = choice.name;
    find(".kinds", this.element).textContent = choice.files.map((file) => file.name.slice(choice.name.length + 1)).join(", ");
    find(".number", this.element).textContent = inUnits(this.size);
    find("button", this.element).addEventListener("click", () => remove(this));
    this.show("waiting", "Ready");
  }

  /** @param {Row["state"]} state @param {string} text */
  show(state, text) {
    this.state = state;
    const className = { added: "good", failed: "bad", waiting: "muted", sending: "" }[state];
    Object.assign(find("span", this.element), { textContent: text, className });
    Object.assign(find("progress", this.element), { hidden: state !== "sending", value: this.sent / (this.size || 1) });
    this.subject.disabled = find("button", this.element).hidden = state === "sending" || state === "added";
  }

  async add() {
    const notes = [];
    let before = 0;
    for (const file of this.choice.files) {
      const target = { subject: this.subject.value, name: this.choice.name + suffixOf(file) };
      try {
        const { url, note } = await send(server, target, file, (bytes, step) => this.report(before + bytes, step));
        find("th", this.element).replaceChildren(Object.assign(document.createElement("a"), { href: url, textContent: this.choice.name }));
        notes.push(note);
      } catch (error) {
        const what = before ? `The video is in, but not ${file.name}.` : "Not added.";
        return this.show("failed", `${what} ${/** @type {Error} */ (error).message}`);
      }
      before += file.size;
    }
    this.show("added", ["Added.", ...new Set(notes)].join(" "));
    if (notes.some(Boolean)) find("span", this.element).className = "warn";
  }

  /** @param {number} bytes @param {string} step */
  report(bytes, step) {
    this.sent = bytes;
    this.show("sending", `${step}…`);
    refresh();
  }
}

/** @type {Map<string, Row>} */
const rows = new Map();
let busy = false;

/** @param {...Row["state"]} states */
const rowsThatAre = (...states) => [...rows.values()].filter((row) => states.includes(row.state));

function refresh() {
  const all = [...rows.values()];
  const [waiting, added, failed] = [rowsThatAre("waiting"), rowsThatAre("added"), rowsThatAre("failed")];
  const total = all.reduce((sum, row) => sum + row.size, 0);
  const done = all.reduce((sum, row) => sum + (row.state === "sending" ? row.sent : row.state === "waiting" ? 0 : row.size), 0);
  const outcome = `${added.length} of ${counted(all.length, "clip")} added${failed.length ? `, ${failed.length} refused` : ""}.`;
  const advice = busy ? "Keep this page open." : added.length ? "You can code them now." : "";
  const summary = busy || waiting.length < all.length ? `${outcome} ${advice}` : `${counted(all.length, "clip")}, ${inUnits(total)}`;
  if (find("#summary").textContent !== summary) find("#summary").textContent = summary;
  find("#chosen").hidden = !all.length;
  find("#loose").hidden = busy || waiting.every((row) => row.choice.folder);
  find("#see").hidden = busy || !added.length || waiting.length > 0;
  Object.assign(find("#overall"), { hidden: !busy, value: done / (total || 1) });
  Object.assign(find("#add"), {
    hidden: busy || added.length === all.length,
    className: waiting.length ? "primary" : "",
    textContent: waiting.length ? `Add ${counted(waiting.length + failed.length, "clip")}` : "Try again",
  });
}

/** @param {Row} row */
function remove(row) {
  rows.delete(row.choice.key);
  row.element.remove();
  refresh();
}

/** @param {import("./choosing.js").Found[]} found */
function choose(found) {
  const { choices, others } = intoClips(found, rules);
  for (const choice of choices) {
    const earlier = rows.get(choice.key);
    if (earlier?.state === "sending") continue;
    const row = new Row(choice);
    if (earlier) earlier.element.replaceWith(row.element);
    else find("#rows").append(row.element);
    rows.set(choice.key, row);
  }
  const named = others.slice(0, 8).join(", ") + (others.length > 8 ? ` and ${others.length - 8} more` : "");
  const textContent = others.length ? `Left out, as they are not videos, TextGrids or transcripts: ${named}.` : "No files were found there.";
  Object.assign(find("#passed-over"), { textContent, hidden: !others.length && choices.length > 0 });
  refresh();
}

async function addAll() {
  busy = true;
  find("#unfinished")?.remove();
  for (const row of rowsThatAre("waiting", "failed")) {
    if (rows.get(row.choice.key) === row) await row.add();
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

find("#loose-subject").addEventListener("input", () => {
  for (const row of rowsThatAre("waiting", "failed")) {
    if (!row.choice.folder) row.subject.value = find("#loose-subject").value;
  }
});

find("#chosen").addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  if (!busy) addAll();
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
