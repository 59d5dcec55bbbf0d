// A list of rows, in which any answer can be given or changed.

import { get, Problem, post } from "../api.js";
import { button, fill, h, icon, keycap } from "../dom.js";
import { onKeys } from "../keys.js";
import { outbox } from "../outbox.js";
import { follow, isDemo, look, state } from "../state.js";
import { grouped, percent, sentence, spoken, when } from "../wording.js";
import { editNote, show } from "./dialogs.js";
import { dock } from "./dock.js";
import { announce, attempt, blank } from "./messages.js";
import { chip, isOnlyPicture, notes, pictures, rowContent } from "./row.js";

const PART = 48;

/**
 * @typedef {object} Source
 * @property {string} path
 * @property {import("../api.js").Query} [query]
 * @property {[string, string]} empty The title and the text for a list with no rows.
 * @property {(card: Card) => void} [prepare] Changes a row before it is shown.
 * @property {(card: Card) => Child} [badge] More to show on a row.
 */

/** @param {AbortSignal} signal */
export function list(signal) {
  const element = h("div", { class: "list" });
  let loading = new AbortController();

  /** @param {Source} source */
  function load(source) {
    loading.abort();
    loading = new AbortController();
    const own = AbortSignal.any([signal, loading.signal]);
    const [items, footer] = [h("ul"), h("div", { class: "more" })];
    const seen = new Set();
    let offset = 0;
    const more = async () => {
      fill(footer, h("div", { class: "spinner late" }));
      try {
        if (!outbox.trouble) await outbox.emptied();
        // Rows answered here may have left the list since, and those after them must not be passed over.
        const from = Math.max(offset - items.querySelectorAll(".done").length, 0);
        const part = /** @type {Listing} */ (
          await get(source.path, { ...source.query, offset: from, limit: PART }, own)
        );
        const cards = part.cards.filter(({ id }) => !seen.has(id) && seen.add(id));
        if (!offset)
          items.className =
            cards.length && cards.every(isOnlyPicture) && !cards.some(hasChoices) ? "gallery" : "items";
        if (!offset) element.prepend(...part.remarks.map((remark) => h("p", { class: "notice" }, remark)));
        items.append(...cards.map((card) => item(card, source, items.className === "gallery")));
        offset += part.cards.length;
        const left = part.total - from - part.cards.length;
        fill(
          footer,
          !seen.size && blank(source.empty[0], h("p", {}, source.empty[1])),
          left > 0 && button("", more, `Show more of ${grouped(part.total)}`),
        );
        announce(`${grouped(part.total)} rows.`);
      } catch (error) {
        if (error instanceof Problem)
          fill(footer, blank("Nothing to show", h("p", {}, sentence(error.message))));
        else if (!own.aborted) throw error;
      }
    };
    fill(element, items, footer);
    more();
  }
  return { element, load };
}

/** Whether a row offers answers to choose between. */
const hasChoices = (/** @type {Card} */ card) => card.disputed || Boolean(card.answer && card.suggestion);

/**
 * @param {Card} card
 * @param {Source} source
 * @param {boolean} isTile
 */
function item(card, source, isTile) {
  const element = h("li", { "data-row": card.id });
  source.prepare?.(card);
  const content = isTile ? pictures(card) : rowContent(card, true);

  /** @param {Verdict} answer */
  const give = (answer) =>
    attempt(async () => {
      const body = { labeller: state.labeller, answers: [{ id: card.id, answer }] };
      const [effect] = (await post(card.answer ? "settle" : "answers", body)).effects;
      if (effect !== "second_opinion") card.answer = answer;
      if (effect !== "confirmed") card.labeller = state.labeller;
      Object.assign(card, { disputed: false, suggestion: null, time: new Date().toISOString() });
      element.classList.add("done");
      draw();
      element.querySelector("button")?.focus({ preventScroll: true });
      announce(`Row ${card.id} is ${spoken(answer)}.`);
      await look();
    });
  const open = () =>
    edit(card, give)
      .then(draw)
      .then(() => element.querySelector("button")?.focus({ preventScroll: true }));

  /** @returns {void} */
  function draw() {
    const guess = card.suggestion && card.guesses[0];
    const label = card.answer
      ? chip(card.answer)
      : card.suggestion &&
        h(
          "span",
          { class: "machine" },
          chip(card.suggestion),
          guess && h("small", {}, percent(guess.probability)),
        );
    if (isTile)
      return fill(
        element,
        button(
          "tile",
          open,
          content,
          h("span", { class: "caption" }, label ?? h("small", {}, `Row ${card.id}`)),
          !card.answer && source.badge?.(card),
        ),
      );
    const by = [`Row ${card.id}`, card.labeller, card.time && when(card.time)].filter(Boolean).join(" · ");
    fill(
      element,
      h(
        "div",
        { class: "about" },
        content,
        notes(card),
        h("p", { class: "meta" }, by, card.reason && ` · ${card.reason}`),
      ),
      h(
        "div",
        { class: "verdict" },
        hasChoices(card) ? choices(card, give) : label,
        button("quiet", open, hasChoices(card) ? "Other…" : card.answer ? "Change" : "Answer"),
      ),
    );
  }
  draw();
  return element;
}

/**
 * A button for each answer that someone, or the model, has given.
 * @param {Card} card
 * @param {(answer: Verdict) => unknown} give
 */
function choices(card, give) {
  const given = [
    card.answer,
    ...(card.disputed ? card.opinions.map(({ answer }) => answer) : []),
    card.suggestion,
  ];
  const distinct = new Map(
    given.flatMap((answer) => (answer && typeof answer === "object" ? [[spoken(answer), answer]] : [])),
  );
  return [...distinct].map(([text, answer], at) => {
    const backers = card.opinions
      .filter((opinion) => spoken(opinion.answer) === text)
      .map(({ labeller }) => labeller);
    const words = card.disputed ? backers.join(", ") || "given" : at ? "Change to" : "Keep";
    return button("option", () => give(answer), h("small", {}, words), chip(answer));
  });
}

/**
 * Shows a row in full, with the controls of a question.
 * @param {Card} card
 * @param {(answer: Verdict) => unknown} give
 */
function edit(card, give) {
  const content = (/** @type {HTMLDialogElement} */ dialog, /** @type {AbortSignal} */ signal) => {
    const controls = dock((answer) => {
      dialog.close();
      give(answer);
    });
    const remarks = h("div");
    const note = () => editNote(card);
    follow(() => {
      controls.show(card.id, [], card.answer);
      fill(remarks, notes(card));
    }, signal);
    onKeys((key) => (key === "#" ? note : controls.actionFor(key)), signal, dialog);
    const now = card.answer && h("p", { class: "last" }, h("span", {}, "Now"), chip(card.answer));
    const tools = !isDemo && button("quiet", note, icon("note"), "Note", keycap("#"));
    return [
      h(
        "div",
        { class: "card", tabindex: 0, autofocus: Boolean(state.overview.classes) },
        rowContent(card),
        remarks,
      ),
      controls.element,
      h("div", { class: "under" }, h("div", { class: "tools" }, tools), now),
    ];
  };
  return show(`Row ${card.id}`, content, "wide");
}
