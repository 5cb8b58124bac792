// From what was dropped or chosen to clips: each video with the files of the same name beside it.

/** @typedef {{file: File, path: string}} Found */
/** @typedef {{key: string, folder: string, name: string, files: File[]}} Choice  A video comes first. */

/** @param {FileSystemEntry} entry @returns {Promise<Found[]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ file, path: entry.fullPath }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A reader gives a hundred entries at a time, and none when it has finished.
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found;
    found.push(...(await Promise.all(entries.map(filesUnder))).flat());
  }
}

/** @param {DataTransfer} transfer @returns {Promise<Found[]>} */
export async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesUnder(entry) : picked([/** @type {File} */ (item.getAsFile())]);
  });
  return (await Promise.all(found)).flat();
}

/** @param {Iterable<File>} files @returns {Found[]} */
export const picked = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

/** @param {File} file */
export const suffixOf = (file) => /\.[^.]*$/.exec(file.name)?.[0].toLowerCase() ?? "";

/**
 * @param {Found[]} found
 * @param {{videos: string[], companions: string[]}} rules
 * @returns {{choices: Choice[], others: string[]}}
 */
export function intoClips(found, rules) {
  const known = [...rules.videos, ...rules.companions];
  /** @type {Map<string, Choice>} */
  const choices = new Map();
  const others = [];
  const visible = found.filter(({ file }) => !file.name.startsWith("."));
  for (const { file, path } of visible.sort((a, b) => known.indexOf(suffixOf(a.file)) - known.indexOf(suffixOf(b.file)))) {
    if (!known.includes(suffixOf(file))) {
      others.push(file.name);
      continue;
    }
    const folders = path.split("/").filter(Boolean).slice(0, -1);
    const name = file.name.slice(0, -suffixOf(file).length);
    const key = [...folders, name.toLowerCase()].join("/");
    if (!choices.has(key)) choices.set(key, { key, folder: folders.at(-1) ?? "", name, files: [] });
    choices.get(key)?.files.push(file);
  }
  const inOrder = [...choices.values()].sort((a, b) => a.key.localeCompare(b.key, undefined, { numeric: true }));
  return { choices: inOrder, others };
}
