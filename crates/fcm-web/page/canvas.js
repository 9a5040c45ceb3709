// The map view: concepts and arrows, with the tools and the legend over them.

/** @import { Change } from "./changes.js" */
/** @import { Focus } from "./store.js" */
/** @import { Concept, Edge, MapView } from "./types.js" */

import { arrowLayers } from "./arrows.js";
import { changesOf, fullScale } from "./changes.js";
import { finishNaming, focusCanvas } from "./commands.js";
import { groupColour } from "./controls.js";
import { h, remembered } from "./dom.js";
import { fixed, searchKey } from "./format.js";
import { cornerOf } from "./geometry.js";
import { gestures } from "./gestures.js";
import { canvasKeys } from "./keys.js";
import { hint, legend, tools } from "./overlays.js";
import { simulation } from "./questions.js";
import { app, heldLevels, isReadOnly, set } from "./store.js";
import { welcome } from "./welcome.js";

/** @type {(name: string) => boolean} It gets smaller letters and a third line. East Asian letters are twice as wide. */
const isLong = (name) => name.replace(/[\u2e80-\uffff]/g, "xx").length > 22;
/** How many sizes of change a box tells apart. */
const SIZES = 20;

export function mapView() {
  const { map } = app.state;
  const lit = map && inFocus(map, app.focus, app.selection, searchKey(app.search));
  const [width, height] = app.vocabulary.box;
  const world = h(
    "div",
    { id: "world" },
    map && [arrowLayers(lit?.edges ?? null), concepts(map, lit?.ids)],
    nameField(),
    marquee(),
  );
  const props = {
    id: "canvas",
    class: app.linking && "linking",
    style: `--box-width: ${width}px; --box-height: ${height}px`,
    tabindex: -1,
    ...gestures,
    ...canvasKeys,
  };
  return h(
    "div",
    { key: "map", class: "map-view" },
    map && tools(map),
    h("div", { key: "canvas", ...props }, world),
    map ? [hint(map), legend(map)] : !app.naming && welcome(),
  );
}

/** The concepts and edges that stand out, if any do. */
const inFocus = remembered(
  /** @type {(map: MapView, focus: Focus | null, selection: Set<string>, search: string) => { ids: Set<string>, edges: Edge[] } | null} */
  (map, focus, selection, search) => {
    if (search || focus?.kind === "group") {
      /** @param {Concept} concept */
      const matches = (concept) =>
        search
          ? searchKey(concept.label).includes(search)
          : focus?.kind === "group" && concept.group === focus.group;
      const ids = new Set(map.concepts.filter(matches).map(({ id }) => id));
      return { ids, edges: map.edges.filter(({ from, to }) => ids.has(from) && ids.has(to)) };
    }
    if (!focus) return null;
    if (focus.kind === "walk") {
      const next = new Map(focus.ids.slice(0, -1).map((id, at) => [id, focus.ids[at + 1]]));
      return { ids: new Set(focus.ids), edges: map.edges.filter(({ from, to }) => next.get(from) === to) };
    }
    const edges = map.edges.filter((edge) => selection.has(focus.kind === "causes" ? edge.to : edge.from));
    return { ids: new Set([...selection, ...edges.flatMap(({ from, to }) => [from, to])]), edges };
  },
);

/**
 * @param {MapView} map
 * @param {Set<string> | undefined} lit
 */
function concepts(map, lit) {
  const [held, { value }] = [heldLevels(), simulation()];
  const moved = value ? changesOf(value).filter(({ concept, share }) => share && !held.has(concept.id)) : [];
  const [changes, full] = [
    new Map(moved.map((each) => [each.concept.id, each])),
    fullScale(moved.map(({ share }) => share)),
  ];
  const cursor = app.cursor ?? map.concepts[0].id;
  const boxes = map.concepts.map((concept) => {
    const { id } = concept;
    const [[x, y], changed] = [cornerOf(concept), changes.get(id)];
    const tone = held.has(id) ? "held" : !changed ? "" : changed.share > 0 ? "up" : "down";
    const size = Math.round((SIZES * Math.abs(changed?.share ?? 0)) / full) / SIZES;
    const box = boxViews.get(concept) ?? remembered(boxView);
    boxViews.set(concept, box);
    const isFaded = lit !== undefined && !lit.has(id);
    return box(
      concept,
      x,
      y,
      tone,
      size,
      badge(held.get(id), changed),
      isFaded,
      id === cursor,
      app.selection.has(id),
    );
  });
  const props = {
    class: "layer",
    role: "listbox",
    "aria-label": "Concepts",
    "aria-multiselectable": true,
    mounted: followFocus,
  };
  return h("div", { key: "concepts", ...props }, boxes);
}

