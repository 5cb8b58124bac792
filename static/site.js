// What the pages need beyond htmx. Elements ask for it with data attributes.

import { refresh } from "./refreshing.js";

const TOAST_MS = 8000;
// If the browser is stopped before the answer comes, the page hears nothing of it.
const RESEND_MS = 30000;
let toastTimer = 0;

/** @param {string} text */
function toast(text) {
  const element = /** @type {HTMLElement} */ (document.getElementById("toast"));
  element.textContent = text;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), TOAST_MS);
}

/** The Clipboard API is absent on plain http. @param {string} text */
function copy(text) {
  const field = document.body.appendChild(document.createElement("textarea"));
  field.value = text;
  field.select();
  document.execCommand("copy");
  field.remove();
}

/** Tick exactly the boxes that the button's value lists. @param {HTMLButtonElement} button */
function tick(button) {
  const values = button.value.split(" ");
  for (const box of button.form?.querySelectorAll("input") ?? []) {
    if (box.name === button.dataset.tick) box.checked = values.includes(box.value);
  }
}

/** @param {HTMLButtonElement} button */
const posts = (button) => button.hasAttribute("hx-post") || (button.type === "submit" && button.form?.method === "post");

// The second half of a double click may land on the next page, or on the button that took this one's place.
document.addEventListener(
  "click",
  (event) => {
    const button = /** @type {Element} */ (event.target).closest("button");
    if (event.detail < 2 || !button || !posts(button)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** The forms that wait for their answer. @type {Set<HTMLFormElement>} */
const sent = new Set();

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || form.method !== "post") return;
  if (sent.has(form)) return event.preventDefault();
  sent.add(form);
  setTimeout(() => sent.delete(form), RESEND_MS);
});

// Going back shows the page as it was left.
window.addEventListener("pageshow", () => sent.clear());

document.addEventListener("job-ended", refresh);

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (!button) return;
  const { confirm: question, copy: text, tick: name, back } = button.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (name) tick(button);
  if (back !== undefined) history.back();
  if (text) {
    copy(text);
    button.textContent = "Copied";
  }
});

/** @param {string} name @param {(xhr: XMLHttpRequest, event: Event) => void} handler */
function onHtmx(name, handler) {
  document.addEventListener(name, (event) => handler(/** @type {CustomEvent} */ (event).detail.xhr, event));
}

/** Polling elements are marked data-quiet: they try again by themselves. @param {Event} event */
const isQuiet = (event) => /** @type {Element} */ (event.target).hasAttribute("data-quiet");

onHtmx("htmx:responseError", (xhr, event) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  if (!isQuiet(event)) toast(explained ? xhr.responseText : "That did not work. Reload the page and try again.");
});

onHtmx("htmx:sendError", (_, event) => {
  if (!isQuiet(event)) toast("facslab cannot be reached. Is it still running?");
});

// An expired login answers with the login page, which must not be swapped into a part of this one.
onHtmx("htmx:beforeSwap", (xhr, event) => {
  if (!xhr.responseURL.includes("/accounts/login/")) return;
  event.preventDefault();
  if (!isQuiet(event)) location.reload();
});
