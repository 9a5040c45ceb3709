// The panel that edits what is selected: a concept, several, an edge, or else the map itself.

/** @import { Concept, Edge, MapView } from "./types.js" */

import { arrange, focusCanvas, link, removeSelected, selectEdge, setSign } from "./commands.js";
import {
  answered,
  aside,
  button,
  choice,
  committing,
  conceptPicker,
  groupColour,
  groupName,
  labelled,
  notesInput,
  numberInput,
  section,
  segments,
  textInput,
  walkList,
} from "./controls.js";
import { edit } from "./document.js";
import { h } from "./dom.js";
import { counted, sentence, typedWeight, weightLabel } from "./format.js";
import { loopsThrough } from "./questions.js";
import { app, chosenConcept, conceptOf, edgeKey, edgeOf, isReadOnly, labelOf, set } from "./store.js";

const MOST_LOOPS = 10;
const CONFIDENCE = ["Only a guess", "Very unsure", "Unsure", "Not said", "Fairly sure", "Sure", "Certain"];

/** @param {MapView} map */
export function inspector(map) {
  const [concept, edge] = [chosenConcept(), edgeOf(app.edge)];
  if (edge) return edgeInspector(edge);
  if (concept) return conceptInspector(map, concept);
  return app.selection.size > 0 ? selectionInspector(map) : mapInspector(map);
}

/** @type {(...content: import("./dom.js").Child[]) => import("./dom.js").View} */
const editable = (...content) => h("fieldset", { disabled: isReadOnly() }, ...content);

/** @param {string} label */
const removeButton = (label) => button(label, removeSelected, { class: "danger", disabled: isReadOnly() });

/** @param {MapView} map */
function mapInspector(map) {
  /** @type {(key: string) => [string, (text: string) => unknown]} */
  const info = (key) => [map.info[key] ?? "", (text) => edit({ op: "set_info", key, text })];
  const groups = groupsOf(map)
    .filter((group) => group !== 0 || map.groups[0]?.trim())
    .map((group) =>
      h(
        "div",
        { key: group, class: "row" },
        h("span", { class: "swatch", style: `--group: ${groupColour(group)}` }),
        textInput(map.groups[group] ?? "", (name) => edit({ op: "name_group", group, name }), {
          placeholder: `Group ${group}`,
          "aria-label": `Name of group ${group}`,
        }),
      ),
    );
  const origin = app.state.is_combined
    ? `Combined from ${map.info["combined from"] ?? counted(app.people.length, "map")}. Intervals and the report tell how far they agree.`
    : "This map has been changed since it was combined, so intervals and the report no longer rest on its people.";
  return h(
    "div",
    { key: "map" },
    h("h2", {}, isReadOnly() ? app.state.people[app.state.person ?? 0] : "This map"),
    aside(
      `${counted(map.concepts.length, "concept")} and ${counted(map.edges.length, "edge")}. Select one to ${isReadOnly() ? "see" : "edit"} it.`,
    ),
    app.people.length > 0 && !isReadOnly() && aside(origin),
    editable(
      labelled("Title", textInput(...info("name"))),
      labelled("Author", textInput(...info("author"))),
      labelled("Description", notesInput(...info("description"))),
      groups.length > 0 && section("Groups", groups),
    ),
  );
}

/** @type {(map: MapView) => number[]} Those that are used or named. */
function groupsOf(map) {
  const named = Object.keys(map.groups).filter((group) => map.groups[group].trim());
  return [...new Set([0, ...named.map(Number), ...map.concepts.map(({ group }) => group)])].sort(
    (a, b) => a - b,
  );
}

/** @param {MapView} map */
function groupField(map) {
  const [groups, chosen] = [groupsOf(map), new Set([...app.selection].map((id) => conceptOf(id)?.group))];
  const unused = [...groups, -1].findIndex((group, at) => group !== at);
  /** @type {[string, string][]} */
  const options = groups.map((group) => [String(group), groupName(map, group)]);
  if (chosen.size > 1) options.unshift(["", "Several"]);
  /** @param {string} group */
  const assign = (group) =>
    group && edit(...[...app.selection].map((id) => ({ op: "describe", id, group: Number(group) })));
  const group = chosen.size === 1 ? [...chosen][0] : undefined;
  return h(
    "div",
    { key: "group", class: "pair" },
    labelled("Group", choice(String(group ?? ""), [...options, [String(unused), "New group"]], assign)),
    !!group &&
      labelled(
        "Its name",
        textInput(map.groups[group] ?? "", (name) => edit({ op: "name_group", group, name }), {
          placeholder: `Group ${group}`,
        }),
      ),
  );
}

/** @param {MapView} map */
const selectionInspector = (map) =>
  h(
    "div",
    { key: "several" },
    h("h2", {}, counted(app.selection.size, "concept")),
    aside("Drag one to move them all."),
    editable(groupField(map)),
    focusButtons(),
    h("div", { class: "row" }, button("Arrange them", arrange), removeButton("Delete them")),
  );

function focusButtons() {
  /** @type {["causes" | "effects" | undefined, string][]} */
  const options = [
    [undefined, "Whole map"],
    ["causes", "Its causes"],
    ["effects", "Its effects"],
  ];
  return segments("Focus", app.focus?.kind, options, (kind) =>
    set({ view: "map", focus: kind === "causes" || kind === "effects" ? { kind } : null }),
  );
}

