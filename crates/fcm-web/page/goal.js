// The panel that works backwards: from wanted levels to the clamps that reach them.

/** @import { Range } from "./store.js" */
/** @import { Concept, Solution } from "./types.js" */

import { answered, aside, button, conceptPicker, iconButton, numberInput, section } from "./controls.js";
import { h } from "./dom.js";
import { level, plain } from "./format.js";
import { simulation, solution } from "./questions.js";
import { addScenario } from "./scenarios.js";
import { app, conceptOf, currentScenario, heldLevels, labelOf, set, stillThere } from "./store.js";

export function goalPanel() {
  const found = simulation().value;
  /** @param {string} id */
  const now = (id) => found?.run.state[found.ids.indexOf(id)];
  /** @type {(concept: Concept) => Range} A first guess: a little further in the preferred direction. */
  const firstGoal = ({ id, range, preferred }) => {
    const wanted = (now(id) ?? range[0]) + ((range[1] - range[0]) / 50) * (preferred < 0 ? -1 : 1);
    const round = Number(wanted.toPrecision(2));
    return preferred < 0 ? { id, low: null, high: round } : { id, low: round, high: null };
  };
  /** @type {(concept: Concept) => Range} */
  const firstLever = ({ id }) => ({ id, low: null, high: null });
  const isReady = stillThere(app.goals).length > 0 && stillThere(app.levers).length > 0;
  const others = [...heldLevels().keys()].filter(
    (id) => ![...app.goals, ...app.levers].some((range) => range.id === id),
  );
  return h(
    "div",
    { key: "goal" },
    h("h2", { class: "unseen" }, "Goal"),
    section(
      "What should happen?",
      ranges("goals", now),
      conceptPicker("Add a goal…", (id) => add("goals", id, firstGoal)),
    ),
    section(
      "What can be changed?",
      ranges("levers", now),
      conceptPicker("Add a lever…", (id) => add("levers", id, firstLever)),
    ),
    others.length > 0 &&
      aside(`As in “${currentScenario()?.name}”, these stay held: ${others.map(labelOf).join(", ")}.`),
    isReady
      ? section("The answer", answered(solution(), answer))
      : aside("Name a goal and a lever, and the editor looks for the levels that reach it."),
  );
}

/**
 * A concept is a goal or a lever, and only once.
 * @param {"goals" | "levers"} list
 * @param {string} id
 * @param {(concept: Concept) => Range} first
 */
function add(list, id, first) {
  const concept = conceptOf(id);
  set({
    goals: app.goals.filter((range) => range.id !== id),
    levers: app.levers.filter((range) => range.id !== id),
  });
  if (concept) set({ [list]: [...app[list], first(concept)] });
}

/**
 * @param {"goals" | "levers"} list
 * @param {(id: string) => number | undefined} now
 */
function ranges(list, now) {
  return stillThere(app[list]).map((range) => {
    const [concept, current] = [/** @type {Concept} */ (conceptOf(range.id)), now(range.id)];
    /** @param {Partial<Range> | null} changes */
    const update = (changes) =>
      set({
        [list]: app[list].flatMap((other) =>
          other.id !== range.id ? [other] : changes ? [{ ...other, ...changes }] : [],
        ),
      });
    /** @type {(end: "low" | "high", words: string) => import("./dom.js").View} */
    const endField = (end, words) =>
      h(
        "label",
        {},
        words,
        numberInput(range[end], (value) => update(withEnd(range, end, value)), {
          placeholder: list === "goals" ? "any" : "usual",
          "aria-label": `${concept.label} ${words}`,
        }),
      );
    return h(
      "div",
      { key: range.id, class: "range" },
      h(
        "span",
        { class: "label" },
        concept.label,
        current !== undefined && h("small", {}, ` now ${level(concept, current)}`),
      ),
      endField("low", "at least"),
      endField("high", "at most"),
      iconButton("close", `Remove ${concept.label}`, () => update(null)),
    );
  });
}

/** @type {(range: Range, end: "low" | "high", value: number | null) => Range} An end that is passed gives way. */
function withEnd(range, end, value) {
  const changed = { ...range, [end]: value };
  const isEmpty = (changed.low ?? -Infinity) > (changed.high ?? Infinity);
  return isEmpty ? { id: range.id, low: null, high: null, [end]: value } : changed;
}

/** @param {Solution} found */
function answer(found) {
  /** @type {(id: string, words: (concept: Concept) => string) => import("./dom.js").Leaf} */
  const row = (id, words) => {
    const concept = conceptOf(id);
    return (
      concept &&
      h(
        "li",
        { class: "neighbour" },
        h("span", {}, concept.label),
        h("span", { class: "number" }, words(concept)),
      )
    );
  };
  const keep = async () => {
    const name = `Goal for ${found.goals.map(([id]) => labelOf(id)).join(" and ")}`;
    /** @type {[string, number | null][]} */
    const levels = found.levers.map(([id, held]) => [id, held]);
    for (const [id] of found.goals) levels.push([id, null]);
    await addScenario({ name, copy: app.scenario }, levels);
    set({ panel: "what-if" });
  };
  return [
    h("p", { class: found.is_reached ? "outcome" : "outcome unsteady" }, found.verdict),
    h(
      "ul",
      { class: "rows" },
      found.levers.map(([id, held, ends]) => [
        row(id, (concept) => `hold at ${level(concept, held)}`),
        h("li", { class: "aside number" }, `within ${ends.map(plain).join(" to ")}`),
      ]),
      found.goals.map(([id, end]) => row(id, (concept) => `ends at ${level(concept, end)}`)),
    ),
    button("Keep as a scenario", keep, { class: "primary", disabled: solution().isStale }),
    aside("Goals and levers are not saved with the map; a scenario is."),
  ];
}
