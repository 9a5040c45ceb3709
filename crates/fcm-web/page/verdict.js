// The bar that always says whether the map converges.

/** @import { Convergence } from "./types.js" */

import { button } from "./controls.js";
import { showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { convergence } from "./questions.js";
import { override } from "./settings.js";
import { app } from "./store.js";

/** @type {Record<string, [mark: string, words: string, tone: string]>} */
const VERDICTS = {
  unique: ["✓", "One result", "good"],
  convergent: ["✓", "Always settles", "good"],
  multiple: ["!", "Several results", "bad"],
  cycle: ["!", "Can oscillate", "bad"],
  undecided: ["?", "Not proved", "unsure"],
};

export function verdictBar() {
  const { value, error, isStale } = app.state.map
    ? convergence()
    : { isStale: false, value: undefined, error: undefined };
  const idle = app.state.map
    ? "Checking whether the map settles…"
    : "Whether the map settles will show here.";
  const content = value
    ? verdict(value, isStale)
    : h("p", { class: error ? "problem" : "aside" }, error ?? idle);
  return h(
    "footer",
    { class: "verdict", "aria-label": "Convergence", "aria-busy": isStale, "data-verdict": value?.verdict },
    content,
  );
}

/**
 * @param {Convergence} found
 * @param {boolean} isStale
 */
function verdict(
  { verdict: name, is_of_baseline: isOfBaseline, paragraphs, advice, safe_lambda: lambda },
  isStale,
) {
  const [mark, words, tone] = VERDICTS[name];
  const details = [...paragraphs, ...(advice ? [["Advice", advice]] : [])];
  const explain = () =>
    showDialog(
      "Does the map settle?",
      h(
        "dl",
        {},
        details.map(([heading, text]) => [h("dt", {}, heading), h("dd", {}, text)]),
      ),
    );
  return [
    h("strong", { class: `pill ${tone}`, role: "status" }, `${mark} ${words}`),
    h(
      "p",
      {},
      h("span", { class: "checking" }, "Checking again… "),
      app.scenario !== null && h("strong", {}, isOfBaseline ? "With nothing held: " : "In this scenario: "),
      paragraphs[0][1].replace(`${name}. `, ""),
      advice && ` ${advice}`,
    ),
    lambda !== null &&
      button("Use that lambda", () => override({ lambda }), { key: "lambda", disabled: isStale }),
    button("Details", explain, { key: "details", class: "link" }),
  ];
}
