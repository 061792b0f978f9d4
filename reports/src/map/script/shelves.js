// Where addresses are on a canvas of objects: in rows, without the long stretches that never hold an object.

import { map } from "./data.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {import("./data.js").Run} Run
 */

const SPAN = map.cells * map.cell_bytes;
/** In CSS pixels. A row is a box, and room above it for arrows and a space's name. */
const ROW_HEIGHT = { least: 28, most: 80 };
const TALLEST_BOX = 32;

/** The numbers of the rows to draw. @param {number[]} inhabited @param {number} rowBytes @param {number} most */
function chooseRows(inhabited, rowBytes, most) {
  const count = Math.ceil(SPAN / rowBytes);
  if (count <= most) return Array.from({ length: count }, (_, row) => row);
  const rows = inhabited.map((grain) => Math.floor((grain * map.least_row_bytes) / rowBytes));
  return [...new Set([0, ...rows])];
}

export class Shelves {
  /**
   * Takes the shortest rows that fit. They are the same in every frame, so objects stay still as the run plays.
   * @param {number[]} inhabited The multiples of the least row that ever hold objects.
   * @param {{width: number, height: number}} room
   * @param {number} top
   */
  constructor(inhabited, { width, height }, top) {
    const most = Math.max(2, Math.floor(height / ROW_HEIGHT.least));
    this.rowBytes = map.least_row_bytes;
    while (chooseRows(inhabited, this.rowBytes, most).length > most) this.rowBytes *= 2;
    this.rows = chooseRows(inhabited, this.rowBytes, most);
    this.rowHeight = Math.max(ROW_HEIGHT.least, Math.min(ROW_HEIGHT.most, Math.floor(height / this.rows.length)));
    this.boxHeight = Math.min(TALLEST_BOX, Math.floor(this.rowHeight / 2));
    this.scale = (width - 1) / this.rowBytes;
    this.top = top + this.rowHeight - this.boxHeight;
    this.bottom = top + this.rows.length * this.rowHeight;
  }

  /** Whether an address is in a row that is drawn. @param {number} address */
  has(address) {
    return this.rows.includes(Math.floor(address / this.rowBytes));
  }

  /** The top left corner of a byte. @param {number} address */
  corner(address) {
    const place = this.rows.indexOf(Math.floor(address / this.rowBytes));
    return { x: (address % this.rowBytes) * this.scale, y: this.top + place * this.rowHeight };
  }

  /** The middle of a word. @param {number} address */
  centre(address) {
    const { x, y } = this.corner(address);
    return { x: x + 4 * this.scale, y: y + this.boxHeight * 0.75 };
  }

  /** The address at a point, or -1 above and below the rows. @param {Point} point */
  address({ x, y }) {
    const row = this.rows[Math.floor((y - this.top) / this.rowHeight)];
    return row === undefined ? -1 : row * this.rowBytes + Math.floor(x / this.scale);
  }

  /** A box for each row that some addresses are in. @param {Run} run */
  boxes({ start, end }) {
    const path = new Path2D();
    for (const row of this.rows) {
      const from = Math.max(start, row * this.rowBytes);
      const to = Math.min(end, (row + 1) * this.rowBytes);
      if (from >= to) continue;
      const { x, y } = this.corner(from);
      const width = (to - from) * this.scale;
      path.rect(x + 0.5, y + 0.5, Math.max(1, width > 12 ? width - 2 : width), this.boxHeight);
    }
    return path;
  }

  /** The stretches that are left out: how long each is, and the top of the row that would come next. */
  omissions() {
    const starts = [...this.rows.map((row) => row * this.rowBytes), SPAN];
    const all = starts.slice(1).map((start, place) => ({
      bytes: start - starts[place] - this.rowBytes,
      y: this.top + (place + 1) * this.rowHeight,
    }));
    return all.filter(({ bytes }) => bytes > 0);
  }
}
