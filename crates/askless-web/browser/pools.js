// Generated pools whose answers are known.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** Seeded numbers from 0 to 1 (Park and Miller). */
export function random(seed) {
  let state = 12_345 + 7919 * seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

const OPENINGS = [
  "Hello,",
  "Hi there,",
  "Good morning,",
  "Sorry to write again, but",
  "Quick question:",
  "Since last week",
  "As I said on the phone,",
];
const CLOSINGS = [
  "Can you help?",
  "Please look into it.",
  "What should I do?",
  "Thanks in advance.",
  "This is urgent.",
  "I hope to hear from you soon.",
];
const TOPICS = {
  billing: [
    ["my invoice", "the monthly payment", "our subscription fee", "the refund", "my card charge"],
    [
      "is higher than the price you quoted",
      "was taken twice",
      "shows the wrong tax",
      "is missing from my statement",
    ],
  ],
  delivery: [
    ["my parcel", "the courier", "our shipment", "the tracking number", "the second box"],
    ["has not moved for days", "went to the wrong address", "never reached the depot", "is stuck at customs"],
  ],
  account: [
    ["my password", "the login code", "our team profile", "my username", "the reset link"],
    ["is rejected every time", "has expired already", "locked me out", "does not work in the app"],
  ],
};

/** Messages to a help desk, and the topic of each. */
export function messages(count) {
  const draw = random(1);
  const pick = (options) => options[Math.floor(draw() * options.length)];
  const truth = Array.from({ length: count }, () => pick(Object.keys(TOPICS)));
  const message = (topic) => `${pick(OPENINGS)} ${TOPICS[topic].map(pick).join(" ")}. ${pick(CLOSINGS)}`;
  return { rows: truth.map((topic) => ({ message: message(topic) })), truth };
}

/** Rows of measurements, in classes that overlap a little. */
export function measurements(count, columns, classes) {
  const draw = random(2);
  const centres = Array.from({ length: classes }, () => Array.from({ length: columns }, draw));
  const kinds = Array.from({ length: count }, () => Math.floor(draw() * classes));
  const row = (kind) =>
    Object.fromEntries(
      centres[kind].map((centre, at) => [`size${at}`, (centre + draw() + draw()).toFixed(3)]),
    );
  return { rows: kinds.map(row), truth: kinds.map((kind) => `kind ${kind + 1}`) };
}

/** The demonstration's images as rows of pixels, and their digits. */
export function digits(count = 1000) {
  const text = gunzipSync(
    readFileSync(new URL("../demo/ones-and-sevens.csv.gz", import.meta.url)),
  ).toString();
  const [names, ...lines] = text.split("\n", count + 1).map((line) => line.split(","));
  const row = (cells) => Object.fromEntries(names.slice(0, -1).map((name, at) => [name, cells[at]]));
  return { rows: lines.map(row), truth: lines.map((cells) => cells.at(-1)) };
}
