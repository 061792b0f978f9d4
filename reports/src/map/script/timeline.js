// A run from start to end: what objects take, what is reachable, and the pauses. All panes have the same axes.

import { limit, map, occupied, size } from "./data.js";
import { penFor } from "./dom.js";

/** @typedef {import("./data.js").Level} Level */

const ALL_FRAMES = map.panes.flatMap((pane) => pane.frames);
export const LAST_CLOCK = Math.max(1, ...ALL_FRAMES.map(({ clock }) => clock));
export const MOST_BYTES = Math.max(1, ...ALL_FRAMES.map(limit));
/** Heights in CSS pixels. Small multiples share one line of explanation, and have no labels of their own. */
const PLOTS = { large: { top: 18, height: 60, ticks: 10, labels: 16 }, small: { top: 2, height: 30, ticks: 6, labels: 0 } };

/** @param {Level[]} levels */
function byClock(levels) {
  return levels.toSorted((left, right) => left.clock - right.clock);
}

/** @param {import("./data.js").Pane} pane */
export function curves({ frames, beats, live_curve, outcome }) {
  /** @type {(measure: (frame: import("./data.js").Frame) => number, some?: typeof frames) => Level[]} */
  const levels = (measure, some = frames) => some.map((frame) => ({ clock: frame.clock, size: measure(frame) }));
  const teeth = beats.flatMap(({ clock, before, after }) => [{ clock, size: before }, { clock, size: after }]);
  const [start, ...between] = levels(occupied, frames.filter(({ kind }) => kind === null));
  const reachableAtFrames = levels(({ totals }) => totals.live + totals.pinned);
  const hasPinned = frames.some(({ totals }) => totals.pinned > MOST_BYTES / PLOTS.large.height);
  return {
    limit: levels(limit),
    occupied: byClock([...(start ? [start] : []), ...teeth, ...between]),
    reachable: byClock([...live_curve, ...reachableAtFrames]),
    // What slices pin is known only at frames.
    seen: hasPinned ? levels(({ totals }) => totals.live) : null,
    beats,
    failure: outcome === "ok" ? null : { clock: frames.at(-1)?.clock ?? 0, text: outcome.replaceAll("-", " ") },
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ReturnType<typeof curves>} run
 * @param {{clock: number, theme: import("./colours.js").Theme, isSmall: boolean}} look
 */
export function drawTimeline(canvas, run, { clock, theme, isSmall }) {
  const plot = isSmall ? PLOTS.small : PLOTS.large;
  const floor = plot.top + plot.height;
  const pen = penFor(canvas, floor + plot.ticks + plot.labels);
  const width = canvas.clientWidth;
  const x = (/** @type {number} */ at) => 1 + (at / LAST_CLOCK) * (width - 2);
  /** @type {(levels: Level[], paint: string) => void} */
  const area = (levels, paint) => {
    pen.beginPath();
    pen.moveTo(x(levels.at(0)?.clock ?? 0), floor);
    for (const level of levels) pen.lineTo(x(level.clock), floor - (level.size / MOST_BYTES) * plot.height);
    pen.lineTo(x(levels.at(-1)?.clock ?? 0), floor);
    pen.fillStyle = paint;
    pen.fill();
  };
  area(run.limit, theme.free);
  area(run.occupied, theme.dead);
  area(run.reachable, run.seen ? theme.pinned : theme.live);
  if (run.seen) area(run.seen, theme.live);

  pen.fillStyle = theme.faint;
  pen.fillRect(0, floor, width, 1);
  for (const beat of run.beats) pen.fillRect(x(beat.clock) - 0.5, floor, 1, plot.ticks * (beat.covers_heap ? 1 : 0.5));
  pen.fillStyle = theme.ink;
  pen.fillRect(x(Math.min(clock, run.failure?.clock ?? clock)) - 1, plot.top - 2, 2, plot.height + plot.ticks + 2);
  if (run.failure) {
    const isEarly = run.failure.clock < LAST_CLOCK / 2;
    pen.textAlign = isEarly ? "left" : "right";
    const text = isEarly ? ` ← ${run.failure.text}` : `${run.failure.text} → `;
    pen.fillText(text, x(run.failure.clock), plot.top + 8);
  }
  if (isSmall) return;
  const baseline = floor + plot.ticks + plot.labels / 2 + 1;
  pen.fillStyle = theme.faint;
  pen.textAlign = "left";
  pen.fillText(`Memory over the whole run (top: ${size(MOST_BYTES)})`, 0, plot.top / 2 - 1);
  pen.fillText("Ticks are pauses", 0, baseline);
  pen.textAlign = "right";
  pen.fillText(`${size(LAST_CLOCK)} allocated`, width, baseline);
}
