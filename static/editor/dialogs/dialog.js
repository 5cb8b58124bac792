import { h } from "../dom.js";

/**
 * A modal form. It stays open, with the reason, when an action fails. Enter takes the first action.
 * @param {string} title @param {(Node | string | false)[]} content
 * @param {Record<string, () => unknown>} actions by the text of their buttons
 * @param {{kind?: string, close?: string}} [options]
 */
export function openDialog(title, content, actions, { kind = "", close = "Cancel" } = {}) {
  const problem = h("p", { class: "problem", role: "alert" });
  const buttons = Object.keys(actions).map((text, n) => h("button", { value: text, class: n ? "" : "primary" }, text));
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, close);
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const button = /** @type {HTMLButtonElement | null} */ (event.submitter);
    if (!button || form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await actions[button.value]();
      dialog.close();
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    }
    form.ariaBusy = null;
  };
  const body = h("div", { class: "dialog-body" }, ...content);
  const form = h(
    "form",
    { onsubmit },
    h("h2", {}, title),
    body,
    problem,
    h("div", { class: "dialog-actions" }, ...buttons, cancel),
  );
  const dialog = h("dialog", { class: kind, "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Ask for a line of text. `use` may take it before the dialog closes, and refuse it by throwing.
 * @param {string} title @param {{label: string, value?: string, use?: (text: string) => unknown}} field
 * @returns {Promise<string | null>} */
export function ask(title, { label, value = "", use }) {
  const input = h("input", { type: "text", value, autocomplete: "off" });
  return new Promise((resolve) => {
    const Save = async () => {
      await use?.(input.value.trim());
      resolve(input.value.trim());
    };
    openDialog(title, [h("label", {}, label, input)], { Save }).addEventListener("close", () => resolve(null));
    input.select();
  });
}