/** @type {(map: MapView, concept: Concept) => import("./dom.js").View} */
function conceptInspector(map, concept) {
  const { id } = concept;
  /** @param {object} fields */
  const describe = (fields) => edit({ op: "describe", id, ...fields });
  /** @type {(own: "from" | "to", other: "from" | "to") => import("./dom.js").View} */
  const neighbours = (own, other) => {
    const rows = map.edges
      .filter((edge) => edge[own] === id)
      .map((edge) => {
        const weight = h("span", { class: edge.weight < 0 ? "number down" : "number up" }, weightLabel(edge));
        const show = () => {
          selectEdge(edge);
          queueMicrotask(() => document.getElementById("weight")?.focus());
        };
        return h(
          "li",
          { key: edgeKey(edge) },
          button([h("span", {}, labelOf(edge[other])), weight], show, { class: "neighbour" }),
        );
      });
    return h("ul", { class: "rows" }, rows);
  };
  /** @type {[string, string][]} */
  const wishes = [
    ["0", "Either way"],
    ["1", "It should rise"],
    ["-1", "It should fall"],
  ];
  return h(
    "div",
    { key: `concept ${id}` },
    h("h2", {}, "Concept"),
    editable(
      labelled(
        "Name",
        textInput(concept.label, (name) => edit({ op: "rename", id, name })),
      ),
      groupField(map),
      h(
        "div",
        { key: "facts", class: "pair" },
        labelled(
          "Units",
          textInput(concept.units, (units) => describe({ units })),
        ),
        labelled(
          "Preferred",
          choice(String(Math.sign(concept.preferred)), wishes, (wish) =>
            describe({ preferred: Number(wish) }),
          ),
        ),
      ),
      labelled(
        "Notes",
        notesInput(concept.notes, (notes) => describe({ notes })),
      ),
    ),
    focusButtons(),
    section(
      "Causes",
      neighbours("to", "from"),
      editable(conceptPicker("Add a cause…", (from) => link(from, id))),
    ),
    section(
      "Effects",
      neighbours("from", "to"),
      editable(conceptPicker("Add an effect…", (to) => link(id, to))),
    ),
    section(
      "Loops through it",
      answered(loopsThrough(id), (loops) => [
        aside(loops.summary),
        walkList(loops.strongest.slice(0, MOST_LOOPS), true),
      ]),
    ),
    editable(
      labelled(
        "Bias, which is added to its input at each step",
        numberInput(concept.bias, (bias) => describe({ bias: bias ?? 0 })),
      ),
    ),
    h("div", { class: "row" }, removeButton("Delete the concept")),
  );
}

/** @param {Edge} edge */
function edgeInspector(edge) {
  const { from, to, lag } = edge;
  /** @param {string} weight */
  const weigh = (weight) =>
    ["+", "-"].includes(weight.trim())
      ? setSign(edge, weight.trim() === "+" ? 1 : -1)
      : edit({ op: "set_edge", from, to, lag, weight });
  /** @param {object} fields */
  const describe = (fields) => edit({ op: "describe_edge", from, to, ...fields });
  const reverse = async () =>
    (await edit({ op: "reverse_edge", from, to, lag })) && selectEdge({ from: to, to: from, lag });
  const { weight_words: words } = app.vocabulary;
  const word = edge.parts ? undefined : words.find(([, strength]) => strength === Math.abs(edge.weight))?.[0];
  const effect = edge.weight === 0 ? "does not change" : edge.weight > 0 ? "gives more" : "gives less";
  const slider = {
    type: "range",
    min: -1,
    max: 1,
    step: 0.01,
    value: String(edge.weight),
    "aria-label": "Weight, by slider",
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => void (event.key === "Enter" && setTimeout(focusCanvas));
  return h(
    "div",
    { key: edgeKey(edge) },
    h("h2", {}, "Edge"),
    h(
      "p",
      { class: "claim" },
      "More ",
      h("strong", {}, labelOf(from)),
      ` ${effect} `,
      h("strong", {}, labelOf(to)),
      lag > 1 ? `, ${lag} steps later.` : ".",
    ),
    editable(
      segments(
        "Direction",
        Math.sign(edge.weight),
        [
          [1, "Raises it"],
          [-1, "Lowers it"],
        ],
        (sign) => setSign(edge, sign),
      ),
      segments(
        "Strength",
        word,
        words.map(([each]) => [each, sentence(each).slice(0, -1)]),
        (each) => weigh(`${edge.weight < 0 ? "-" : ""}${each}`),
      ),
      labelled(
        "Weight: a number from −1 to 1, a word, or a range such as 0.2..0.6",
        textInput(typedWeight(edge), weigh, { id: "weight", onkeydown }),
      ),
      !edge.parts && h("input", { ...slider, ...committing((field) => weigh(field.value)) }),
      labelled(
        "Confidence",
        choice(
          String(Math.max(-3, Math.min(3, Math.round(edge.confidence ?? 0)))),
          CONFIDENCE.map((each, at) => [String(at - 3), `${each} (${at - 3})`]),
          (level) => describe({ confidence: Number(level) }),
        ),
      ),
      labelled(
        "Notes",
        notesInput(edge.notes ?? "", (notes) => describe({ notes })),
      ),
      h(
        "div",
        { class: "row" },
        from !== to && button("Reverse it", reverse),
        removeButton("Delete the edge"),
      ),
    ),
  );
}
