// Finding rows by their words: the quickest way to a first example of a rare class.

import { h } from "../dom.js";
import { list } from "../parts/list.js";
import { screen } from "../parts/screen.js";

/** @type {View} */
export function searchView(signal) {
  const rows = list(signal);
  const input = h("input", {
    type: "search",
    "aria-label": "Words",
    placeholder: "Words that the row would hold",
    required: true,
    maxlength: 1000,
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const empty = /** @type {[string, string]} */ ([
      "No row matches",
      "Only rows with no answer are searched. Try fewer words, or others.",
    ]);
    rows.load({ path: "search", query: { words: input.value }, empty, prepare: marker(input.value) });
  };
  queueMicrotask(() => input.focus());
  const form = h(
    "form",
    { class: "controls search", role: "search", onsubmit },
    input,
    h("button", { class: "primary" }, "Search"),
  );
  return screen(
    "Search",
    "Know what an example looks like? Find it and answer it. This helps most with a rare class.",
    form,
    rows.element,
  );
}

/**
 * Marks the words of a row that start with any of those typed.
 * @param {string} typed
 */
function marker(typed) {
  const words = typed.match(/[\p{L}\p{N}]+/gu) ?? [];
  const pattern = new RegExp(`(?<![\\p{Ll}\\p{N}])((?:${words.join("|")})\\p{Ll}*)`, "iu");
  return (/** @type {Card} */ card) => {
    for (const field of card.fields)
      field.pieces = field.value.split(pattern).map((text, at) => ({ text, weight: at % 2 ? 0.6 : 0 }));
  };
}
