/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** The first index below `length` at which `holds` turns true, or `length`.
 * @param {number} length @param {(index: number) => boolean} holds */
export function firstWhere(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {number} first @param {number} last both included */
export const range = (first, last) => Array.from({ length: Math.max(0, last - first + 1) }, (_, n) => first + n);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