/** @type {WeakMap<Concept, typeof boxView>} Most boxes stay as they are from one frame to the next. */
const boxViews = new WeakMap();

/**
 * @param {Concept} concept
 * @param {number} x
 * @param {number} y
 * @param {string} tone
 * @param {number} size Of its change, from 0 to 1.
 * @param {string} badge
 * @param {boolean} isFaded
 * @param {boolean} isCursor
 * @param {boolean} isSelected
 */
function boxView({ id, label, group, notes }, x, y, tone, size, badge, isFaded, isCursor, isSelected) {
  const props = {
    key: id,
    class: `concept ${tone}${isLong(label) ? " long" : ""}${isFaded ? " faded" : ""}`,
    style: `left: ${x}px; top: ${y}px; --group: ${groupColour(group)}; --size: ${size}`,
    role: "option",
    tabindex: isCursor ? 0 : -1,
    title: notes ? `${label}\n${notes}` : label,
    "aria-selected": isSelected,
    "data-id": id,
  };
  return h(
    "div",
    props,
    h("span", { class: "name" }, label),
    badge && h("span", { key: "badge", class: "badge" }, badge),
    !isReadOnly() && KNOB,
  );
}

const KNOB = h("span", {
  key: "knob",
  class: "knob",
  title: "Drag to the concept that this one acts on",
  "aria-hidden": true,
});

/** @param {HTMLElement} list */
function followFocus(list) {
  list.addEventListener("focusin", ({ target }) => {
    const id = /** @type {HTMLElement} */ (target).dataset.id;
    if (id !== app.cursor) set({ cursor: id });
  });
}

/**
 * @param {number | undefined} level
 * @param {Change | undefined} changed
 */
function badge(level, changed) {
  if (level !== undefined) return `held at ${Number(level.toPrecision(3))}`;
  if (!changed) return "";
  // Two digits are enough at a glance, and the chart has the rest.
  const decimals = Math.min(
    changed.concept.decimals,
    Math.max(0, 1 - Math.floor(Math.log10(Math.abs(changed.value)))),
  );
  return `${changed.share > 0 ? "▲" : "▼"} ${fixed(changed.value, decimals, "+")}`;
}

function nameField() {
  const { naming } = app;
  if (!naming) return null;
  const [x, y] = naming.position;
  /** @param {string} name */
  const finish = (name) => app.naming === naming && finishNaming(naming, name);
  return h("textarea", {
    key: naming.position.join(),
    class: "name-field",
    style: `left: ${x}px; top: ${y}px`,
    value: naming.name,
    placeholder: "Its name",
    enterkeyhint: "done",
    "aria-label": "Name of the concept",
    mounted(/** @type {HTMLTextAreaElement} */ field) {
      field.focus({ preventScroll: true });
      field.select();
    },
    oninput: (/** @type {{ target: import("./dom.js").Field }} */ { target }) => (target.isTyping = true),
    onblur: (/** @type {{ target: HTMLTextAreaElement }} */ { target }) => finish(target.value),
    onkeydown(/** @type {KeyboardEvent & { target: HTMLTextAreaElement }} */ event) {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      finish(event.key === "Enter" ? event.target.value : "");
      focusCanvas();
    },
  });
}

function marquee() {
  if (!app.marquee) return null;
  const [a, b] = app.marquee;
  const [[left, width], [top, height]] = [0, 1].map((axis) => [
    Math.min(a[axis], b[axis]),
    Math.abs(a[axis] - b[axis]),
  ]);
  return h("div", {
    key: "marquee",
    class: "marquee",
    style: `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`,
  });
}
