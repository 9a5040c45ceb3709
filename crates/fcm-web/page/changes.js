// A run's results by concept, as the map, the chart and the comparison show them.

/** @import { Concept, Simulation } from "./types.js" */

import { h } from "./dom.js";
import { change } from "./format.js";
import { conceptOf } from "./store.js";

/**
 * @typedef {object} Change
 * @property {Concept} concept
 * @property {number} at Its index in the run.
 * @property {number} value In the concept's units.
 * @property {number} share Of the concept's range, so that concepts compare. It is 0 if no digit would show.
 */

/** @type {(concept: Concept, value: number) => number} */
export const shareOf = ({ range }, value) => value / (range[1] - range[0]);

/**
 * The changes of the concepts that are still there.
 * @param {Simulation} simulation
 * @returns {Change[]}
 */
export function changesOf({ ids, run }) {
  return ids.flatMap((id, at) => {
    const [concept, value] = [conceptOf(id), run.change[at]];
    if (!concept) return [];
    return [
      {
        concept,
        at,
        value,
        share: Math.abs(value) < 0.5 * 10 ** -concept.decimals ? 0 : shareOf(concept, value),
      },
    ];
  });
}

/** @type {(shares: number[]) => number} The share that fills a bar. It is round, so bars grow as a slider moves. */
export function fullScale(shares) {
  const largest = shares.reduce((most, share) => Math.max(most, Math.abs(share)), 0);
  return [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5].find((full) => largest <= full) ?? Math.max(1, largest);
}

/**
 * A bar from the middle, and its number.
 * @param {Change} changed
 * @param {number} full
 * @param {[number, number]} [ends] Of a line across it, in the concept's units.
 */
export function bar({ concept, value, share }, full, ends) {
  /** @type {(from: number, to: number) => string} */
  const span = (from, to) => `left: ${50 + (50 * from) / full}%; width: ${(50 * (to - from)) / full}%`;
  return [
    h(
      "span",
      { class: "track" },
      h("span", {
        class: share < 0 ? "bar down" : "bar up",
        style: span(Math.min(0, share), Math.max(0, share)),
      }),
      ends &&
        h("span", { class: "whisker", style: span(shareOf(concept, ends[0]), shareOf(concept, ends[1])) }),
    ),
    h("span", { class: "number" }, change(concept, value)),
  ];
}

/** @type {(concepts: Concept[]) => string} What a reader must know of bars whose concepts have units of their own. */
export const scaleNote = (concepts) =>
  new Set(concepts.map(({ range }) => range[1] - range[0])).size > 1
    ? " Bars are shares of each concept's range."
    : "";
