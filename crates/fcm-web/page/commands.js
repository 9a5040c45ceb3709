// What the mouse, a finger and the keyboard can each do to the map.

/** @import { Naming } from "./store.js" */
/** @import { Edge, Edit, EdgeName, Point } from "./types.js" */

import { fitOnceShown, middle, reveal, toMap } from "./camera.js";
import { edit } from "./document.js";
import { cornerFor, freeCentre } from "./geometry.js";
import { app, complain, conceptOf, edgeOf, isReadOnly, set } from "./store.js";

/** What a new edge weighs until the user says. */
const FIRST_WEIGHT = "medium";
/** @type {Set<Point>} The positions of concepts that the engine is still adding. */
const promised = new Set();

/** @param {Iterable<string>} ids */
export function select(ids) {
  const selection = new Set(ids);
  const followsSelection = app.focus?.kind === "causes" || app.focus?.kind === "effects";
  const focus = followsSelection && selection.size > 0 ? app.focus : null;
  set({ selection, edge: null, cursor: [...selection].at(-1) ?? app.cursor, focus });
}

/** @param {string} id */
export function toggle(id) {
  select(app.selection.has(id) ? [...app.selection].filter((other) => other !== id) : [...app.selection, id]);
  set({ cursor: id });
}

/** @param {EdgeName} edge */
export function selectEdge({ from, to, lag }) {
  set({ selection: new Set(), edge: { from, to, lag }, focus: null, panel: "edit", showsPanel: true });
}

/** Gives the keyboard to the concept that it is at, once that has been drawn. */
export function focusCanvas() {
  queueMicrotask(() => {
    const target = document.querySelector(".concept[tabindex='0']") ?? document.getElementById("canvas");
    if (target instanceof HTMLElement && !app.naming) target.focus({ preventScroll: true });
  });
}

/**
 * Shows a concept on the map.
 * @param {string} id
 */
export function goTo(id) {
  select([id]);
  set({ view: "map" });
  const concept = conceptOf(id);
  if (concept) queueMicrotask(() => reveal(concept.position));
  focusCanvas();
}

/**
 * Asks for a new concept's name.
 * @param {Point} [centre] By default a free place in view.
 * @param {string} [cause] A concept that is to act on it.
 */
export function addConcept(centre = freeCentre(toMap(middle()), [...promised]), cause) {
  const position = cornerFor(centre);
  whenEditable(() => set({ naming: { name: "", position, cause } }));
  reveal(position);
}

/** @param {string} id */
export function startRenaming(id) {
  const concept = conceptOf(id);
  if (concept) whenEditable(() => set({ naming: { id, name: concept.label, position: concept.position } }));
}

/**
 * Adds or renames the concept. An empty name leaves things as they were, and a refused one can be mended.
 * @param {Naming} naming
 * @param {string} typed
 */
export async function finishNaming(naming, typed) {
  const [{ id, position, cause }, name] = [naming, typed.replaceAll("\n", " ").trim()];
  set({ naming: null });
  if (!name || name === conceptOf(id ?? null)?.label) return;
  const isFirst = !app.state.map;
  promised.add(position);
  const state = await edit(
    id === undefined
      ? { op: "add_concept", name, position, cause: cause === undefined ? null : [cause, FIRST_WEIGHT] }
      : { op: "rename", id, name },
  );
  promised.delete(position);
  const created = state?.created?.[0];
  if (!state && !app.naming && !app.isDisconnected) set({ naming: { ...naming, name } });
  if (created === undefined) return;
  if (isFirst) fitOnceShown();
  // The user may have gone on to something else.
  if (!document.activeElement?.matches("body, #canvas, .concept")) return;
  select([created]);
  if (cause !== undefined) selectEdge({ from: cause, to: created, lag: 1 });
  focusCanvas();
}

/** @param {string} from */
export const startLinking = (from) => whenEditable(() => set({ linking: { from, at: null } }));

/**
 * Draws an edge unless it is there, and selects it.
 * @param {string} from
 * @param {string} to
 */
export async function link(from, to) {
  const name = { from, to, lag: 1 };
  set({ linking: null });
  if (edgeOf(name) || (await edit({ op: "set_edge", ...name, weight: FIRST_WEIGHT }))) selectEdge(name);
}

/**
 * Makes an edge raise or lower its effect, as strongly as before.
 * @param {Edge} edge
 * @param {number} sign
 */
export function setSign({ from, to, lag, weight, parts }, sign) {
  if (Math.sign(weight) === sign) return;
  const flipped = (parts ?? [weight || -sign / 2]).map((part) => -part).reverse();
  return edit({ op: "set_edge", from, to, lag, weight: flipped.join("..") });
}

/** Stores the positions to which concepts have been moved. */
export async function finishMove() {
  const { moving } = app;
  if (!moving) return;
  const moves = [...moving.ids].flatMap((id) => {
    const position = conceptOf(id)?.position.map((start, axis) => Math.round(start + moving.by[axis]));
    return position ? [{ op: "move", id, position }] : [];
  });
  await edit(...moves);
  if (app.moving?.ids === moving.ids) set({ moving: null });
}

export async function removeSelected() {
  /** @type {Edit[]} */
  const edits = app.edge
    ? [{ op: "remove_edge", ...app.edge }]
    : [...app.selection].map((id) => ({ op: "remove_concept", id }));
  if (edits.length > 0 && (await edit(...edits))) focusCanvas();
}

/** Lays out the selected concepts if there are several, and otherwise all. */
export async function arrange() {
  const ids = app.selection.size > 1 ? [...app.selection] : [];
  set({ waitingFor: "Arranging…" });
  if ((await edit({ op: "arrange", ids })) && ids.length === 0) fitOnceShown();
  set({ waitingFor: "" });
}

/** @param {() => void} change */
function whenEditable(change) {
  if (isReadOnly()) complain("one person's map is only shown here; choose the combined map to edit");
  else change();
}
