// The measures of the map's structure, and its loops.

/** @import { Indices, Measures } from "./types.js" */

import { goTo } from "./commands.js";
import { answered, aside, button, choice, section, walkList } from "./controls.js";
import { h } from "./dom.js";
import { fixed } from "./format.js";
import { measures } from "./questions.js";
import { app, conceptOf, set } from "./store.js";

const MOST_LOOPS = 20;
/** @type {[string, string][]} */
const ROLES = [
  ["driver", "Drivers"],
  ["receiver", "Receivers"],
  ["ordinary", "Ordinary"],
  ["isolated", "Isolated"],
];

/** @type {[key: "label" | "preferred" | keyof Indices, heading: string, meaning?: string][]} */
const COLUMNS = [
  ["label", "Concept"],
  ["role", "Role", "A driver has only effects, and a receiver only causes"],
  ["in_degree", "In", "The summed strength of its causes"],
  ["out_degree", "Out", "The summed strength of its effects"],
  ["centrality", "Centrality", "In plus out"],
  ["betweenness", "Betweenness", "Its share of the shortest paths between other concepts"],
  ["closeness", "Closeness", "The mean of one over its distance to each other concept"],
  ["preferred", "Preferred"],
];

export function structureView() {
  const show = (/** @type {Measures} */ found) => [
    tiles(found),
    section(
      "Concepts",
      choice(app.role, [["", "All roles"], ...ROLES], (role) => set({ role }), {
        "aria-label": "Role",
        class: "filter",
      }),
      table(found),
    ),
    section(
      "Feedback loops",
      aside(found.loops.summary),
      walkList(found.loops.strongest.slice(0, MOST_LOOPS), true),
    ),
  ];
  return h(
    "div",
    { key: "structure", class: "page", tabindex: 0, role: "region", "aria-label": "Structure" },
    h("h2", {}, "Structure"),
    answered(measures(), show),
  );
}

/** @param {Measures} found */
function tiles({ structure, edges_per_concept: perConcept }) {
  const { concepts, edges, density, complexity, hierarchy } = structure;
  const figures = [
    ["Concepts", concepts.length],
    ["Edges", edges],
    ["Edges per concept", fixed(perConcept, 2)],
    ["Density", fixed(density, 3), "Edges over the square of the number of concepts"],
    ["Complexity", complexity === null ? "none" : fixed(complexity, 2), "Receivers over drivers"],
    ["Hierarchy", fixed(hierarchy, 3), "1 for a strict order, and 0 if all act as much"],
    ...ROLES.map(([role, heading]) => [heading, concepts.filter((concept) => concept.role === role).length]),
  ];
  return h(
    "dl",
    { class: "tiles" },
    figures.map(([name, figure, title]) =>
      h("div", { title }, h("dt", {}, String(name)), h("dd", {}, String(figure))),
    ),
  );
}

/** @param {Measures} found */
function table({ ids, structure }) {
  const rows = ids.flatMap((id, at) => {
    const [concept, indices] = [conceptOf(id), structure.concepts[at]];
    if (!concept || (app.role && indices.role !== app.role)) return [];
    return [
      {
        ...indices,
        id,
        label: concept.label,
        preferred: ["fall", "", "rise"][Math.sign(concept.preferred) + 1],
      },
    ];
  });
  const { column, isAscending } = app.order;
  const sortedBy = COLUMNS.find(([key]) => key === column)?.[0] ?? "label";
  rows.sort((first, second) => {
    const [a, b] = (isAscending ? [first, second] : [second, first]).map((row) => row[sortedBy]);
    return typeof a === "number" ? a - Number(b) : a.localeCompare(String(b));
  });
  const headings = COLUMNS.map(([key, heading, title]) => {
    const isText = ["label", "role", "preferred"].includes(key);
    const sort = () => set({ order: { column: key, isAscending: key === column ? !isAscending : isText } });
    const props = {
      scope: "col",
      class: !isText && "number",
      "aria-sort": key === column ? (isAscending ? "ascending" : "descending") : undefined,
    };
    return h("th", props, button(heading, sort, { class: "sort", title }));
  });
  const body = rows.map((row) =>
    h(
      "tr",
      { key: row.id },
      h(
        "th",
        { scope: "row" },
        button(row.label, () => goTo(row.id), { class: "link" }),
      ),
      COLUMNS.slice(1).map(([key]) => {
        const value = row[key];
        return typeof value === "number" ? h("td", { class: "number" }, fixed(value, 2)) : h("td", {}, value);
      }),
    ),
  );
  return h("table", { class: "data" }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, body));
}
