// The panel of reasoning settings.

/** @import { MapView, Named } from "./types.js" */

import { aside, button, checkbox, choice, labelled, numberInput, section } from "./controls.js";
import { edit } from "./document.js";
import { h } from "./dom.js";
import { app, complain } from "./store.js";

/** A run that never settles takes every step, each time that a slider moves. */
const MOST_STEPS = 100_000;

/** @type {Record<string, string>} */
const TITLES = {
  "": "Your own settings",
  default: "fcm",
  "mental-modeler": "Mental Modeler",
  fcmpy: "FCMpy",
  fcmapper: "FCMapper",
  classic: "Classic: only its causes count",
  extended: "Extended: its own level counts too",
  rescaled: "Rescaled: extended, around the middle",
  quasi: "Quasi-nonlinear: the start keeps a say",
  sigmoid: "Sigmoid, from 0 to 1",
  tanh: "Hyperbolic tangent, from −1 to 1",
};

/** @type {Record<string, string>} The parameters that can be set here. */
const PARAMETERS = {
  phi: "Phi: the causes' share",
  k1: "k1: the causes' weight",
  k2: "k2: its own weight",
  lambda: "Lambda: steepness",
  offset: "Offset",
  threshold: "Threshold",
  beta: "Beta",
  levels: "Levels",
  lower: "Lowest value",
};

/** @param {Record<string, unknown>} reasoning */
export const override = (reasoning) => edit({ op: "set_settings", reasoning });

/** @type {(names: string[]) => [string, string][]} */
const titled = (names) => names.map((name) => [name, TITLES[name] ?? name]);

/** @type {(label: string, name: string, value: number) => import("./dom.js").View} */
const setting = (label, name, value) =>
  labelled(
    label,
    numberInput(value, (typed) => override({ [name]: typed })),
  );

/** @param {Named} named */
function parameters({ parameters = {} }) {
  const fields = Object.entries(parameters).map(
    ([name, value]) => PARAMETERS[name] && setting(PARAMETERS[name], name, value),
  );
  return h("div", { class: "pair" }, fields);
}

/** @param {MapView} map */
export function settingsPanel({ settings: { rule, activation, conventions }, preset }) {
  const { presets, rules, activations } = app.vocabulary;
  /** @param {number | null} steps */
  const limitSteps = (steps) =>
    steps === null || (Number.isInteger(steps) && steps >= 1 && steps <= MOST_STEPS)
      ? override({ max_steps: steps })
      : complain(`the editor takes a whole number of steps, from 1 to ${MOST_STEPS.toLocaleString("en")}`);
  /** @param {number | null} start */
  const setStart = (start) => (start === null ? edit({ op: "reset_start" }) : override({ start }));
  return h(
    "div",
    { key: "settings" },
    h("h2", { class: "unseen" }, "Settings"),
    labelled(
      "Run the map as in",
      choice(
        preset ?? "",
        titled(preset ? presets : ["", ...presets]),
        (chosen) => chosen && override({ preset: chosen }),
      ),
    ),
    aside("These are saved with the map, and apply to every scenario."),
    section(
      "Each step",
      labelled(
        "Rule",
        choice(rule.name, titled(rules), (name) => override({ rule: name })),
      ),
      parameters(rule),
    ),
    section(
      "Squashing",
      labelled(
        "Activation",
        choice(activation.name, titled(activations), (name) => override({ activation: name })),
      ),
      parameters(activation),
      activation.parameters?.lambda !== undefined &&
        button("Choose a lambda that provably settles", () => override({ lambda: "auto" })),
    ),
    section(
      "Runs",
      h(
        "div",
        { class: "pair" },
        labelled("Start at", numberInput(conventions.start, setStart, { placeholder: "the middle" })),
        labelled("Most steps", numberInput(conventions.max_steps, limitSteps)),
        setting("Settled within", "tolerance", conventions.tolerance),
        setting("Ignore weights up to", "weight_threshold", conventions.weight_threshold),
      ),
      checkbox("Hold concepts from the start, not from step 1", conventions.clamp_at_start, (isOn) =>
        override({ clamp_at_start: isOn }),
      ),
      checkbox("Concepts without causes keep their start", conventions.hold_sources, (isOn) =>
        override({ hold_sources: isOn }),
      ),
    ),
  );
}
