// The keyboard: on the canvas, and anywhere.

/** @import { Point } from "./types.js" */

import { fit, pan, reveal, zoom } from "./camera.js";
import {
  addConcept,
  finishMove,
  focusCanvas,
  link,
  removeSelected,
  select,
  startLinking,
  startRenaming,
  toggle,
} from "./commands.js";
import { isDialogOpen } from "./dialog.js";
import { redo, undo } from "./document.js";
import { centreOf } from "./geometry.js";
import { showHelp } from "./help.js";
import { chooseFiles } from "./opening.js";
import { save } from "./saving.js";
import { app, conceptOf, set } from "./store.js";

/** @type {Record<string, Point>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [NUDGE, PAN_STEP, ZOOM_STEP] = [12, 80, 1.25];

const BEGINS_WEIGHT = /^[-+.,0-9wmsv]$/i;

export const zoomIn = () => zoom(ZOOM_STEP);
export const zoomOut = () => zoom(1 / ZOOM_STEP);

/** @param {KeyboardEvent} event */
export function onKeyAnywhere(event) {
  if (isDialogOpen() || event.altKey) return;
  const field = /** @type {import("./dom.js").Field} */ (event.target);
  const takesText = field.matches("textarea, select, input:not([type=range], [type=checkbox])");
  /** @type {Record<string, (() => unknown) | false>} */
  const actions =
    event.ctrlKey || event.metaKey
      ? {
          s: save,
          o: chooseFiles,
          z: !field.isTyping && (event.shiftKey ? redo : undo),
          y: !field.isTyping && redo,
        }
      : takesText
        ? {}
        : {
            "?": showHelp,
            "/": () => document.getElementById("search")?.focus(),
            n: app.view === "map" && (() => addConcept()),
          };
  run(actions[event.key.toLowerCase()], event);
}

export const canvasKeys = {
  /** @param {KeyboardEvent & { target: HTMLElement }} event */
  onkeydown(event) {
    if (event.target.matches("textarea, button")) return;
    const { cursor, linking } = app;
    const direction = ARROWS[event.key];
    if (direction) return run(() => onArrow(direction, event), event);
    if (event.ctrlKey || event.metaKey) {
      return run(
        event.key === "a" && (() => select(app.state.map?.concepts.map(({ id }) => id) ?? [])),
        event,
      );
    }
    // The key then goes on to the field.
    if (app.edge && BEGINS_WEIGHT.test(event.key)) return focusWeight();
    /** @type {Record<string, (() => unknown) | false>} */
    const actions = {
      delete: removeSelected,
      backspace: removeSelected,
      escape: () => (linking ? set({ linking: null }) : select([])),
      enter:
        cursor !== null &&
        (() => (linking ? link(linking.from, cursor) : app.edge ? focusWeight() : startRenaming(cursor))),
      f2: cursor !== null && (() => startRenaming(cursor)),
      " ": cursor !== null && (() => toggle(cursor)),
      e: cursor !== null && (() => startLinking(cursor)),
      f: () => fit(),
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
    };
    run(actions[event.key.toLowerCase()], event);
  },

  /** Holding a key down moves a concept in one step of undo. @param {KeyboardEvent} event */
  onkeyup(event) {
    if (event.key === "Shift") finishMove();
  },
};

function focusWeight() {
  const field = /** @type {HTMLInputElement | null} */ (document.getElementById("weight"));
  field?.focus();
  field?.select();
}

/**
 * @param {(() => unknown) | false | undefined} action
 * @param {KeyboardEvent} event
 */
function run(action, event) {
  if (!action) return;
  event.preventDefault();
  action();
}

/**
 * @param {Point} direction
 * @param {KeyboardEvent} event
 */
function onArrow([right, down], event) {
  if (event.altKey) return pan([-PAN_STEP * right, -PAN_STEP * down]);
  if (event.shiftKey) {
    const { ids, by } = app.moving ?? { ids: app.selection, by: [0, 0] };
    return ids.size > 0 && set({ moving: { ids, by: [by[0] + NUDGE * right, by[1] + NUDGE * down] } });
  }
  const [concepts, start] = [app.state.map?.concepts ?? [], conceptOf(app.cursor)];
  let [next, least] = [start ?? concepts[0], Infinity];
  for (const concept of start ? concepts : []) {
    const [x, y] = centreOf(concept).map((centre, axis) => centre - centreOf(start ?? concept)[axis]);
    // What lies straight ahead counts as nearer than what lies to the side.
    const [ahead, aside] = [x * right + y * down, Math.abs(x * down + y * right)];
    if (ahead > 0 && ahead + 2 * aside < least) [next, least] = [concept, ahead + 2 * aside];
  }
  if (!next) return;
  if (event.ctrlKey || event.metaKey || app.linking) set({ cursor: next.id });
  else select([next.id]);
  if (app.linking) set({ linking: { ...app.linking, at: centreOf(next) } });
  reveal(next.position);
  focusCanvas();
}
