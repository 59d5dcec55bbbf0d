// A row as a card: its pictures, its texts with the influential words marked, and its other cells.

import { address } from "../api.js";
import { h } from "../dom.js";
import { state } from "../state.js";
import { counted, spoken } from "../wording.js";

/** Up to this many characters, a text is set large, or as the title of a longer one. */
const SHORT = 220;
/** Neighbours in this list are far apart on the colour wheel. */
const HUES = [255, 50, 150, 320, 95, 205, 15, 290, 125, 350];

/** @param {Field} field */
const isPicture = (field) => field.kind === "image" || field.kind === "molecule";

/** @param {Card} card */
export const hasPicture = (card) => card.fields.some(isPicture);

/** @param {Card} card */
export const isOnlyPicture = (card) =>
  hasPicture(card) && card.fields.every((field) => field.kind !== "text");

/**
 * @param {Card} card
 * @param {boolean} marked Whether to mark the influential words.
 */
export function rowContent(card, marked = false) {
  const texts = card.fields.filter((field) => field.kind === "text" && field.value.trim());
  const values = card.fields.filter((field) => field.kind === "value");
  const isAlone = texts.length === 1;
  const text = (/** @type {Field} */ field, /** @type {number} */ at) => {
    const style = field.value.length > SHORT ? "long" : isAlone ? "short" : at === 0 ? "title" : "long";
    const words = marked && field.pieces.length ? field.pieces.map(piece) : field.value;
    return h(
      "div",
      { class: `text ${style}` },
      !isAlone && h("p", { class: "name" }, field.name),
      h("p", { dir: "auto" }, words),
    );
  };
  const value = (/** @type {Field} */ field) =>
    h(
      "div",
      {},
      h("dt", {}, field.name),
      h("dd", { dir: "auto" }, field.value.trim() ? field.value : h("span", { class: "faint" }, "blank")),
    );
  const isEmpty = !texts.length && !values.length && !hasPicture(card);
  return h(
    "div",
    { class: "row" },
    hasPicture(card) && h("div", { class: "pictures" }, pictures(card)),
    texts.map(text),
    values.length > 0 && h("dl", { class: "values" }, values.map(value)),
    card.more_fields > 0 && h("p", { class: "faint" }, `and ${counted(card.more_fields, "more column")}`),
    isEmpty && h("p", { class: "faint" }, "This row is blank."),
  );
}

/** @param {{ text: string, weight: number }} piece */
function piece({ text, weight }) {
  return weight
    ? h("mark", { class: weight > 0 ? "for" : "against", "--weight": Math.abs(weight) }, text)
    : text;
}

/** @param {Card} card */
export function pictures(card) {
  return card.fields.filter(isPicture).map((field) => {
    const what = field.kind === "molecule" ? "molecule" : "image";
    /** @type {HTMLImageElement} */
    const image = h("img", {
      src: address("picture", { id: card.id, column: field.name }),
      alt: `The ${what} of row ${card.id}`,
      draggable: "false",
      onload: () => image.classList.toggle("tiny", what === "image" && image.naturalWidth < 100),
      onerror: () => image.replaceWith(h("p", { class: "missing" }, `This ${what} cannot be shown.`)),
    });
    return h("figure", { class: field.kind }, image, field.value && h("figcaption", {}, field.value));
  });
}

/**
 * The hue that stands for a class.
 * @param {string} name
 */
export function hue(name) {
  const at = state.overview.classes?.findIndex((choice) => choice.name === name) ?? 0;
  return HUES[Math.max(at, 0) % HUES.length];
}

/** @param {Verdict} answer */
export function chip(answer) {
  const name = typeof answer === "object" && "class" in answer ? answer.class : null;
  const style = name !== null ? "chip" : typeof answer === "string" ? "chip none" : "chip plain";
  return h("span", { class: style, "--hue": name !== null && hue(name) }, h("bdi", {}, spoken(answer)));
}

/** @param {Card} card */
export function notes(card) {
  return card.notes.map(({ labeller, text }) =>
    h(
      "p",
      { class: "note" },
      h("b", {}, labeller === state.labeller ? "Your note" : labeller),
      " ",
      h("bdi", {}, text),
    ),
  );
}
