// The panel of scenarios: a slider for each held concept, and what changes.

/** @import { Change } from "./changes.js" */
/** @import { Field } from "./dom.js" */
/** @import { Concept, MapView, Simulation } from "./types.js" */

import { bar, changesOf, fullScale, scaleNote, shareOf } from "./changes.js";
import { select } from "./commands.js";
import {
  answered,
  aside,
  button,
  checkbox,
  choice,
  conceptPicker,
  iconButton,
  numberInput,
  section,
  walkList,
} from "./controls.js";
import { edit } from "./document.js";
import { h } from "./dom.js";
import { change, counted, fixed, level, plain, sentence } from "./format.js";
import { intervals, reasons, simulation } from "./questions.js";
import {
  addScenario,
  chooseScenario,
  hold,
  inScenario,
  preview,
  removeScenario,
  renameScenario,
} from "./scenarios.js";
import { app, chosenConcept, conceptOf, currentScenario, heldLevels, labelOf, set } from "./store.js";

const MOST_BARS = 12;

/** @param {MapView} map */
export function whatIf(map) {
  const [held, answer, chosen] = [heldLevels(), simulation(), chosenConcept()];
  // In the map's order, so that no slider jumps when it becomes held.
  const sliders = map.concepts.filter((concept) => held.has(concept.id) || concept === chosen);
  /** @param {string} id */
  const addSlider = (id) => {
    select([id]);
    queueMicrotask(() =>
      /** @type {HTMLElement | null} */ (document.querySelector(".slider.chosen input"))?.focus(),
    );
  };
  return h(
    "div",
    { key: "what-if", class: "halves" },
    h("h2", { class: "unseen" }, "What if"),
    h(
      "div",
      { class: "stack" },
      scenarioRow(map),
      ownParts(),
      sliders.map((concept) => slider(map, concept, held.get(concept.id), answer.value)),
      // This is as high as a slider, so that the chart stays put when one of its concepts is selected.
      sliders.every(({ id }) => held.has(id)) &&
        h(
          "p",
          { key: "invitation", class: "aside invitation" },
          "Select a concept, and move its slider. It is held there, and the rest respond.",
        ),
      conceptPicker("Add a slider…", addSlider),
    ),
    answered(answer, results, { key: "results", class: "results" }),
  );
}

/** @param {MapView} map */
function scenarioRow(map) {
  /** @type {[string, string][]} */
  const options = [
    ["", "Baseline"],
    ...map.scenarios.map(
      ({ name }, at) => /** @type {[string, string]} */ ([String(at), name || `Scenario ${at + 1}`]),
    ),
  ];
  const needsOne = { disabled: app.scenario === null };
  return h(
    "div",
    { key: "scenario", class: "row" },
    choice(String(app.scenario ?? ""), options, (index) => chooseScenario(index ? Number(index) : null), {
      "aria-label": "Scenario",
      class: "scenario",
    }),
    iconButton("plus", "New scenario", () => addScenario({})),
    iconButton("pencil", "Rename the scenario", renameScenario, needsOne),
    iconButton("copy", "Copy the scenario", () => addScenario({ copy: app.scenario }), needsOne),
    iconButton("trash", "Delete the scenario", removeScenario, needsOne),
  );
}

/** Start values and settings, which a scenario from a file may have. */
function ownParts() {
  const { starts = [], settings } = currentScenario() ?? {};
  /** @type {(words: string, label: string, change: import("./types.js").Edit) => import("./dom.js").View} */
  const part = (words, label, change) =>
    aside([`${words} `, button(label, () => edit(inScenario(change)), { class: "link" })]);
  return h(
    "div",
    { key: "own" },
    starts.map(([id, value]) =>
      part(`${labelOf(id)} starts at ${plain(value)}.`, "Remove", { op: "start", id, level: null }),
    ),
    settings && part(`It has its own settings: ${settings}.`, "Use the map's", { op: "share_settings" }),
  );
}

/**
 * @param {MapView} map
 * @param {Concept} concept
 * @param {number | undefined} held
 * @param {Simulation | undefined} found
 */
