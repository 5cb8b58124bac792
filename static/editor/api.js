export const TIMEOUT_MS = 20_000;

/** @param {number} ms */
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** The server's refusal, in its own words. Status 0 means that it was not reached. */
export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The faults of a list's items come nested. @param {object | string} faults @returns {string[]} */
const sentencesIn = (faults) => (typeof faults === "string" ? [faults] : Object.values(faults).flatMap(sentencesIn));

/** @param {string} url @param {RequestInit} [options] */
export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw new ApiError(response.status, body.detail ?? sentencesIn(body).join(" "));
}

/** Another tab can log in as someone else. The server then refuses, so that nothing is done in their name. */
const jsonHeaders = () => ({
  Accept: "application/json",
  "X-Expected-User": document.documentElement.dataset.user ?? "",
});

/** @param {string} url @returns {Promise<any>} */
export const get = async (url) =>
  (await request(url, { headers: jsonHeaders(), signal: AbortSignal.timeout(TIMEOUT_MS) })).json();

/** @param {string} method @param {string} url @param {object} [body] @param {RequestInit} [options] @returns {Promise<any>} */
export async function send(method, url, body = {}, options = {}) {
  // Read each time: logging in again changes the token.
  const token = /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";
  const headers = { ...jsonHeaders(), "Content-Type": "application/json", "X-CSRFToken": token };
  const response = await request(url, { method, headers, body: JSON.stringify(body), ...options });
  return response.status === 204 ? null : response.json();
}

/** `crypto.randomUUID` does not exist on plain http. */
export function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
