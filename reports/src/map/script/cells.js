// A heap as a grid of cells, each filled from the bottom with what it holds.

import { STATES, ageColour, lineColour, reservePattern, spaceColour } from "./colours.js";
import { map, size } from "./data.js";
import { make, penFor, snap } from "./dom.js";
import { cellColumns } from "./layout.js";

/**
 * @typedef {import("./data.js").Cells} Cells
 * @typedef {{canvas: HTMLCanvasElement, theme: import("./colours.js").Theme,
 *   colouring: import("./colours.js").Colouring, spaces: string[], isSmall: boolean, height: number,
 *   pointer: {x: number, y: number} | null}} Easel `height` is the most that the picture may take.
 * @typedef {{tip: HTMLElement[], stride: {x: number, y: number}}} Drawn What is under the pointer, and how far apart such things are.
 */

/** Smaller cells, in pixels of the screen, have no room for a line between them. */
const LEAST_RULED = 8;
/** The cells of a small multiple may be this many times as tall as wide, to show better how full each is. */
const TALLEST_SMALL_CELL = 1.5;
const LABELS_PER_SPACE = 3;
const LABEL_HEIGHT = 15;

/** @param {Cells} cells @param {number} cell @param {Easel} easel @param {string | CanvasPattern} stripes */
function layers(cells, cell, { theme, colouring, spaces }, stripes) {
  const states = STATES.map(({ state }) => ({
    bytes: cells[state][cell],
    paint: state === "reserve" ? stripes : theme[state],
  }));
  if (colouring === "state") return states;
  const objects = cells.live[cell] + cells.pinned[cell] + cells.dead[cell];
  const empty = [{ bytes: cells.unused[cell], paint: theme.rule }, ...states.slice(-2)];
  if (colouring === "age") return [{ bytes: objects, paint: ageColour(cells.age[cell], theme) }, ...empty];
  if (colouring === "space") return [{ bytes: objects, paint: spaceColour(spaces[cells.space[cell] - 1], theme) }, ...empty];
  const lines = cells.lines.map((rank, index) => ({
    bytes: cells.line_bytes[index][cell],
    paint: lineColour(rank[cell], theme),
  }));
  return [...lines, { bytes: lines.reduce((rest, { bytes }) => rest - bytes, objects), paint: theme.dead }, ...empty];
}

/** Each cell's space. A held cell with no object goes with the one before it, or else the one after. @param {Cells} cells */
function territories(cells) {
  const owners = [...cells.space];
  const isVacant = (/** @type {number} */ cell) => owners[cell] === 0 && cells.unused[cell] > 0;
  for (let cell = 1; cell < map.cells; cell++) if (isVacant(cell)) owners[cell] = owners[cell - 1];
  for (let cell = map.cells - 2; cell >= 0; cell--) if (isVacant(cell)) owners[cell] = owners[cell + 1];
  return owners;
}

/**
 * Where to name the cells that pass a test: at their longest run, and at a few more of several rows.
 * @param {(cell: number) => boolean} passes
 * @param {number} most
 * @param {number} columns
 */
function labelSpots(passes, most, columns) {
  /** @type {{start: number, length: number}[]} */
  const runs = [];
  for (let cell = 0; cell < map.cells; cell++) {
    if (!passes(cell)) continue;
    if (cell === 0 || !passes(cell - 1)) runs.push({ start: cell, length: 0 });
    runs[runs.length - 1].length++;
  }
  const longest = runs.toSorted((left, right) => right.length - left.length).slice(0, most);
  const isFarFromLongest = (/** @type {number} */ start, /** @type {number} */ length) =>
    Math.max(start - longest[0].start - longest[0].length, longest[0].start - start - length) > columns;
  const named = longest.filter(({ start, length }, rank) => rank === 0 || (length >= 3 * columns && isFarFromLongest(start, length)));
  return named.map(({ start, length }) => {
    const rowStart = Math.ceil(start / columns) * columns;
    const isRoomy = start + length >= rowStart + columns * 1.5;
    return { cell: isRoomy ? rowStart : start + Math.floor(length / 2), isRoomy };
  });
}

