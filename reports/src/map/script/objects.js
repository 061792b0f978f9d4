// A small heap as its objects, at their addresses, with their references and the roots.

import { sourceLine } from "./cells.js";
import { ageColour, lineColour, reservePattern, spaceColour } from "./colours.js";
import { map, size } from "./data.js";
import { make, penFor } from "./dom.js";
import { objectName } from "./replay.js";
import { Shelves } from "./shelves.js";

/**
 * @typedef {import("./replay.js").Actor} Actor
 * @typedef {import("./replay.js").Scene} Scene
 * @typedef {import("./cells.js").Easel} Easel
 * @typedef {import("./shelves.js").Point} Point
 */

const ROOT_HEIGHT = 24;
/** The rows are fitted under one line of roots, so that they do not change as roots come and go. */
const ROOTS_ROOM = ROOT_HEIGHT + 1;
const NAME_HEIGHT = 14;
/** With more arrows than this, they are faint but for those of the object that is pointed at. */
const FEW_ARROWS = 120;
/** Boxes are tinted, so that arrows and names show on them; less so until a replayed trace reaches them. */
const TINT = { plain: 0.5, waiting: 0.15 };

/** @param {CanvasRenderingContext2D} pen @param {Shelves} shelves @param {Point} from @param {Point} to */
function arrow(pen, { rowHeight, boxHeight }, from, to) {
  // It leaves and lands upright. Within a row it arches over the objects between.
  const isLevel = Math.abs(to.y - from.y) < boxHeight;
  const arch = to.y - Math.min(rowHeight - boxHeight, 12 + Math.abs(to.x - from.x) / 6);
  const height = isLevel ? arch : (from.y + to.y) / 2;
  const bend = { x: to.x + Math.sign(from.x - to.x) * Math.min(12, Math.abs(from.x - to.x) / 3), y: height };
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.bezierCurveTo(from.x, height, bend.x, bend.y, to.x, to.y);
  pen.stroke();
  const angle = Math.atan2(to.y - bend.y, to.x - bend.x);
  pen.beginPath();
  pen.moveTo(to.x, to.y);
  for (const side of [-0.4, 0.4]) pen.lineTo(to.x - 7 * Math.cos(angle + side), to.y - 7 * Math.sin(angle + side));
  pen.fill();
  pen.beginPath();
  pen.arc(from.x, from.y, Math.min(2.2, boxHeight / 6), 0, 2 * Math.PI);
  pen.fill();
}

/** Lays the roots out in lines, as chips. @param {Scene} scene @param {HTMLCanvasElement} canvas */
function rootChips({ roots, more_roots }, canvas) {
  const pen = penFor(canvas, canvas.clientHeight);
  const labels = roots.map(({ name }) => name.replace(/ at .*/, "").replace(/^global `(.*)`$/, "$1"));
  let x = pen.measureText("Roots").width + 8;
  let y = 1;
  return [...labels, ...(more_roots > 0 ? [`and ${more_roots} more`] : [])].map((label, index) => {
    const width = pen.measureText(label).width + 10;
    if (x + width > canvas.clientWidth) {
      x = 1;
      y += ROOT_HEIGHT;
    }
    const box = new DOMRect(x, y, width, ROOT_HEIGHT - 6);
    x += width + 5;
    return { label, box, root: roots.at(index) };
  });
}

/** @param {Actor} object @param {Easel} easel */
function objectColour(object, { colouring, theme, spaces }) {
  if (colouring === "line") return lineColour(object.line, theme);
  if (colouring === "age") return ageColour(object.age === null ? 0 : Math.floor(Math.log2(object.age || 1)) + 1, theme);
  if (colouring === "space") return spaceColour(spaces[object.space - 1], theme);
  return object.is_live ? theme.live : theme.dead;
}

