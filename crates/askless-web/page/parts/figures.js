// Small displays of progress and estimates.

import { h } from "../dom.js";
import { state } from "../state.js";
import { grouped, percent, rounded } from "../wording.js";

/**
 * A titled part of a panel.
 * @param {string} title
 * @param {Child[]} children
 */
export function block(title, ...children) {
  return h("section", { class: "block" }, h("h2", {}, title), children);
}

/**
 * @param {string} value
 * @param {string} words
 */
export function figure(value, words) {
  return h("p", { class: "figure" }, h("b", {}, value), " ", h("span", {}, words));
}

/** @param {number} share */
export function bar(share) {
  return h("div", { class: "bar", "--to": Math.min(share, 1) }, h("i"));
}

/**
 * An estimated share and its interval, on a scale from nothing to all.
 * @param {Estimate} share
 */
function interval({ estimate, low, high }) {
  return h("div", { class: "bar interval", "--from": low, "--to": high, "--at": estimate }, h("i"), h("b"));
}

/**
 * What is known of the model's quality, as blocks.
 * @param {Status | null} status
 */
export function quality(status) {
  const { accuracy, best, recall, outputs = [] } = status ?? {};
  const errors = outputs.map(({ name, error }) => {
    if (!error)
      return block(`Error of ${name}`, h("p", { class: "faint" }, "It takes a few more answers to tell."));
    const spread = h(
      "p",
      { class: "faint" },
      `${Number((100 * error.relative).toPrecision(2))}% of its standard deviation.`,
    );
    return block(
      `Error of ${name}`,
      figure(rounded(error.estimate), `likely ${rounded(error.low)} to ${rounded(error.high)}`),
      spread,
    );
  });
  if (best) {
    const size =
      best.value === null
        ? figure(grouped(best.ids.length), "on the Pareto front")
        : figure(String(Number(best.value.toPrecision(6))), `in row ${best.ids[0]}`);
    return [block("Best so far", size)];
  }
  if (recall) {
    const [found, share] = [
      figure(grouped(recall.found), "found"),
      `About ${percent(recall.estimate)} of all, likely ${percent(recall.low)} to ${percent(recall.high)}.`,
    ];
    return [block("Hits", found, interval(recall), h("p", { class: "faint" }, share))];
  }
  if (errors.length) return errors;
  const unknown = h("p", { class: "faint" }, "It takes a few more answers to tell.");
  return [
    block(
      state.overview.finds ? "Hits" : "Estimated accuracy",
      accuracy
        ? [
            figure(
              percent(accuracy.estimate),
              `likely ${percent(accuracy.low)} to ${percent(accuracy.high)}`,
            ),
            interval(accuracy),
          ]
        : unknown,
    ),
  ];
}
