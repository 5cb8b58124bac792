// Bringing a page up to date without losing what was typed on it.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @param {HTMLElement} main @returns {Field[]} */
const fieldsIn = (main) => [...main.querySelectorAll("input:not([type=hidden]), textarea, select")];

/** @param {Field} field */
const isBox = (field) => field.type === "checkbox" || field.type === "radio";

/** What tells a field from the others, in this version of the page and the next. @param {Field} field */
const identity = (field) =>
  JSON.stringify([field.form?.getAttribute("action"), field.name, field.ariaLabel, isBox(field) && field.value]);

/** @param {Field} field */
function isChanged(field) {
  if (field instanceof HTMLSelectElement) {
    const options = [...field.options];
    if (field.multiple) return options.some((option) => option.selected !== option.defaultSelected);
    return field.selectedOptions[0] !== (options.find((option) => option.defaultSelected) ?? options[0]);
  }
  return isBox(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

/** A refused form shows what was typed as if it were stored, so the page lists those fields as `posted`.
 * @param {HTMLElement} main */
function typedIn(main) {
  const posted = main.dataset.posted?.split(" ") ?? [];
  return fieldsIn(main).filter(
    (field) => isChanged(field) || posted.includes(field.name) || field === document.activeElement,
  );
}

/** The fields themselves move over, since a chosen file cannot be copied. If one has no place in the new
 * page, the old page stays. @param {HTMLElement} main @param {HTMLElement} fresh */
function replaceAround(main, fresh) {
  const [fields, typed, freshFields] = [fieldsIn(main), typedIn(main), fieldsIn(fresh)];
  const [before, after] = [Map.groupBy(fields, identity), Map.groupBy(freshFields, identity)];
  const places = typed.map((field) => after.get(identity(field))?.[before.get(identity(field)).indexOf(field)]);
  if (places.includes(undefined)) return;
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const titleOf = (/** @type {HTMLDetailsElement} */ details) => details.querySelector("summary")?.firstChild?.textContent;
  const opened = [...main.querySelectorAll("details[open]")].map(titleOf);
  for (const details of fresh.querySelectorAll("details")) details.open ||= opened.includes(titleOf(details));
  const { scrollX, scrollY } = window;
  typed.forEach((field, index) => places[index].replaceWith(field));
  main.replaceChildren(...fresh.childNodes);
  window.htmx.process(main);
  focused.focus({ preventScroll: true });
  window.scrollTo(scrollX, scrollY);
}

export async function refresh() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  // Reloading the answer to a form would send the form again.
  if (!typedIn(main).length && main.dataset.posted === undefined) return location.reload();
  const response = await fetch(location.href);
  if (!response.ok) return;
  if (response.redirected) return location.assign(response.url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  replaceAround(main, document.adoptNode(/** @type {HTMLElement} */ (page.querySelector("main"))));
}
