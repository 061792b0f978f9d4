// Reads the pages that `slices`, `profile` and `diff` write with --html.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { LAPTOP, PHONE, addressOf, boxes, folder, gclab, inChromium, inEachBrowser, texts } from "./harness.js";

const MARKUP = "<img src=x>";

function write(name, ...words) {
  gclab(...words, "--html", name);
  return addressOf(name);
}

// The line that pins is far down, so that the listing must scroll to it.
const program = `${MARKUP}.scm`;
const comments = `; ${MARKUP} ${"and so on ".repeat(20)}\n`.repeat(80);
writeFileSync(
  join(folder, program),
  `${comments}(define (document) (make-string 20000 #\\a))
(define kept (map (lambda (n) (substring (document) 0 n)) '(1 2 3 4 5 6 7 8 9 10)))
(display (apply + (map string-length kept)))`,
);
// The global holds a slice of a string that nothing else holds.
writeFileSync(
  join(folder, "app.heapsnapshot"),
  JSON.stringify({
    snapshot: {
      meta: {
        node_fields: ["type", "name", "id", "self_size", "edge_count"],
        node_types: [["synthetic", "object", "sliced string", "string"]],
        edge_fields: ["type", "name_or_index", "to_node"],
        edge_types: [["shortcut", "property", "internal"]],
      },
      node_count: 4,
      edge_count: 3,
    },
    nodes: [0, 0, 1, 0, 1, 1, 1, 3, 40, 1, 2, 0, 5, 32, 1, 3, 2, 7, 500_000, 0],
    edges: [0, 0, 5, 1, 2, 10, 2, 3, 15],
    strings: ["", "global", MARKUP, "parent"],
  }),
);
for (const policy of ["share", "copy"]) {
  gclab("compare", program, "--gc", "immix,generational", "--slices", policy, "--heap", "1M", "--runs", "1", "--out", policy);
}
const pages = {
  slices: write("slices.html", "slices", program, "--runs", "1"),
  profile: write("profile.html", "profile", program),
  diff: write("diff.html", "diff", "share", "copy"),
  held: write("held.html", "slices", "app.heapsnapshot"),
  types: write("types.html", "profile", "app.heapsnapshot"),
};

inEachBrowser("each page opens with its answer, and a user's text stays text", async (open) => {
  const answers = {
    slices: /^copy and copy-below:64 tie for best/,
    profile: /^It allocates .* Slices keep up to 195\.3 KiB pinned/,
    diff: /^Time: /,
    held: /slices alone keep 500 kB alive/,
    types: /^It has .* live in 3 objects/,
  };
  for (const [name, answer] of Object.entries(answers)) {
    const page = await open(pages[name]);
    assert.match((await texts(page, ".answer"))[0], answer);
    assert.ok((await boxes(page, ".answer")).every(({ bottom }) => bottom < LAPTOP.height / 2), name);
    assert.deepEqual(await texts(page, "img"), []);
    assert.ok(name === "types" || (await texts(page, "body"))[0].includes(MARKUP), name);
  }
});

inEachBrowser("a key leads from the profile's answer to the line that pins, under the headings", async (open) => {
  const page = await open(pages.profile);
  await page.focus("li:last-child > a");
  await page.keyboard.press("Enter");
  await page.waitForSelector("tr:target");
  const [line, allocated, , pinned, objects, source] = await texts(page, "tr:target > *");
  // Ten strings of 20,000 bytes, of which slices show 55.
  assert.deepEqual([line, pinned], ["81", "195.3 KiB"]);
  assert.ok(Number.parseFloat(allocated) > 195 && Number(objects) >= 10);
  assert.match(source, /make-string 20000.*Slices show 55 B of 10 strings.* is held by /);
  const [[heading], [row]] = [await boxes(page, ".listing thead th"), await boxes(page, "tr:target")];
  assert.ok(heading.top >= -1 && heading.bottom <= row.top + 1 && row.bottom <= LAPTOP.height + 1, JSON.stringify([heading, row]));
});

inChromium("on a phone no page is wider than the screen, rows keep their names, and a tap explains a term", async (open) => {
  for (const [name, address] of Object.entries(pages)) {
    const page = await open(address, { viewport: PHONE });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width, name);
    await page.$$eval(".scroll", (tables) => tables.forEach((table) => table.scrollTo(1000, 0)));
    assert.ok((await boxes(page, "tbody th")).every(({ left }) => left >= 0), name);
  }
  const page = await open(pages.slices, { viewport: PHONE });
  await page.tap(".term");
  assert.match((await texts(page, ":popover-open"))[0], /^pinned/);
});

inChromium("tables print whole", async (open) => {
  for (const [name, address] of Object.entries(pages)) {
    // The width of A4 within its margins.
    const page = await open(address, { viewport: { width: 700, height: 1000 } });
    await page.emulateMediaType("print");
    const isCut = await page.$$eval(".scroll", (all) => all.some((box) => box.scrollHeight > box.clientHeight + 1));
    assert.ok(!isCut && (await boxes(page, "table")).every(({ right }) => right <= 701), name);
  }
});
