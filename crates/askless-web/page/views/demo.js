// ONE against SEVEN: label a few, watch the gain over random picks, then see the rest classified.

import { get, pause } from "../api.js";
import { h, icon, painter } from "../dom.js";
import { chart } from "../parts/chart.js";
import { block } from "../parts/figures.js";
import { list } from "../parts/list.js";
import { screen } from "../parts/screen.js";
import { stage } from "../parts/stage.js";
import { changed, follow, state } from "../state.js";
import { counted, grouped, percent } from "../wording.js";

/** The number of answers from which stopping is suggested. */
const ENOUGH = 12;
/** Where the series of random picks end. */
const MOST_PICKS = 100;

let score = /** @type {Score} */ ({ points: [], random: [], wrong: [] });
let [marked, isMarking] = ["", false];

/** Fetches the score, if the answers have changed since it was last. */
async function mark() {
  const answers = JSON.stringify(state.overview.classes);
  if (isMarking || answers === marked || state.trouble) return;
  isMarking = true;
  score = await get("demo").catch(() => score);
  const isBehind = score.random.length < Math.min(score.points.at(-1)?.answers ?? 0, MOST_PICKS);
  changed();
  if (isBehind) await pause(300);
  [marked, isMarking] = [isBehind ? "" : answers, false];
  mark();
}

/** The accuracy of random picks after as many answers as the labeller has given. */
const rival = () => score.random[(score.points.at(-1)?.answers ?? 0) - 1]?.accuracy;

/** @type {View} */
export function demoView(signal) {
  const [story, action] = [h("div"), h("a", { href: "#results" }, "Stop asking and label the rest")];
  const paint = painter(story);
  follow(() => {
    mark();
    const { answered } = state.overview.counts;
    action.className = answered >= ENOUGH ? "button primary" : "button";
    action.hidden = answered < 2;
    paint(score, () => block("Accuracy on the rest", duel(), chart(score), h("p", {}, verdict())));
  }, signal);
  const introduction = h(
    "section",
    { class: "block introduction" },
    h("h1", {}, "One or seven?"),
    h(
      "p",
      {},
      "Here are 1,000 handwritten digits with no labels. askless shows you those that it will learn most from. Press 1 or 7.",
    ),
  );
  const panel = h("aside", { class: "panel", "aria-label": "Score" }, story, action, credit());
  return h("main", { class: "split demo" }, introduction, stage(signal), panel);
}

function duel() {
  const last = score.points.at(-1);
  const side = (
    /** @type {string} */ style,
    /** @type {number | undefined} */ share,
    /** @type {string} */ name,
  ) =>
    h(
      "p",
      { class: `figure ${style}` },
      h("b", {}, typeof share === "number" ? percent(share, 1) : "–"),
      h("span", {}, name),
    );
  return h(
    "div",
    { class: "duel" },
    side("accuracy", last?.accuracy, "askless’s picks"),
    side("random", rival(), "random picks"),
  );
}

/** What the last score comes to. */
function verdict() {
  const last = score.points.at(-1);
  if (!last || last.answers < 3)
    return "The true digits are known, so the model is marked after each answer.";
  const rest = state.overview.counts.rows - last.answers;
  const own = `After ${counted(last.answers, "answer")}: ${counted(score.wrong.length, "mistake")} in ${grouped(rest)}.`;
  const random = rival();
  return random ? `${own} As many random picks leave ${grouped((1 - random) * rest)} on average.` : own;
}

function credit() {
  return h(
    "p",
    { class: "credit" },
    "Digits from MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges. CC BY-SA 3.0.",
  );
}

/** @type {View} */
export function demoResultsView(signal) {
  const [headline, columns] = [h("div", { class: "outcome" }), h("div", { class: "pair demo" })];
  const [paintHeadline, paintColumns] = [painter(headline), painter(columns)];
  const badge = (/** @type {Card} */ { id }) =>
    score.wrong.includes(id) &&
    h("span", { class: "wrong", role: "img", "aria-label": "a mistake" }, icon("cross"));
  const column = (/** @type {string} */ name, /** @type {string} */ title) => {
    const rows = list(signal);
    rows.load({
      path: "rest",
      query: { class: name },
      badge,
      empty: ["None", "The model needs an example of this digit."],
    });
    return h("section", {}, h("h2", {}, title), rows.element);
  };
  follow(() => {
    mark();
    const more = h("a", { class: "button", href: "#label" }, "Answer more");
    paintHeadline(score, () => [duel(), h("p", {}, verdict()), more]);
    paintColumns(
      [score.points.at(-1), score.wrong],
      () => score.points.length > 0 && [column("1", "Labelled one"), column("7", "Labelled seven")],
    );
  }, signal);
  const purpose =
    "The most doubtful come first, and mistakes are marked. Tap a digit to answer it, and the model learns again.";
  const own = h(
    "pre",
    { tabindex: 0 },
    "askless init birds --pool photos/ --classify species\naskless label birds",
  );
  return screen(
    "The rest, classified",
    purpose,
    headline,
    columns,
    h("section", { class: "block" }, h("h2", {}, "Now with your own rows"), own),
    credit(),
  );
}
