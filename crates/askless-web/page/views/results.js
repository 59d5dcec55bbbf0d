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
    const { counts, status, auditing } = state.overview;
    paintSeal([status?.certificate, auditing], certificate);
    paintSummary([counts.answered, status], () => [
      block(
        "Answered",
        figure(
          grouped(counts.answered),
          counts.inputs.length ? "points" : `of ${counted(counts.rows, "row")}`,
        ),
        status?.relies_on && h("p", { class: "faint" }, sentence(`The model is ${status.relies_on}`)),
      ),
      quality(status),
      files,
    ]);
  }, signal);
  return screen(
    "Results",
    "",
    seal,
    summary,
    state.overview.classes && !state.overview.auditing && rest(signal),
  );
}

function certificate() {
  const { status, auditing } = state.overview;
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
  if (status?.certificate) return banner("seal", "Certified", status.certificate.sentence);
  return (
    auditing &&
    banner(
      "hidden",
      "The audit is under way",
      "The machine’s labels stay hidden until it is over, so that they cannot sway it.",
    )
  );
}

/** @param {AbortSignal} signal */
function exporter(signal) {
  const format = h(
    "select",
    { "aria-label": "Format" },
    Object.entries(FORMATS).map(([value, name]) => h("option", { value }, name)),
  );
  const fill = h("input", { type: "checkbox" });
  const save = async () => {
    action.disabled = true;
    const name = `${state.overview.project ?? "labels"}.${format.value}`;
    await attempt(() => download(name, "export", { format: format.value, fill: fill.checked }));
    action.disabled = false;
  };
  const action = button("primary", save, icon("download"), "Download");
  follow(() => {
    const { auditing, counts, status } = state.overview;
    const isFinished = Boolean(status?.certificate);
    fill.disabled = auditing || isFinished || !counts.answered;
    if (fill.disabled) fill.checked = isFinished;
  }, signal);
  return block(
    "Export",
    h("label", { class: "tick" }, fill, "Fill the rest with machine labels"),
    h("div", { class: "controls" }, format, action),
  );
}

/** @param {AbortSignal} signal */
function rest(signal) {
  const rows = list(signal);
  const load = (/** @type {string | null} */ name) =>
    rows.load({
      path: "rest",
      query: { class: name },
      empty: ["No rows are left", "Every one has an answer."],
    });
  load(null);
  const heading = h("div", {}, h("h2", {}, "The machine’s labels"), h("p", {}, "The most doubtful first."));
  return [h("header", { class: "spread" }, heading, classFilter(load)), rows.element];
}
