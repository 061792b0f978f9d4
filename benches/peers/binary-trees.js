// Short-lived trees beside one long-lived tree. Every node, leaves too, has two slots.

/** @typedef {{left: Tree, right: Tree} | {left: null, right: null}} Tree */

/** @type {(depth: number) => Tree} */
function build(depth) {
  if (depth === 0) return { left: null, right: null };
  return { left: build(depth - 1), right: build(depth - 1) };
}

/** @type {(tree: Tree) => number} */
function count(tree) {
  return tree.left === null ? 1 : 1 + count(tree.left) + count(tree.right);
}

/** @type {(max: number) => void} */
function main(max) {
  console.log(`stretch tree of depth ${max + 1}\t check: ${count(build(max + 1))}`);
  /** @type {Tree} */
  const kept = build(max);
  for (let /** @type {number} */ depth = 4; depth <= max; depth += 2) {
    /** @type {number} */
    const trees = 2 ** (max - depth + 4);
    /** @type {number} */
    let nodes = 0;
    for (let /** @type {number} */ made = 0; made < trees; made++) nodes += count(build(depth));
    console.log(`${trees}\t trees of depth ${depth}\t check: ${nodes}`);
  }
  console.log(`long lived tree of depth ${max}\t check: ${count(kept)}`);
}

main(Number(process.argv[2]));
