// How quick the labelling page is, how many labellers its API holds, and what the demonstration reaches.
// Each case starts the real program on a free port of loopback. See README.md in this folder.

import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { digits, measurements } from "../crates/askless-web/browser/pools.js";
import { browserPath, chromium, Scratch } from "../crates/askless-web/browser/program.js";

const SETTINGS = {
  rows: 100_000,
  columns: 20,
  classes: 5,
  rate: 5,
  keys: 300,
  labellers: 20,
  seconds: 30,
  seeds: 20,
};
const options = Object.fromEntries(Object.keys(SETTINGS).map((name) => [name, { type: "string" }]));
const { values, positionals } = parseArgs({
  options: { ...options, help: { type: "boolean" } },
  allowPositionals: true,
});
const setting = Object.fromEntries(
  Object.entries(SETTINGS).map(([name, usual]) => [name, Number(values[name] ?? usual)]),
);

function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1);
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, slowest ${at(1)} ms`;
}

/** Serves a generated pool, and gives its true classes. */
async function serve(scratch) {
  const { rows, truth } = measurements(setting.rows, setting.columns, setting.classes);
  scratch.init(rows, "--classify", "kind", "--classes", [...new Set(truth)].sort().join());
  await scratch.serve();
  return truth;
}

/** Calls `step` so many times, on the beat of the rate for as long as it can keep up. */
async function paced(count, step, start = performance.now()) {
  for (let turn = 0; turn < count; turn++) {
    await pause(Math.max(start + (1000 * turn) / setting.rate - performance.now(), 0));
    await step();
  }
}

/** From a real key press until the next question has been drawn. */
async function latency(scratch) {
  const truth = await serve(scratch);
  const browser = await chromium.launch({
    executablePath: browserPath(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  try {
    const page = await browser.newPage();
    await page.goto(`${scratch.link}&name=first`);
    await page.waitForSelector('.card:not([data-row=""])');
    await page.evaluate(() => {
      const card = document.querySelector(".card");
      window.next = Promise.resolve({ id: card.dataset.row });
      const time = (pressed, before) => (resolve) => {
        // A task that is posted from a frame's callback runs once that frame has been drawn.
        const drawn = (id) => setTimeout(() => resolve({ id, time: performance.now() - pressed }));
        const look = () =>
          [before, ""].includes(card.dataset.row) ? requestAnimationFrame(look) : drawn(card.dataset.row);
        requestAnimationFrame(look);
      };
      const watch = (event) => {
        window.next = new Promise(time(event.timeStamp, card.dataset.row));
      };
      addEventListener("keydown", watch, { capture: true });
    });
    const times = [];
    let shown = await page.evaluate(() => window.next);
    await paced(setting.keys, async () => {
      await page.keyboard.press(truth[shown.id].at(-1));
      shown = await page.evaluate(() => window.next);
      times.push(shown.time);
    });
    await pause(1000);
    const { answered } = (await scratch.call("overview")).counts;
    console.log(`latency: ${spread(times)}; ${answered} of ${setting.keys} answers saved`);
  } finally {
    await browser.close();
  }
}

/** Labellers who each make the page's calls: answer, refill the hand, and follow the overview. */
async function load(scratch) {
  const truth = await serve(scratch);
  const [holders, given, times, waits] = [new Map(), new Map(), [], []];
  let [twice, atRandom, isOver] = [0, 0, false];
  const take = async (labeller, wait) => {
    const { cards } = await scratch.call("questions", { labeller, wait });
    for (const { id } of cards) {
      twice += Number(given.has(id) || (holders.get(id) ?? labeller) !== labeller);
      holders.set(id, labeller);
    }
    return cards[0] ?? take(labeller, true);
  };
  const work = async (labeller, at) => {
    let card = await take(labeller, true);
    const step = async () => {
      const [start, answer] = [performance.now(), { class: truth[card.id] }];
      await scratch.call("answers", { labeller, answers: [{ id: card.id, answer }] });
      times.push(performance.now() - start);
      given.set(card.id, answer.class);
      atRandom += Number(card.reason.includes("no question ready"));
      card = await take(labeller, false);
      waits.push(performance.now() - start);
    };
    await paced(
      setting.rate * setting.seconds,
      step,
      performance.now() + (1000 * at) / setting.labellers / setting.rate,
    );
  };
  const follow = async () => {
    for (let seen = ""; !isOver; await pause(250))
      seen = `?seen=${(await scratch.call(`overview${seen}`)).version}`;
  };
  const names = Array.from({ length: setting.labellers }, (_, at) => `labeller ${at}`);
  await Promise.all(names.map((name) => take(name, true)));
  const [start, followers] = [performance.now(), Promise.allSettled(names.map(follow))];
  await Promise.all(names.map(work));
  const seconds = (performance.now() - start) / 1000;
  isOver = true;
  await scratch.kill();
  await followers;

  const lines = scratch.run("export").split("\n").slice(1);
  const lost = [...given].filter(([id, kind]) => !lines[id].includes(`,${kind},given`)).length;
  console.log(
    `load: ${given.size} answers from ${names.length} labellers, ${(given.size / seconds).toFixed(1)} a second`,
  );
  console.log(
    `  lost after a kill: ${lost}; handed out twice: ${twice}; drawn at random for want of a model: ${atRandom}`,
  );
  console.log(`  answer on the disk: ${spread(times)}\n  and the hand refilled: ${spread(waits)}`);
  if (lost || twice) process.exitCode = 1;
}

/** Twelve answers, each to a question that was chosen while the one before was on the screen, as on the page. */
async function demo(scratch) {
  const { truth } = digits();
  const scores = [];
  for (let seed = 0; seed < setting.seeds; seed++) {
    await scratch.serve("demo", "--seed", String(seed));
    for (let turn = 0; turn < 12; turn++) {
      const [{ id }] = (await scratch.call("questions", { labeller: "you" })).cards;
      await scratch.call("answers", { labeller: "you", answers: [{ id, answer: { class: truth[id] } }] });
    }
    const parts = await Promise.all(
      [0, 500].map((offset) => scratch.call(`rest?limit=500&offset=${offset}`)),
    );
    const rest = parts.flatMap(({ cards }) => cards);
    scores.push(
      (100 * rest.filter(({ id, suggestion }) => suggestion.class === truth[id]).length) / rest.length,
    );
    await scratch.kill();
  }
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  console.log(
    `demo: ${mean.toFixed(2)}% of the rest right over ${scores.length} seeds; worst ${Math.min(...scores).toFixed(1)}%`,
  );
}

const CASES = { latency, load, demo };
if (values.help || positionals.some((name) => !Object.hasOwn(CASES, name))) {
  const flags = Object.entries(SETTINGS).map(([name, usual]) => `[--${name} ${usual}]`);
  console.log(`bench/run labelling [${Object.keys(CASES).join("|")}]... ${flags.join(" ")}`);
  process.exit(values.help ? 0 : 2);
}
for (const name of positionals.length ? positionals : Object.keys(CASES)) {
  const scratch = new Scratch();
  await CASES[name](scratch).finally(() => scratch.remove());
}
