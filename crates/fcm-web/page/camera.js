// Which part of the map is in view. Moving it only changes one transform, and draws nothing anew.

/** @import { Point } from "./types.js" */

import { app, set } from "./store.js";

const [LEAST_SCALE, MOST_SCALE] = [0.03, 3];
/** Fitting a small map does not blow it up further. */
const MOST_FITTED = 1.25;
/** Below this, names cannot be read, and are left out. */
const LEGIBLE = 0.3;
/** The room that the tools and the legend take, around the map. */
const MARGIN = { top: 78, bottom: 62, side: 28 };

const camera = { x: 0, y: 0, scale: 1 };
let isFitDue = false;

export const scale = () => camera.scale;

const viewport = () => document.getElementById("canvas")?.getBoundingClientRect() ?? new DOMRect();

/** Shows the camera's view, also in a canvas that has just appeared. */
export function applyCamera() {
  const world = document.getElementById("world");
  if (!world) return;
  if (isFitDue) {
    isFitDue = false;
    return fit();
  }
  world.style.transform = `translate(${Math.round(camera.x)}px, ${Math.round(camera.y)}px) scale(${camera.scale})`;
  world.toggleAttribute("data-far", camera.scale < LEGIBLE);
}

export function fitOnceShown() {
  isFitDue = true;
  set({});
}

/** @type {(client: Point) => Point} From the window's pixels to the map's. */
export function toMap([x, y]) {
  const { left, top } = viewport();
  return [(x - left - camera.x) / camera.scale, (y - top - camera.y) / camera.scale];
}

/** The middle of the canvas, in the window's pixels. @returns {Point} */
export function middle() {
  const { left, top, width, height } = viewport();
  return [left + width / 2, top + height / 2];
}

/** @param {Point} by */
export function pan([x, y]) {
  camera.x += x;
  camera.y += y;
  applyCamera();
}

/**
 * @param {number} factor
 * @param {Point} around What stays where it is, in the window's pixels.
 */
export function zoom(factor, around = middle()) {
  const [x, y] = toMap(around);
  const before = camera.scale;
  camera.scale = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, before * factor));
  pan([x * (before - camera.scale), y * (before - camera.scale)]);
}

/** @param {{ position: Point }[]} concepts */
export function fit(concepts = app.state.map?.concepts ?? []) {
  const { width, height } = viewport();
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const starts = concepts.length ? concepts.map((concept) => concept.position[axis]) : [300];
    return [Math.min(...starts), Math.max(...starts) + app.vocabulary.box[axis]];
  });
  const room = [width - 2 * MARGIN.side, height - MARGIN.top - MARGIN.bottom];
  const most = concepts.length > 1 ? MOST_FITTED : 1;
  camera.scale = Math.max(LEAST_SCALE, Math.min(most, room[0] / (right - left), room[1] / (bottom - top)));
  camera.x = width / 2 - (camera.scale * (left + right)) / 2;
  camera.y = MARGIN.top + room[1] / 2 - (camera.scale * (top + bottom)) / 2;
  applyCamera();
}

/**
 * Moves no further than is needed to show a concept legibly.
 * @param {Point} position
 */
export function reveal(position) {
  if (camera.scale < LEGIBLE) return fit([{ position }]);
  const { width, height } = viewport();
  /** @type {(axis: number, offset: number, least: number, most: number) => number} */
  const shift = (axis, offset, least, most) => {
    const start = offset + position[axis] * camera.scale;
    return Math.max(least - start, 0) + Math.min(most - start - app.vocabulary.box[axis] * camera.scale, 0);
  };
  pan([
    shift(0, camera.x, MARGIN.side, width - MARGIN.side),
    shift(1, camera.y, MARGIN.top, height - MARGIN.bottom),
  ]);
}
