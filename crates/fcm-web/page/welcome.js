// The empty page.

import { addConcept } from "./commands.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { chooseFiles, openNamed } from "./opening.js";
import { app } from "./store.js";

const STEPS = [
  ["Name the concepts", "Things that can rise or fall, such as fish stock or trust."],
  ["Draw what acts on what", "An edge says that more of one gives more, or less, of another."],
  ["Ask what if", "Hold a concept with its slider, and see the rest respond."],
];

/** @param {MouseEvent & { target: HTMLElement }} event */
const ondblclick = ({ target }) => void (target.closest("button") || addConcept());

export function welcome() {
  const examples = app.host.examples.map(({ title, about, file }) =>
    button([h("strong", {}, title), h("small", {}, about)], () => openNamed([file]), { class: "offer" }),
  );
  return h(
    "div",
    { key: "welcome", class: "welcome", ondblclick },
    h(
      "div",
      {},
      h("h2", {}, "Map what causes what"),
      h(
        "ol",
        {},
        STEPS.map(([step, about]) => h("li", {}, h("strong", {}, step), h("span", {}, about))),
      ),
      h(
        "div",
        { class: "row" },
        button("Add the first concept", () => addConcept(), { class: "primary" }),
        button("Open a file", chooseFiles),
      ),
      h(
        "p",
        { class: "aside" },
        "Or drop files here: Mental Modeler, Excel, CSV and more. Several people's maps are combined. Nothing leaves this computer.",
      ),
      h("h3", {}, "Examples"),
      h("div", { class: "examples" }, examples),
    ),
  );
}
