// The controls and the keyboard. The address after the # holds what is shown, so a link can be shared.

import { currentTheme, legend } from "./colours.js";
import { map, size } from "./data.js";
import { byId } from "./dom.js";
import { onSlide } from "./drag.js";
import { areSmall, arrange } from "./layout.js";
import { moments, nearest, opening } from "./moments.js";
import { PaneView } from "./pane.js";
import { LAST_CLOCK } from "./timeline.js";

/** @type {import("./colours.js").Colouring[]} */
const COLOURINGS = ["state", "line", "age", "space"];
/** How long playing stays on a frame, on each side of a pause, and on the whole of a replayed trace. */
const MILLISECONDS = { frame: 90, pause: 350, trace: 4000 };
/** A heap of up to this many bytes opens as objects. */
const SMALL_HEAP = 32 * 1024;

const scrub = /** @type {HTMLInputElement} */ (byId("scrub"));
const hasObjects = map.panes.some(({ frames }) => frames.some(({ objects }) => (objects ?? 0) > 0));
/** `alone` is the heap that has been enlarged, or -1. Small multiples have no room for objects. */
const shown = { moment: 0, traced: 0, colouring: COLOURINGS[0], wantsObjects: false, alone: -1 };
const views = map.panes.map(
  (_, index) => new PaneView(index, { seek: (clock) => go(nearest(clock)), trace, enlarge: () => enlarge(shown.alone < 0 ? index : -1) }),
);
let isPlaying = false;
let timer = 0;
let drawings = 0;
let arranged = "";

/** @param {number} pane */
function isOnShow(pane) {
  return shown.alone < 0 || shown.alone === pane;
}

function viewsOnShow() {
  return views.filter(({ index }) => isOnShow(index));
}

/** Whether a heap on show pauses or fails at a moment. @param {import("./moments.js").Moment} moment */
function isEventful({ pausing, failing }) {
  return [...pausing, ...failing].some(isOnShow);
}

/** @param {number} moment */
function isFailure(moment) {
  return moments[moment].failing.some(isOnShow);
}

/** Unpacking takes a while, so only the latest request is drawn. */
async function draw() {
  const drawing = ++drawings;
  document.body.ariaBusy = "true";
  const { frames, clock } = moments[shown.moment];
  const onShow = viewsOnShow();
  const loaded = await Promise.all(onShow.map((view) => view.load(frames[view.index])));
  if (drawing !== drawings) return;
  const theme = currentTheme();
  const isSmall = areSmall(onShow.length);
  const showsObjects = shown.wantsObjects && !isSmall;
  document.body.classList.toggle("small", isSmall);
  document.body.classList.toggle("objects", showsObjects);
  byId("objects").hidden = !hasObjects || isSmall;
  byId("all").hidden = shown.alone < 0;
  byId("legend").replaceChildren(...legend(shown.colouring, theme, onShow.map(({ pane }) => pane)));
  for (const view of views) view.section.hidden = !isOnShow(view.index);

  const hasFailed = (/** @type {number} */ pane) => moments.slice(0, shown.moment).some(({ failing }) => failing.includes(pane));
  const show = () =>
    onShow.forEach((view, place) => view.show(loaded[place], { ...shown, clock, theme, isSmall, showsObjects, isPast: hasFailed(view.index) }));
  // Pictures keep their size as the run plays, though a caption may take a line more or less.
  const layout = [innerWidth, innerHeight, shown.alone, shown.colouring, showsObjects].join();
  if (layout !== arranged) {
    arranged = layout;
    const trimmings = () => Math.max(...onShow.map((view) => view.trimmings));
    // The columns decide how the text wraps, and the text how much height is left, so it takes two rounds.
    for (let round = 0; round < 2; round++) {
      show();
      const height = arrange(onShow.length, trimmings());
      for (const view of onShow) view.height = height;
    }
  }
  show();
  for (const view of onShow) view.drawHeap();
  byId("clock").textContent = `${size(clock)} allocated`;
  scrub.valueAsNumber = clock;
  scrub.ariaValueText = size(clock);
  byId("play").textContent = isPlaying ? "Stop" : "Play";
  byId("objects").ariaPressed = `${showsObjects}`;
  for (const name of COLOURINGS) colouringButton(name).ariaPressed = `${name === shown.colouring}`;
  for (const view of views) view.caption.ariaLive = isPlaying || isSmall ? "off" : "polite";
  document.body.ariaBusy = "false";

  clearTimeout(timer);
  const stay = isEventful(moments[shown.moment]) ? MILLISECONDS.pause : MILLISECONDS.frame;
  const delay = shown.traced > 0 ? Math.min(stay, MILLISECONDS.trace / traceLength()) : stay;
  // Browsers refuse to change the address many times a second.
  timer = isPlaying ? setTimeout(playOn, delay) : setTimeout(writeAddress, MILLISECONDS.pause);
}

