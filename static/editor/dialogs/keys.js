/**
 * @import { Editor } from "../editor.js"
 * @import { Command } from "../commands/registry.js"
 */
import { send } from "../api.js";
import { keyName, keyText } from "../commands/keys.js";
import { fill, h } from "../dom.js";
import { openDialog } from "./dialog.js";

/** Every command with its keys. One can be searched for, run, or given another key. @param {Editor} editor */
export function showKeys(editor) {
  const { commands } = editor;
  const search = h("input", {
    type: "search",
    autofocus: true,
    placeholder: "Search",
    "aria-label": "Search the commands",
    oninput: () => list(),
  });
  const status = h("span", { class: "muted", role: "status" }, "Choose a command to run it, or a key to change it.");
  const groups = h("div", { class: "key-groups" });
  const matching = () =>
    [...commands.all.values()].filter(({ title }) => title.toLowerCase().includes(search.value.toLowerCase()));

  /** @param {Command | undefined} command */
  const run = async (command) => {
    dialog.close();
    await commands.run(command?.id ?? "");
    command?.release?.();
  };
  /** @param {Record<string, string>} keys @param {string} outcome */
  const save = async (keys, outcome) => {
    try {
      commands.chosen = (await send("PUT", `/api/editor/keys/`, { keys })).keys;
      status.textContent = outcome;
    } catch (error) {
      status.textContent = /** @type {Error} */ (error).message;
    }
    editor.emit("keys");
    list();
  };
  /** @param {Command} command @param {HTMLElement} button */
  const rebind = (command, button) => {
    fill(button, "Press a key…");
    button.onblur = () => fill(button, ...keysOf(command));
    button.onkeydown = async (event) => {
      const key = keyName(event);
      if (!key || key === "Tab") return;
      event.preventDefault();
      const losers = [...commands.all.values()].filter(
        (other) => other !== command && commands.keysOf(other.id).includes(key),
      );
      const others = Object.entries(commands.chosen).filter(([, chosen]) => chosen !== key);
      const taken = losers.length ? ` It was the key of “${losers[0].title}”.` : "";
      if (key === "Escape") list();
      else
        await save(
          { ...Object.fromEntries(others), [command.id]: key },
          `${keyText(key)} is now “${command.title}”.${taken}`,
        );
      /** @type {HTMLElement | null} */ (groups.querySelector(`[data-key-of="${command.id}"]`))?.focus();
    };
  };
  /** @param {Command} command */
  const keysOf = (command) =>
    commands.keysOf(command.id).length ? [h("kbd", {}, commands.keyLabel(command.id))] : ["Set key"];
  /** @param {Command} command */
  const row = (command) => {
    const title = `Change the key (${commands.keysOf(command.id).map(keyText).join(" or ") || "none"})`;
    const key = h(
      "button",
      { type: "button", class: "key", title, "data-key-of": command.id, onclick: () => rebind(command, key) },
      ...keysOf(command),
    );
    return h("li", {}, h("button", { type: "button", onclick: () => run(command) }, command.title), key);
  };
  const list = () => {
    const sections = [...Map.groupBy(matching(), ({ group }) => group)];
    fill(
      groups,
      ...sections.map(([name, members]) => h("section", {}, h("h3", {}, name), h("ul", {}, ...members.map(row)))),
    );
  };

  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter") event.preventDefault();
    if (event.key === "Enter" && search.value) run(matching()[0]);
  });
  list();
  const reset = h(
    "button",
    { type: "button", onclick: () => save({}, "All keys are as they were at first.") },
    "Reset my keys",
  );
  const dialog = openDialog(
    "Keys",
    [h("div", { class: "key-search" }, search, status, reset), groups],
    {},
    { kind: "widest", close: "Close" },
  );
}
