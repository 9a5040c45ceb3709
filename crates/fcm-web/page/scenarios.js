// Choosing and changing the stored scenarios.

/** @import { Edit, Level } from "./types.js" */

import { showDialog } from "./dialog.js";
import { edit, storeDraft } from "./document.js";
import { h } from "./dom.js";
import { app, currentScenario, set } from "./store.js";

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
export async function addScenario(origin, levels = []) {
  const index = count();
  const holds = levels.map(([id, level]) => inScenario({ op: "hold", id, level }, index));
  if (await edit({ op: "add_scenario", ...origin }, ...holds)) chooseScenario(index);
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

/** @type {Promise<unknown>} The first of several quick changes may have to make the scenario for the rest. */
let storing = Promise.resolve();

/**
 * Stores a slider's level in the chosen scenario or, at the baseline, in a new one.
 * @param {string} id
 * @param {number | null} level
 */
export function hold(id, level) {
  /** @type {Level | null} */
  const held = level === null ? null : [id, level];
  set({ held });
  storing = storing.then(async () => {
    if (app.scenario !== null) await edit(inScenario({ op: "hold", id, level }));
    else if (held) await addScenario({}, [held]);
    if (app.held === held) set({ held: null });
  });
  return storing;
}
