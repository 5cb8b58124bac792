/** Build an element. An attribute named `on…` is a listener, and children that are text stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, any>} [attributes] @param {...(Node | string | false | null | undefined)} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {...(Node | string | false | null | undefined)} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

/** An element of the page's template. @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/** Leaves the page alone when nothing changes, which spares a layout.
 * @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Show whether a command's button is on. @param {string} command @param {boolean} pressed */
export function showPressed(command, pressed) {
  document.querySelector(`[data-command="${command}"]`)?.setAttribute("aria-pressed", String(pressed));
}

/** Size a canvas in CSS pixels, and get a blank context that draws in them.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function blankContext(canvas, width, height) {
  const [across, down] = [width, height].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }
  const g = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  g.reset();
  g.scale(across / width, down / height);
  return g;
}

/** Follow a pointer from its press to its release.
 * @param {PointerEvent} press @param {(event: PointerEvent) => void} move @param {(event: PointerEvent) => void} [release] */
export function drag(press, move, release) {
  const element = /** @type {HTMLElement} */ (press.currentTarget);
  const over = new AbortController();
  const { signal } = over;
  let latest = press;
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", (event) => move((latest = event)), { signal });
  const finish = () => {
    over.abort();
    release?.(latest);
  };
  element.addEventListener("lostpointercapture", finish, { signal });
}

/** Where an event happened, in CSS pixels from an element's corner.
 * @param {MouseEvent} event @param {Element} element @returns {[number, number]} */
export function pointIn(event, element) {
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** Resolves once what has been drawn is on its way to the screen. @returns {Promise<void>} */
export const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** A function that runs `work` once before the next paint, however often it is called. @param {() => void} work */
export function oncePerPaint(work) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      work();
    });
  };
}
