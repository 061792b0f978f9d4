// A pause, one step at a time, from the frame before it and the list of what it did to each object.

import { size } from "./data.js";

/**
 * @typedef {import("./data.js").Graph} Graph
 * @typedef {import("./data.js").Step} Step
 * @typedef {import("./data.js").Run} Run
 * @typedef {import("./data.js").HeapObject} HeapObject
 * @typedef {HeapObject & {isWaiting?: boolean, fate?: string, movedTo?: number, isLatest?: boolean}} Actor An
 *   object, which is waiting if no step has reached it; or, if it has a `fate`, a place that an object has left.
 * @typedef {Omit<Graph, "objects"> & {objects: Actor[]}} Scene
 */

/** What an object is called. @param {HeapObject} object */
export function objectName({ kind, number }) {
  return number > 0 ? `${kind} ${number}` : kind;
}

/** @param {Run} one @param {Run} other */
function overlap(one, other) {
  return one.start < other.end && other.start < one.end;
}

/** @param {Step} step @param {HeapObject} object As it was just before the step. @param {string[]} spaces */
function tell({ deed, at, space }, object, spaces) {
  const name = objectName(object);
  const from = object.at.start;
  const there = space > 0 && space !== object.space ? `${at.start}, in ${spaces[space - 1]}` : `${at.start}`;
  const though = object.is_live ? "" : ", though it is dead";
  return {
    marked: `${name} is reached, at ${from}${though}`,
    copied: `${name} is copied from ${from} to ${there}${though}`,
    stayed: `${name} stays at ${from}`,
    slid: `${name} slides from ${from} to ${there}`,
    "set-aside": `only slices reach ${name}, so the bytes that they show are saved, and a second collection frees it`,
    trimmed: `${name} is made again at ${there}, in ${size(at.end - at.start)} instead of ${size(object.at.end - from)}`,
  }[deed];
}

/**
 * The heap after the first few steps of its pause. A reference follows its object as soon as that has moved.
 * @param {Graph} before
 * @param {number} count
 * @param {string[]} spaces
 * @returns {{scene: Scene, story: string}}
 */
export function replay(before, count, spaces) {
  /** Each object as it is now, by its index in `before`. @type {Actor[]} */
  const actors = before.objects.map((object) => ({ ...object, isWaiting: true }));
  /** What can still be seen: objects, and the places that they have left. */
  let visible = [...actors];
  /** The strings whose old bytes are gone. @type {Set<number>} */
  const cut = new Set();
  let story = "";
  before.trace.slice(0, count).forEach((step, index) => {
    const old = actors[step.object];
    const isLatest = index === count - 1;
    const isSetAside = step.deed === "set-aside";
    story = tell(step, old, spaces);
    const now = { ...old, at: step.at, space: step.space || old.space, isWaiting: false, isLatest };
    actors[step.object] = now;
    visible = visible.filter((actor) => actor !== old && !overlap(actor.at, step.at));
    if (isSetAside) cut.add(step.object);
    const isMove = step.deed === "copied" || step.deed === "slid";
    const left = { ...old, fields: [], isWaiting: false, isLatest };
    if (isMove) visible.push({ ...left, fate: `Has moved to ${step.at.start}`, movedTo: step.at.start });
    visible.push(isSetAside ? { ...left, fate: "Has been set aside, to be trimmed" } : now);
  });

  const indices = new Map(before.objects.map(({ at }, index) => [at.start, index]));
  const present = new Set(visible);
  /** @type {<P extends import("./data.js").Pointer>(pointer: P) => P[]} */
  const follow = (pointer) => {
    const index = indices.get(pointer.target) ?? -1;
    if (!present.has(actors[index])) return [];
    return [{ ...pointer, target: actors[index].at.start, slice: cut.has(index) ? null : pointer.slice }];
  };
  const pinned = before.pinned.flatMap((run) => {
    const owner = before.objects.findIndex(({ at }) => overlap(at, run));
    if (owner < 0 || cut.has(owner)) return [];
    const shift = actors[owner].at.start - before.objects[owner].at.start;
    return [{ start: run.start + shift, end: run.end + shift }];
  });
  const objects = visible.map((actor) => ({ ...actor, fields: actor.fields.flatMap(follow) }));
  // A root keeps its place in the row while its string is set aside, and has no arrow.
  const roots = before.roots.map((root) => follow(root)[0] ?? { ...root, target: -1, slice: null });
  return { scene: { ...before, objects, roots, pinned }, story };
}
