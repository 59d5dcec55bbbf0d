// Takes the manual's screenshots from the real program: node crates/askless-web/browser/screenshots.js

import { fileURLToPath } from "node:url";
import { answer, asked, enter } from "./fixtures.js";
import { digits, messages } from "./pools.js";
import { browserPath, chromium, Scratch } from "./program.js";

const browser = await chromium.launch({ executablePath: browserPath() });
const page = await browser.newPage();

async function shoot(name, width, height) {
  await page.setViewportSize({ width, height });
  await page.mouse.move(0, 0);
  await page.waitForTimeout(3000);
  await page.screenshot({
    path: fileURLToPath(new URL(`../../../docs/images/${name}.png`, import.meta.url)),
  });
}

/** Answers at a person's pace. */
async function label(count, keyFor) {
  for (let turn = 0; turn < count; turn++) {
    await answer(page, 1, keyFor);
    await page.waitForTimeout(1000);
  }
  await asked(page);
}

const [demo, tickets] = [new Scratch(), new Scratch("tickets")];
try {
  const digit = digits().truth;
  await page.goto(await demo.serve("demo"));
  await label(12, (id) => digit[id]);
  await shoot("demo", 960, 640);
  await page.getByRole("link", { name: "Stop asking" }).click();
  await shoot("demo-rest", 1040, 560);

  const [{ rows, truth }, topics] = [messages(2000), ["billing", "delivery", "account"]];
  tickets.init(rows, "--classify", "topic", "--classes", topics.join());
  await tickets.serve();
  await enter(page, tickets, "you");
  await label(30, (id) => String(topics.indexOf(truth[id]) + 1));
  await shoot("label", 1100, 580);
} finally {
  await Promise.all([browser.close(), demo.remove(), tickets.remove()]);
}
