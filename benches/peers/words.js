// Scans a text byte by byte, cuts out each word and counts it. Any byte up to 32 ends a word.
// Prints the number of words and of distinct words.
import { readFileSync } from "node:fs";

/** @type {(text: string) => void} */
function main(text) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {number} */
  const end = text.length;
  /** @type {number} */
  let start = 0;
  /** @type {number} */
  let total = 0;
  for (let /** @type {number} */ i = 0; i <= end; i++) {
    if (i === end || text.charCodeAt(i) <= 32) {
      if (i > start) {
        /** @type {string} */
        const word = text.slice(start, i);
        counts.set(word, (counts.get(word) ?? 0) + 1);
        total++;
      }
      start = i + 1;
    }
  }
  console.log(`${total} ${counts.size}`);
}

main(readFileSync(process.argv[2], "latin1"));
