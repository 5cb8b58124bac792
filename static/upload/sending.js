// Sends one file in pieces. When the connection breaks, it waits and asks the server where to go on.

/** @typedef {{state: string, message: string, result: {url: string, note: string}}} Job */
/** @typedef {{id: number, received: number, job: Job | null}} Upload */
/** @typedef {{url: string, pieceBytes: number, edgeBytes: number, token: string}} Server */

const PAUSE_MS = 1500;
const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS));

class Interrupted extends Error {}

/** @param {Server} server @param {string} method @param {string} url @param {string | ArrayBuffer | FormData} body @returns {Promise<any>} */
export async function ask(server, method, url, body) {
  const type = typeof body === "string" ? "application/json" : "application/octet-stream";
  const headers = { "X-CSRFToken": server.token, ...(body instanceof FormData ? {} : { "Content-Type": type }) };
  const response = await fetch(url, { method, body, headers }).catch(() => null);
  if (!response || [409, 502, 503, 504].includes(response.status)) throw new Interrupted("The server could not be reached.");
  if (response.status === 401) throw new Error("You have been logged out. Log in and choose the file again: it goes on from here.");
  const answer = await response.json().catch(() => null);
  if (response.ok && !answer) throw new Interrupted("The server could not be reached.");
  if (response.ok) return answer;
  throw new Error(answer ? Object.values(answer).flat().join(" ") : `The server answered with error ${response.status}.`);
}

/** @param {Blob} file @param {number} start @param {number} length */
async function pieceOf(file, start, length) {
  try {
    return await file.slice(start, start + length).arrayBuffer();
  } catch {
    throw new Error("The file can no longer be read. Was it moved, or its drive removed?");
  }
}

/**
 * @param {Server} server
 * @param {{subject: string, name: string, options?: Record<string, string>}} target
 * @param {File[]} members They are sent end to end.
 * @param {(bytes: number, step: string) => void} report
 * @returns {Promise<Job["result"]>}
 */
export async function send(server, target, members, report) {
  const file = new Blob(members);
  const files = members.map(({ name, size }) => ({ name, size }));
  const modified = members.reduce((latest, member) => Math.max(latest, member.lastModified), 1);
  const announcement = JSON.stringify({ ...target, files, size: file.size, modified });
  let sent = 0;
  for (;;) {
    try {
      let upload = await ask(server, "POST", server.url, announcement);
      while (!upload.job) {
        sent = upload.received;
        report(sent, file.size - sent > server.pieceBytes ? "Sending" : "Reading it");
        const piece = await pieceOf(file, sent, server.pieceBytes);
        upload = await ask(server, "PUT", `/api/uploads/${upload.id}/?offset=${sent}`, piece);
      }
      return await outcome(upload, (step) => report(file.size, step));
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      report(sent, "The connection was interrupted. Trying again");
      await pause();
    }
  }
}

/** @param {Upload} upload @param {(step: string) => void} report */
async function outcome({ id, job }, report) {
  while (job?.state === "waiting" || job?.state === "running") {
    report(job.message || "Reading it");
    await pause();
    const response = await fetch(`/api/uploads/${id}/`).catch(() => null);
    if (!response?.ok) throw new Interrupted("The server could not be reached.");
    job = (await response.json()).job;
  }
  if (job?.state !== "done") throw new Error(job?.message || "It was cancelled.");
  return job.result;
}
