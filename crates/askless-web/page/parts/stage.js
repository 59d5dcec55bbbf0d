// The question and its controls: one row at a time, or a sheet of pictures.

import { button, fill, h, icon, keycap, painter } from "../dom.js";
import { answer, hand, refill, undo } from "../hand.js";
import { onKeys } from "../keys.js";
import { changed, follow, isDemo, preferences, state } from "../state.js";
import { counted, sentence, span, spoken } from "../wording.js";
import { editNote } from "./dialogs.js";
import { dock } from "./dock.js";
import { announce, blank, toast } from "./messages.js";
import { chip, hasPicture, isOnlyPicture, notes, pictures, rowContent } from "./row.js";
import { SHEET, sheet } from "./sheet.js";

/** How often to ask again while there is nothing to answer. */
const RETRY = 1500;

/** Whether the model's guess, and the words that lead to it, may be shown. */
export const showsGuesses = () => !state.overview.counts.auditing && !preferences.noGuesses.get() && !isDemo;

/** @param {AbortSignal} signal */
export function stage(signal) {
  const card = h("article", { class: "card", tabindex: 0, "aria-label": "Question" });
  const [last, tools] = [h("p", { class: "last" }), h("div", { class: "tools" })];
  const [paintCard, paintTools] = [painter(card), painter(tools)];
  const tiles = sheet();
  const controls = dock(give);
  const under = h("div", { class: "under" }, tools, last);
  const element = h("section", { class: "stage" }, card, controls.element, under);
  let [isGrid, said, ahead] = [false, "", /** @type {unknown} */ (null)];

  /** @param {Verdict} verdict */
  function give(verdict) {
    const ids = isGrid ? tiles.chosen() : hand.shown;
    if (!ids.length || hand.isBusy) return;
    tiles.mark(ids, verdict);
    said = `Recorded ${spoken(verdict)}. `;
    fill(last, h("span", {}, ids.length > 1 ? counted(ids.length, "row") : `Row ${ids[0]}`), chip(verdict));
    answer(ids.map((id) => ({ id, answer: verdict })));
  }

  async function takeBack() {
    const ids = await undo();
    if (!ids) return;
    said = "Undone. ";
    fill(last, h("span", {}, `Took back ${ids.length === 1 ? `row ${ids[0]}` : counted(ids.length, "row")}`));
    if (!hand.cards.some(({ id }) => ids.includes(id))) toast("Your last change is taken back.");
  }

  const current = () => hand.cards.find(({ id }) => id === (isGrid ? tiles.chosen() : hand.shown)[0]);
  const note = () => {
    const row = current();
    if (row) editNote(row);
  };
  const skip = () => give("skipped");
  const switchLayout = () => {
    preferences.grid.set(isGrid ? "" : "yes");
    changed();
  };

  function draw() {
    const first = hand.cards[0];
    const mayTile = first ? isOnlyPicture(first) && !isDemo && Boolean(state.overview.classes) : isGrid;
    if (isGrid !== (mayTile && Boolean(preferences.grid.get()))) {
      isGrid = !isGrid;
      [hand.size, hand.shown] = [isGrid ? SHEET : undefined, []];
      refill();
    }
    if (!first) {
      paintCard(
        [
          hand.last,
          state.overview.failure,
          state.overview.status?.ending,
          state.overview.counts.certificate,
          state.trouble,
        ],
        waiting,
      );
    } else if (isGrid) {
      paintCard("sheet", () => tiles.element);
      element.classList.add("tall");
      tiles.show();
    } else {
      const isNew = hand.shown[0] !== first.id;
      hand.shown = [first.id];
      paintCard([first.id, first.notes, showsGuesses()], () => question(first));
      if (isNew) arrive(first);
    }
    card.dataset.row = isGrid ? "" : (first?.id ?? "");
    element.classList.toggle("idle", !first && hand.last?.choosing === false);
    // In a search the guess is nearly always a miss, and a key that accepts it would lose hits.
    const isOffered = first && !isGrid && showsGuesses() && !state.overview.finds;
    controls.show(hand.shown.join(), isOffered ? first.guesses : []);
    paintTools([mayTile, isGrid], () => [
      tool("undo", "Undo", "←", takeBack),
      tool("skip", "Skip", "→", skip),
      !state.overview.classes && button("quiet", () => give("failed"), icon("cross"), "Failed"),
      !isDemo && tool("note", "Note", "#", note),
      mayTile && button("quiet", switchLayout, icon(isGrid ? "single" : "grid"), isGrid ? "Single" : "Grid"),
    ]);
    // Making the next row's pictures has the browser fetch them, so that they too are there at once.
    const next = hand.cards
      .filter(({ id }) => !hand.shown.includes(id) && id !== ahead)
      .filter(hasPicture)[0];
    if (next && !isGrid) [ahead] = [next.id, pictures(next)];
  }

  /** @param {Card} row */
  function arrive(row) {
    card.scrollTop = 0;
    // The card grows for the first row that needs the room, and stays so: the buttons must not jump about.
    if (hasPicture(row) || card.scrollHeight > card.clientHeight) element.classList.add("tall");
    if (!matchMedia("(prefers-reduced-motion)").matches)
      card.firstElementChild?.animate({ opacity: [0.55, 1] }, 140);
    const cells = row.fields.map(({ name, value }) => `${name}: ${value}`).join(". ");
    announce(`${said}Row ${row.id}. ${cells.slice(0, 1000)}`);
    said = "";
  }

  /** @type {Record<string, () => unknown>} */
  const actions = { ArrowLeft: takeBack, Backspace: takeBack, Undo: takeBack, ArrowRight: skip, "#": note };
  onKeys((key) => actions[key] ?? controls.actionFor(key), signal);
  const retry = setInterval(() => !hand.cards.length && !document.hidden && refill(), RETRY);
  signal.addEventListener("abort", () => {
    clearInterval(retry);
    Object.assign(hand, { cards: [], shown: [], last: null, size: undefined });
  });
  follow(draw, signal);
  refill();
  return element;
}

