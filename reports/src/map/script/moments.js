// The panes' frames on one clock. Pauses that come at the same instruction are shown together.

import { map, occupied } from "./data.js";

/**
 * @typedef {{frames: number[], clock: number, pausing: number[], failing: number[]}} Moment A frame of each
 *   pane; and the panes that are at one side of a pause, or whose runs fail, just then.
 */

function merge() {
  const counts = map.panes.flatMap((pane) => pane.frames.map(({ instructions }) => instructions));
  const next = map.panes.map(() => 0);
  /** @type {Moment[]} */
  const merged = [];
  for (const count of [...new Set(counts)].toSorted((left, right) => left - right)) {
    for (;;) {
      const due = map.panes.map((pane, index) => pane.frames[next[index]]?.instructions === count);
      const fresh = map.panes.flatMap((pane, index) => (due[index] ? [pane.frames[next[index]++]] : []));
      if (fresh.length === 0) break;
      const panesWhose = (/** @type {(frame: import("./data.js").Frame, outcome: string) => boolean} */ passes) =>
        map.panes.flatMap(({ frames, outcome }, index) => (due[index] && passes(frames[next[index] - 1], outcome) ? [index] : []));
      merged.push({
        frames: next.map((frame) => Math.max(0, frame - 1)),
        clock: Math.max(fresh[0].clock, merged.at(-1)?.clock ?? 0),
        pausing: panesWhose(({ kind }) => kind !== null),
        failing: panesWhose(({ event }, outcome) => event === "end" && outcome !== "ok"),
      });
    }
  }
  return merged;
}

export const moments = merge();

/** The first of the moments that score most. @param {(moment: Moment) => number} score */
function best(score) {
  const scores = moments.map(score);
  return scores.indexOf(Math.max(...scores));
}

/** @param {number} clock */
export function nearest(clock) {
  return best((moment) => -Math.abs(moment.clock - clock));
}

/**
 * Where the page opens: where slices pin most, if that is much; where a heap runs out; or else
 * just before a collection.
 * @param {boolean} showsObjects
 */
export function opening(showsObjects) {
  const framesAt = (/** @type {Moment} */ { frames }) => map.panes.flatMap((pane, index) => pane.frames[frames[index]] ?? []);
  const mostPinned = best((moment) => Math.max(...framesAt(moment).map(({ totals }) => totals.pinned)));
  if (framesAt(moments[mostPinned]).some((frame) => frame.totals.pinned > occupied(frame) / 4)) return mostPinned;

  const failure = moments.findIndex(({ failing }) => failing.length > 0);
  if (failure >= 0) return failure;

  const middle = showsObjects ? 0 : (moments.at(-1)?.clock ?? 0) / 2;
  const isBefore = (/** @type {Moment} */ moment) => framesAt(moment).some(({ event }) => event === "before");
  if (!moments.some(isBefore)) return best((moment) => framesAt(moment)[0].totals.live);
  return best((moment) => (isBefore(moment) ? -Math.abs(moment.clock - middle) : -Infinity));
}
