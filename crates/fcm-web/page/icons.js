// Line drawings on a grid of 20 by 20.

import { h } from "./dom.js";

const PATHS = {
  arrange: "M3 3h5v4H3zM12 3h5v4h-5zM7.5 13h5v4h-5zM5.5 7l3.5 6M14.5 7L11 13",
  close: "M5 5l10 10M15 5L5 15",
  copy: "M7 7h10v10H7zM13 4V3H3v10h1",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M7.5 8h5v4h-5z",
  frame: "M3 5V3h2M8.5 3h3M15 3h2v2M17 8.5v3M17 15v2h-2M11.5 17h-3M5 17H3v-2M3 11.5v-3",
  help: "M7 7.5a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4M10 16v.1",
  minus: "M4 10h12",
  panel: "M3 4h14v12H3zM12 4v12",
  pencil: "M4 16l1-4 8-8 3 3-8 8zM11.5 5.5l3 3",
  plus: "M4 10h12M10 4v12",
  redo: "M12 4l4 4-4 4M16 8H8a4 4 0 0 0 0 8h3",
  trash: "M4 6h12M8 6V3.5h4V6M5.5 6l.7 10.5h7.6L14.5 6",
  undo: "M8 4L4 8l4 4M4 8h8a4 4 0 0 1 0 8H9",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  h("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": true }, h("path", { d: PATHS[name] }));
