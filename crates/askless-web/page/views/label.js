// The screen for labelling: the question, and a panel that says how it is going.

import { h, icon, painter } from "../dom.js";
import { hand } from "../hand.js";
import { bar, block, figure, quality } from "../parts/figures.js";
import { chip } from "../parts/row.js";
import { showsGuesses, stage } from "../parts/stage.js";
import { follow, state } from "../state.js";
import { counted, grouped, percent, sentence } from "../wording.js";

/** @type {View} */
export function labelView(signal) {
  const question = stage(signal);
  const panel = h("aside", { class: "panel", "aria-label": "Progress", tabindex: 0 });
  const paint = painter(panel);
  follow(() => {
    const card = hand.shown.length === 1 ? hand.cards[0] : undefined;
    const { status, failure } = state.overview;
    paint([state.overview, card?.id, showsGuesses()], () => [
      failure &&
        h(
          "p",
          { class: "notice error" },
          h("b", {}, "The model cannot be trained. "),
          sentence(failure),
          " Your answers are still saved.",
        ),
      progress(),
      quality(status),
      why(card),
      Boolean(status?.advice.length) && block("Advice", status?.advice.toReversed().map(advice)),
    ]);
  }, signal);
  return h("main", { class: "split" }, h("h1", { class: "unseen" }, "Label"), question, panel);
}

/**
 * A long piece of advice is mostly a list, which is folded away.
 * @param {string} line
 */
function advice(line) {
  const colon = line.indexOf(": ");
  if (line.length < 200 || colon < 0) return h("p", {}, line);
  return h("details", {}, h("summary", {}, `${line.slice(0, colon)}…`), line.slice(colon + 2));
}

function progress() {
  const { counts, status } = state.overview;
  const total = status?.forecast?.total;
  const isPool = !counts.inputs.length && !counts.stream;
  const words = isPool ? `of ${counted(counts.rows, "row")} answered` : "answered";
  const others = [
    counts.stream && `${counted(counts.stream.seen, "row")} seen, ${grouped(counts.pending)} waiting`,
    counts.skipped && `${grouped(counts.skipped)} skipped`,
    counts.failed && `${grouped(counts.failed)} failed`,
  ];
  const remarks = [
    ...others,
    total && !status.done && `about ${grouped(Math.max(total - counts.answered, 1))} more to finish`,
  ].filter(Boolean);
  return block(
    "Progress",
    figure(grouped(counts.answered), words),
    isPool && bar(status?.done ? 1 : counts.answered / (total ?? counts.rows)),
    remarks.length > 0 && h("p", { class: "faint" }, sentence(remarks.join(", "))),
    status?.done &&
      hand.cards.length > 0 &&
      h("a", { class: "button primary", href: "#results" }, "See the results"),
  );
}

/** @param {Card | undefined} card */
function why(card) {
  if (state.overview.counts.auditing) {
    const text = "Your answers are checking the machine’s labels, so its guesses are hidden.";
    return block("Audit", h("p", { class: "lead" }, icon("hidden"), h("span", {}, text)));
  }
  if (!card?.reason) return null;
  const { hit } = state.overview;
  const guess = card.guesses.find((each) => showsGuesses() && (!hit || each.class === hit));
  const weights = card.fields.flatMap((field) => field.pieces.map((piece) => piece.weight));
  const legend = [
    weights.some((weight) => weight > 0) && h("mark", { class: "for" }, "words for it"),
    weights.some((weight) => weight < 0) && h("mark", { class: "against" }, "words against"),
  ];
  const section = block(
    "Why this row",
    h("p", {}, sentence(card.reason)),
    guess &&
      h(
        "p",
        { class: "guess" },
        h("span", {}, hit ? "Chance of" : "Guess"),
        chip({ class: guess.class }),
        h("span", {}, percent(guess.probability)),
      ),
    guess && weights.length > 0 && h("p", { class: "legend" }, legend),
  );
  section.classList.add("why");
  return section;
}
