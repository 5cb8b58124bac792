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

/** @param {string} held @param {string} pairs each a key and its AU */
const withHeld = (held, pairs) => pairs.split(" ").map((pair) => [pair.slice(2), held + pair[0]]);

/** An AU has the same default key in every study, so that a coder's hands need not learn anew. Rare codes have none.
 * @type {Record<string, string | undefined>} */
export const AU_KEYS = Object.fromEntries([
  ...withHeld("", "1:1 2:2 4:4 5:5 6:6 7:7 8:8 9:9 0:10 3:12 Q:18 W:20 R:22 Y:24 I:25 O:26 P:27"),
  ...withHeld("Shift+", "1:11 2:21 3:13 4:14 5:15 6:16 7:17 8:38 9:19 0:39 Q:23 W:28 Y:43 I:45 O:46 P:50"),
  ...withHeld("Alt+", "1:51 2:52 3:53 4:54 5:55 6:56 7:57 8:58 9:29 0:30 Q:61 W:62 Y:63 I:64 O:84 P:85"),
  ...withHeld("Alt+Shift+", "0:70 1:71 2:72 3:73 4:74"),
]);
