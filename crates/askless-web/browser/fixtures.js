// What every browser test has: a scratch project, a page that must log no error, and a labeller's steps.

import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { Scratch } from "./program.js";

export { expect };

export const test = base.extend({
  scratch: async ({ page }, use) => {
    const [scratch, faults] = [new Scratch(), []];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
    );
    await use(scratch);
    await scratch.remove();
    expect(faults).toEqual([]);
  },
});

/** Opens the page as this labeller. */
export async function enter(page, scratch, name = "first") {
  await page.goto(`${scratch.link}&name=${name}`);
}

/** The id of the row that is asked, once there is one. */
export async function asked(page) {
  return (await page.waitForFunction(() => document.querySelector(".stage .card")?.dataset.row)).jsonValue();
}

/** Presses the key that `keyFor` gives each of the next rows, and gives their ids. */
export async function answer(page, count, keyFor) {
  const ids = [];
  while (ids.length < count) {
    ids.push(await asked(page));
    await page.keyboard.press(keyFor(ids.at(-1)));
  }
  return ids;
}

/** Waits until the server has this many answers. */
export async function saved(scratch, count) {
  await expect.poll(async () => (await scratch.call("overview")).counts.answered).toBe(count);
}

/** Checks what is on the screen against the rules of WCAG that a program can test. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  await page.evaluate(() =>
    Promise.allSettled(
      document
        .querySelector("main .question")
        ?.getAnimations()
        .map((each) => each.finished) ?? [],
    ),
  );
  const { violations } = await page.evaluate(() =>
    window.axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21aa"] }),
  );
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
}