/**
 * @param {Parameters<typeof icon>[0]} picture
 * @param {string} name
 * @param {string} key
 * @param {() => unknown} action
 */
function tool(picture, name, key, action) {
  return button("quiet", action, icon(picture), name, keycap(key));
}

/** @param {Card} row */
function question(row) {
  const asked = isDemo ? "Which digit?" : `${state.overview.outputs.join(", ")}?`;
  const heading = h("header", {}, h("b", {}, asked), h("span", {}, `Row ${row.id}`));
  return h("div", { class: "question" }, heading, rowContent(row, showsGuesses()), notes(row));
}

/** Why there is nothing to answer. */
function waiting() {
  const { counts, status, failure } = state.overview;
  const results = h("a", { class: "button primary", href: "#results" }, "See the results");
  if (state.trouble)
    return blank("Waiting for the server", h("p", {}, "This page carries on by itself when it is back."));
  if (!hand.last || hand.last.choosing)
    return h(
      "div",
      { class: "blank late" },
      h("div", { class: "spinner" }),
      h("p", {}, "Choosing the next row…"),
    );
  if (counts.certificate)
    return blank(
      "Finished, with a certificate",
      icon("seal"),
      h("p", {}, counts.certificate.sentence),
      results,
    );
  if (hand.last.with_others) {
    const [held, time] = [counted(hand.last.with_others, "question"), span(hand.last.first_expiry ?? 0)];
    return blank(
      `Others hold the last ${held}`,
      h("p", {}, `Any that they leave will come to you, the first in ${time}.`),
    );
  }
  if (counts.stream)
    return blank("Waiting for the stream", h("p", {}, "Rows that it asks about appear here as they pass."));
  if (failure) return blank("The model cannot choose a question", h("p", {}, sentence(failure)));
  return blank("Nothing more to ask", status?.done && h("p", {}, status.advice.at(-1)), results);
}
