// Calls to the server, each with the token of the page's own link.

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** A request that failed. Its status is 0 if the server could not be reached. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may yet succeed. */
  get passing() {
    return this.status === 0 || this.status === 401 || this.status >= 500;
  }
}

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/**
 * @param {string} path
 * @param {Query} query
 */
export function address(path, query = {}) {
  const given = Object.entries({ ...query, token }).filter(
    ([, value]) => value !== null && value !== undefined,
  );
  return `api/${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * @param {string} url
 * @param {RequestInit} options
 */
async function request(url, options) {
  const lost = () => {
    options.signal?.throwIfAborted();
    throw new Problem(0, "The server cannot be reached.");
  };
  const response = await fetch(url, options).catch(lost);
  if (!response.ok) throw new Problem(response.status, (await response.json().catch(lost)).error);
  return { json: () => response.json().catch(lost), blob: () => response.blob().catch(lost) };
}

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 */
export async function get(path, query, signal) {
  return (await request(address(path, query), { signal })).json();
}

/**
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
export async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (
    await request(address(path), { method: "POST", headers, body: JSON.stringify(body), signal })
  ).json();
}

/**
 * Saves a file. It is fetched first, so that a refusal is an error and not a download.
 * @param {string} name
 * @param {string} path
 * @param {Query} [query]
 */
export async function download(name, path, query) {
  const href = URL.createObjectURL(await (await request(address(path, query), {})).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
