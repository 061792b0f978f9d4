// Plays the pages that `gclab map` writes.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { PHONE, addressOf, boxes, folder, gclab, inChromium, inEachBrowser, inProject, texts } from "./harness.js";

function draw(name, ...words) {
  gclab("map", ...words, "--out", name);
  return addressOf(name);
}

const tiny = draw("tiny.html", inProject("examples/tiny.asm"), "--gc", "fixed-arena", "--heap", "1K");
const prefixes = draw("prefixes.html", "keep-prefix", "count=200", "--slices", "share,trim");
const fragments = draw("fragments.html", "fragment", "rounds=2", "--gc", "mark-sweep,immix");

const drawn = (page) => page.waitForFunction(() => document.body.ariaBusy === "false", { polling: "mutation" });

/** Waits until a map that is being opened has been drawn. */
async function ready(opening) {
  const page = await opening;
  await drawn(page);
  return page;
}

/** Presses a key, and gives the first heap's caption. */
async function press(page, key) {
  await page.keyboard.press(key === "Space" ? " " : key);
  await drawn(page);
  return (await texts(page, ".caption"))[0];
}

async function pressWithShift(page, key) {
  await page.keyboard.down("Shift");
  await press(page, key);
  await page.keyboard.up("Shift");
}

async function hover(page, selector, x, y) {
  const [box] = await boxes(page, selector);
  await page.mouse.move(box.x + x, box.y + y);
}

