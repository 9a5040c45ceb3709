// The buttons, fields and lists that the panels are made of.

/** @import { Child, Field, Props, View } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Answer } from "./questions.js" */
/** @import { MapView, Walk } from "./types.js" */

import { h, remembered, restoreValue } from "./dom.js";
import { fixed, plain } from "./format.js";
import { icon } from "./icons.js";
import { app, labelOf, set } from "./store.js";

/** Mostly Okabe and Ito's, without the two that mean up and down. The exported map has the same hues in this order. */
const GROUP_COLOURS = [
  "#009e73",
  "#7b62b3",
  "#e69f00",
  "#56b4e9",
  "#cc79a7",
  "#d9cc1e",
  "#5b6570",
  "#3fb8af",
];
/** A note is stored after this many milliseconds without typing. */
const PAUSE = 1000;

/** Those that have a concept. Group 0 is where concepts are until someone sorts them, unless it has a name. */
export const usedGroups = remembered((/** @type {MapView | null} */ map) =>
  [...new Set(map?.concepts.map(({ group }) => group))]
    .filter((group) => group !== 0 || map?.groups[0]?.trim())
    .sort((a, b) => a - b),
);

/** @type {(group: number) => string} */
export const groupColour = (group) =>
  GROUP_COLOURS[usedGroups(app.state.map).indexOf(group) % GROUP_COLOURS.length] ?? "#aab3bd";

/** @type {(map: MapView, group: number) => string} */
export const groupName = (map, group) =>
  map.groups[group]?.trim() || (group === 0 ? "No group" : `Group ${group}`);

/** @type {(content: Child, onclick: () => unknown, props?: Props) => View} */
export const button = (content, onclick, props) =>
  h("button", { type: "button", onclick: () => void onclick(), ...props }, content);

/** @type {(name: IconName, label: string, onclick: () => unknown, props?: Props) => View} */
export const iconButton = (name, label, onclick, props) =>
  button(icon(name), onclick, {
    key: name,
    class: "icon-button",
    title: label,
    "aria-label": label,
    ...props,
  });

/** @type {(label: string, control: Child) => View} */
export const labelled = (label, control) =>
  h("label", { key: label, class: "field" }, h("span", {}, label), control);

/** @type {(heading: string, ...content: Child[]) => View} */
export const section = (heading, ...content) =>
  h("section", { key: heading }, h("h3", {}, heading), ...content);

/** @type {(words: Child) => View} */
export const aside = (words) => h("p", { class: "aside" }, words);

/**
 * Handlers that commit a field once it is left, and then show what the document has.
 * @param {(field: Field) => unknown} commit
 */
export const committing = (commit) => ({
  oninput: (/** @type {{ target: Field }} */ { target }) => void (target.isTyping = true),
  onblur: (/** @type {{ target: Field }} */ { target }) => void (target.isTyping = false),
  async onchange(/** @type {{ target: Field }} */ { target }) {
    target.isTyping = false;
    await commit(target);
    restoreValue(target);
  },
});

/** @type {(value: string, commit: (text: string) => unknown, props?: Props) => View} */
export const textInput = (value, commit, props) =>
  h("input", {
    type: "text",
    autocomplete: "off",
    value,
    ...committing((field) => commit(field.value)),
    ...props,
  });

/** @type {(value: number | null, commit: (value: number | null) => unknown, props?: Props) => View} Empty is `null`. */
export function numberInput(value, commit, props) {
  // A field of the type "number" would drop a decimal comma in silence, and make 5 of 0,5.
  /** @param {string} text */
  const parse = (text) => {
    const number = Number(text.replace(",", ".").replace("−", "-"));
    if (Number.isFinite(number)) return commit(text.trim() ? number : null);
    set({ notice: { text: `“${text}” is no number.`, isError: true } });
  };
  return textInput(value === null ? "" : plain(value), parse, { class: "number-field", ...props });
}

