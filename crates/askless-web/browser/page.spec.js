// The page in a real browser, against the real program.

import { readFileSync } from "node:fs";
import { answer, asked, enter, expect, expectAccessible, saved, test } from "./fixtures.js";
import { digits, measurements, messages } from "./pools.js";

const TOPICS = ["billing", "delivery", "account"];
const FIXED = ["--classify", "topic", "--classes", TOPICS.join()];
const keyOf = (topic) => String(TOPICS.indexOf(topic) + 1);
const go = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();
const exported = (scratch, id) => scratch.run("export").split("\n")[Number(id) + 1];

test("the demonstration goes from a few answers to the rest classified", async ({ page, scratch }) => {
  const { truth } = digits();
  await page.goto(await scratch.serve("demo"));
  await answer(page, 12, (id) => truth[id]);
  await expect(page.getByText("After 12 answers")).toBeVisible();
  expect(Number.parseFloat(await page.locator(".duel .accuracy b").innerText())).toBeGreaterThan(85);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Stop asking" }).click();
  await expect(page.locator(".pair li")).toHaveCount(96);
  const doubts = (await scratch.call("rest?class=7&limit=48")).cards.map(
    (card) => card.guesses[0].probability,
  );
  expect(doubts).toEqual(doubts.toSorted((a, b) => a - b));
  const first = page.locator(".pair li").first();
  await expect(first.locator("img")).toHaveJSProperty("naturalWidth", 28);
  const id = await first.getAttribute("data-row");
  await first.click();
  await page.keyboard.press(truth[id]);
  await expect(page.getByText("After 13 answers")).toBeVisible();
});

test("a text project reaches its certificate, and shows no guess during the audit", async ({
  page,
  scratch,
}) => {
  const { rows, truth } = messages(1500);
  scratch.init(rows, ...FIXED, "--max-error", "0.1");
  await scratch.serve();
  await enter(page, scratch);
  const seen = new Set();
  const next = () => {
    const has = (selector) => Boolean(document.querySelector(selector));
    if (document.querySelector(".stage h2")?.textContent.includes("certificate")) return { isFinished: true };
    const id = document.querySelector(".stage .card").dataset.row;
    return id && { id, inAudit: has(".panel .lead"), isHinted: has(".card mark, .guessed, .guess") };
  };
  await asked(page);
  for (let answers = 0; ; answers++) {
    const { id, inAudit, isHinted, isFinished } = await (await page.waitForFunction(next)).jsonValue();
    if (isFinished) break;
    expect(answers).toBeLessThan(400);
    if (inAudit && !seen.has("audit")) {
      await expect(scratch.call("rest")).rejects.toThrow("409");
      await expect(scratch.call("export?fill=true")).rejects.toThrow("409");
      const { cards } = await scratch.call("questions", { labeller: "first" });
      expect(new Set(cards.map((card) => card.reason)).size).toBe(1);
      expect(cards.flatMap((card) => [...card.guesses, ...card.fields[0].pieces])).toEqual([]);
    }
    seen.add(`${inAudit ? "audit" : "learning"}${isHinted ? " with hints" : ""}`);
    await page.keyboard.press(keyOf(truth[id]));
  }
  expect([...seen].sort()).toEqual(["audit", "learning", "learning with hints"]);

  await go(page, "Results");
  await expect(page.locator(".certificate")).toContainText(scratch.status().certificate.sentence);
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect(readFileSync(await file.path(), "utf8")).toBe(scratch.run("export"));
});

test("undo, a reload and a restart of the server lose nothing", async ({ page, scratch }) => {
  const { rows, truth } = messages(200);
  scratch.init(rows, ...FIXED);
  await scratch.serve();
  await enter(page, scratch);
  const ids = await answer(page, 3, (id) => keyOf(truth[id]));
  for (const id of [ids[2], ids[1]]) {
    await page.keyboard.press("ArrowLeft");
    await expect(page.locator(".stage .card")).toHaveAttribute("data-row", id);
  }
  await saved(scratch, 1);
  await page.reload();
  expect(await asked(page)).toBe(ids[1]);

  await scratch.kill();
  await page.keyboard.press("3");
  await expect(page.getByRole("alert")).toContainText("1 unsaved answer");
  await scratch.serve();
  await saved(scratch, 2);
  await expect(page.getByRole("alert")).toBeEmpty();
  expect(exported(scratch, ids[1])).toContain(",account,given,first");
  await answer(page, 3, (id) => keyOf(truth[id]));
  await saved(scratch, 5);
});

test("two labellers share the rows, and settle a disagreement", async ({ page, browser, scratch }) => {
  scratch.init(messages(200).rows, ...FIXED);
  await scratch.serve("label", "--overlap", "1");
  await enter(page, scratch);
  const [id] = await answer(page, 1, () => "1");
  await saved(scratch, 1);

  const other = await browser.newPage();
  await other.goto(scratch.link.href);
  await other.getByLabel("Your name").fill("second");
  await other.keyboard.press("Enter");
  expect(await answer(other, 1, () => "2")).toEqual([id]);
  expect(await asked(other)).not.toBe(await asked(page));
  await other.close();

  await go(page, "Team 1");
  await page.getByRole("button", { name: "second delivery" }).click();
  await expect(page.locator("nav .badge")).toHaveCount(0);
  expect(exported(scratch, id)).toContain(",delivery,given");
});