/** The share of each heap's pixels that have a state's colour. */
function shares(page, state) {
  return page.evaluate((name) => {
    const colour = Number.parseInt(getComputedStyle(document.body).getPropertyValue(`--${name}`).slice(1), 16);
    return [...document.querySelectorAll("canvas.heap")].map((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) count += ((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour;
      return (4 * count) / data.length;
    });
  }, state);
}

for (const [register, isDark] of [[inEachBrowser, false], [inChromium, true]]) {
  register(`in ${isDark ? "dark" : "light"}, sharing opens far more pinned than trimming`, async (open) => {
    const page = await ready(open(prefixes, { isDark }));
    const [shared, trimmed] = await shares(page, "pinned");
    assert.ok(shared > 0.3 && shared > 2 * trimmed, `${shared} and ${trimmed}`);
    const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(paper === "rgb(255, 255, 255)", !isDark);
  });
}

inEachBrowser("fragmentation opens where the free lists run out", async (open) => {
  const page = await ready(open(fragments));
  const [swept, evacuated] = await texts(page, ".caption");
  assert.match(swept, /^Out of memory.* in gaps between objects/);
  assert.match(evacuated, /^Running/);
  const gaps = await shares(page, "unused");
  assert.ok(gaps[0] > 0.4 && gaps[0] > gaps[1], `${gaps}`);
});

inEachBrowser("the keys step to each side of a collection, and replay it", async (open) => {
  const page = await ready(open(tiny));
  assert.equal(await press(page, "Home"), "The program is about to start.");
  // Seven nodes, a string of 104 bytes and two cells are live. A buffer of 104 and three cells are dead.
  assert.equal(await press(page, "PageDown"), "Just before a full collection: 176 B of 496 B is dead.");
  assert.equal(await press(page, "."), "Step 1 of 10: node 7 is copied from 144 to 512.");
  assert.equal(await press(page, "."), "Step 2 of 10: string 9 is copied from 272 to 536.");
  assert.match(await press(page, ","), /^Step 1 /);
  assert.equal(await press(page, "n"), "Full collection: 320 B of 496 B survived; 320 B moved (pause 1).");
  assert.match(await press(page, "ArrowRight"), /^Running/);
  assert.match(await press(page, "PageUp"), /^Full collection/);
  assert.match(await press(page, "ArrowLeft"), /^Just before/);
  assert.match(await press(page, "End"), /^Ended/);
});

inEachBrowser("it plays, and stays where it is paused", async (open) => {
  const page = await ready(open(`${fragments}#frame=0`));
  await press(page, "Space");
  await page.waitForFunction(() => /[KM]iB/.test(document.getElementById("clock").textContent));
  await page.click("#play");
  await page.waitForFunction(() => !location.hash.startsWith("#frame=0"));
  const paused = await texts(page, "#clock, .caption");
  await new Promise((resolve) => setTimeout(resolve, 800));
  assert.deepEqual(await texts(page, "#clock, .caption"), paused);

  const shared = await ready(open(await page.evaluate(() => location.href)));
  assert.deepEqual(await texts(shared, "#clock, .caption"), paused);
});

inEachBrowser("the timeline scrubs all panes", async (open) => {
  const page = await ready(open(prefixes));
  await page.click("section:last-child .timeline");
  await drawn(page);
  // Half of 201 objects of 50 KiB.
  assert.match((await texts(page, "#clock"))[0], /^(4\.[89]|5\.0) MiB/);
  await page.click("#scrub", { offset: { x: 1, y: 8 } });
  await drawn(page);
  assert.deepEqual(await texts(page, ".caption"), Array(2).fill("The program is about to start."));
});

inEachBrowser("pointing at a cell gives its space, bytes and line, by mouse or by key", async (open) => {
  const page = await ready(open(prefixes));
  await hover(page, "canvas.heap", 300, 60);
  assert.match((await texts(page, "#tip"))[0], /large objects, at address.* pinned.*keep-prefix.asm:\d+ .*call 1, decode/);
  await page.mouse.move(1, 1);
  await page.waitForSelector("#tip", { hidden: true });
  await page.focus("canvas.heap");
  await pressWithShift(page, "ArrowRight");
  assert.match((await texts(page, "#tip"))[0], /at address 0/);
});

inEachBrowser("pointing at an object gives the slice that holds it", async (open) => {
  const page = await ready(open(tiny));
  await page.focus("canvas.heap");
  const tips = [];
  for (const key of ["Right", "Right", "Right", "Right", "Down", "Down"]) {
    await pressWithShift(page, `Arrow${key}`);
    tips.push(...(await texts(page, "#tip")));
  }
  assert.match(tips.join("\n"), /string 9, at address 272.*80 B pinned.*Held by a slice in global `word`/);
});

inEachBrowser("each colouring has its key and its picture", async (open) => {
  const page = await ready(open(fragments));
  const pictures = new Set();
  const keys = { state: /live/, line: /fragment.asm:\d+/, age: /since birth/, space: /blocks of lines/ };
  for (const [name, key] of Object.entries(keys)) {
    await page.click(`[data-colouring=${name}]`);
    await drawn(page);
    assert.match((await texts(page, "#legend"))[0], key);
    pictures.add(await page.$eval("canvas.heap", (canvas) => canvas.toDataURL()));
  }
  assert.equal(pictures.size, 4);
});

inChromium("on a phone nothing is wider than the screen, and a tap gives a tip", async (open) => {
  for (const address of [tiny, `${fragments}#colour=line`]) {
    const page = await ready(open(address, { viewport: PHONE }));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
    const [heap] = await boxes(page, "canvas.heap");
    await page.touchscreen.tap(heap.x + 20, heap.y + 85);
    const [tip] = await boxes(page, "#tip");
    assert.ok(tip.width > 0 && tip.left >= 0 && tip.right <= PHONE.width);
  }
});

inEachBrowser("a program's text stays text", async (open) => {
  const markup = "</script><img src=x>";
  const name = "<img src=x>.asm";
  writeFileSync(join(folder, name), `.global g "${markup}"\n.record r(f), "${markup}"\nrecord r0, r, 1 ; ${markup}\nsetg g, r0\ngc`);
  const page = await ready(open(`${draw("markup.html", name, "--gc", "fixed-arena")}#colour=line`));
  await hover(page, "canvas.heap", 10, 85);
  assert.deepEqual(await texts(page, "h1"), [name]);
  for (const text of [...(await texts(page, "#legend, #tip")), await press(page, ".")]) assert.ok(text.includes(markup), text);
  assert.deepEqual(await texts(page, "img"), []);
});

inChromium("every frame draws in every colouring, also of a program that allocates nothing", async (open) => {
  for (const address of [tiny, draw("fib.html", "fib", "n=3", "--gc", "all")]) {
    const page = await ready(open(`${address}#frame=0`));
    for (let step = 0; !(await texts(page, ".caption"))[0].startsWith("Ended"); step++) {
      assert.ok(step < 200);
      for (const key of ["ArrowRight", "c", step % 5 === 0 ? "o" : "."]) await press(page, key);
    }
  }
});
