// The document, which the engine owns. This sends it the user's edits, and takes up its answers.

/** @import { Origin } from "./store.js" */
/** @import { Edit, Snapshot, State } from "./types.js" */

import { fitOnceShown } from "./camera.js";
import { keepDraft } from "./drafts.js";
import { sentence } from "./format.js";
import { Lane } from "./lane.js";
import { forgetAnswers } from "./questions.js";
import { app, complain, conceptOf, edgeOf, freshView, isUnsaved, set } from "./store.js";

const NO_LONGER_COMBINED =
  "This is no longer the mean of its people's maps, so intervals and the report no longer tell how far they agree.";

/** @type {Lane} */
let lane;
/** @type {Promise<unknown>} Changes take their turns, so that each sees what the last has done. */
let lastChange = Promise.resolve();

/** @type {(message: object, to?: Lane) => Promise<State>} */
const send = (message, to = lane) =>
  to.send(message, () => ({ snapshot: snapshot(), person: app.state.person }));

/** @returns {Snapshot} */
const snapshot = () => ({ text: app.state.text, people: app.people });

/** Commits what is being typed, and waits until the engine has every edit. */
export async function finishEdits() {
  const field = document.activeElement;
  if (field instanceof HTMLElement && field.matches("input, textarea")) {
    field.blur();
    field.focus();
  }
  await lastChange;
}

/**
 * Replaces the document, unless the engine refuses the message.
 * @param {{ type: "restore", snapshot: Snapshot } | { type: "open", files: unknown, reading: unknown }} message
 * @param {Omit<Origin, "savedText"> & { savedText?: string }} origin
 * @param {number | null} [scenario] By default the first that holds something.
 */
export async function replaceDocument(message, origin, scenario) {
  // A damaged file can bring an engine down, and the open map's has the history.
  const fresh = new Lane(app.host.connect());
  const state = await send(message, fresh).catch((error) => {
    fresh.close();
    throw error;
  });
  await lastChange;
  lane?.close();
  lane = fresh;
  const people = state.people_texts ?? (message.type === "restore" ? message.snapshot.people : null) ?? [];
  const first =
    state.map?.scenarios.findIndex((stored) => stored.clamps.length + stored.starts.length > 0) ?? -1;
  forgetAnswers();
  set({ ...freshView(), vocabulary: state.vocabulary, people, origin: { savedText: state.text, ...origin } });
  set({ scenario: scenario === undefined ? (first < 0 ? null : first) : scenario });
  if (app.scenario !== null) set({ panel: "what-if" });
  takeUp(state, true);
  fitOnceShown();
  return state;
}

/**
 * Makes some edits as one step. Gives the new state, or nothing if they were refused.
 * @param {Edit[]} edits
 */
export const edit = (...edits) => editInTurn(() => edits);

/**
 * The same, for edits that depend on those still under way.
 * @param {() => Edit[]} edits
 */
export const editInTurn = (edits) => change(() => ({ type: "edit", edits: edits() }));

export const undo = () => change(() => ({ type: "undo" }));

export const redo = () => change(() => ({ type: "redo" }));

/** @param {number | null} person */
export const showPerson = (person) => change(() => ({ type: "show", person }));

/** Stores the draft. Beside a file on disk it is kept only while there is something to save. */
export function storeDraft() {
  const isWorthKeeping = isUnsaved() || (!(app.host.isServed && app.host.given) && app.state.map);
  keepDraft(
    isWorthKeeping ? { snapshot: snapshot(), origin: app.origin, scenario: app.scenario } : null,
  ).then(
    () => app.keepsDrafts || set({ keepsDrafts: true }),
    () => set({ keepsDrafts: false }),
  );
}

/** @param {() => object} message */
function change(message) {
  const state = lastChange
    .then(() => send(message()))
    .then((state) => {
      if (state.notes?.length) set({ notice: { text: state.notes.map(sentence).join(" ") } });
      else if (app.state.is_combined && !state.is_combined) set({ notice: { text: NO_LONGER_COMBINED } });
      else if (app.notice?.isError || app.notice?.text === NO_LONGER_COMBINED) set({ notice: null });
      takeUp(state);
      return state;
    });
  return (lastChange = state.catch((error) => void complain(error)));
}

/**
 * Shows a new state, and lets go of whatever is not in it.
 * @param {State} state
 * @param {boolean} [isAnother] Whether it is another document's.
 */
function takeUp(state, isAnother = false) {
  const before = app.state.map?.scenarios ?? [];
  set({ state, model: app.model + Number(!state.keeps_results) });
  /** @type {(id: string | null) => string | null} */
  const kept = (id) => conceptOf(id)?.id ?? null;
  const scenarios = state.map?.scenarios ?? [];
  // A scenario that appears, as by undo, is chosen. When one goes, the chosen one may move.
  const appeared = scenarios.findIndex((stored, at) => stored.name !== before[at]?.name);
  const named = scenarios.findIndex((stored) => stored.name === before[app.scenario ?? -1]?.name);
  const growth = isAnother ? 0 : scenarios.length - before.length;
  const scenario = growth > 0 ? appeared : growth < 0 && named >= 0 ? named : app.scenario;
  set({
    selection: new Set([...app.selection].filter(conceptOf)),
    edge: edgeOf(app.edge) ? app.edge : null,
    cursor: kept(app.cursor),

    linking: app.linking && kept(app.linking.from) ? app.linking : null,
    held: app.held && kept(app.held[0]) ? app.held : null,
    scenario: scenario === null || scenarios.length === 0 ? null : Math.min(scenario, scenarios.length - 1),
    matrix: { ...app.matrix, lag: Math.min(app.matrix.lag, state.map?.lags ?? 1) },
  });
  if (!state.map) set({ view: "map", panel: "edit" });
  storeDraft();
}
