// How to work the canvas, by each means.

import { showDialog } from "./dialog.js";
import { h } from "./dom.js";

const HEADINGS = ["To", "Mouse or touch", "Keyboard"];
const ROWS = [
  ["Add a concept", "Double-click an empty place", "N"],
  ["Select", "Click a concept or an edge", "Arrow keys; edges are listed in the panel"],
  ["Select several", "Shift and click or drag, or the dashed tool", "Ctrl+arrows and Space; Ctrl+A"],
  ["Rename", "Double-click it", "Enter"],
  ["Move", "Drag it", "Shift+arrows"],
  ["Draw an edge", "Drag the round handle, or tap it and then the effect", "E, arrow keys, Enter"],
  ["Weigh an edge", "In the panel", "Type a weight, or only + or −, and Enter"],
  ["Delete", "In the panel", "Delete"],
  ["Pan", "Drag an empty place", "Alt+arrows"],
  ["Zoom", "Wheel, or pinch", "+ and −; F fits the map"],
  ["Find", "The field above the map", "/"],
  ["Move in the matrix", "Click a cell", "Arrow keys, Tab and Enter; Escape leaves it"],
  ["Undo and redo", "The arrows at the top", "Ctrl+Z and Ctrl+Shift+Z"],
  ["Open and save", "The buttons at the top, or drop files", "Ctrl+O and Ctrl+S"],
];

export function showHelp() {
  const rows = ROWS.map(([task, ...ways]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, task),
      ways.map((way) => h("td", {}, way)),
    ),
  );
  const head = h(
    "tr",
    {},
    HEADINGS.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const table = h("table", { class: "data" }, h("thead", {}, head), h("tbody", {}, rows));
  return showDialog("Drawing a map", [table, h("p", { class: "aside" }, "On a Mac, ⌘ stands for Ctrl.")]);
}
