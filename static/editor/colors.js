/**
 * @import { Au } from "./opening.js"
 * @typedef {ReturnType<typeof readColors>} Colors
 */

const LANE_COLORS = 7;

/** The style sheets' colours, for drawing on canvas. All are written as #rrggbb. @param {Au[]} aus */
export function readColors(aus) {
  const style = getComputedStyle(document.documentElement);
  const token = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  const lanes = new Map(aus.map(({ code }, n) => [code, token(`lane-${n % LANE_COLORS}`)]));
  return {
    text: token("text"),
    muted: token("muted"),
    line: token("line"),
    grid: token("sunken"),
    surface: token("surface"),
    accent: token("accent"),
    good: token("good"),
    warning: token("warning"),
    danger: token("danger"),
    font: token("font"),
    /** @param {string} au */
    ofAu: (au) => lanes.get(au) ?? token("accent"),
    /** @param {string} color */
    faint: (color, opacity = 0.16) =>
      color +
      Math.round(255 * opacity)
        .toString(16)
        .padStart(2, "0"),
  };
}
