// From what was dropped or chosen to recordings. The server files them, as it does for the command.

import { ask } from "./sending.js";

/** @typedef {{file: File, path: string}} Found */
/** @typedef {{subject: string, name: string, files: string[], are_pictures: boolean, sound: string | null, beside: string[]}} Filed */
/** @typedef {{recordings: Filed[], left_out: Record<string, string>, pairs: string[][], estimate: string}} Filing */

/** @param {FileSystemEntry} entry @returns {Promise<Found[]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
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

/** Whether a file goes on from the one before it. @type {WeakMap<File, boolean>} */
const seams = new WeakMap();

/**
 * @param {import("./sending.js").Server} server
 * @param {Map<string, File>} chosen By path.
 * @param {Record<string, string>} options
 * @returns {Promise<Filing>}
 */
export async function fileAway(server, chosen, options) {
  const files = [...chosen].map(([path, { size }]) => ({ path, size }));
  const continuing = [...chosen].filter(([, file]) => seams.get(file)).map(([path]) => path);
  /** @type {Filing} */
  const filing = await ask(server, "POST", `${server.url}filing/`, JSON.stringify({ files, options, continuing }));
  const open = filing.pairs.map((pair) => pair.map((path) => /** @type {File} */ (chosen.get(path)))).filter(([, second]) => !seams.has(second));
  for (const [first, second] of open) {
    const edges = new FormData();
    edges.append("tail", first.slice(-server.edgeBytes));
    edges.append("head", second.slice(0, server.edgeBytes));
    seams.set(second, (await ask(server, "POST", `${server.url}seam/`, edges)).continues);
  }
  return open.length ? fileAway(server, chosen, options) : filing;
}
