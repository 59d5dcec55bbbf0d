// Who has labelled, how well they agree, and the disagreements to settle.

import { token } from "../api.js";
import { button, h, painter } from "../dom.js";
import { bar, block, figure } from "../parts/figures.js";
import { list } from "../parts/list.js";
import { toast } from "../parts/messages.js";
import { screen } from "../parts/screen.js";
import { follow, state } from "../state.js";
import { counted, grouped } from "../wording.js";

/** @type {View} */
export function teamView(signal) {
  const summary = h("div", { class: "summary" });
  const paint = painter(summary);
  follow(() => {
    const { team } = state.overview.counts;
    paint(team, () => [labellers(team), agreement(team), invitation()]);
  }, signal);
  const rows = list(signal);
  rows.load({
    path: "history",
    query: { disputed: true },
    empty: ["Nothing to settle", "Rows on which labellers differ would be listed here."],
  });
  const heading = h(
    "header",
    {},
    h("h2", {}, "Disagreements"),
    h("p", {}, "The first answer counts until you choose one."),
  );
  return screen("Team", "", summary, heading, rows.element);
}

/** @param {Teamwork | null} team */
function labellers(team) {
  const all = [...(team?.labellers ?? [])].sort((a, b) => b.rows - a.rows);
  const share = (/** @type {{ name: string, rows: number }} */ { name, rows }) =>
    h("li", {}, h("bdi", {}, name), h("span", {}, grouped(rows)), bar(rows / (all[0]?.rows ?? 1)));
  return block(
    "Labellers",
    all.length
      ? h("ul", { class: "shares" }, all.map(share))
      : h("p", { class: "faint" }, "Nobody has answered here yet."),
  );
}

/** @param {Teamwork | null} team */
function agreement(team) {
  const awaiting =
    Boolean(team?.awaiting) &&
    h("p", { class: "faint" }, `Waiting for a second opinion: ${counted(team?.awaiting ?? 0, "row")}.`);
  if (!team?.overlap) {
    const how = [
      "No row has two answers yet. Start with ",
      h("code", {}, "--overlap 0.1"),
      " to have a tenth answered twice.",
    ];
    return block("Agreement", awaiting || h("p", { class: "faint" }, how));
  }
  const scale =
    "Krippendorff’s alpha: 1 is full agreement and 0 is chance. From 0.8 it is usually taken as reliable.";
  return block(
    "Agreement",
    figure(team.alpha?.toFixed(2) ?? "–", `on ${counted(team.overlap, "row")}`),
    h("p", { class: "faint" }, scale),
    awaiting,
  );
}

function invitation() {
  const link = `${location.origin}${location.pathname}?token=${token}`;
  /** @type {HTMLInputElement} */
  const field = h("input", {
    readonly: true,
    value: link,
    "aria-label": "Link",
    onfocus: () => field.select(),
  });
  const copy = () => navigator.clipboard.writeText(link).then(() => toast("The link is copied"));
  const isLocal = /^(localhost|127\.|\[::1])/.test(location.hostname);
  const reach = isLocal && [
    " For other machines, start with ",
    h("code", {}, "--host 0.0.0.0"),
    " and put this one’s address in it.",
  ];
  return block(
    "Invite",
    h("div", { class: "controls" }, field, Boolean(navigator.clipboard) && button("", copy, "Copy")),
    h("p", { class: "faint" }, "Whoever has the link can read and answer.", reach),
  );
}
