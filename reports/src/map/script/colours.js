// What the colours mean. The states' are in the style sheet; the others are Okabe and Ito's, and viridis.

import { map, size } from "./data.js";
import { keyed, make } from "./dom.js";

/**
 * @typedef {import("./data.js").State} State
 * @typedef {"state" | "line" | "age" | "space"} Colouring
 * @typedef {Record<State | "ink" | "paper" | "faint" | "rule", string>} Theme
 */

/** @type {{state: State, meaning: string}[]} */
export const STATES = [
  { state: "live", meaning: "the program can reach it" },
  { state: "pinned", meaning: "a slice keeps it, but cannot see it" },
  { state: "dead", meaning: "not yet reclaimed" },
  { state: "unused", meaning: "gaps inside a space's blocks" },
  { state: "reserve", meaning: "held back for the collector" },
  { state: "free", meaning: "any space can take it" },
];

const DISTINCT = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bd1f"];
const AGES = ["#e8d21d", "#7ad151", "#22a884", "#2a788e", "#5a4fa2"];
/** Each colour of age covers four times the ages of the one before. The fourth ends near the heap's size. */
const YOUNGEST_BITS = Math.ceil(Math.log2(map.cells * map.cell_bytes)) - 6;
/** When there are more spaces than hues, a hue is used again with this much white or black in it. */
const SHADES = ["white 0%", "white 45%", "black 40%", "white 70%", "black 65%"];
/** Sky blue is left out, since it would pass for a shade of blue. */
const SPACE_HUES = DISTINCT.filter((hue) => hue !== "#56b4e9");

/** Each space has a colour of its own, and the spaces of one heap differ in hue if there are hues enough. */
function colourSpaces() {
  /** @type {Map<string, {hue: string, paint: string}>} */
  const colours = new Map();
  for (const name of new Set(map.panes.flatMap((pane) => pane.spaces))) {
    const neighbours = map.panes.flatMap(({ spaces }) => (spaces.includes(name) ? spaces : []));
    const isBeside = (/** @type {string} */ hue) => Number(neighbours.some((other) => colours.get(other)?.hue === hue));
    const uses = (/** @type {string} */ hue) => [...colours.values()].filter((colour) => colour.hue === hue).length;
    const [hue] = SPACE_HUES.toSorted((left, right) => isBeside(left) - isBeside(right) || uses(left) - uses(right));
    colours.set(name, { hue, paint: `color-mix(in srgb, ${hue}, ${SHADES[uses(hue) % SHADES.length]})` });
  }
  return colours;
}

const SPACES = colourSpaces();

export function currentTheme() {
  const style = getComputedStyle(document.documentElement);
  const names = [...STATES.map(({ state }) => state), "ink", "paper", "faint", "rule"];
  return /** @type {Theme} */ (Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)])));
}

/** A state's CSS background. @param {State} state */
export function background(state) {
  const stripes = "repeating-linear-gradient(135deg, var(--reserve) 0 2px, var(--free) 2px 4px)";
  return state === "reserve" ? stripes : `var(--${state})`;
}

/** Stripes, so that the reserve needs no hue of its own. @param {CanvasRenderingContext2D} pen @param {Theme} theme */
export function reservePattern(pen, theme) {
  const side = 6;
  const tile = new OffscreenCanvas(side, side);
  const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
  brush.fillStyle = theme.free;
  brush.fillRect(0, 0, side, side);
  brush.fillStyle = theme.reserve;
  for (let x = 0; x < 2 * side; x++) brush.fillRect(x % side, side - 1 - (x % side) + (x < side ? -1 : side - 1), 1, 3);
  return pen.createPattern(tile, "repeat") ?? theme.reserve;
}

/** @param {number} line @param {Theme} theme */
export function lineColour(line, theme) {
  return DISTINCT[map.line_order.indexOf(line)] ?? theme.dead;
}

/** @param {number} bits How many the age takes; 0 if it is unknown. @param {Theme} theme */
export function ageColour(bits, theme) {
  return bits === 0 ? theme.dead : AGES[Math.max(0, Math.min(AGES.length - 1, Math.ceil((bits - YOUNGEST_BITS) / 2)))];
}

/** @param {string | undefined} name @param {Theme} theme */
export function spaceColour(name, theme) {
  return SPACES.get(name ?? "")?.paint ?? theme.dead;
}

/** The key to the colours of objects, in any colouring but by state. @param {Colouring} colouring @param {Theme} theme @param {import("./data.js").Pane[]} panes Those on show. */
function objectKey(colouring, theme, panes) {
  if (colouring === "space") {
    return [...new Set(panes.flatMap(({ spaces }) => spaces))].map((name) => keyed(spaceColour(name, theme), name));
  }
  if (colouring === "age") {
    const bound = (/** @type {number} */ index) => size(2 ** (YOUNGEST_BITS + 2 * index));
    const ages = AGES.map((colour, index) =>
      keyed(colour, index < AGES.length - 1 ? `under ${bound(index)}` : "older"),
    );
    return [make("li", "faint", "Allocated since birth:"), ...ages, keyed(theme.dead, "unknown")];
  }
  const lines = map.line_order.slice(0, DISTINCT.length).map((line) => {
    const { place, text } = map.lines[line];
    return keyed(lineColour(line, theme), `${place} `, make("code", "", text));
  });
  return map.line_order.length > DISTINCT.length ? [...lines, keyed(theme.dead, "other lines")] : lines;
}

/** The key to a colouring. @param {Colouring} colouring @param {Theme} theme @param {import("./data.js").Pane[]} panes Those on show. */
export function legend(colouring, theme, panes) {
  const occurs = (/** @type {State} */ state) => panes.some((pane) => pane.frames.some((frame) => frame.totals[state] > 0));
  if (colouring === "state") {
    return STATES.filter(({ state }) => occurs(state)).map(({ state, meaning }) =>
      keyed(background(state), make("b", "", state), make("span", "faint", ` ${meaning}`)),
    );
  }
  const unused = occurs("unused") ? [keyed(theme.rule, "unused")] : [];
  const reserve = occurs("reserve") ? [keyed(background("reserve"), "reserve")] : [];
  return [...objectKey(colouring, theme, panes), ...unused, ...reserve];
}
