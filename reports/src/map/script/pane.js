// One heap's part of the page.

import { drawCells } from "./cells.js";
import { STATES, background } from "./colours.js";
import { map, picture, size } from "./data.js";
import { byId, keyed, make } from "./dom.js";
import { onDrag, onSlide } from "./drag.js";
import { drawObjects } from "./objects.js";
import { replay } from "./replay.js";
import { LAST_CLOCK, MOST_BYTES, curves, drawTimeline } from "./timeline.js";

/**
 * @typedef {{clock: number, colouring: import("./colours.js").Colouring, theme: import("./colours.js").Theme,
 *   showsObjects: boolean, traced: number, isSmall: boolean, isPast: boolean}} Look `traced` is how many
 *   steps of a pause to replay. A run `isPast` once it has failed and the others have gone on.
 * @typedef {{frame: number, picture: import("./data.js").Picture}} Loaded
 */

/** @type {Record<string, {x: number, y: number} | undefined>} */
const DIRECTIONS = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };

export class PaneView {
  caption = make("p", "caption");
  canvas = make("canvas", "heap");
  notice = make("p", "notice");
  slider = make("input", "");
  replayer = make("label", "replay", "Replay this collection", this.slider);
  replayKey = make("p", "replay-key faint", "Pale: not reached yet. Dashed: where an object was. Arrows follow a move at once.");
  bar = make("div", "bar");
  totals = make("ul", "totals");
  timeline = make("canvas", "timeline");
  /** @type {{x: number, y: number} | null} */
  pointer = null;
  stride = { x: 1, y: 1 };
  height = 0;
  /** @type {Loaded | null} */
  loaded = null;
  /** @type {Look | null} */
  look = null;

