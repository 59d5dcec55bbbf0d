// Keyboard shortcuts, which give way to typing, to the browser's own keys and to dialogs.

import { preferences } from "./state.js";

/** Keys that no answer starts with, so they also work in a field that is empty. */
const IN_EMPTY_FIELDS = ["ArrowLeft", "ArrowRight", "#", "?"];

/**
 * @param {(key: string) => (() => unknown) | undefined | false} actionFor
 * @param {AbortSignal} signal
 * @param {HTMLDialogElement} [dialog] The dialog that the keys are for. Otherwise they are for the page.
 */
export function onKeys(actionFor, signal, dialog) {
  const listen = (/** @type {KeyboardEvent} */ event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const key = named(event);
    const isField = target.matches("textarea, select, input:not([type=checkbox])");
    const isEmptyAnswer = target.matches(".dock input:placeholder-shown");
    if (!key || event.defaultPrevented || [...document.querySelectorAll("dialog[open]")].at(-1) !== dialog)
      return;
    if (isField && !(isEmptyAnswer && IN_EMPTY_FIELDS.includes(key))) return;
    if (key === "Enter" && target.closest("button, a, summary")) return;
    if (key.length === 1 && preferences.noKeys.get()) return;
    const action = actionFor(key);
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not answer row after row.
    if (!event.repeat) action();
  };
  addEventListener("keydown", listen, { signal });
}

/** @param {KeyboardEvent} event */
function named(event) {
  const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
  // AltGr, with which many keyboards type #, is reported as Ctrl and Alt.
  if (event.getModifierState?.("AltGraph")) return key;
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey ? "Undo" : "";
  if (event.altKey) return "";
  // On a French keyboard the digits need Shift, and their keys should do without it.
  return /^[&é"'(\-è_çà]$/.test(key) && !event.shiftKey && event.code.startsWith("Digit")
    ? event.code.slice(5)
    : key;
}
