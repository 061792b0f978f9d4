// What the browser tests share: running gclab, and opening its pages in Chromium and in Firefox.
//
// GCLAB names the binary. CHROMIUM and FIREFOX name the browsers, which are otherwise found on the PATH.
// BROWSERS lists the ones to use, as in BROWSERS=chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { launch } from "puppeteer-core";

/** @typedef {"chromium" | "firefox"} BrowserName */

/** The screen on which a page's first view must be complete. */
export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 340, height: 700, hasTouch: true, isMobile: true };

/** An empty folder, in which commands run. It is deleted at the end. */
export const folder = mkdtempSync(join(tmpdir(), "gclab-"));

/** @param {string} path A path from the project's root. */
export function inProject(path) {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** Runs gclab, which must succeed, and gives what it printed. @param {string[]} words */
export function gclab(...words) {
  const binary = process.env.GCLAB ?? inProject("target/debug/gclab");
  return execFileSync(binary, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

/** @param {string} path A page that a command has written. */
export function addressOf(path) {
  return pathToFileURL(join(folder, path)).href;
}

/** @param {string} variable @param {string[]} names */
function executable(variable, names) {
  const paths = names.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((place) => join(place, name)));
  const found = process.env[variable] ?? paths.find((path) => existsSync(path));
  assert.ok(found, `${names[0]} is not on the PATH; install it, or set ${variable}`);
  return found;
}

const LAUNCHERS = {
  chromium: () =>
    launch({
      executablePath: executable("CHROMIUM", ["chromium", "chromium-browser"]),
      // Chromium's sandbox refuses to start as root.
      args: ["--disable-gpu", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
    }),
  firefox: () => launch({ browser: "firefox", executablePath: executable("FIREFOX", ["firefox-esr", "firefox"]) }),
};
const WANTED = process.env.BROWSERS?.split(",") ?? Object.keys(LAUNCHERS);

/** Each browser is started when a test first needs it. @type {Map<BrowserName, Promise<import("puppeteer-core").Browser>>} */
const running = new Map();
after(async () => {
  await Promise.allSettled([...running.values()].map(async (browser) => (await browser).close()));
  rmSync(folder, { recursive: true });
});

/** @param {BrowserName} name */
async function newPage(name) {
  if (!running.has(name)) running.set(name, LAUNCHERS[name]());
  return (await running.get(name)).newPage();
}

/**
 * Opens a page. The test fails if the page logs anything, has an error, or asks for any other file.
 * @param {import("node:test").TestContext} context
 * @param {BrowserName} name
 * @param {string} address
 * @param {{viewport?: import("puppeteer-core").Viewport, isDark?: boolean}} options Only Chromium can be made dark.
 */
async function openIn(context, name, address, { viewport = LAPTOP, isDark = false } = {}) {
  const page = await newPage(name);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  // Firefox loads its own font for bullets from a data: address, which is no other file.
  page.on("request", (request) => request.isNavigationRequest() || request.url().startsWith("data:") || problems.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.setViewport(viewport);
  if (isDark) await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await page.goto(address);
  return page;
}

/**
 * @typedef {(address: string, options?: Parameters<typeof openIn>[3]) => Promise<import("puppeteer-core").Page>} Open
 * @typedef {(open: Open) => Promise<void>} Body
 */

/** @param {BrowserName} name @param {string} title @param {Body} body */
function testIn(name, title, body) {
  if (!WANTED.includes(name)) return;
  test(`${name}: ${title}`, (context) => body((address, options) => openIn(context, name, address, options)));
}

/** A test for what only Chromium can imitate: touch, a dark theme, or the print style. @param {string} title @param {Body} body */
export function inChromium(title, body) {
  testIn("chromium", title, body);
}

/** @param {string} title @param {Body} body */
export function inEachBrowser(title, body) {
  for (const name of Object.keys(LAUNCHERS)) testIn(name, title, body);
}

/** The text of each element that matches. @param {import("puppeteer-core").Page} page @param {string} selector */
export function texts(page, selector) {
  return page.evaluate((query) => [...document.querySelectorAll(query)].map((element) => element.textContent), selector);
}

/** Where each element that matches is on the screen. @param {import("puppeteer-core").Page} page @param {string} selector */
export function boxes(page, selector) {
  return page.evaluate((query) => [...document.querySelectorAll(query)].map((element) => element.getBoundingClientRect().toJSON()), selector);
}

/** Drags a finger in a straight line. @param {import("puppeteer-core").Page} page @param {{x: number, y: number}} from @param {{x: number, y: number}} to */
export async function swipe(page, from, to) {
  const steps = 8;
  await page.touchscreen.touchStart(from.x, from.y);
  for (let step = 1; step <= steps; step++) {
    await page.touchscreen.touchMove(from.x + ((to.x - from.x) * step) / steps, from.y + ((to.y - from.y) * step) / steps);
  }
  await page.touchscreen.touchEnd();
}
