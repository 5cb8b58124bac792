/** Keys that waited their turn, and find that a key before them has opened a box to type in. */

export const FIELDS = "textarea, input:not([type=range], [type=checkbox], [type=radio])";

export function focusedField() {
  const element = document.activeElement;
  return element?.matches(FIELDS) ? /** @type {HTMLInputElement} */ (element) : null;
}

/** @param {KeyboardEvent} event */
export const isText = ({ key, ctrlKey, metaKey }) =>
  !ctrlKey && !metaKey && (key.length === 1 || key === "Enter" || key === "Backspace");

/** @param {HTMLInputElement} field @param {KeyboardEvent} event */
export function typeInto(field, event) {
  const { key } = event;
  field.dispatchEvent(new KeyboardEvent("keydown", { key }));
  if (key === "Escape") return field.closest("dialog")?.close();
  if (!isText(event)) return;
  if (key === "Enter") return field.form?.requestSubmit(field.form.querySelector("button"));
  const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
  if (key === "Backspace") field.setRangeText("", start === end ? Math.max(0, start - 1) : start, end, "end");
  else field.setRangeText(key, start, end, "end");
  field.dispatchEvent(new Event("input"));
}
