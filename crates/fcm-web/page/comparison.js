// The stored scenarios side by side.

/** @import { MapView, Simulation } from "./types.js" */

import { bar, changesOf, fullScale, scaleNote } from "./changes.js";
import { answered, aside, button } from "./controls.js";
import { h, remembered } from "./dom.js";
import { fixed, level, plain, sentence } from "./format.js";
import { comparison } from "./questions.js";
import { chooseScenario } from "./scenarios.js";
import { app, set } from "./store.js";

/** @param {MapView} map */
export function comparisonView(map) {
  const begin = button("Make a scenario", () => set({ view: "map", panel: "what-if", showsPanel: true }), {
    class: "primary",
  });
  return h(
    "div",
    { key: "comparison", class: "page", tabindex: 0, role: "region", "aria-label": "Comparison" },
    h("h2", {}, "Scenarios side by side"),
    map.scenarios.length === 0
      ? [aside("There is no scenario yet. Each one that you make gets a column here."), begin]
      : [
          aside(`Each bar is a change from the baseline, and all have one scale.${scaleNote(map.concepts)}`),
          answered(comparison(), (runs) => table(map, runs, app.scenario)),
        ],
  );
}

const table = remembered(
  (/** @type {MapView} */ map, /** @type {Simulation[]} */ runs, /** @type {number | null} */ chosen) => {
    const columns = runs.slice(0, map.scenarios.length).map((run, at) => ({
      run,
      scenario: map.scenarios[at],
      held: new Map(map.scenarios[at].clamps),
      changes: new Map(changesOf(run).map((each) => [each.concept.id, each])),
    }));
    /** @param {string} id */
    const size = (id) =>
      Math.max(
        0,
        ...columns.map(({ held, changes }) => (held.has(id) ? 0 : Math.abs(changes.get(id)?.share ?? 0))),
      );
    const sizes = new Map(map.concepts.map(({ id }) => [id, size(id)]));
    const full = fullScale([...sizes.values()]);
    const shared = columns.find(({ scenario }) => !scenario.settings);
    const headings = columns.map(({ run, scenario }, at) => {
      const score = run.run.preferred?.score ?? null;
      const show = () => {
        chooseScenario(at);
        set({ panel: "what-if" });
      };
      return h(
        "th",
        { scope: "col" },
        button(scenario.name || `Scenario ${at + 1}`, show, { class: "link", "aria-pressed": at === chosen }),
        h(
          "small",
          { class: !run.is_steady && "problem" },
          sentence(run.is_baseline ? "holds nothing" : run.outcome),
          !run.is_steady && ` Baseline: ${run.baseline_outcome}.`,
        ),
        scenario.settings && h("small", {}, "It has its own settings and baseline."),
        score !== null && h("small", {}, `Preferred states: ${fixed(score, 4, "+")}`),
      );
    });
    const rows = map.concepts
      .toSorted((a, b) => (sizes.get(b.id) ?? 0) - (sizes.get(a.id) ?? 0))
      .map((concept) => {
        const cells = columns.map(({ held, changes }) => {
          const [clamp, changed] = [held.get(concept.id), changes.get(concept.id)];
          return h(
            "td",
            {},
            clamp === undefined
              ? changed && h("div", { class: "compared" }, bar(changed, full))
              : h("span", { class: "held-at" }, `held at ${plain(clamp)}`),
          );
        });
        const baseline = shared?.run.baseline[shared.changes.get(concept.id)?.at ?? -1];
        const wish =
          concept.preferred !== 0 && h("small", {}, concept.preferred > 0 ? " should rise" : " should fall");
        return h(
          "tr",
          { key: concept.id },
          h("th", { scope: "row" }, concept.label, wish),
          h("td", { class: "number" }, baseline !== undefined && level(concept, baseline)),
          cells,
        );
      });
    const head = h(
      "tr",
      {},
      h("th", { scope: "col" }, "Concept"),
      h("th", { scope: "col", class: "number" }, "Baseline"),
      headings,
    );
    return h("table", { class: "data" }, h("thead", {}, head), h("tbody", {}, rows));
  },
);
