// One recording on the add-clips page, and sending it with its side files.

import { send } from "./sending.js";

/** @param {string} selector @param {ParentNode} within @returns {any} */
export const find = (selector, within = document) => within.querySelector(selector);
/** @param {number} bytes */
export const inUnits = (bytes) => (bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`);
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @param {File} file */
const suffixOf = (file) => /\.[^.]+$/.exec(file.name)?.[0] ?? ".video";
/** @param {File[]} files */
const sizeOf = (files) => files.reduce((sum, file) => sum + file.size, 0);

export class Row {
  /** @type {"waiting" | "sending" | "added" | "failed"} */
  state = "waiting";
  sent = 0;

  /** @param {import("./choosing.js").Filed} filed @param {Map<string, File>} chosen */
  constructor(filed, chosen) {
    /** @param {string[]} paths */
    const filesAt = (paths) => paths.map((path) => /** @type {File} */ (chosen.get(path)));
    const footage = [...filed.files, ...(filed.sound ? [filed.sound] : [])];
    this.filed = filed;
    this.paths = [...footage, ...filed.beside];
    this.uploads = [footage, ...filed.beside.map((path) => [path])].filter((paths) => paths.length).map(filesAt);
    this.size = sizeOf(this.uploads.flat());
    this.element = find("#row").content.firstElementChild.cloneNode(true);
    [this.subject, this.name] = this.element.querySelectorAll("input");
    Object.assign(this.subject, { value: filed.subject, defaultValue: filed.subject, ariaLabel: `Subject of ${filed.name}` });
    Object.assign(this.name, { value: filed.name, defaultValue: filed.name, ariaLabel: `Clip name of ${this.paths[0]}` });
    find("progress", this.element).ariaLabel = filed.name;
    const shown = filed.are_pictures ? filed.files.length : 1;
    const first = filed.are_pictures ? `${counted(shown, "picture")} from ${this.paths[0]}` : this.paths[0];
    find(".kinds", this.element).textContent = [first, ...filesAt(this.paths.slice(shown)).map((file) => file.name)].join(" + ");
    find(".number", this.element).textContent = inUnits(this.size);
    this.show("waiting", "Ready");
  }

  /** What was typed outlasts filing again. @param {Row} earlier */
  keepTyping(earlier) {
    for (const [field, before] of [[this.subject, earlier.subject], [this.name, earlier.name]]) {
      if (before.value !== before.defaultValue) field.value = before.value;
    }
  }

  /** @param {Row["state"]} state @param {string} text */
  show(state, text) {
    this.state = state;
    const className = { added: "good", failed: "bad", waiting: "muted", sending: "" }[state];
    Object.assign(find("span", this.element), { textContent: text, className });
    Object.assign(find("progress", this.element), { hidden: state !== "sending", value: this.sent / (this.size || 1) });
    this.subject.disabled = this.name.disabled = find("button", this.element).hidden = state === "sending" || state === "added";
  }

  /** @param {import("./sending.js").Server} server @param {Record<string, string>} options @param {() => void} changed */
  async add(server, options, changed) {
    const notes = [];
    let before = 0;
    for (const files of this.uploads) {
      const target = { subject: this.subject.value, name: this.name.value.trim() + suffixOf(files[0]), options };
      try {
        const { url, note } = await send(server, target, files, (bytes, step) => {
          this.sent = before + bytes;
          this.show("sending", `${step}…`);
          changed();
        });
        find("th", this.element).replaceChildren(Object.assign(document.createElement("a"), { href: url, textContent: this.name.value }));
        notes.push(note);
      } catch (error) {
        const what = before ? `The video is in, but not all of ${files[0].name}.` : "Not added.";
        return this.show("failed", `${what} ${/** @type {Error} */ (error).message}`);
      }
      before += sizeOf(files);
    }
    this.show("added", `Added. ${[...new Set(notes)].filter(Boolean).join("\n")}`);
    if (notes.some(Boolean)) find("span", this.element).className = "warn";
  }
}
