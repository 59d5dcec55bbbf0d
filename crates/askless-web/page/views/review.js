// Answers that may be mistakes, and rows that are unlike all others.

import { h } from "../dom.js";
import { list } from "../parts/list.js";
import { screen, switcher } from "../parts/screen.js";
import { state } from "../state.js";

/** @type {View} */
export function reviewView(signal) {
  const rows = list(signal);
  const which = switcher("List", [
    [
      "Doubtful answers",
      () =>
        rows.load({
          path: "doubts",
          empty: ["No answer looks wrong", "Answers that the others contradict would be listed here."],
        }),
    ],
    [
      "Outliers",
      () =>
        rows.load({
          path: "outliers",
          empty: ["No row stands apart", "Rows far from all others would be listed here."],
        }),
    ],
  ]);
  const purpose =
    "Answers that the others contradict, and rows unlike the rest. Nothing changes unless you say so.";
  return screen(
    "Review",
    purpose,
    !state.overview.counts.inputs.length && h("div", { class: "controls" }, which),
    rows.element,
  );
}
