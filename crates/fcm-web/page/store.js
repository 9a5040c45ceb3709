// All that the page knows. Views read it, and whatever changes it calls `set`.

/** @import { Host } from "./host.js" */
/** @import { Concept, Edge, EdgeName, FileFormat, Level, MapView, Point, State, Vocabulary } from "./types.js" */

import { remembered } from "./dom.js";
import { sentence } from "./format.js";
import { Disconnected } from "./host.js";

/**
 * Where the document came from, and how it stands to that.
 * @typedef {object} Origin
 * @property {string} name
 * @property {string} savedText The document as it was last opened, or saved whole.
 * @property {{ text: string, losses: string[] }} [written] What was last saved to the given file with a loss.
 * @property {{ checksum: string, format: FileFormat, holdsMore: boolean } | null} given If saving writes the given file.
 */

/** @typedef {{ text: string, isError?: boolean, action?: [label: string, run: () => void], details?: string[] }} Notice */
/** @typedef {{ kind: "causes" | "effects" } | { kind: "walk", ids: string[] } | { kind: "group", group: number }} Focus */
/** @typedef {{ id: string, low: number | null, high: number | null }} Range */

/** @typedef {{ name: string, position: Point, id?: string, cause?: string }} Naming Without an id, of a concept that is yet to be. */

/** What is forgotten when another document opens. */
export const freshView = () => ({
  view: /** @type {"map" | "matrix" | "comparison" | "structure"} */ ("map"),
  panel: /** @type {"edit" | "what-if" | "goal" | "settings"} */ ("edit"),
  selection: /** @type {Set<string>} */ (new Set()),
  edge: /** @type {EdgeName | null} */ (null),
  /** The concept that the keyboard is at. */
  cursor: /** @type {string | null} */ (null),
  naming: /** @type {Naming | null} */ (null),
  /** The cause of an edge that is being drawn, and where the pointer is. */
  linking: /** @type {{ from: string, at: Point | null } | null} */ (null),
  /** Concepts that have been moved, and how far, until the engine knows. */
  moving: /** @type {{ ids: Set<string>, by: Point } | null} */ (null),
  marquee: /** @type {[Point, Point] | null} */ (null),
  selectsSeveral: false,
  focus: /** @type {Focus | null} */ (null),
  search: "",
  scenario: /** @type {number | null} */ (null),
  /** A slider's level, until the engine has stored it. */
  held: /** @type {Level | null} */ (null),
  wantsIntervals: false,
  showsAllChanges: false,
  goals: /** @type {Range[]} */ ([]),
  levers: /** @type {Range[]} */ ([]),
  matrix: { lag: 1, top: 0, left: 0, rows: 1, columns: 1 },
  order: { column: "centrality", isAscending: false },
  role: "",
  notice: /** @type {Notice | null} */ (null),
});

export const app = {
  ...freshView(),
  // `main` sets these before the first view is drawn.
  host: /** @type {Host} */ ({}),
  state: /** @type {State} */ ({}),
  vocabulary: /** @type {Vocabulary} */ ({}),
  origin: /** @type {Origin} */ ({}),
  people: /** @type {[string, string][]} */ ([]),
  /** Rises whenever results may have changed. */
  model: 0,
  isDisconnected: false,
  keepsDrafts: true,
  showsPanel: true,
  /** What slow work the user is waiting for. */
  waitingFor: "",
};

let draw = () => {};
let isDue = false;

/** @param {() => void} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
  set({});
}

/**
 * Changes the state. The page is drawn once, before the next event.
 * @param {Partial<typeof app>} changes
 */
export function set(changes) {
  Object.assign(app, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

/** @param {unknown} error */
export function complain(error) {
  if (error instanceof Disconnected) set({ isDisconnected: true });
  else
    set({
      notice: { text: sentence(error instanceof Error ? error.message : String(error)), isError: true },
    });
}

/** @type {(edge: EdgeName) => string} */
export const edgeKey = ({ from, to, lag }) => JSON.stringify([from, to, lag]);

const indexed = remembered((/** @type {MapView | null} */ map) => ({
  concepts: new Map(map?.concepts.map((concept) => [concept.id, concept])),
  edges: new Map(map?.edges.map((edge) => [edgeKey(edge), edge])),
}));

/** @type {(id: string | null) => Concept | undefined} */
export const conceptOf = (id) => (id === null ? undefined : indexed(app.state.map).concepts.get(id));

/** @type {(name: EdgeName | null) => Edge | undefined} */
export const edgeOf = (name) => (name ? indexed(app.state.map).edges.get(edgeKey(name)) : undefined);

/** @type {(id: string) => string} */
export const labelOf = (id) => conceptOf(id)?.label ?? "";

/** The selected concept, if there is just one. */
export const chosenConcept = () => (app.selection.size === 1 ? conceptOf([...app.selection][0]) : undefined);

export const currentScenario = () =>
  app.scenario === null ? undefined : app.state.map?.scenarios[app.scenario];

/** The level of each concept that is held, with the slider that is moving. */
export const heldLevels = () =>
  new Map([...(currentScenario()?.clamps ?? []), ...(app.held ? [app.held] : [])]);

export const isUnsaved = () => app.state.text !== app.origin.savedText;

/** The given file has all of the map that it can hold. */
export const isSavedInPart = () => app.state.text === app.origin.written?.text;

/** Goals and levers outlast a deleted concept, in case that is undone. @param {Range[]} ranges */
export const stillThere = (ranges) => ranges.filter(({ id }) => conceptOf(id));

/** One person's map is shown, and not edited. */
export const isReadOnly = () => app.state.person !== null;
