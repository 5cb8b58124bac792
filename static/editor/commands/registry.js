/**
 * Everything that the editor does is a command: it has keys, a line in the list of keys, and maybe a button.
 *
 * @typedef {object} Command
 * @property {string} id
 * @property {string} title
 * @property {string} group
 * @property {string[]} keys the defaults
 * @property {() => unknown} run
 * @property {() => boolean} [when]
 * @property {() => void} [release] runs when the key comes up
 * @property {boolean} [repeats] runs again while the key is held
 * @property {boolean} [insists] its keys are the study's choice, and are taken from other commands' defaults
 * @property {boolean} [looks] changes no labels, and so need not wait for a frame that is stuck
 *
 * @typedef {{action: () => void, looks: boolean, key?: string, releases?: boolean}} Turn
 * @typedef {{awaited: Promise<void> | null, stalled: boolean, stopWaiting: () => Promise<void>}} Waiter
 */
import { afterPaint, h } from "../dom.js";
import { keyName, keyText } from "./keys.js";
import { FIELDS, focusedField, isText, typeInto } from "./typing.js";

const MAX_WAITING = 6;

/** The keys that a focused control needs for itself. @param {Element} target @param {string} key */
function belongsToControl(target, key) {
  if (target.closest(`dialog, ${FIELDS}`)) return true;
  if (key === "Escape" && document.querySelector(":popover-open")) return true;
  if (target.matches("select, [type=range], [role=separator]") && key.startsWith("Arrow")) return true;
  return target.matches("button, a, summary, select, input") && ["Enter", "Space"].includes(key);
}

export class Commands {
  /** @param {Record<string, string>} chosen the user's own key for each command's id
   * @param {Waiter} waiter knows what keys must wait for
   * @param {(error: Error) => void} report */
  constructor(chosen, waiter, report) {
    this.chosen = chosen;
    this.waiter = waiter;
    /** @type {Turn[]} */
    this.waiting = [];
    this.draining = false;
    /** Whether the last key's effect has yet to reach the screen. */
    this.unpainted = false;
    this.report = report;
    /** @type {Map<string, Command>} */
    this.all = new Map();
    /** By physical key, since the modifiers may come up first. @type {Map<string, Command>} */
    this.held = new Map();
  }

  busy() {
    return this.waiter.awaited;
  }

  /** @param {Command} command */
  add(command) {
    this.all.set(command.id, command);
  }

  /** A function that adds commands to one group. @param {string} group @param {Partial<Command>} [shared]
   * @returns {(id: string, title: string, keys: string[], run: () => unknown) => void} */
  group(group, shared) {
    return (id, title, keys, run) => this.add({ id, title, keys, run, group, ...shared });
  }

  /** A key that the user chose for one command is taken from the others. @param {string} id */
  keysOf(id) {
    if (id in this.chosen) return [this.chosen[id]];
    const taken = Object.entries(this.chosen).flatMap(([other, key]) => (this.all.has(other) ? [key] : []));
    const command = this.all.get(id);
    for (const other of command?.insists ? [] : this.all.values())
      if (other.insists && !(other.id in this.chosen)) taken.push(...other.keys);
    return command?.keys.filter((key) => !taken.includes(key)) ?? [];
  }

  /** @param {string} id */
  keyLabel(id) {
    return keyText(this.keysOf(id)[0] ?? "");
  }

  /** @param {string} id */
  async run(id) {
    const command = this.all.get(id);
    if (command && (command.when?.() ?? true)) await this.attempt(() => command.run());
  }

  /** Tell the coder if it fails. @param {() => unknown} action */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.report(/** @type {Error} */ (error));
    }
  }

  /** @param {string} id @param {string} text */
  button(id, text) {
    return h("button", { type: "button", "data-command": id }, text, h("kbd", {}, this.keyLabel(id)));
  }

  /** Show the present keys on the buttons. */
  labelButtons() {
    for (const button of document.querySelectorAll("button")) {
      const command = this.all.get(button.dataset.command ?? "");
      if (!command) continue;
      const key = this.keyLabel(command.id);
      button.title = key ? `${command.title} (${key})` : command.title;
      button.querySelector("kbd")?.replaceChildren(key);
    }
  }

  listen() {
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", (event) => this.lift(event.code));
    addEventListener("blur", () => [...this.held.keys()].forEach((code) => this.lift(code)));
    addEventListener("click", (event) => {
      const control = /** @type {HTMLElement} */ (event.target).closest("button, summary, [type=range]");
      if (!(control instanceof HTMLElement)) return;
      // After a mouse click, Space and the arrows must go on driving the picture.
      if (event.detail && !control.closest("dialog")) control.blur();
      const id = control.dataset.command;
      if (id) this.inTurn(() => this.run(id));
    });
  }

  /** @param {string} key */
  commandFor(key) {
    return [...this.all.values()].findLast(
      ({ id, keys, when }) =>
        (id in this.chosen || keys.includes(key)) && this.keysOf(id).includes(key) && (when?.() ?? true),
    );
  }

  /** @param {KeyboardEvent} event */
  async press(event) {
    const key = keyName(event);
    if (document.querySelector("dialog[open]") || belongsToControl(/** @type {Element} */ (event.target), key)) return;
    const command = this.commandFor(key);
    if (!command && !(this.waiting.length && isText(event))) return;
    event.preventDefault();
    if (event.repeat && (!command?.repeats || this.waiting.length > MAX_WAITING)) return;
    if (command) this.held.set(event.code, command);
    const turn = { key, looks: !!command?.looks, action: () => this.deliver(event, key) };
    if (this.waiter.stalled && !event.repeat) {
      if (key === "Escape") return this.waiter.stopWaiting();
      if ([turn, ...this.waiting].every(({ looks }) => looks)) await this.waiter.stopWaiting();
    }
    this.take(turn, event.repeat && this.unpainted);
    this.unpainted = true;
    afterPaint().then(() => (this.unpainted = false));
  }

  /** What a key means is settled at its turn, since the keys before it may open a box or change the lane.
   * @param {KeyboardEvent} event @param {string} key */
  deliver(event, key) {
    const field = focusedField();
    if (field) typeInto(field, event);
    else if (!document.querySelector("dialog[open]")) this.run(this.commandFor(key)?.id ?? "");
  }

  /** @param {() => void} action */
  inTurn(action) {
    this.take({ action, looks: false });
  }

  /** Keys wait for the picture, so that no frame is skipped and no label lands on a frame that was not drawn.
   * @param {Turn} turn */
  async take(turn, mustWait = false) {
    if (!mustWait && !this.draining && !this.busy()) return turn.action();
    this.waiting.push(turn);
    if (this.draining) return;
    this.draining = true;
    for (let last; this.waiting.length; last = this.waiting.shift()) {
      // Text goes in at once, so that what is typed next comes after it.
      if (!focusedField() || last?.key === "Enter") {
        await this.busy();
        await afterPaint();
      }
      this.attempt(() => this.waiting[0]?.action());
    }
    this.draining = false;
  }

  /** The frame that they waited for will not come. @returns {boolean} whether any would have changed labels */
  dropWaiting() {
    const changing = this.waiting.some(({ looks }) => !looks);
    this.waiting = this.waiting.filter(({ releases }) => releases);
    return changing;
  }

  /** @param {string} code */
  lift(code) {
    const action = this.held.get(code)?.release;
    if (action) this.take({ action, looks: true, releases: true });
    this.held.delete(code);
  }
}
