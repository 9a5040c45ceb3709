// The one modal dialog.

/** @import { Child } from "./dom.js" */

import { h, patch } from "./dom.js";

const element = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));

export const isDialogOpen = () => element.open;

/**
 * Gives the label of the button that was pressed and the form's values, or nothing if it was dismissed.
 * @param {string} title
 * @param {Child} body
 * @param {string[]} [choices] The first is the advised one.
 * @returns {Promise<{ choice: string, form: FormData } | undefined>}
 */
export function showDialog(title, body, choices = []) {
  patch(element);
  return new Promise((resolve) => {
    /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
    const onsubmit = (event) => {
      event.preventDefault();
      resolve({ choice: event.submitter?.dataset.choice ?? "", form: new FormData(event.currentTarget) });
      element.close();
    };
    const buttons = choices.map((choice, at) =>
      h("button", { class: at === 0 && "primary", "data-choice": choice }, choice),
    );
    const dismiss = h(
      "button",
      { type: "button", onclick: () => element.close() },
      choices.length ? "Cancel" : "Close",
    );
    patch(
      element,
      h(
        "form",
        { onsubmit },
        h("h2", { id: "dialog-title" }, title),
        body,
        h("div", { class: "choices" }, buttons, dismiss),
      ),
    );
    // The last dialog's event can come after this one has opened.
    element.onclose = () => element.open || resolve(undefined);
    if (!element.open) element.showModal();
  });
}

/** @type {(items: string[]) => Child} */
export const bullets = (items) =>
  h(
    "ul",
    {},
    items.map((item) => h("li", {}, item)),
  );