function slider(map, concept, held, found) {
  const { id, label, range, units } = concept;
  const at = found?.ids.indexOf(id) ?? -1;
  // Mental Modeler's scenarios hold concepts below a sigmoid's range, and its slider reaches down to -1.
  const isBelow = map.scenarios.some(({ clamps }) =>
    clamps.some((clamp) => clamp[0] === id && clamp[1] < range[0]),
  );
  const isFromMinusOne =
    range[0] === 0 && range[1] === 1 && (isBelow || !map.settings.conventions.clamp_at_start);
  const [min, max] = [isFromMinusOne ? -1 : range[0], range[1]];
  const [baseline, now] = [found?.baseline[at] ?? min, held ?? found?.run.state[at] ?? min];
  /** @param {Field} field */
  const levelOf = (field) => Number(plain(Number(field.value)));
  const input = h("input", {
    type: "range",
    min,
    max,
    step: (range[1] - range[0]) / 100,
    value: String(now),
    "aria-label": label,
    oninput: (/** @type {{ target: Field }} */ { target }) => preview([id, levelOf(target)]),
    onchange: (/** @type {{ target: Field }} */ { target }) => void hold(id, levelOf(target)),
    // A slider that ends where it began has no change event.
    onpointerup: () => setTimeout(() => app.held && hold(...app.held)),
  });
  return h(
    "div",
    { key: id, class: `slider${held === undefined ? "" : " held"}${app.selection.has(id) ? " chosen" : ""}` },
    h("span", { class: "label" }, label, units && h("small", {}, ` (${units})`)),
    h(
      "div",
      {
        class: "rail",
        style: `--baseline: ${(baseline - min) / (max - min)}`,
        title: `The mark is the baseline, ${level(concept, baseline)}`,
      },
      input,
    ),
    numberInput(held ?? null, (typed) => hold(id, typed), {
      placeholder: "free",
      "aria-label": `Level of ${label}`,
    }),
    iconButton("close", `Free ${label}`, () => hold(id, null), { disabled: held === undefined }),
  );
}

/** @param {Simulation} found */
function results(found) {
  const { run, is_baseline: isBaseline, is_steady: isSteady } = found;
  const outcome = h(
    "p",
    { key: "outcome", class: isSteady ? "outcome" : "outcome unsteady" },
    sentence(isBaseline ? `baseline: ${found.outcome}` : found.outcome),
    !isSteady && !isBaseline && ` Baseline: ${found.baseline_outcome}.`,
  );
  const notes = found.notes.map((note) => aside(sentence(note)));
  if (isBaseline) return [outcome, notes, baselineLevels(found)];
  const score = run.preferred?.score ?? null;
  const wishes =
    score !== null &&
    `Of the preferred states, ${run.preferred?.better} better and ${run.preferred?.worse} worse. The score is ${fixed(score, 4, "+")}.`;
  return [outcome, section("Change from the baseline", chart(found)), wishes && aside(wishes), notes];
}

/** @param {Simulation} found */
function baselineLevels(found) {
  const rows = changesOf(found).map(({ concept, at }) =>
    h(
      "li",
      { key: concept.id },
      button(
        [h("span", {}, concept.label), h("span", { class: "number" }, level(concept, found.baseline[at]))],
        () => select([concept.id]),
        { class: "neighbour" },
      ),
    ),
  );
  return section("Where each concept ends", h("ul", { class: "rows" }, rows));
}

