// Conway's Life on a torus, with a new board for every generation. Prints the final population.

/** @type {(board: number[][], size: number) => number[][]} */
function step(board, size) {
  /** @type {number[][]} */
  const next = [];
  for (let /** @type {number} */ y = 0; y < size; y++) {
    /** @type {number[][]} */
    const [up, mid, down, row] = [board[(y + size - 1) % size], board[y], board[(y + 1) % size], []];
    for (let /** @type {number} */ x = 0; x < size; x++) {
      /** @type {number} */
      const l = (x + size - 1) % size;
      /** @type {number} */
      const r = (x + 1) % size;
      /** @type {number} */
      const near = up[l] + up[x] + up[r] + mid[l] + mid[r] + down[l] + down[x] + down[r];
      row[x] = near === 3 || (near === 2 && mid[x] === 1) ? 1 : 0;
    }
    next[y] = row;
  }
  return next;
}

/** @type {(size: number, generations: number) => void} */
function main(size, generations) {
  /** @type {number} */
  let state = 42;
  /** @type {() => number} */
  const cell = () => ((state = (state * 16807) % 2147483647) % 3 === 0 ? 1 : 0);
  /** @type {number[][]} */
  let board = Array.from({ length: size }, () => Array.from({ length: size }, cell));
  for (let /** @type {number} */ done = 0; done < generations; done++) board = step(board, size);
  console.log(`${board.flat().filter(Boolean).length}`);
}

main(Number(process.argv[2]), Number(process.argv[3]));
