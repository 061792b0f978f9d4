// How large each heap is drawn, so that all of them are on the screen at once.

import { map } from "./data.js";
import { byId } from "./dom.js";

/** More heaps than this are drawn as small multiples. */
const MOST_LARGE = 4;
/** In CSS pixels. Below these sizes a picture says nothing, so the page scrolls instead. */
const LEAST = { small: { width: 140, height: 64 }, large: { width: 270, height: 220 } };

/** @param {number} shown How many heaps are on show. */
export function areSmall(shown) {
  return shown > MOST_LARGE;
}

/** A heap's cells are in this many columns: a power of two, so that aligned blocks line up. @param {boolean} isSmall */
export function cellColumns(isSmall) {
  const aspect = isSmall ? 1 : 2;
  return Math.min(64, 2 ** Math.ceil(Math.log2(Math.sqrt(aspect * map.cells))));
}

/**
 * Chooses the number of columns that gives the largest pictures, and gives the height that each may have.
 * @param {number} shown How many heaps are on show.
 * @param {number} trimmings The height of a pane without its picture.
 */
export function arrange(shown, trimmings) {
  const panes = byId("panes");
  const least = areSmall(shown) ? LEAST.small : LEAST.large;
  const { columnGap, rowGap } = getComputedStyle(panes);
  const [across, down] = [columnGap, rowGap].map((gap) => Number.parseFloat(gap));
  const room = innerHeight - (panes.getBoundingClientRect().top + scrollY) - byId("axes").offsetHeight - down;

  const most = Math.max(1, Math.min(shown, Math.floor((panes.clientWidth + across) / (least.width + across))));
  const plans = Array.from({ length: most }, (_, index) => {
    const columns = most - index;
    const width = (panes.clientWidth + across) / columns - across;
    const height = Math.floor((room + down) / Math.ceil(shown / columns) - down - trimmings);
    return { columns, width, height };
  });
  const fitting = plans.filter(({ height }) => height >= least.height);
  const [best] = fitting.toSorted((left, right) => Math.min(right.width, right.height) - Math.min(left.width, left.height));
  const { columns, height } = best ?? { ...plans[0], height: Math.max(least.height, Math.min(plans[0].width, innerHeight / 2)) };
  panes.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  return height;
}