test("markup in a row, a class, a name or a note is only text", async ({ page, scratch }) => {
  const markup = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>";
  scratch.init(
    messages(30).rows.map(({ message }) => ({ [`<b>${markup}`]: `${markup} ${message}` })),
    "--classify",
    "<i>topic",
  );
  await scratch.serve();
  await enter(page, scratch, encodeURIComponent(markup));
  await expect(page.locator(".card")).toContainText(markup);
  for (const key of ["#", "+"]) {
    await page.keyboard.press(key);
    await page.getByRole("dialog").getByLabel(/^N/).fill(markup);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toHaveCount(0);
  }
  await saved(scratch, 1);
  for (const name of ["History", "Classes", "Team", "Results", "Label"]) {
    await go(page, name);
    await expect(page.getByRole("main")).toContainText(markup);
    await expect(page.locator("body script, img[src=x]")).toHaveCount(0);
    expect(await page.title()).not.toBe("ran");
  }
});

test("rows are searched, corrected and merged, on screens that are accessible", async ({ page, scratch }) => {
  const { rows, truth } = messages(200);
  scratch.init(
    rows.map((row, at) => ({ ...row, topic: at < 40 ? truth[at + Number(at === 0) * 100] : "" })),
    "--classify",
    "topic",
  );
  await scratch.serve();
  await enter(page, scratch);
  await asked(page);
  await page.keyboard.press("/");
  await page.getByRole("searchbox").fill("customs");
  await page.keyboard.press("Enter");
  const first = page.locator(".items li").first();
  await expect(first).toContainText("customs");
  const id = await first.getAttribute("data-row");
  await first.getByRole("button", { name: "Answer" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "billing" }).click();
  await saved(scratch, 41);

  await go(page, "Review");
  await page.locator(`li[data-row="${id}"]`).getByRole("button", { name: "Change to delivery" }).click();
  await expect.poll(() => exported(scratch, id)).toContain(",delivery,given");
  await go(page, "History");
  await first.getByRole("button", { name: "Change", exact: true }).click();
  await expectAccessible(page);
  await page.keyboard.press("1");
  await expect(first.locator(".chip")).toHaveText("account");

  await go(page, "Classes");
  await page.getByRole("button", { name: "Rename or merge account" }).click();
  await page.getByLabel("New name").fill("billing");
  await expect(page.getByRole("dialog")).toContainText("This merges");
  await page.keyboard.press("Enter");
  await expect(page.locator("tbody tr")).toHaveCount(2);
  expect(exported(scratch, id)).toContain(",billing,given");

  await page.setViewportSize({ width: 375, height: 700 });
  for (const [at, name] of ["Label", "Search", "History", "Review", "Classes", "Team", "Results"].entries()) {
    await page.emulateMedia({ colorScheme: at % 2 ? "light" : "dark", reducedMotion: "reduce" });
    await go(page, name);
    await expect(page).toHaveTitle(new RegExp(name));
    await expect(page.locator(".spinner")).toHaveCount(0);
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  }
});

test("one of 77 classes is found by typing", async ({ page, scratch }) => {
  const classes = Array.from({ length: 77 }, (_, at) => `kind ${at + 1}`);
  scratch.init(measurements(200, 4, 77).rows, "--classify", "kind", "--classes", classes.join());
  await scratch.serve();
  await enter(page, scratch);
  const id = await asked(page);
  await expectAccessible(page);
  await page.keyboard.type("ki 42\n");
  await saved(scratch, 1);
  expect(exported(scratch, id)).toContain(",kind 42,given");
  await expect(page.getByRole("combobox")).toHaveValue("");
});

test("numbers are typed for a space", async ({ page, scratch }) => {
  scratch.run("init", "--input", "span=8..14", "--regress", "stress", "--regress", "mass");
  await scratch.serve();
  await enter(page, scratch);
  const id = await asked(page);
  await page.keyboard.type("-1.5\n2e3\n");
  await saved(scratch, 1);
  expect(exported(scratch, id)).toMatch(/,-1\.5,2000(\.0)?,given/);
});

test("several pictures of a grid get one answer, and one undo", async ({ page, scratch }) => {
  scratch.init(digits(60).rows, "--classify", "digit", "--classes", "1,7");
  await scratch.serve();
  await enter(page, scratch);
  await page.getByRole("button", { name: "Grid" }).click();
  await expect(page.locator(".tile")).toHaveCount(12);
  for (const at of [2, 5, 9]) await page.locator(".tile").nth(at).click();
  await page.keyboard.press("7");
  await page.keyboard.press("1");
  await saved(scratch, 4);
  await expect(page.locator(".tile .chip")).toHaveText(["1", "7", "7", "7"]);
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await saved(scratch, 0);
});
