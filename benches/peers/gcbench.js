// GCBench's shape: trees built top-down and bottom-up beside a long-lived tree and an array of
// floats. The last tree of each kind and depth is counted, so that a damaged heap shows.

/** @typedef {{left: Tree | null, right: Tree | null, i: number, j: number}} Tree */

/** @type {(depth: number) => number} */
function size(depth) {
  return 2 ** (depth + 1) - 1;
}

/** @type {(depth: number, node: Tree) => Tree} */
function topDown(depth, node) {
  if (depth > 0) {
    node.left = { left: null, right: null, i: 0, j: 0 };
    node.right = { left: null, right: null, i: 0, j: 0 };
    topDown(depth - 1, node.left);
    topDown(depth - 1, node.right);
  }
  return node;
}

/** @type {(depth: number) => Tree} */
function bottomUp(depth) {
  if (depth === 0) return { left: null, right: null, i: 0, j: 0 };
  return { left: bottomUp(depth - 1), right: bottomUp(depth - 1), i: 0, j: 0 };
}

/** @type {(node: Tree) => number} */
function count(node) {
  return node.left && node.right ? 1 + count(node.left) + count(node.right) : 1;
}

/** @type {(max: number) => void} */
function main(max) {
  bottomUp(max + 2);
  /** @type {Tree} */
  const kept = topDown(max, bottomUp(0));
  /** @type {Float64Array} */
  const floats = new Float64Array(500000);
  for (let /** @type {number} */ i = 1; i <= 250000; i++) floats[i - 1] = 1 / i;
  for (let /** @type {number} */ depth = 4; depth <= max; depth += 2) {
    /** @type {number} */
    const trees = Math.floor((2 * size(max + 2)) / size(depth));
    for (let /** @type {number} */ made = 1; made < trees; made++) topDown(depth, bottomUp(0));
    /** @type {number} */
    const down = count(topDown(depth, bottomUp(0)));
    for (let /** @type {number} */ made = 1; made < trees; made++) bottomUp(depth);
    console.log(`depth ${depth} trees ${trees} nodes ${down} ${count(bottomUp(depth))}`);
  }
  console.log(`kept ${count(kept)} ${floats[999]}`);
}

main(Number(process.argv[2]));
