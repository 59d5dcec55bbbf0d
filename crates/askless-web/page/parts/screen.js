// The frame of a screen other than the one for labelling, and the controls that such screens share.

import { button, h } from "../dom.js";
import { state } from "../state.js";

/**
 * @param {string} title
 * @param {string} purpose
 * @param {Child[]} children
 */
export function screen(title, purpose, ...children) {
  return h(
    "main",
    { class: "screen" },
    h("header", {}, h("h1", { tabindex: -1 }, title), purpose && h("p", {}, purpose)),
    children,
  );
}

/**
 * Buttons of which one is pressed. The first is, to begin with.
 * @param {string} label
 * @param {[string, () => unknown][]} options
 */
export function switcher(label, options) {
  const press = (/** @type {number} */ chosen) => {
    for (const [at, each] of buttons.entries()) each.ariaPressed = String(at === chosen);
    options[chosen]?.[1]();
  };
  const buttons = options.map(([name], at) => button("", () => press(at), name));
  press(0);
  return h("div", { class: "switcher", role: "group", "aria-label": label }, buttons);
}

/**
 * A choice of one class or all, if the answers are classes.
 * @param {(name: string | null) => unknown} choose
 */
export function classFilter(choose) {
  const { classes } = state.overview;
  const options = classes?.map(({ name }) => h("option", { value: name }, name));
  const onchange = () => choose(select.value || null);
  /** @type {HTMLSelectElement} */
  const select = h(
    "select",
    { "aria-label": "Class", onchange },
    h("option", { value: "" }, "All classes"),
    options,
  );
  return classes && select;
}
