// The page's frame: the bar at the top, the view, the panel beside it, and notices.

/** @import { MapView } from "./types.js" */

import { fitOnceShown } from "./camera.js";
import { mapView } from "./canvas.js";
import { comparisonView } from "./comparison.js";
import { button, choice, iconButton, segments } from "./controls.js";
import { bullets, showDialog } from "./dialog.js";
import { redo, showPerson, undo } from "./document.js";
import { h } from "./dom.js";
import { showExports } from "./exporting.js";
import { goalPanel } from "./goal.js";
import { showHelp } from "./help.js";
import { inspector } from "./inspector.js";
import { matrixView } from "./matrix.js";
import { chooseFiles, openNothing } from "./opening.js";
import { save, saveWhole } from "./saving.js";
import { settingsPanel } from "./settings.js";
import { app, isSavedInPart, isUnsaved, set } from "./store.js";
import { structureView } from "./structure.js";
import { verdictBar } from "./verdict.js";
import { whatIf } from "./what-if.js";

/** @type {[typeof app.view, string][]} */
const VIEWS = [
  ["map", "Map"],
  ["matrix", "Matrix"],
  ["comparison", "Compare"],
  ["structure", "Structure"],
];
/** @type {[typeof app.panel, string][]} */
const PANELS = [
  ["edit", "Edit"],
  ["what-if", "What if"],
  ["goal", "Goal"],
  ["settings", "Settings"],
];
/** A plain notice goes by itself, after this many milliseconds and more for each letter. */
const [NOTICE_TIME, LETTER_TIME] = [3000, 70];

export function shell() {
  const { map } = app.state;
  const view =
    map && app.view !== "map"
      ? { matrix: matrixView, comparison: comparisonView, structure: structureView }[app.view](map)
      : mapView();
  return [
    topBar(),
    warning(),
    h("main", {}, h("div", { class: "view" }, view, notices()), map && app.showsPanel && panel(map)),
    verdictBar(),
  ];
}

function topBar() {
  const { map, can_undo: canUndo, can_redo: canRedo, people, person } = app.state;
  const standing = !map
    ? ""
    : isSavedInPart()
      ? "Saved, but for what it cannot hold"
      : isUnsaved()
        ? "Not saved yet"
        : "No unsaved changes";
  /** @type {[string, string][]} */
  const whose = [
    ["", `Combined map of ${people.length}`],
    ...people.map((name, at) => /** @type {[string, string]} */ ([String(at), name])),
  ];
  const togglePanel = () => {
    set({ showsPanel: !app.showsPanel });
    fitOnceShown();
  };
  return h(
    "header",
    {},
    h(
      "div",
      { key: "title", class: "title" },
      h("h1", { title: app.origin.name }, app.origin.name),
      h("small", { id: "standing" }, standing),
    ),
    h(
      "div",
      { key: "file", class: "row" },
      button("New", openNothing, { class: "quiet" }),
      button("Open", chooseFiles, { class: "quiet" }),
      button("Export", showExports, { class: "quiet", disabled: !map }),
      button(app.host.isServed && app.host.given && !app.origin.given ? "Save a copy" : "Save", save, {
        class: map && isUnsaved() && !isSavedInPart() ? "primary" : "quiet",
        disabled: !map,
      }),
      iconButton("undo", "Undo", undo, { disabled: !canUndo }),
      iconButton("redo", "Redo", redo, { disabled: !canRedo }),
    ),
    h(
      "nav",
      { class: "row", "aria-label": "Views" },
      map &&
        people.length > 0 &&
        choice(String(person ?? ""), whose, (at) => showPerson(at ? Number(at) : null), {
          "aria-label": "Whose map",
        }),
      map && segments("View", app.view, VIEWS, (view) => set({ view })),
      map && iconButton("panel", "Side panel", togglePanel, { "aria-expanded": app.showsPanel }),
      iconButton("help", "Help", showHelp),
    ),
  );
}

/** @param {MapView} map */
function panel(map) {
  const content = { edit: inspector, "what-if": whatIf, goal: goalPanel, settings: settingsPanel }[app.panel](
    map,
  );
  const tabs = segments("Panel", app.panel, PANELS, (panel) => set({ panel }), { class: "tabs" });
  return h(
    "aside",
    { "aria-label": "Panel" },
    tabs,
    h("div", { key: app.panel, class: "panel", tabindex: -1 }, content),
  );
}

function warning() {
  const kept = app.keepsDrafts
    ? "Your work is kept in this browser: run the same command again to go on."
    : "";
  const words = app.isDisconnected
    ? `fcm edit has stopped. ${kept}`
    : !app.keepsDrafts && isUnsaved() && "This browser does not keep unsaved work, so save before you leave.";
  const rescue =
    app.isDisconnected &&
    app.state.map &&
    button("Download the map", () => saveWhole(app.origin.name, app.state.text));
  return words && h("div", { key: "warning", class: "warning", role: "alert" }, words, rescue);
}

function notices() {
  const { notice, waitingFor } = app;
  const { text = "", isError, action, details } = notice ?? {};
  const dismiss = () => app.notice === notice && set({ notice: null });
  const mounted = () =>
    isError ||
    action ||
    details ||
    setTimeout(
      () => app.notice?.text === text && set({ notice: null }),
      NOTICE_TIME + LETTER_TIME * text.length,
    );
  const shown =
    notice &&
    h(
      "div",
      { key: text, class: isError ? "notice error" : "notice", mounted },
      h("span", {}, text),
      action && button(action[0], action[1], { key: "action" }),
      details && button("Read the notes", () => showDialog("Notes", bullets(details)), { key: "details" }),
      iconButton("close", "Dismiss", dismiss),
    );
  return h(
    "div",
    { key: "notices", class: "notices", role: "status" },
    waitingFor && h("div", { class: "notice" }, waitingFor),
    shown,
  );
}
