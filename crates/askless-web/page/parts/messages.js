// Passing messages, and words for screen readers alone.

import { Problem } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence } from "../wording.js";

const toasts = h("div", { class: "toasts", role: "status" });
const voice = h("div", { class: "unseen", role: "status" });
document.body.append(toasts, voice);
let timer = 0;

/**
 * @param {string} text
 * @param {"news" | "error"} kind
 */
export function toast(text, kind = "news") {
  fill(toasts, h("p", { class: `toast ${kind}` }, sentence(text)));
  clearTimeout(timer);
  timer = setTimeout(() => fill(toasts), kind === "error" ? 8000 : 3000);
}

/** @param {string} text */
export function announce(text) {
  fill(voice, text);
}

/**
 * Does some work, and shows why if the server turns it down.
 * @template Result
 * @param {() => Promise<Result>} work
 */
export async function attempt(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    toast(error.message, "error");
    return undefined;
  }
}

/**
 * What stands in for content that there is none of.
 * @param {string} title
 * @param {Child[]} children
 */
export function blank(title, ...children) {
  return h("div", { class: "blank" }, h("h2", {}, title), children);
}
