// Choosing and changing the stored scenarios.

/** @import { Edit, Level } from "./types.js" */

import { showDialog } from "./dialog.js";
import { edit, editInTurn, storeDraft } from "./document.js";
import { h } from "./dom.js";
import { simulation } from "./questions.js";
import { app, currentScenario, set } from "./store.js";

/** In milliseconds. */
const PATIENCE = 120;

const count = () => app.state.map?.scenarios.length ?? 0;

/** @type {(change: Edit, index?: number | null) => Edit} */
export const inScenario = (change, index = app.scenario) => ({ op: "scenario", index, change });

/** @param {number | null} scenario */
export function chooseScenario(scenario) {
  set({ scenario, focus: null });
  storeDraft();
}

/**
 * Adds a scenario with some more clamps, and chooses it.
 * @param {{ name?: string, copy?: number | null }} origin
 * @param {[string, number | null][]} [levels] A concept without a level is freed.
 */
export const addScenario = (origin, levels = []) => editInTurn(() => adding(origin, levels));

/** @type {(origin: object, levels: [string, number | null][]) => Edit[]} */
const adding = (origin, levels) => [
  { op: "add_scenario", ...origin },
  ...levels.map(([id, level]) => inScenario({ op: "hold", id, level }, count())),
];

export async function removeScenario() {
  const name = currentScenario()?.name;
  if (await edit({ op: "remove_scenario", index: app.scenario }))
    set({ notice: { text: `“${name}” is deleted. Undo brings it back.` } });
}

export async function renameScenario() {
  const field = h("input", {
    name: "name",
    value: currentScenario()?.name,
    required: true,
    autocomplete: "off",
    "aria-label": "Name",
    mounted: (/** @type {HTMLInputElement} */ input) => input.select(),
  });
  const reply = await showDialog("Name this scenario", field, ["Rename"]);
  if (reply) await edit(inScenario({ op: "rename", name: reply.form.get("name") }));
}

let lateDrawing = 0;

/**
 * Runs a moving slider's level. Drawing now would only delay the answer, so the page waits a moment for that.
 * @param {Level} held
 */
export function preview(held) {
  app.held = held;
  simulation();
  clearTimeout(lateDrawing);
  lateDrawing = setTimeout(set, PATIENCE, {});
}

/**
 * Stores a slider's level in the chosen scenario or, at the baseline, in a new one.
 * @param {string} id
 * @param {number | null} level
 */
export async function hold(id, level) {
  if (level === null && app.scenario === null) return;
  /** @type {Level | null} */
  const held = level === null ? null : [id, level];
  const chosen = app.scenario;
  set({ held });
  // The first of several quick changes makes the scenario for the rest.
  await editInTurn(() =>
    (chosen ?? app.scenario) === null
      ? adding({}, [[id, level]])
      : [inScenario({ op: "hold", id, level }, chosen ?? app.scenario)],
  );
  if (app.held === held) set({ held: null });
}
