/** Names for key presses, such as `Shift+ArrowLeft`, that mean the same on any keyboard layout. */

const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
const SYMBOLS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", Delete: "Del" };
/** macOS keeps Control with the arrows or Enter for itself, and a MacBook has none of the keys that follow. */
const MAC_SYMBOLS = { "Ctrl+": "⌘", "Alt+": "⌥", PageUp: "fn↑", PageDown: "fn↓", Home: "fn←", End: "fn→", Del: "⌫" };
/** Cyrillic keyboards have letters on these keys. @type {Record<string, string>} */
const PUNCTUATION = { Comma: ",", Period: "." };

/** @typedef {Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">} Press */

/** The key without its modifiers. @param {Press} press */
function baseName({ key, code, altKey }) {
  if (key === "?") return key;
  // French and Czech keyboards show digits on keys that type something else.
  if (/^Digit\d$/.test(code)) return code.slice(-1);
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  // Cyrillic and Greek keyboards show a Latin letter too, and a Mac's Alt turns letters into symbols.
  if (/^Key[A-Z]$/.test(code) && (altKey || /^[^ -~]$/.test(key))) return code.slice(-1);
  if (code in PUNCTUATION && /^\p{L}$/u.test(key)) return PUNCTUATION[code];
  return key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
}

/** Ctrl also stands for a Mac's Command key. A modifier alone has no name. @param {Press} press */
export function keyName(press) {
  if (MODIFIERS.includes(press.key)) return "";
  const base = baseName(press);
  // Whether a symbol needs Shift or AltGr, which Windows reports as Ctrl+Alt, depends on the layout.
  const symbol = /^[^\p{L}\d]$/u.test(base);
  if (symbol && press.ctrlKey && press.altKey) return base;
  const held = [
    (press.ctrlKey || press.metaKey) && "Ctrl",
    press.altKey && "Alt",
    press.shiftKey && !symbol && "Shift",
  ];
  return [...held.filter(Boolean), base].join("+");
}

/** A key's name as it is shown. @param {string} name */
export function keyText(name) {
  const onMac = navigator.platform.startsWith("Mac");
  const symbols = Object.entries(onMac ? { ...SYMBOLS, ...MAC_SYMBOLS } : SYMBOLS);
  return symbols.reduce((text, [word, symbol]) => text.replace(word, symbol), name.replace("Shift+", "⇧"));
}

const DIGITS = [..."1234567890"];
const LETTERS = [..."QWRYIOP"];

/** The default key of each of a study's AUs. AUs 1 to 10 keep their own digit, and the others then start on letters.
 * @param {string[]} aus @returns {(string | undefined)[]} */
export function auKeys(aus) {
  const own = aus.map((au) => DIGITS[Number(au) - 1]);
  const digits = DIGITS.filter((digit) => !own.includes(digit));
  const plain = digits.length === DIGITS.length ? [...digits, ...LETTERS] : [...LETTERS, ...digits];
  const free = [...plain, ...[...LETTERS, ...DIGITS].map((key) => `Shift+${key}`), ...DIGITS.map((key) => `Alt+${key}`)];
  return own.map((digit) => digit ?? free.shift());
}
