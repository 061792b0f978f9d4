// Reads the page that `gclab compare` writes.

import assert from "node:assert/strict";

import { LAPTOP, PHONE, addressOf, boxes, gclab, inChromium, inEachBrowser, texts } from "./harness.js";

/** A short sweep of two workloads, in which every collector has to collect. */
function compare(name, ...words) {
  const workloads = ["cache", "requests=6000", "header-table", "requests=5000"];
  gclab("compare", ...workloads, "--runs", "2", "--explain", "none", ...words, "--out", name);
  return addressOf(`${name}/report.html`);
}

const three = compare("three");
const thirteen = compare("thirteen", "--gc", "all");

/** The width of an A4 sheet within the usual margins. */
const SHEET = { width: 717, height: 1000 };

/** Every word that is on the screen, in the picture too. */
function visibleWords(page) {
  return page.evaluate(() => {
    const words = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const range = document.createRange();
      range.selectNodeContents(walker.currentNode);
      const box = range.getBoundingClientRect();
      if (box.width > 0 && box.top < innerHeight) words.push(...walker.currentNode.data.split(/\s+/));
    }
    // Punctuation after a term is a text of its own.
    return words.filter((word) => !/^[.,;:)]*$/.test(word));
  });
}

/** The meanings that are open. */
const meanings = (page) => texts(page, ":popover-open");

/** @param {import("puppeteer-core").Page} page @param {string} name */
function term(page, name) {
  return page.evaluateHandle((text) => [...document.querySelectorAll(".term")].find((each) => each.textContent === text), name);
}

inEachBrowser("the first screen has the answer, a picture and every collector, in at most 120 words", async (open) => {
  for (const [address, count] of [[three, 3], [thirteen, 13]]) {
    const page = await open(address);
    const words = await visibleWords(page);
    assert.ok(words.length > 50 && words.length <= 120, `${words.length}: ${words.join(" ")}`);
    const [answer] = await texts(page, ".answer");
    assert.match(answer, /fastest/);
    assert.doesNotMatch(answer, /\. /);
    const phrases = await texts(page, ".scorecard tbody .muted");
    assert.equal(new Set(phrases).size, count);
    assert.ok(phrases.includes("semispace copying"), phrases.join());
    for (const box of await boxes(page, ".answer, .tradeoff, .scorecard")) {
      assert.ok(box.width > 400 && box.bottom <= LAPTOP.height && box.right <= LAPTOP.width, JSON.stringify(box));
    }
  }
});

inEachBrowser("no text in the picture covers another", async (open) => {
  const labels = await boxes(await open(thirteen), ".tradeoff text");
  assert.ok(labels.length > 10);
  // A box is a little taller than its letters.
  const meet = (one, other) => one.left < other.right && other.left < one.right && one.top + 3 < other.bottom && other.top + 3 < one.bottom;
  labels.forEach((label, index) => assert.ok(!labels.slice(index + 1).some((other) => meet(label, other))));
});

inEachBrowser("a term explains itself by keyboard and by mouse", async (open) => {
  const page = await open(three);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.match((await meanings(page))[0], /^live size\. The most that the program can reach/);
  await page.keyboard.press("Escape");
  assert.deepEqual(await meanings(page), []);
  await (await term(page, "LBO")).click();
  assert.match((await meanings(page))[0], /lower-bound overhead/);
});

inChromium("a term explains itself by touch, and nothing is wider than a phone", async (open) => {
  const page = await open(thirteen, { viewport: PHONE });
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= PHONE.width);
  await (await term(page, "Mark/cons")).tap();
  assert.match((await meanings(page))[0], /for each byte that the program allocated/);
  const [box] = await boxes(page, ":popover-open");
  assert.ok(box.left >= 0 && box.right <= PHONE.width && box.top >= 0 && box.bottom <= PHONE.height, JSON.stringify(box));
  await page.touchscreen.tap(2, 2);
  assert.deepEqual(await meanings(page), []);
});

inEachBrowser("a long table keeps its headings and names in view, and scrolls by keyboard", async (open) => {
  const page = await open(thirteen, { viewport: { width: 700, height: 500 } });
  const table = "#w1 ~ .scroll";
  await page.focus(table);
  await page.keyboard.press("ArrowDown");
  await page.waitForFunction((query) => document.querySelector(query).scrollTop > 0, {}, table);
  const seen = await page.$eval(table, (scroller) => {
    scroller.scrollIntoView();
    scroller.scrollTo({ left: 1e4, top: 1e4, behavior: "instant" });
    const box = scroller.getBoundingClientRect();
    const at = (x, y) => document.elementFromPoint(box.left + x, box.top + y).closest("th, td").textContent;
    const { clientWidth, clientHeight, scrollLeft, scrollTop } = scroller;
    return { heading: at(clientWidth - 12, 8), name: at(8, clientHeight - 8), hasMoved: scrollLeft > 100 && scrollTop > 100 };
  });
  assert.ok(seen.hasMoved);
  assert.match(seen.heading, /longest pause|memory needed/);
  assert.match(seen.name, /^6× .* lxr/);
});

inChromium("every table prints whole, and the terms follow as a glossary", async (open) => {
  const page = await open(thirteen, { viewport: SHEET });
  await page.emulateMediaType("print");
  await page.evaluate(() => document.querySelectorAll("details").forEach((details) => (details.open = true)));
  const overflows = await page.$$eval(".scroll", (all) =>
    all.map((each) => Math.max(each.scrollWidth - each.clientWidth, each.scrollHeight - each.clientHeight)),
  );
  assert.ok(overflows.length > 10 && overflows.every((overflow) => overflow <= 1), overflows.join());
  assert.ok((await boxes(page, "table")).every((box) => box.right <= SHEET.width));
  assert.ok((await boxes(page, "[popover]")).every((box) => box.height > 0));
});
