// The classes: their counts and accuracy, and adding, renaming or merging them.

import { post } from "../api.js";
import { button, h, icon, painter } from "../dom.js";
import { ask, newClass } from "../parts/dialogs.js";
import { bar } from "../parts/figures.js";
import { blank, toast } from "../parts/messages.js";
import { chip } from "../parts/row.js";
import { screen } from "../parts/screen.js";
import { follow, look, state } from "../state.js";
import { counted, grouped, percent } from "../wording.js";

/** @type {View} */
export function classesView(signal) {
  const content = h("div");
  const paint = painter(content);
  const { fixed } = state.overview;
  follow(() => {
    const { classes, status } = state.overview;
    paint([classes, status?.accuracy], () =>
      classes?.length
        ? table(classes)
        : blank("No classes yet", h("p", {}, "Add them here, or as you meet them.")),
    );
  }, signal);
  const purpose = fixed
    ? "This list is fixed by “classes” in askless.toml."
    : "To merge two classes, give one the other’s name.";
  return screen(
    "Classes",
    purpose,
    !fixed &&
      h(
        "div",
        { class: "controls" },
        button("", () => newClass(), icon("plus"), "New class"),
      ),
    content,
  );
}

/** @param {Choice[]} classes */
function table(classes) {
  const { status, fixed } = state.overview;
  const most = Math.max(1, ...classes.map(({ answered }) => answered));
  const line = (/** @type {Choice} */ choice) => {
    const accuracy = status?.accuracy?.classes.find(({ name }) => name === choice.name);
    const change = button("quiet", () => rename(choice), "Rename");
    change.ariaLabel = `Rename or merge ${choice.name}`;
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, choice.key && h("kbd", {}, choice.key), " ", chip({ class: choice.name })),
      h(
        "td",
        {},
        h("div", { class: "count" }, h("span", {}, grouped(choice.answered)), bar(choice.answered / most)),
      ),
      h(
        "td",
        {},
        accuracy
          ? [
              percent(accuracy.estimate),
              h("small", {}, ` ${percent(accuracy.low)} to ${percent(accuracy.high)}`),
            ]
          : "–",
      ),
      !fixed && h("td", {}, change),
    );
  };
  const headings = ["Class", "Answers", "Accuracy"].map((name) => h("th", { scope: "col" }, name));
  return h(
    "table",
    { class: "classes" },
    h("thead", {}, h("tr", {}, headings, !fixed && h("td"))),
    h("tbody", {}, classes.map(line)),
  );
}

/** @param {Choice} choice */
function rename({ name, answered }) {
  const offers = (state.overview.classes ?? []).map((other) => other.name).filter((other) => other !== name);
  const answers = counted(answered, "answer");
  const hint = (/** @type {string} */ text) => {
    const other = offers.find((offer) => offer.toLowerCase() === text.toLowerCase());
    return other
      ? `This merges its ${answers} into “${other}”.`
      : `Its ${answers} will follow. Another class’s name merges the two.`;
  };
  const save = async (/** @type {string} */ text) => {
    await post("rename", { old: name, new: text });
    await look();
    toast(`“${name}” is now “${text}”.`);
  };
  return ask({
    title: `Rename “${name}”`,
    label: "New name",
    action: "Rename",
    value: name,
    offers,
    hint,
    save,
  });
}
