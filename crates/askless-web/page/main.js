// Starts the page, and shows the screen that the address names.

import { pause } from "./api.js";
import { h } from "./dom.js";
import { onKeys } from "./keys.js";
import { outbox } from "./outbox.js";
import { applyTheme, askName, frame, help } from "./parts/frame.js";
import { blank } from "./parts/messages.js";
import { changed, isDemo, kept, look, preferences, state, watch } from "./state.js";
import { classesView } from "./views/classes.js";
import { demoResultsView, demoView } from "./views/demo.js";
import { historyView } from "./views/history.js";
import { labelView } from "./views/label.js";
import { resultsView } from "./views/results.js";
import { reviewView } from "./views/review.js";
import { searchView } from "./views/search.js";
import { teamView } from "./views/team.js";
import { sentence } from "./wording.js";

/** @returns {[string, string, View][]} Each screen's address, name and view. */
function screens() {
  const { classes, counts } = state.overview;
  if (isDemo) {
    return [
      ["#label", "Label", demoView],
      ["#results", "The rest", demoResultsView],
    ];
  }
  /** @type {[string, string, View, boolean][]} */
  const all = [
    ["#label", "Label", labelView, true],
    ["#search", "Search", searchView, !counts.inputs.length && !counts.stream],
    ["#history", "History", historyView, true],
    ["#review", "Review", reviewView, true],
    ["#classes", "Classes", classesView, Boolean(classes)],
    ["#team", "Team", teamView, true],
    ["#results", "Results", resultsView, true],
  ];
  return all.filter(([, , , suits]) => suits).map(([hash, name, view]) => [hash, name, view]);
}

let shown = /** @type {HTMLElement} */ (h("main"));
let open = new AbortController();

function navigate() {
  const [, name, view] = screens().find(([hash]) => hash === location.hash) ?? screens()[0] ?? [];
  if (!view) return;
  open.abort();
  open = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const next = view(open.signal);
  shown.replaceWith(next);
  shown = next;
  document.title = [name, state.overview.project, "askless"].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  /** @type {HTMLElement | null} */ (next.querySelector(".screen h1, .card"))?.focus({ preventScroll: true });
  changed();
}

/** Finds out who this is. A name in the link is taken out of it, so that a copy of the link is anyone's. */
async function identify() {
  const [link, own] = [new URL(location.href), kept("name", "sessionStorage")];
  state.labeller = isDemo
    ? "you"
    : link.searchParams.get("name")?.trim() || own.get() || preferences.name.get();
  link.searchParams.delete("name");
  history.replaceState(null, "", link);
  while (!state.labeller) await askName();
  addEventListener("pagehide", () => isDemo || own.set(state.labeller));
}

applyTheme();
document.body.prepend(shown);
for (await look(); state.trouble; await look()) {
  shown.replaceChildren(blank("Waiting for the server", h("p", {}, sentence(state.trouble))));
  await pause(1000);
}
await identify();
document.body.prepend(
  frame(
    screens().map(([hash, name]) => [hash, name]),
    navigate,
  ),
);
addEventListener("hashchange", navigate);
const search = screens().some(([hash]) => hash === "#search") && (() => location.assign("#search"));
if (!isDemo) onKeys((key) => (key === "?" ? help : key === "/" && search), new AbortController().signal);
outbox.send();
navigate();
watch();
