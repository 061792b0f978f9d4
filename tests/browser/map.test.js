// Plays the pages that `gclab map` writes.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { LAPTOP, PHONE, addressOf, boxes, folder, gclab, inChromium, inEachBrowser, inProject, swipe, texts } from "./harness.js";

function draw(name, ...words) {
  gclab("map", ...words, "--out", name);
  return addressOf(name);
}

const tiny = draw("tiny.html", inProject("examples/tiny.asm"), "--gc", "fixed-arena", "--heap", "1K");
const prefixes = draw("prefixes.html", "keep-prefix", "count=200", "--slices", "share,trim");
const fragments = draw("fragments.html", "fragment", "rounds=2", "--gc", "mark-sweep,immix");
const thirteen = draw("thirteen.html", "cache", "requests=1500", "capacity=100", "keys=400", "--gc", "all");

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
  assert.equal(await press(page, "."), "Step 1 of 10: node 7 is copied from 144 to 512, in upper semispace.");
  assert.equal(await press(page, "."), "Step 2 of 10: string 9 is copied from 272 to 536, in upper semispace.");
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

inEachBrowser("thirteen heaps are on one screen in every colouring, and each can be enlarged", async (open) => {
  const page = await ready(open(thirteen));
  for (let colouring = 0; colouring < 4; colouring++) {
    const [sections, heaps] = [await boxes(page, "section"), await boxes(page, "canvas.heap")];
    assert.equal(sections.length, 13);
    assert.ok(sections.every(({ right, bottom }) => right <= LAPTOP.width && bottom <= LAPTOP.height), JSON.stringify(sections));
    assert.ok(heaps.every(({ width, height }) => width >= 140 && height >= 100));
    await press(page, "c");
  }
  const widths = async () => (await boxes(page, "canvas.heap")).map(({ width }) => width).filter((width) => width > 0);
  await page.click("section:nth-child(11) .name");
  await drawn(page);
  assert.deepEqual((await widths()).map((width) => width > 1000), [true]);
  await press(page, "Home");
  await press(page, "PageDown");
  assert.match((await texts(page, ".caption"))[10], /^Just before/);
  await press(page, "Escape");
  assert.equal((await widths()).length, 13);
});

inEachBrowser("no two spaces have the same colour", async (open) => {
  const page = await ready(open(`${thirteen}#colour=space`));
  const colours = await page.$$eval("#legend .swatch", (swatches) => swatches.map((swatch) => getComputedStyle(swatch).backgroundColor));
  assert.ok(colours.length > 12);
  assert.equal(new Set(colours).size, colours.length);
});

inEachBrowser("playing and the keys stop where a heap runs out, and afterwards it is shown as past", async (open) => {
  const page = await ready(open(fragments));
  const notices = () => page.$$eval(".notice", (all) => all.map((notice) => notice.checkVisibility() && notice.textContent));
  const failure = await texts(page, "#clock, .caption");
  const isAtFailure = async () => JSON.stringify(await texts(page, "#clock, .caption")) === JSON.stringify(failure);
  for (const [start, key] of [["Home", "PageDown"], ["End", "PageUp"]]) {
    await press(page, start);
    for (let presses = 0; !(await isAtFailure()); presses++) {
      assert.ok(presses < 60, `${key} passed it`);
      await press(page, key);
    }
  }
  for (const key of ["ArrowLeft", "ArrowLeft", "Space"]) await press(page, key);
  await page.waitForFunction(() => document.getElementById("play").textContent === "Play");
  assert.ok(await isAtFailure());
  assert.deepEqual(await notices(), [false, false]);

  // A key that is held down repeats.
  await press(page, "ArrowLeft");
  for (let repeat = 0; repeat < 4; repeat++) await page.keyboard.down("ArrowRight");
  await page.keyboard.up("ArrowRight");
  await drawn(page);
  assert.ok(await isAtFailure());

  await press(page, "ArrowRight");
  const [swept, evacuated] = await notices();
  assert.match(swept, /^Out of memory at \d.* allocated/);
  assert.equal(evacuated, false);
  assert.match(await page.$eval("canvas.heap", (canvas) => getComputedStyle(canvas).filter), /grayscale/);
});