  /** @param {number} index @param {{seek: (clock: number) => void, trace: (steps: number) => void, enlarge: () => void}} player */
  constructor(index, player) {
    this.index = index;
    this.pane = map.panes[index];
    this.curves = curves(this.pane);
    this.name = make(map.panes.length > 1 ? "button" : "span", "name", this.pane.title);
    this.name.title = `${this.pane.title}: ${this.pane.coverage}`;
    if (map.panes.length > 1) this.name.addEventListener("click", player.enlarge);
    const heading = make("div", "heading", make("h2", "", this.name), make("span", "coverage", this.pane.coverage));
    const stage = make("div", "stage", this.canvas, this.notice);
    this.section = make("section", "", heading, this.caption, stage, this.replayer, this.replayKey, this.bar, this.totals, this.timeline);
    byId("panes").append(this.section);
    this.caption.ariaLive = "polite";
    this.canvas.tabIndex = 0;
    this.canvas.role = "img";
    this.timeline.role = "img";
    this.timeline.ariaLabel = `The whole run: ${this.pane.coverage}`;
    this.slider.type = "range";
    onSlide(this.slider, player.trace);

    for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
      this.canvas.addEventListener(type, ({ offsetX, offsetY }) => this.point({ x: offsetX, y: offsetY }));
    }
    onDrag(this.timeline, (share) => player.seek(share * LAST_CLOCK));
    // A finger leaves as soon as it is lifted, and its tip must stay to be read.
    this.canvas.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.point(null));
    this.canvas.addEventListener("blur", () => this.point(null));
    addEventListener("scroll", () => this.point(null));
    this.canvas.addEventListener("keydown", (event) => {
      const direction = DIRECTIONS[event.key];
      if (!direction || !event.shiftKey) return;
      event.preventDefault();
      const { x, y } = this.stride;
      const from = this.pointer;
      this.point(from ? { x: from.x + direction.x * x, y: from.y + direction.y * y } : { x: x / 2, y: y / 2 });
    });
  }

  /** @param {{x: number, y: number} | null} at */
  point(at) {
    if (!at && !this.pointer) return;
    const within = (/** @type {number} */ value, /** @type {number} */ most) => Math.max(0, Math.min(most - 1, value));
    this.pointer = at && { x: within(at.x, this.canvas.clientWidth), y: within(at.y, this.canvas.clientHeight) };
    byId("tip").hidden = true;
    this.drawHeap();
  }

  /** @param {number} frame @returns {Promise<Loaded | null>} */
  async load(frame) {
    if (frame >= this.pane.frames.length) return null;
    return this.loaded?.frame === frame ? this.loaded : { frame, picture: await picture(this.index, frame) };
  }

  /** How many steps the replay of the frame on show has. */
  get steps() {
    return this.look?.showsObjects ? (this.loaded?.picture.graph?.trace.length ?? 0) : 0;
  }

  /** The height of all but the picture. */
  get trimmings() {
    return this.section.offsetHeight - this.canvas.offsetHeight;
  }

  /** Shows all but the picture, whose size depends on the room that the rest leaves. @param {Loaded | null} loaded @param {Look} look */
  show(loaded, look) {
    this.loaded = loaded;
    this.look = look;
    drawTimeline(this.timeline, this.curves, look);
    this.replayer.hidden = !look.showsObjects;
    if (!loaded) return;
    const { totals, event, clock, brief } = this.pane.frames[loaded.frame];
    const hasFailed = event === "end" && this.pane.outcome !== "ok";
    this.section.classList.toggle("failed", hasFailed);
    this.section.classList.toggle("past", look.isPast);
    this.notice.hidden = !look.isPast;
    this.notice.textContent = look.isPast ? `${brief} at ${size(clock)} allocated. This is how it ended.` : "";
    const present = STATES.map(({ state }) => state).filter((state) => totals[state] > 0);
    this.totals.replaceChildren(...present.map((state) => keyed(background(state), `${size(totals[state])} ${state}`)));
    if (look.traced > 0 && this.steps > 0) this.totals.prepend(make("li", "faint", "Before the pause:"));
    if (totals.unplaced > 0) {
      this.totals.append(make("li", "faint", `${size(totals.unplaced)} of the dead could not be located`));
    }
    this.canvas.ariaLabel = `The heap: ${[...this.totals.children].map((item) => item.textContent).join(", ")}`;
    const parts = present.map((state) => {
      const part = make("span", "");
      part.style.background = background(state);
      part.style.width = `${(100 * totals[state]) / MOST_BYTES}%`;
      return part;
    });
    this.bar.replaceChildren(...parts);
    this.bar.title = this.canvas.ariaLabel;
    this.caption.classList.toggle("news", event !== "running");
    this.replayer.style.visibility = this.steps > 0 ? "visible" : "hidden";
    this.slider.max = `${this.steps}`;
    this.slider.valueAsNumber = look.traced;
  }

  drawHeap() {
    if (!this.loaded || !this.look) return;
    const { cells, graph } = this.loaded.picture;
    const { colouring, theme, showsObjects, traced, isSmall } = this.look;
    const { spaces, inhabited, frames } = this.pane;
    const easel = { canvas: this.canvas, theme, colouring, spaces, isSmall, height: this.height, pointer: this.pointer };
    const step = Math.min(traced, this.steps);
    const replayed = graph && step > 0 ? replay(graph, step, spaces) : null;
    const frame = frames[this.loaded.frame];
    let caption = isSmall ? frame.brief : frame.caption;
    if (replayed) caption = `Step ${step} of ${this.steps}: ${replayed.story}.`;
    if (showsObjects && !graph) caption += " Too many objects to draw.";
    if (this.caption.textContent !== caption) this.caption.textContent = caption;
    this.section.classList.toggle("replaying", replayed !== null);

    const { tip, stride } = showsObjects && graph ? drawObjects(replayed?.scene ?? graph, cells, inhabited, easel) : drawCells(cells, easel);
    this.stride = stride;
    if (this.pointer) this.showTip(tip, this.pointer);
  }

  /** @param {HTMLElement[]} contents @param {{x: number, y: number}} at */
  showTip(contents, at) {
    const tip = byId("tip");
    tip.replaceChildren(...contents);
    tip.hidden = contents.length === 0;
    const { left, top } = this.canvas.getBoundingClientRect();
    const margin = 16;
    tip.style.left = "0";
    const fitsBelow = top + at.y + margin + tip.offsetHeight < innerHeight;
    tip.style.top = `${top + at.y + (fitsBelow ? margin : -margin - tip.offsetHeight)}px`;
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - margin / 2;
    tip.style.left = `${Math.max(0, Math.min(left + at.x + margin, rightmost))}px`;
  }
}