/** @param {Simulation} found */
function chart(found) {
  const [held, hidden] = [heldLevels(), new Set(currentScenario()?.hidden)];
  const free = changesOf(found).filter(({ concept }) => !held.has(concept.id));
  const sure = app.wantsIntervals && app.scenario !== null ? intervals() : undefined;
  const places = new Map(sure?.isStale ? [] : sure?.value?.ids.map((id, at) => [id, at]));
  /** @type {(changed: Change) => [number, number] | undefined} */
  const endsOf = ({ concept, at }) => {
    const [low, high] = [sure?.value?.low, sure?.value?.high].map(
      (ends) => ends?.[places.get(concept.id) ?? -1] ?? null,
    );
    if (low !== null && high !== null) return [low, high];
    const { low: least, high: most, change_bounds: bounds } = found.run;
    return bounds?.[at] ?? (least && most && [least[at] - found.baseline[at], most[at] - found.baseline[at]]);
  };
  const moved = free.filter(
    (each) =>
      !hidden.has(each.concept.id) && (each.share || endsOf(each)?.some((end) => Math.abs(end) > 1e-4)),
  );
  moved.sort((a, b) => Math.abs(b.share) - Math.abs(a.share));
  const shown = app.showsAllChanges ? moved : moved.slice(0, MOST_BARS);
  // The selected concept is always there to be explained.
  shown.push(...free.filter((each) => each.concept === chosenConcept() && !shown.includes(each)));
  const full = fullScale(
    shown.flatMap((each) => [each.share, ...(endsOf(each) ?? []).map((end) => shareOf(each.concept, end))]),
  );
  const rows = shown.map((each) => {
    const { concept } = each;
    const [ends, isOpen] = [endsOf(each), concept === chosenConcept()];
    const content = [
      h("span", { class: "label", title: concept.label }, concept.label),
      bar(each, full, ends),
      ends && h("small", { class: "ends" }, ends.map((end) => change(concept, end)).join(" to ")),
    ];
    return h(
      "li",
      { key: concept.id },
      button(content, () => select(isOpen ? [] : [concept.id]), { class: "change", "aria-expanded": isOpen }),
      isOpen && why(each, found),
    );
  });
  const unsettled = (sure?.value?.cycles ?? 0) + (sure?.value?.undecided ?? 0);
  return [
    moved.length === 0
      ? aside("Nothing else changes.")
      : aside(`Select one to see why it changes.${scaleNote(shown.map(({ concept }) => concept))}`),
    h("ul", { class: "rows" }, rows),
    h(
      "div",
      { key: "more", class: "row" },
      moved.length > MOST_BARS &&
        button(
          app.showsAllChanges ? "Show fewer" : `Show all ${moved.length}`,
          () => set({ showsAllChanges: !app.showsAllChanges }),
          { key: "all", class: "link" },
        ),
      hidden.size > 0 &&
        button(
          `Bring back ${hidden.size} hidden`,
          () => edit(...[...hidden].map((id) => inScenario({ op: "hide", id, is_hidden: false }))),
          { key: "hidden", class: "link" },
        ),
    ),
    checkbox("Show how sure this is", app.wantsIntervals, (wantsIntervals) => set({ wantsIntervals })),
    sure &&
      answered(
        sure.isStale ? { isStale: true } : sure,
        ({ method, cycles, undecided }) => [
          aside(sentence(method)),
          unsettled > 0 &&
            aside(
              `${counted(cycles, "sample")} ended in a cycle, and count by its mean. ${undecided} did not settle, and are left out.`,
            ),
        ],
        { key: "intervals" },
      ),
  ];
}

/**
 * @param {Change} changed
 * @param {Simulation} found
 */
function why({ concept, at }, found) {
  const answer = reasons(concept.id);
  const isItsOwn =
    answer.value?.id === concept.id && answer.value.paths.every(({ ids }) => ids.every(conceptOf));
  return h(
    "div",
    { class: "why" },
    aside(
      `From ${level(concept, found.baseline[at])} to ${level(concept, found.run.state[at])}${concept.units && ` ${concept.units}`}. The strongest paths to it:`,
    ),
    answered(isItsOwn || answer.error ? answer : { isStale: true }, ({ paths }) =>
      paths.length ? walkList(paths, false) : aside("No path leads here from a held concept."),
    ),
    app.scenario !== null &&
      button(
        "Hide it from this chart",
        async () => (await edit(inScenario({ op: "hide", id: concept.id, is_hidden: true }))) && select([]),
        { class: "link" },
      ),
  );
}