/** Draws what is not in objects, and gives the address at which the reserve is first seen. @param {CanvasRenderingContext2D} pen @param {Shelves} shelves @param {import("./data.js").Cells} cells @param {Easel} easel */
function drawGround(pen, shelves, cells, { theme, colouring }) {
  const stripes = reservePattern(pen, theme);
  const unused = colouring === "state" ? theme.unused : theme.rule;
  const paints = cells.free.map((free, cell) => {
    if (cells.reserve[cell] > 0) return stripes;
    if (free > 0) return theme.free;
    return cells.unused[cell] > 0 ? unused : theme.paper;
  });
  for (let first = 0, cell = 1; cell <= map.cells; cell++) {
    if (paints[cell] === paints[first]) continue;
    pen.fillStyle = paints[first];
    pen.fill(shelves.boxes({ start: first * map.cell_bytes, end: cell * map.cell_bytes }));
    first = cell;
  }
  return paints.findIndex((paint, cell) => paint === stripes && shelves.has(cell * map.cell_bytes)) * map.cell_bytes;
}

/**
 * Names each space above its first object, and says which addresses are left out.
 * @param {CanvasRenderingContext2D} pen @param {Shelves} shelves @param {Scene} scene @param {Easel} easel
 * @param {number} reserve Where that is first seen; negative if nowhere.
 */
