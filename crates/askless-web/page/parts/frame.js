// What is around every screen: the bar at the top, the labeller's name, the theme and the help.

import { post } from "../api.js";
import { button, h, icon, painter } from "../dom.js";
import { drop } from "../hand.js";
import { outbox } from "../outbox.js";
import { changed, follow, isDemo, preferences, state } from "../state.js";
import { counted, sentence } from "../wording.js";
import { ask, show } from "./dialogs.js";

const KEYS = [
  ["1 2 3 …", "Give the class with that key"],
  ["Enter", "Accept the model’s guess"],
  ["+", "Give a new class"],
  ["→", "Skip a row that cannot be answered"],
  ["←", "Undo your last answer"],
  ["#", "Write a note"],
  ["/", "Search the pool"],
  ["?", "Show this help"],
];

/**
 * @param {[string, string][]} screens Each one's address and name.
 * @param {() => void} reopen Shows the present screen afresh.
 */
export function frame(screens, reopen) {
  const [links, warning] = [h("nav", { "aria-label": "Screens" }), h("div", { role: "alert" })];
  const rename = async () => {
    const before = state.labeller;
    await askName();
    if (state.labeller === before) return;
    drop();
    await post("leave", { labeller: before }).catch(() => {});
    reopen();
  };
  const who = button("quiet who", rename);
  const [paintLinks, paintWho, paintWarning] = [painter(links), painter(who), painter(warning)];
  follow(() => {
    const disputes = state.overview.counts.team?.disagreements;
    const link = (/** @type {[string, string]} */ [hash, name]) =>
      h(
        "a",
        { href: hash, "aria-current": hash === (location.hash || "#label") && "page" },
        name,
        hash === "#team" && Boolean(disputes) && h("span", { class: "badge" }, disputes),
      );
    paintLinks([location.hash, disputes], () => screens.map(link));
    paintWho(state.labeller, () => [
      h("i", { "aria-hidden": "true" }, [...state.labeller][0]),
      h("bdi", {}, state.labeller),
    ]);
    who.ariaLabel = `Labelling as ${state.labeller}. Change name`;
    const [trouble, unsaved] = [outbox.trouble || state.trouble, outbox.size()];
    const kept = unsaved
      ? ` This page keeps ${counted(unsaved, "unsaved answer")}, and is trying again.`
      : " Trying again…";
    paintWarning([trouble, kept], () => trouble && h("p", { class: "warning" }, sentence(trouble), kept));
  });
  const round = (
    /** @type {"theme" | "help"} */ picture,
    /** @type {string} */ label,
    /** @type {() => unknown} */ action,
  ) => Object.assign(button("quiet round", action, icon(picture)), { ariaLabel: label, title: label });
  const name = h(
    "p",
    { class: "brand" },
    h("img", { src: new URL("../icon.svg", import.meta.url).href, alt: "" }),
    h("b", {}, "askless"),
    h("bdi", {}, isDemo ? "demo" : state.overview.project),
  );
  const tools = h(
    "div",
    { class: "tools" },
    !isDemo && who,
    round("theme", "Light or dark", switchTheme),
    !isDemo && round("help", "Keys and settings", help),
  );
  return h("header", { class: "top" }, h("div", { class: "line" }, name, links, tools), warning);
}

/** Asks who is labelling. */
export function askName() {
  const save = (/** @type {string} */ name) => {
    state.labeller = name;
    preferences.name.set(name);
    changed();
  };
  const hint = () => "It is kept with your answers. Each person needs a name of their own.";
  return ask({
    title: `Who is labelling ${state.overview.project ?? "here"}?`,
    label: "Your name",
    action: "Start",
    value: state.labeller,
    hint,
    save,
  });
}

export function applyTheme() {
  document.documentElement.style.colorScheme = preferences.theme.get();
}

/** Goes to the other theme. One that is the system's own follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  preferences.theme.set(preferences.theme.get() === other ? "" : other);
  applyTheme();
}

export function help() {
  const setting = (/** @type {typeof preferences.noKeys} */ off, /** @type {string} */ words) => {
    const onchange = () => {
      off.set(box.checked ? "" : "yes");
      changed();
    };
    const box = h("input", { type: "checkbox", checked: !off.get(), onchange });
    return h("label", { class: "tick" }, box, words);
  };
  return show("Keys and settings", () => [
    h(
      "dl",
      { class: "keys", tabindex: -1, autofocus: true },
      KEYS.map(([key, action]) => h("div", {}, h("dt", {}, h("kbd", {}, key)), h("dd", {}, action))),
    ),
    setting(preferences.noGuesses, "Show the model’s guess and the words behind it"),
    setting(preferences.noKeys, "Use single characters as shortcuts"),
  ]);
}
