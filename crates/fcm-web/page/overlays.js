// What lies over the canvas: its tools, a hint on the next step, and the legend.

/** @import { Field } from "./dom.js" */
/** @import { MapView } from "./types.js" */

import { MOST_DRAWN } from "./arrows.js";
import { fit } from "./camera.js";
import { addConcept, arrange, goTo } from "./commands.js";
import { button, groupColour, groupName, iconButton, usedGroups } from "./controls.js";
import { h } from "./dom.js";
import { counted, searchKey } from "./format.js";
import { icon } from "./icons.js";
import { zoomIn, zoomOut } from "./keys.js";
import { app, currentScenario, isReadOnly, labelOf, set } from "./store.js";

/** @param {MapView} map */
export function tools(map) {
  return h(
    "div",
    { key: "tools", class: "tools" },
    h(
      "div",
      { class: "tool-group" },
      button([icon("plus"), "Concept"], () => addConcept(), {
        "aria-label": "Add a concept",
        title: "Add a concept (N)",
        disabled: isReadOnly(),
      }),
      button([icon("arrange"), "Arrange"], arrange, { title: "Lay out the map, or the selected concepts" }),
      iconButton("frame", "Select several", () => set({ selectsSeveral: !app.selectsSeveral }), {
        "aria-pressed": app.selectsSeveral,
      }),
    ),
    search(map),
    h(
      "div",
      { class: "tool-group" },
      iconButton("minus", "Zoom out", zoomOut),
      iconButton("plus", "Zoom in", zoomIn),
      iconButton("fit", "Fit the map", () => fit()),
    ),
  );
}

/** @param {MapView} map */
function search(map) {
  const wanted = searchKey(app.search);
  const found = wanted ? map.concepts.filter(({ label }) => searchKey(label).includes(wanted)) : [];
  const field = h("input", {
    id: "search",
    type: "search",
    value: app.search,
    placeholder: "Find a concept",
    autocomplete: "off",
    "aria-label": "Find a concept",
    oninput: (/** @type {{ target: Field }} */ { target }) => set({ search: target.value }),
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key !== "Enter" || found.length === 0) return;
      event.preventDefault();
      set({ search: "" });
      goTo((found.find(({ label }) => searchKey(label) === wanted) ?? found[0]).id);
    },
  });
  return h(
    "div",
    { key: "search", class: "tool-group search" },
    field,
    h("span", { role: "status" }, wanted && `${found.length} found`),
  );
}

/** @param {MapView} map */
export function hint(map) {
  const words = app.linking
    ? `Choose the concept that ${labelOf(app.linking.from)} acts on.`
    : isReadOnly()
      ? `This is the map of ${app.state.people[app.state.person ?? 0]}. Only the combined map is edited.`
      : map.concepts.length === 1
        ? "Double-click or double-tap anywhere to add the next concept."
        : map.edges.length === 0
          ? "Select a concept, and drag its round handle to one that it acts on."
          : map.edges.length > MOST_DRAWN
            ? `The strongest ${MOST_DRAWN.toLocaleString("en")} of ${counted(map.edges.length, "edge")} are drawn. Select a concept to see all of its own.`
            : "";
  return h("p", { key: "hint", class: "hint", role: "status" }, words);
}

/** @param {MapView} map */
export function legend(map) {
  const chips = usedGroups(map).map((group) => {
    const isOn = app.focus?.kind === "group" && app.focus.group === group;
    const swatch = h("span", { class: "swatch", style: `--group: ${groupColour(group)}` });
    return button(
      [swatch, groupName(map, group)],
      () => set({ focus: isOn ? null : { kind: "group", group } }),
      { key: group, "aria-pressed": isOn },
    );
  });
  const scenario = currentScenario();
  return h(
    "div",
    { key: "legend", class: "legend", role: "group", "aria-label": "Legend" },
    h("span", {}, h("span", { class: "sample up" }), "raises"),
    h("span", {}, h("span", { class: "sample down" }), "lowers"),
    chips,
    scenario && h("span", { class: "scenario-name" }, `▲▼ change under “${scenario.name}”`),
    app.focus && button("Show all", () => set({ focus: null }), { key: "all", class: "link" }),
  );
}