function drawNames(pen, shelves, scene, { canvas, theme, spaces }, reserve) {
  const starts = spaces.map((name, index) => ({
    name,
    address: Math.min(...scene.objects.filter(({ space }) => space === index + 1).map(({ at }) => at.start)),
  }));
  const names = [
    { name: "Roots", x: 0, y: 18 },
    ...[...starts, { name: "reserve", address: reserve }]
      .filter(({ address }) => shelves.has(address))
      .map(({ name, address }) => ({ name, ...shelves.corner(address) })),
    ...shelves.omissions().map(({ bytes, y }) => ({
      name: `⋯ ${size(bytes)} with no objects is left out here`,
      x: Infinity,
      y: Math.min(y, shelves.bottom + NAME_HEIGHT + 2),
    })),
  ];
  /** @type {{left: number, right: number, y: number}[]} */
  const placed = [];
  pen.fillStyle = theme.faint;
  for (const { name, x, y } of names) {
    const { width } = pen.measureText(name);
    const left = Math.min(x, canvas.clientWidth - width);
    // Once copies fill the reserve, the name of their space takes its place.
    if (placed.some((other) => other.y === y && other.left < left + width && left < other.right)) continue;
    placed.push({ left, right: left + width, y });
    pen.fillText(name, left, y - NAME_HEIGHT / 2);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Shelves} shelves @param {Scene} scene @param {Easel} easel */
function drawBoxes(pen, shelves, scene, easel) {
  const { theme } = easel;
  for (const object of scene.objects) {
    const path = shelves.boxes(object.at);
    const hasLeft = object.fate !== undefined;
    pen.fillStyle = theme.paper;
    pen.fill(path);
    pen.globalAlpha = object.isWaiting ? TINT.waiting : TINT.plain;
    pen.fillStyle = objectColour(object, easel);
    if (!hasLeft) pen.fill(path);
    pen.globalAlpha = 1;
    pen.strokeStyle = hasLeft ? theme.faint : objectColour(object, easel);
    pen.setLineDash(hasLeft ? [3, 2] : []);
    pen.stroke(path);
  }
  pen.setLineDash([]);
  pen.fillStyle = theme.pinned;
  if (easel.colouring === "state") for (const run of scene.pinned) pen.fill(shelves.boxes(run));
  for (const object of scene.objects) {
    const { start, end } = object.at;
    const room = Math.min(end - start, shelves.rowBytes - (start % shelves.rowBytes)) * shelves.scale - 4;
    const name = [objectName(object), `${object.number || ""}`].find((text) => pen.measureText(text).width <= room);
    const { x, y } = shelves.corner(start);
    pen.fillStyle = object.fate === undefined ? theme.ink : theme.faint;
    pen.fillText(name ?? "", x + 3, y + Math.min(10, shelves.boxHeight / 2 + 1));
  }
}

/** @param {Actor} object @param {Scene} scene @param {string[]} spaces */
function describeObject(object, scene, spaces) {
  const { start, end } = object.at;
  const title = make("p", "", `${objectName(object)}, at address ${start}`);
  if (object.fate !== undefined) return [title, make("p", "", object.fate)];
  const inside = scene.pinned.filter((run) => start <= run.start && run.start < end);
  const pinned = inside.reduce((sum, run) => sum + run.end - run.start, 0);
  const facts = [`${size(end - start)} in ${spaces[object.space - 1]}`, object.is_live ? "reachable" : "dead"];
  if (pinned > 0) facts.push(`${size(pinned)} pinned`);
  if (object.age !== null) facts.push(`${size(object.age)} allocated since its birth`);
  const roots = scene.roots.filter(({ target }) => target === start);
  const holders = roots.map(({ name, slice }) => make("p", "", `Held by ${slice ? "a slice in " : ""}${name}`));
  return [title, make("p", "", facts.join(", ")), sourceLine("From", object.line), ...holders];
}

/** @param {Scene} scene @param {import("./data.js").Cells} cells @param {number[]} inhabited @param {Easel} easel @returns {import("./cells.js").Drawn} */
export function drawObjects(scene, cells, inhabited, easel) {
  const { canvas, theme, pointer } = easel;
  const chips = rootChips(scene, canvas);
  const top = (chips.at(-1)?.box.y ?? 1) + ROOT_HEIGHT;
  const shelves = new Shelves(inhabited, { width: canvas.clientWidth, height: easel.height - ROOTS_ROOM - NAME_HEIGHT - 2 }, top);
  const pen = penFor(canvas, shelves.bottom + NAME_HEIGHT + 2);
  const reserve = drawGround(pen, shelves, cells, easel);
  drawBoxes(pen, shelves, scene, easel);
  drawNames(pen, shelves, scene, easel, reserve);

  const address = pointer ? shelves.address(pointer) : -1;
  const chosen = scene.objects.findLast(({ at }) => at.start <= address && address < at.end);
  const chosenChip = chips.find(
    ({ box }) => pointer && box.left <= pointer.x && pointer.x < box.right && box.top <= pointer.y && pointer.y < box.bottom,
  );
  const arrows = [
    ...scene.objects.flatMap((owner) =>
      owner.fields.map((field) => ({ ...field, from: shelves.centre(owner.at.start + field.offset), isChosen: owner === chosen })),
    ),
    ...chips.flatMap((chip) => {
      const from = { x: chip.box.x + chip.box.width / 2, y: chip.box.bottom };
      return chip.root && chip.root.target >= 0 ? [{ ...chip.root, from, isChosen: chip === chosenChip }] : [];
    }),
  ];
  /** @type {(address: number, from: Point) => Point} */
  const landing = (target, from) => {
    const { x, y } = shelves.corner(target);
    return { x: x + Math.min(10, 4 * shelves.scale), y: from.y > y + shelves.boxHeight ? y + shelves.boxHeight : y };
  };
  pen.strokeStyle = theme.ink;
  pen.fillStyle = theme.ink;
  for (const { from, target, slice, isChosen } of arrows) {
    const standsOut = isChosen || target === chosen?.at.start;
    const isFaint = arrows.length > FEW_ARROWS || chosen || chosenChip;
    pen.globalAlpha = standsOut ? 1 : isFaint ? Math.min(0.2, FEW_ARROWS / 3 / arrows.length) : 0.8;
    pen.lineWidth = standsOut ? 2 : 1;
    arrow(pen, shelves, from, landing(target + (slice?.start ?? 0), from));
    if (slice) pen.stroke(shelves.boxes({ start: target + slice.start, end: target + slice.end }));
  }
  pen.globalAlpha = 1;
  pen.lineWidth = 2;
  for (const object of scene.objects.filter((each) => each.isLatest || each === chosen)) {
    pen.setLineDash(object.fate === undefined ? [] : [5, 4]);
    pen.stroke(shelves.boxes(object.at));
    const from = shelves.centre(object.at.start + 8);
    if (object.movedTo !== undefined) arrow(pen, shelves, from, landing(object.movedTo, from));
  }

  pen.setLineDash([]);
  pen.lineWidth = 1;
  for (const { label, box } of chips) {
    pen.fillStyle = theme.paper;
    pen.fillRect(box.x, box.y, box.width, box.height);
    pen.strokeRect(box.x, box.y, box.width, box.height);
    pen.fillStyle = theme.ink;
    pen.fillText(label, box.x + 5, box.y + box.height / 2 + 1);
  }

  const tip = chosen ? describeObject(chosen, scene, easel.spaces) : [];
  if (chosenChip?.root) tip.push(make("p", "", chosenChip.root.name));
  return { tip, stride: { x: Math.max(2, 8 * shelves.scale), y: shelves.rowHeight } };
}