/** @type {(value: string, commit: (text: string) => unknown) => View} */
export function notesInput(value, commit) {
  const handlers = committing((field) => commit(field.value));
  /** @param {{ target: Field & { pause?: number } }} event */
  const oninput = (event) => {
    const field = event.target;
    handlers.oninput(event);
    clearTimeout(field.pause);
    field.pause = setTimeout(() => field.isTyping && field.isConnected && commit(field.value), PAUSE);
  };
  return h("textarea", { rows: 3, value, ...handlers, oninput });
}

/** @type {(value: string, options: [string, string][], commit: (value: string) => unknown, props?: Props) => View} */
export const choice = (value, options, commit, props) =>
  h("select", { value, ...committing((field) => commit(field.value)), ...props }, options.map(option));

/** @type {(entry: [string, string]) => View} */
const option = ([value, words]) => h("option", { value }, words);

/** @type {(label: string, checked: boolean, commit: (checked: boolean) => unknown) => View} */
export const checkbox = (label, checked, commit) =>
  h(
    "label",
    { key: label, class: "check" },
    h("input", {
      type: "checkbox",
      checked,
      onchange: committing((field) => commit(field.checked)).onchange,
    }),
    label,
  );

/**
 * Buttons of which one is on.
 * @template Value
 * @param {string} label
 * @param {Value} current
 * @param {[Value, string][]} options
 * @param {(value: Value) => unknown} choose
 * @param {Props} [props]
 */
export function segments(label, current, options, choose, props) {
  const buttons = options.map(([value, words]) =>
    button(words, () => choose(value), { "aria-pressed": value === current }),
  );
  return h("div", { key: label, class: "segments", role: "group", "aria-label": label, ...props }, buttons);
}

const conceptOptions = remembered((/** @type {MapView | null} */ map) => {
  const sorted =
    map?.concepts.toSorted((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true })) ?? [];
  return h(
    "optgroup",
    { label: "Concepts" },
    sorted.map(({ id, label }) => option([`#${id}`, label])),
  );
});

/** @type {(prompt: string, pick: (id: string) => unknown) => View} */
export function conceptPicker(prompt, pick) {
  // On a closed list, each arrow key or letter would pick at once.
  /** @param {KeyboardEvent & { target: HTMLSelectElement }} event */
  const onkeydown = (event) => {
    const changesValue = /^(Arrow.*|Home|End|Page.*|\S)$/.test(event.key) && !event.ctrlKey && !event.metaKey;
    if (!changesValue || !event.target.showPicker) return;
    event.preventDefault();
    event.target.showPicker();
  };
  const props = { key: prompt, class: "picker", value: "", "aria-label": prompt, onkeydown };
  return h(
    "select",
    { ...props, ...committing(({ value }) => value && pick(value.slice(1))) },
    option(["", prompt]),
    conceptOptions(app.state.map),
  );
}

/**
 * An answer, or why there is none.
 * @template Value
 * @param {Answer<Value>} answer
 * @param {(value: Value) => Child} show
 * @param {Props} [props]
 */
export function answered({ value, error, isStale }, show, props) {
  const content = error
    ? h("p", { class: "problem" }, error)
    : value === undefined
      ? aside("Working it out…")
      : show(value);
  return h("div", { class: "answer", "aria-busy": isStale, ...props }, content);
}

/**
 * Paths or loops, each of which shows itself on the map.
 * @param {Walk[]} walks
 * @param {boolean} areLoops
 */
export function walkList(walks, areLoops) {
  const items = walks.map(({ ids: visited, gain, raises = gain > 0 }) => {
    const ids = areLoops ? [...visited, visited[0]] : visited;
    const isOn = app.focus?.kind === "walk" && app.focus.ids.join("\n") === ids.join("\n");
    const kind = areLoops ? (raises ? "Reinforcing" : "Balancing") : raises ? "▲ Raises it" : "▼ Lowers it";
    const content = [
      h("span", { class: raises ? "kind up" : "kind down" }, kind),
      h("span", { class: "number" }, `strength ${fixed(Math.abs(gain), 3)}`),
      h("span", { class: "route" }, ids.map(labelOf).join(" → ")),
    ];
    const show = () => set({ view: "map", focus: isOn ? null : { kind: "walk", ids } });
    return h("li", {}, button(content, show, { class: "walk", "aria-pressed": isOn }));
  });
  return h("ul", { class: "rows" }, items);
}