function writeAddress() {
  const { moment, traced, colouring, wantsObjects, alone } = shown;
  const heap = alone < 0 ? "" : `&heap=${alone}`;
  history.replaceState(null, "", `#frame=${moment}&step=${traced}&colour=${colouring}&objects=${Number(wantsObjects)}${heap}`);
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const isSmall = map.cells * map.cell_bytes <= SMALL_HEAP;
  const heap = Number(given.get("heap") ?? NaN);
  shown.alone = views[heap] ? heap : -1;
  shown.wantsObjects = hasObjects && (given.has("objects") ? given.get("objects") === "1" : isSmall);
  shown.colouring = COLOURINGS.find((name) => name === given.get("colour")) ?? COLOURINGS[0];
  const frame = Number(given.get("frame") ?? NaN);
  shown.moment = moments[frame] ? frame : opening(shown.wantsObjects);
  shown.traced = Math.max(0, Math.trunc(Number(given.get("step"))) || 0);
  void draw();
}

function traceLength() {
  return Math.max(...viewsOnShow().map(({ steps }) => steps));
}

/** @param {number} moment */
function go(moment, keepsPlaying = false) {
  shown.moment = Math.max(0, Math.min(moments.length - 1, moment));
  shown.traced = 0;
  isPlaying = keepsPlaying && shown.moment < moments.length - 1 && !isFailure(shown.moment);
  void draw();
}

/** @param {number} steps */
function trace(steps, keepsPlaying = false) {
  shown.traced = Math.max(0, Math.min(traceLength(), steps));
  isPlaying = keepsPlaying;
  void draw();
}

function playOn() {
  if (!isPlaying) return;
  if (shown.traced < traceLength()) trace(shown.traced + 1, true);
  else go(shown.moment + 1, true);
}

function playOrPause() {
  if (!isPlaying && shown.moment === moments.length - 1) go(0, true);
  else trace(shown.traced, !isPlaying);
}

function nextPause() {
  const found = moments.findIndex((moment, index) => isEventful(moment) && index > shown.moment);
  go(found < 0 ? moments.length : found);
}

function previousPause() {
  go(moments.findLastIndex((moment, index) => isEventful(moment) && index < shown.moment));
}

/** @param {import("./colours.js").Colouring} name */
function colourBy(name) {
  shown.colouring = name;
  void draw();
}

function toggleObjects() {
  if (!byId("objects").hidden) shown.wantsObjects = !shown.wantsObjects;
  void draw();
}

/** @param {number} pane The heap to show alone, or -1 for all. */
function enlarge(pane) {
  shown.alone = pane;
  shown.traced = 0;
  void draw();
}

/** @param {string} name */
function colouringButton(name) {
  return /** @type {HTMLElement} */ (document.querySelector(`[data-colouring="${name}"]`));
}

/** @type {{button?: string, keys: string[], act: () => void}[]} */
const ACTIONS = [
  { button: "play", keys: [" "], act: playOrPause },
  { button: "previous", keys: ["arrowleft"], act: () => go(shown.moment - 1) },
  { button: "next", keys: ["arrowright"], act: () => go(shown.moment + 1) },
  { button: "previous-pause", keys: ["pageup", "p"], act: previousPause },
  { button: "next-pause", keys: ["pagedown", "n"], act: nextPause },
  { button: "objects", keys: ["o"], act: toggleObjects },
  { button: "all", keys: ["escape"], act: () => enlarge(-1) },
  { keys: ["home"], act: () => go(0) },
  { keys: ["end"], act: () => go(moments.length) },
  { keys: [","], act: () => trace(shown.traced - 1) },
  { keys: ["."], act: () => trace(shown.traced + 1) },
  { keys: ["c"], act: () => colourBy(COLOURINGS[(COLOURINGS.indexOf(shown.colouring) + 1) % COLOURINGS.length]) },
];

/** @param {KeyboardEvent} event */
function press(event) {
  const key = event.key.toLowerCase();
  const isTheControls =
    (key === " " && event.target instanceof HTMLButtonElement) ||
    (key.startsWith("arrow") && views.some(({ slider }) => slider === event.target));
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTheControls) return;
  const action = ACTIONS.find(({ keys }) => keys.includes(key));
  if (!action) return;
  event.preventDefault();
  // A key that is held down stops where a heap runs out, as playing does. Pressing it again goes on.
  if (!event.repeat || !isFailure(shown.moment)) action.act();
}

/** Space presses a button that has the focus. Only the keyboard leaves it there, so after a click Space plays. @param {MouseEvent} event */
function releaseFocus({ detail, target }) {
  const isByPointer = detail > 0;
  if (isByPointer && target instanceof HTMLButtonElement && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
}

for (const { button, act } of ACTIONS) if (button) byId(button).addEventListener("click", act);
for (const name of COLOURINGS) colouringButton(name).addEventListener("click", () => colourBy(name));
scrub.max = `${LAST_CLOCK}`;
onSlide(scrub, (clock) => go(nearest(clock)));
addEventListener("keydown", press);
addEventListener("click", releaseFocus);
addEventListener("resize", draw);
addEventListener("hashchange", readAddress);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
if (moments.length > 0) readAddress();