inEachBrowser("Space plays after a click on a button, and presses a button that was reached by Tab", async (open) => {
  const page = await ready(open(`${prefixes}#frame=0`));
  const playing = async () => (await texts(page, "#play"))[0] !== "Play";
  for (const button of ["#next", "[data-colouring=age]"]) {
    await page.click(button);
    await press(page, "Space");
    assert.ok(await playing(), button);
    await press(page, "Space");
    assert.ok(!(await playing()), button);
  }
  await page.focus("[data-colouring=age]");
  await press(page, "Tab");
  await press(page, "Space");
  assert.deepEqual([await playing(), await texts(page, "[data-colouring][aria-pressed=true]")], [false, ["Space"]]);
});

inChromium("a finger scrolls from a timeline or a slider without seeking, and seeks by a tap or a drag", async (open) => {
  const page = await ready(open(`${prefixes}#frame=0`, { viewport: PHONE }));
  const within = async (selector, share) => {
    const [box] = await boxes(page, selector);
    return { x: box.x + box.width * share, y: box.y + box.height / 2 };
  };
  const start = await texts(page, "#clock");
  for (const [selector, distance] of [[".timeline", -150], ["#scrub", -60]]) {
    await page.evaluate(() => scrollTo(0, 100));
    const from = await within(selector, 0.7);
    await swipe(page, from, { x: from.x + 4, y: from.y + distance });
    await page.waitForFunction(() => scrollY > 100);
    assert.deepEqual(await texts(page, "#clock"), start, selector);
  }

  const again = await ready(open(`${prefixes}#frame=0`, { viewport: { ...PHONE, height: 1400 } }));
  const [box] = await boxes(again, ".timeline");
  const reaches = (pattern) => again.waitForFunction((text) => new RegExp(text).test(document.getElementById("clock").textContent), {}, pattern);
  await again.touchscreen.tap(box.x + box.width / 2, box.y + 40);
  await reaches("^(4\\.[89]|5\\.0) MiB");
  await swipe(again, { x: box.x + 20, y: box.y + 40 }, { x: box.right - 1, y: box.y + 44 });
  await reaches("^9\\.[78] MiB");
});

/** The tips of all that is drawn as objects, by pointing at each word in turn. Each is given once. */
function tipsOfObjects(page) {
  return page.$eval("canvas.heap", (canvas) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const tips = new Set();
    for (let y = 40; y < height; y += 27) {
      for (let x = 10; x < width; x += width / 16) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + y }));
        const [title, facts] = document.getElementById("tip").children;
        if (/reachable/.test(facts?.textContent ?? "")) tips.add(`${title.textContent}: ${facts.textContent}`);
      }
    }
    return [...tips].toSorted();
  });
}

const REPLAYS = [["fixed-arena", "share"], ["fixed-arena", "trim"], ["mark-compact", "trim"], ["mark-sweep", "share"], ["gen-immix", "copy"]];

inChromium("a replay ends with each live object at the address and in the space where the next frame finds it", async (open) => {
  for (const [collector, policy] of REPLAYS) {
    const address = draw(`${collector}-${policy}.html`, inProject("examples/tiny.asm"), "--gc", collector, "--slices", policy);
    const page = await ready(open(`${address}#step=1000`));
    assert.match((await texts(page, ".caption"))[0], /^Step (\d+) of \1: /);
    const replayed = await tipsOfObjects(page);
    await press(page, "ArrowRight");
    assert.ok(replayed.length >= 8, `${collector}: ${replayed}`);
    assert.deepEqual(replayed, await tipsOfObjects(page), `${collector} under ${policy}`);
  }
});

inEachBrowser("the objects of a large heap fit the screen, however dense its pixels", async (open) => {
  const page = await ready(open(`${prefixes}#objects=1`, { viewport: { ...LAPTOP, deviceScaleFactor: 3 } }));
  assert.ok((await boxes(page, "section")).every(({ bottom }) => bottom <= LAPTOP.height));
  assert.doesNotMatch((await texts(page, ".caption"))[0], /Too many/);
  const [shared] = await shares(page, "pinned");
  assert.ok(shared > 0.05, `${shared}`);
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
