// Choosing a place along a line by a click, a tap or a drag, but never by a finger that is scrolling.

import { make } from "./dom.js";

/** A finger that moves less than this many CSS pixels is tapping. */
const LEAST_DRAG = 10;
/** Half the width of a slider's thumb, whose middle stops this far short of each end. */
const THUMB_RADIUS = 8;

/**
 * Calls `choose` with how far along an element the pointer is, from 0 to 1. A finger chooses nothing until it
 * is lifted or moves sideways. If it moves up or down instead, the browser scrolls and cancels its pointer.
 * @param {HTMLElement} element
 * @param {(share: number) => void} choose
 * @param {number} margin How much of each end stands for that end.
 */
export function onDrag(element, choose, margin = 0) {
  /** @type {{x: number, y: number, isChoosing: boolean} | null} */
  let drag = null;
  const chooseAt = (/** @type {PointerEvent} */ { offsetX }) =>
    choose(Math.max(0, Math.min(1, (offsetX - margin) / (element.clientWidth - 2 * margin))));
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = { x: event.clientX, y: event.clientY, isChoosing: event.pointerType === "mouse" };
    element.setPointerCapture(event.pointerId);
    if (drag.isChoosing) chooseAt(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (!drag) return;
    drag.isChoosing ||= Math.abs(event.clientX - drag.x) > Math.max(LEAST_DRAG, Math.abs(event.clientY - drag.y));
    if (drag.isChoosing) chooseAt(event);
  });
  element.addEventListener("pointerup", (event) => {
    if (drag && Math.abs(event.clientY - drag.y) <= LEAST_DRAG) chooseAt(event);
    drag = null;
  });
  element.addEventListener("pointercancel", () => (drag = null));
}

/**
 * Calls `choose` with a slider's new value. A browser's own slider jumps as soon as a finger lands on it, so
 * it keeps only the keyboard, and a track around it takes the pointer.
 * @param {HTMLInputElement} slider
 * @param {(value: number) => void} choose
 */
export function onSlide(slider, choose) {
  const track = make("span", "track");
  slider.replaceWith(track);
  track.append(slider);
  onDrag(track, (share) => choose(Math.round(share * Number(slider.max))), THUMB_RADIUS);
  slider.addEventListener("input", () => choose(slider.valueAsNumber));
}
