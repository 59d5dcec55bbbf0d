// Where an answer is given: a button for each class, a search among many, or a field for each number.

import { button, fill, h, icon, keycap, painter } from "../dom.js";
import { state } from "../state.js";
import { percent } from "../wording.js";
import { newClass } from "./dialogs.js";
import { hue } from "./row.js";

/** A list of classes shows no more than this, until a search narrows it. */
const MOST_OPTIONS = 200;

/**
 * @typedef {object} Controls
 * @property {HTMLElement} element
 * @property {(row: string, guesses: Guess[], given?: Verdict | null) => void} show Makes them ready for a row.
 * @property {(key: string) => (() => unknown) | undefined | false} actionFor
 */

/** A finger would rather not have the keyboard come up for each row. */
const wantsFocus = () => matchMedia("(pointer: fine)").matches;

/**
 * The controls that suit the project, which change as classes are added.
 * @param {(answer: Verdict) => void} give
 * @returns {Controls}
 */
export function dock(give) {
  const element = h("div", { class: "dock" });
  let kind = numberFields;
  let controls = /** @type {Controls | null} */ (null);
  return {
    element,
    show(row, guesses, given) {
      const { classes } = state.overview;
      const suited = !classes
        ? numberFields
        : classes.every((choice) => choice.key)
          ? classButtons
          : classSearch;
      if (!controls || suited !== kind) {
        [kind, controls] = [suited, suited(give)];
        fill(element, controls.element);
      }
      controls.show(row, guesses, given);
    },
    actionFor: (key) => controls?.actionFor(key),
  };
}

/**
 * @param {(answer: Verdict) => void} give
 * @returns {Controls}
 */
function classButtons(give) {
  const element = h("div", { class: "choices", role: "group", "aria-label": "Classes" });
  const paint = painter(element);
  let guessed = /** @type {string | undefined} */ (undefined);
  const classes = () => state.overview.classes ?? [];
  const buttons = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll(".choice:not(.new)")]);

  const choose = (/** @type {string} */ name) => {
    const pressed = buttons()[classes().findIndex((choice) => choice.name === name)];
    pressed?.animate({ boxShadow: ["0 0 0 4px var(--tint)", "0 0 0 0 transparent"] }, 260);
    give({ class: name });
  };
  const add = async () => {
    const name = await newClass("Add and answer");
    if (name) give({ class: name });
  };
  const choice = (/** @type {Choice} */ { name, key }) => {
    const made = button("choice", () => choose(name), key !== name && keycap(key ?? ""), h("bdi", {}, name));
    made.style.setProperty("--hue", String(hue(name)));
    made.ariaKeyShortcuts = key;
    return made;
  };
  return {
    element,
    show(_row, guesses) {
      const { fixed } = state.overview;
      const names = classes().map(({ name }) => name);
      element.classList.toggle("many", names.length > 6);
      paint([names, fixed], () => [
        classes().map(choice),
        !fixed &&
          button(
            "choice new",
            add,
            icon("plus"),
            h("span", {}, names.length ? "New class" : "Name this row’s class"),
          ),
      ]);
      guessed = guesses[0]?.class;
      for (const [at, made] of buttons().entries()) made.classList.toggle("guessed", names[at] === guessed);
    },
    actionFor(key) {
      const name = key === "Enter" ? guessed : classes().find((choice) => choice.key === key)?.name;
      if (name !== undefined) return () => choose(name);
      return (key === "+" || key === "=") && !state.overview.fixed && add;
    },
  };
}

let searches = 0;

/**
 * @param {(answer: Verdict) => void} give
 * @returns {Controls}
 */
