// What every screen shares: the project as the server last described it, and this labeller's preferences.

import { get, Problem, pause } from "./api.js";

/** The least time between two looks at the project, however quickly a team changes it. */
const REST = 120;
const RETRY = 700;

export const isDemo = document.body.dataset.mode === "demo";

export const state = {
  /** It is loaded before any screen is shown. */
  overview: /** @type {Overview} */ ({}),
  labeller: "",
  /** Why the server does not answer, while it does not. */
  trouble: "",
};

const changes = new EventTarget();

/** Tells every screen that something has changed. */
export function changed() {
  changes.dispatchEvent(new Event("change"));
}

/**
 * Calls `draw` now, and after each change until the signal is raised.
 * @param {() => void} draw
 * @param {AbortSignal} [signal]
 */
export function follow(draw, signal) {
  changes.addEventListener("change", draw, { signal });
  draw();
}

/** Loads the project, if the server answers. With `seen`, it waits for a version after that. */
export async function look(/** @type {number | undefined} */ seen = undefined) {
  try {
    state.overview = await get("overview", { seen });
    state.trouble = "";
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    state.trouble = error.message;
  }
  changed();
}

/** Keeps the project up to date. A hidden tab lets go, since a browser allows a server only six connections. */
export async function watch() {
  for (;;) {
    await pause(state.trouble ? RETRY : REST);
    if (!document.hidden) await look(state.trouble ? undefined : state.overview.version);
  }
}

/**
 * A setting that the browser keeps.
 * @param {string} name
 * @param {"localStorage" | "sessionStorage"} place
 */
export function kept(name, place = "localStorage") {
  const key = `askless.${name}`;
  let value = "";
  // A browser may refuse storage, and the setting then lasts as long as the page.
  const stored = (/** @type {(storage: Storage) => void} */ use) => {
    try {
      use(window[place]);
    } catch {}
  };
  stored((storage) => {
    value = storage.getItem(key) ?? "";
  });
  return {
    get: () => value,
    set(/** @type {string} */ text) {
      value = text;
      stored((storage) => storage.setItem(key, text));
    },
  };
}

export const preferences = {
  name: kept("name"),
  theme: kept("theme"),
  grid: kept("grid"),
  noKeys: kept("no-keys"),
  noGuesses: kept("no-guesses"),
};
