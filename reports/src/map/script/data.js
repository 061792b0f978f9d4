// The data that the page carries. Sizes and addresses count bytes.

/**
 * @typedef {"live" | "pinned" | "dead" | "unused" | "reserve" | "free"} State
 * @typedef {{start: number, end: number}} Run
 * @typedef {{target: number, slice: Run | null}} Pointer
 * @typedef {{at: Run, kind: string, number: number, age: number | null, line: number, space: number,
 *   is_live: boolean, fields: (Pointer & {offset: number})[]}} HeapObject
 * @typedef {"marked" | "copied" | "stayed" | "slid" | "set-aside" | "trimmed"} Deed
 * @typedef {{deed: Deed, object: number, at: Run, space: number}} Step
 * @typedef {{objects: HeapObject[], roots: (Pointer & {name: string})[], more_roots: number, pinned: Run[],
 *   trace: Step[]}} Graph
 * @typedef {Record<State | "space" | "age", number[]> & {lines: number[][], line_bytes: number[][]}} Cells
 * @typedef {{cells: Cells, graph: Graph | null}} Picture
 * @typedef {{instructions: number, clock: number, allocated: number, pauses: number,
 *   event: "running" | "before" | "after" | "end", kind: string | null, caption: string, brief: string,
 *   totals: Record<State | "unplaced", number>, objects: number | null}} Frame
 * @typedef {{clock: number, size: number}} Level
 * @typedef {{title: string, coverage: string, outcome: string, spaces: string[],
 *   inhabited: number[], live_curve: Level[],
 *   beats: {clock: number, before: number, after: number, covers_heap: boolean}[], frames: Frame[]}} Pane
 * @typedef {{cell_bytes: number, cells: number, lines: {place: string, text: string}[], line_order: number[],
 *   least_row_bytes: number, panes: Pane[]}} HeapMap
 */

/** @param {string} packed JSON, as zlib data in base64. */
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @type {HeapMap} */
export const map = await unpack(document.getElementById("index")?.textContent ?? "");

const reels = [...document.querySelectorAll("script.frames")].map((reel) => reel.textContent.split("\n"));

/**
 * @param {number} pane
 * @param {number} frame
 * @returns {Promise<Picture>}
 */
export function picture(pane, frame) {
  return unpack(reels[pane][frame]);
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${" KMGT"[power]}iB`;
}

/** The size of all objects. @param {Frame} frame */
export function occupied({ totals }) {
  return totals.live + totals.pinned + totals.dead;
}

/** The size of the whole budget. @param {Frame} frame */
export function limit(frame) {
  return occupied(frame) + frame.totals.unused + frame.totals.reserve + frame.totals.free;
}