/** @param {CanvasRenderingContext2D} pen @param {Cells} cells @param {Easel} easel @param {Drawn["stride"]} side */
function labelSpaces(pen, cells, { canvas, theme, spaces, isSmall, colouring }, side) {
  const columns = cellColumns(isSmall);
  const owners = territories(cells);
  pen.fillStyle = theme.ink;
  owners.forEach((owner, cell) => {
    const x = snap((cell % columns) * side.x);
    const y = snap(Math.floor(cell / columns) * side.y);
    const borders = (/** @type {number} */ other) => owner > 0 && owners[other] > 0 && owners[other] !== owner;
    if (cell % columns > 0 && borders(cell - 1)) pen.fillRect(x - 1, y - 1, 1, side.y + 1);
    if (borders(cell - columns)) pen.fillRect(x - 1, y - 1, side.x + 1, 1);
  });

  // Names would hide too much of a small picture, unless its spaces are what is asked for.
  if (isSmall && colouring !== "space") return;
  const most = spaces.length > 1 && !isSmall ? LABELS_PER_SPACE : 1;
  const labels = [
    ...spaces.flatMap((name, index) => labelSpots((cell) => owners[cell] === index + 1, most, columns).map((spot) => ({ name, ...spot }))),
    ...labelSpots((cell) => cells.reserve[cell] === map.cell_bytes, isSmall ? 0 : 1, columns).map((spot) => ({ name: "reserve", ...spot })),
  ];
  /** @type {DOMRect[]} */
  const placed = [];
  pen.strokeStyle = theme.ink;
  // A space that is too small to hold its name gets a line to it.
  for (const { name, cell, isRoomy } of labels.toSorted((left, right) => Number(right.isRoomy) - Number(left.isRoomy))) {
    const x = ((cell % columns) + 0.5) * side.x;
    const y = (Math.floor(cell / columns) + 0.5) * side.y;
    const width = pen.measureText(name).width + 8;
    const down = y < canvas.clientHeight * 0.6 ? 1 : -1;
    const top = isRoomy ? y - side.y / 2 + 1 : y + down * (side.y + LABEL_HEIGHT) - LABEL_HEIGHT / 2;
    const box = new DOMRect(Math.max(1, Math.min(isRoomy ? 1 : x - 8, canvas.clientWidth - width - 1)), top, width, LABEL_HEIGHT);
    const meets = (/** @type {DOMRect} */ other) =>
      box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    while (placed.some(meets)) box.y += down * (LABEL_HEIGHT + 2);
    placed.push(box);
    if (!isRoomy) {
      pen.fillStyle = theme.ink;
      pen.beginPath();
      pen.arc(x, y, 2, 0, 2 * Math.PI);
      pen.fill();
      pen.moveTo(x, y);
      pen.lineTo(x, down > 0 ? box.top : box.bottom);
      pen.stroke();
    }
    pen.fillStyle = theme.paper;
    pen.globalAlpha = 0.85;
    pen.fillRect(box.x, box.y, box.width, box.height);
    pen.globalAlpha = 1;
    pen.fillStyle = theme.ink;
    pen.fillText(name, box.x + 4, box.y + 8);
  }
}

/** A source line in a tip. @param {string} prefix @param {number} line */
export function sourceLine(prefix, line) {
  const { place, text } = map.lines[line];
  return make("p", "", `${prefix} ${place} `, make("code", "", text));
}

/** @param {Cells} cells @param {number} cell @param {string[]} spaces */
function describeCell(cells, cell, spaces) {
  const space = spaces[cells.space[cell] - 1] ?? "No objects";
  const states = STATES.filter(({ state }) => cells[state][cell] > 0);
  const bytes = states.map(({ state }) => `${size(cells[state][cell])} ${state}`).join(", ");
  const tip = [
    make("p", "", `${space}, at address ${(cell * map.cell_bytes).toLocaleString("en")}`),
    make("p", "", bytes || "Outside the budget"),
  ];
  const bits = cells.age[cell];
  if (bits > 0) tip.push(make("p", "", `Mean age: ${size(2 ** (bits - 1))} to ${size(2 ** bits)} of allocation`));
  cells.line_bytes.forEach((made, rank) => {
    if (made[cell] > 0) tip.push(sourceLine(`${size(made[cell])} from`, cells.lines[rank][cell]));
  });
  return tip;
}

/** @param {Cells} cells @param {Easel} easel @returns {Drawn} */
export function drawCells(cells, easel) {
  const { canvas, theme, pointer } = easel;
  const columns = cellColumns(easel.isSmall);
  const rows = Math.ceil(map.cells / columns);
  const tallest = easel.isSmall ? TALLEST_SMALL_CELL : 1;
  const side = { x: canvas.clientWidth / columns, y: Math.min((tallest * canvas.clientWidth) / columns, easel.height / rows) };
  const pen = penFor(canvas, Math.ceil(side.y * rows));
  const stripes = reservePattern(pen, theme);
  const gap = Math.min(side.x, side.y) * devicePixelRatio >= LEAST_RULED ? 1 / devicePixelRatio : 0;
  for (let cell = 0; cell < map.cells; cell++) {
    const left = snap((cell % columns) * side.x);
    const width = snap(((cell % columns) + 1) * side.x) - left - gap;
    const top = snap(Math.floor(cell / columns) * side.y);
    const height = snap((Math.floor(cell / columns) + 1) * side.y) - top - gap;
    let bottom = top + height;
    for (const { bytes, paint } of layers(cells, cell, easel, stripes)) {
      if (bytes <= 0) continue;
      const thickness = (height * bytes) / map.cell_bytes;
      bottom -= thickness;
      pen.fillStyle = paint;
      pen.fillRect(left, bottom, width, thickness);
    }
  }
  labelSpaces(pen, cells, easel, side);

  if (!pointer) return { tip: [], stride: side };
  const column = Math.min(columns - 1, Math.floor(pointer.x / side.x));
  const row = Math.floor(pointer.y / side.y);
  if (row * columns + column >= map.cells) return { tip: [], stride: side };
  pen.strokeStyle = theme.ink;
  pen.lineWidth = 2;
  pen.strokeRect(column * side.x - 1, row * side.y - 1, side.x + 1, side.y + 1);
  return { tip: describeCell(cells, row * columns + column, easel.spaces), stride: side };
}
