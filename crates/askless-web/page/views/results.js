// What the labeller leaves with: the certificate, the files, and the machine's labels to look through.

import { download } from "../api.js";
import { button, h, icon, painter } from "../dom.js";
import { block, figure, quality } from "../parts/figures.js";
import { list } from "../parts/list.js";
import { attempt } from "../parts/messages.js";
import { classFilter, screen } from "../parts/screen.js";
import { follow, state } from "../state.js";
import { counted, grouped, sentence } from "../wording.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", parquet: "Parquet", jsonl: "JSON Lines" };

/** @type {View} */
export function resultsView(signal) {
  const [seal, summary] = [h("div"), h("div", { class: "summary" })];
  const [paintSeal, paintSummary] = [painter(seal), painter(summary)];
  const files = exporter(signal);
  follow(() => {
    const { counts, status } = state.overview;
    paintSeal([counts.certificate, counts.auditing], proof);
    paintSummary([counts.answered, status], () => [
      block(
        "Answered",
        figure(
          grouped(counts.answered),
          counts.inputs.length ? "points" : `of ${counted(counts.rows, counts.stream ? "kept row" : "row")}`,
        ),
        status?.relies_on && h("p", { class: "faint" }, sentence(`The model is ${status.relies_on}`)),
      ),
      quality(status),
      files,
    ]);
  }, signal);
  return screen("Results", "", seal, summary, ranking(signal));
}

function proof() {
  const { certificate, auditing } = state.overview.counts;
  const banner = (
    /** @type {"seal" | "hidden"} */ picture,
    /** @type {string} */ title,
    /** @type {string} */ text,
  ) =>
    h(
      "section",
      { class: `certificate ${picture}` },
      icon(picture),
      h("div", {}, h("h2", {}, title), h("p", {}, text)),
    );
  if (certificate) return banner("seal", "Certified", certificate.sentence);
  return (
    auditing &&
    banner(
      "hidden",
      "The audit is under way",
      "The machine’s labels stay hidden until it is over, so that they cannot sway it.",
    )
  );
}

/**
 * A button that waits for its file.
 * @param {string} style
 * @param {string} name
 * @param {() => Promise<void>} save
 */
function saver(style, name, save) {
  const made = button(
    style,
    async () => {
      if (made.ariaBusy) return;
      made.ariaBusy = "true";
      await attempt(save);
      made.ariaBusy = null;
    },
    icon("download"),
    name,
  );
  return made;
}

/** @param {AbortSignal} signal */
function exporter(signal) {
  const format = h(
    "select",
    { "aria-label": "Format" },
    Object.entries(FORMATS).map(([value, name]) => h("option", { value }, name)),
  );
  const fill = h("input", { type: "checkbox" });
  const project = state.overview.project ?? "labels";
  const query = () => ({ format: format.value, fill: fill.checked && !fill.disabled });
  const action = saver("primary", "Download", () =>
    download(`${project}.${format.value}`, "export", query()),
  );
  const report = saver("quiet", "Report with plots", () => download(`${project}.html`, "report"));
  follow(() => {
    const { auditing, answered, certificate } = state.overview.counts;
    // The labels that a certificate covers are in every export, and no others should be slipped in beside them.
    fill.disabled = auditing || Boolean(certificate) || !answered;
    if (fill.disabled) fill.checked = Boolean(certificate) && !state.overview.finds;
  }, signal);
  return block(
    "Export",
    h("label", { class: "tick" }, fill, "Fill the rest with machine labels"),
    h("div", { class: "controls" }, format, action),
    h("div", { class: "under" }, h("div", { class: "tools" }, report)),
  );
}

/** @param {AbortSignal} signal */
function ranking(signal) {
  const { classes, counts, finds, optimises } = state.overview;
  if (
    counts.auditing ||
    !counts.answered ||
    counts.stream ||
    (classes && counts.inputs.length) ||
    !(classes || optimises || finds)
  )
    return null;
  const rows = list(signal);
  const load = (/** @type {string | null} */ name) =>
    rows.load({
      path: optimises || finds ? "best" : "rest",
      query: { class: name },
      empty: ["None", "There is no such row yet."],
    });
  load(null);
  const [title, order] = optimises
    ? ["The best results", "As they were measured."]
    : finds
      ? ["The likeliest hits", "Among the rows with no answer."]
      : ["The machine’s labels", "The most doubtful first."];
  const heading = h("div", {}, h("h2", {}, title), h("p", {}, order));
  return [h("header", { class: "spread" }, heading, !finds && classFilter(load)), rows.element];
}