function classSearch(give) {
  const id = `classes-${++searches}`;
  const list = h("div", { id, class: "options", role: "listbox", "aria-label": "Classes", tabindex: 0 });
  let [shown, guesses, names, active] = ["", /** @type {Guess[]} */ ([]), /** @type {string[]} */ ([]), -1];

  const activate = (/** @type {number} */ at) => {
    active = at;
    for (const [place, option] of [...list.children].entries()) option.ariaSelected = String(place === at);
    list.children[at]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  };
  const narrow = () => {
    const typed = input.value.trim();
    const found = matching(typed, guesses).slice(0, MOST_OPTIONS);
    const isNew =
      typed && !state.overview.fixed && found.every((name) => name.toLowerCase() !== typed.toLowerCase());
    names = isNew ? [...found, typed] : found;
    const option = (/** @type {string} */ name, /** @type {number} */ at) => {
      const guess = guesses.find((guess) => guess.class === name);
      const attributes = {
        id: `${id}-${at}`,
        role: "option",
        "--hue": hue(name),
        onclick: () => give({ class: name }),
      };
      return at < found.length
        ? h("div", attributes, h("bdi", {}, name), guess && h("small", {}, percent(guess.probability)))
        : h("div", { ...attributes, class: "new" }, icon("plus"), h("bdi", {}, `New class “${name}”`));
    };
    fill(list, names.map(option));
    list.scrollTop = 0;
    // A slip of the finger and Enter must not make a class.
    activate(found.length && (typed || guesses.length) ? 0 : -1);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const name = names[active];
    if (event.key === "ArrowDown") activate(Math.min(active + 1, names.length - 1));
    else if (event.key === "ArrowUp") activate(Math.max(active - 1, 0));
    else if (event.key !== "Enter" || event.isComposing) return;
    else if (name !== undefined && !event.repeat) give({ class: name });
    event.preventDefault();
  };
  const input = h("input", {
    role: "combobox",
    "aria-label": "Find a class",
    "aria-controls": id,
    "aria-expanded": "true",
    autocomplete: "off",
    spellcheck: "false",
    autofocus: wantsFocus(),
    oninput: narrow,
    onkeydown,
  });
  return {
    element: h("div", { class: "finder" }, input, list),
    show(row, likely) {
      input.placeholder = `Type to find one of ${state.overview.classes?.length} classes`;
      if (row === shown && likely.length === guesses.length) return;
      [shown, guesses, input.value] = [row, likely, ""];
      narrow();
      if (wantsFocus()) queueMicrotask(() => input.focus({ preventScroll: true }));
    },
    actionFor: () => undefined,
  };
}

/**
 * The classes that hold every typed word: an exact match first, then the model's guesses, then by name.
 * @param {string} typed
 * @param {Guess[]} guesses
 */
function matching(typed, guesses) {
  const query = typed.toLowerCase();
  const words = query.split(/[\s_]+/);
  const rank = (/** @type {string} */ name) =>
    name.toLowerCase() === query ? 2 : (guesses.find((guess) => guess.class === name)?.probability ?? -1);
  return (state.overview.classes ?? [])
    .map(({ name }) => name)
    .filter((name) => words.every((word) => name.toLowerCase().includes(word)))
    .sort((a, b) => rank(b) - rank(a) || a.localeCompare(b, undefined, { numeric: true }));
}

/**
 * @param {(answer: Verdict) => void} give
 * @returns {Controls}
 */
function numberFields(give) {
  const attributes = { type: "number", step: "any", placeholder: "number", autocomplete: "off" };
  const fields = state.overview.outputs.map((name, at) => ({
    name,
    input: h("input", { ...attributes, autofocus: at === 0 }),
  }));
  let shown = "";
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const filled = fields.filter(({ input }) => input.value !== "");
    if (filled.length)
      give({ numbers: Object.fromEntries(filled.map(({ name, input }) => [name, input.valueAsNumber])) });
  };
  // Enter in any field but the last goes on to the next, so that half an answer is not sent by habit.
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const next = fields.find((_, at) => fields[at - 1]?.input === event.target);
    if (event.key !== "Enter" || !next) return;
    event.preventDefault();
    next.input.focus();
  };
  const labels = fields.map(({ name, input }) => h("label", {}, name, input));
  return {
    element: h(
      "form",
      { class: "numbers", onsubmit, onkeydown },
      labels,
      h("button", { class: "primary" }, "Record", keycap("↵")),
    ),
    show(row, _guesses, given) {
      if (row === shown) return;
      shown = row;
      const numbers = given && typeof given === "object" && "numbers" in given ? given.numbers : {};
      for (const { name, input } of fields)
        input.value = Object.hasOwn(numbers, name) ? String(numbers[name]) : "";
      queueMicrotask(() => fields[0]?.input.focus({ preventScroll: true }));
    },
    actionFor: () => undefined,
  };
}
