// What has been answered, to look through and correct.

import { h } from "../dom.js";
import { list } from "../parts/list.js";
import { classFilter, screen, switcher } from "../parts/screen.js";
import { state } from "../state.js";

/** @type {View} */
export function historyView(signal) {
  const rows = list(signal);
  const filters = { which: {}, class: /** @type {string | null} */ (null) };
  const load = (/** @type {Partial<typeof filters>} */ change) => {
    Object.assign(filters, change);
    const query = { ...filters.which, class: filters.class };
    rows.load({
      path: "history",
      query,
      empty: ["Nothing here yet", "Rows appear here as they are answered, skipped or noted."],
    });
  };
  const which = switcher("Rows", [
    ["All", () => load({ which: {} })],
    ["Mine", () => load({ which: { labeller: state.labeller } })],
    ["With notes", () => load({ which: { noted: true } })],
    ["Skipped", () => load({ which: { skipped: true } })],
  ]);
  const controls = h(
    "div",
    { class: "controls" },
    which,
    classFilter((name) => load({ class: name })),
  );
  return screen("History", "The latest first. Any answer can be changed.", controls, rows.element);
}
