// The map as a matrix. Only the cells in view exist, and it scrolls by whole cells, as a spreadsheet does.

/** @import { Field } from "./dom.js" */
/** @import { Concept, MapView } from "./types.js" */

import { selectEdge } from "./commands.js";
import { aside, choice, committing } from "./controls.js";
import { edit } from "./document.js";
import { h, restoreValue } from "./dom.js";
import { typedWeight } from "./format.js";
import { ARROWS } from "./keys.js";
import { app, edgeOf, isReadOnly, set } from "./store.js";

/** In pixels. */
const [CELL_HEIGHT, HEAD_WIDTH, HEAD_HEIGHT] = [36, 180, 132];
/** @type {(map: MapView) => number} A range needs more room. */
const cellWidth = (map) => (map.edges.some((edge) => edge.parts) ? 104 : 62);

/** @param {MapView} map */
export function matrixView(map) {
  const { lag, top, left, rows, columns } = app.matrix;
  const [count, width] = [map.concepts.length, cellWidth(map)];
  // One more of each is cut by the edge, and so shows that the matrix goes on.
  const [causes, effects] = [
    map.concepts.slice(top, top + rows + 1),
    map.concepts.slice(left, left + columns + 1),
  ];
  const inView =
    count > Math.min(rows, columns) &&
    `Rows ${top + 1}–${Math.min(count, top + rows)} and columns ${left + 1}–${Math.min(count, left + columns)} of ${count}`;
  const head = h(
    "tr",
    { "aria-rowindex": 1 },
    h("th", { class: "corner", scope: "col" }, "Each row acts on each column"),
    effects.map(({ id, label }, at) =>
      h("th", { key: id, scope: "col", title: label, "aria-colindex": left + at + 2 }, h("span", {}, label)),
    ),
  );
  const body = causes.map((cause, row) =>
    h(
      "tr",
      { key: cause.id, "aria-rowindex": top + row + 2 },
      h("th", { scope: "row", title: cause.label }, cause.label),
      effects.map((effect, column) => cell(cause, effect, [top + row, left + column])),
    ),
  );
  const table = h(
    "table",
    { "aria-label": "Weights", "aria-rowcount": count + 1, "aria-colcount": count + 1 },
    h("thead", {}, head),
    h("tbody", {}, body),
  );
  const sizes = `--cell-width: ${width}px; --cell-height: ${CELL_HEIGHT}px; --head-width: ${HEAD_WIDTH}px; --head-height: ${HEAD_HEIGHT}px`;
  const extent = `width: ${HEAD_WIDTH + (count + 1) * width}px; height: ${HEAD_HEIGHT + (count + 1) * CELL_HEIGHT}px`;
  const lags = Array.from(
    { length: map.lags },
    (_, at) => /** @type {[string, string]} */ ([String(at + 1), `Lag ${at + 1}`]),
  );
  const mounted = (/** @type {HTMLElement} */ sheet) => new ResizeObserver(measure).observe(sheet);
  return h(
    "div",
    { key: "matrix", class: "matrix-view" },
    h(
      "div",
      { class: "row" },
      map.lags > 1 &&
        choice(String(lag), lags, (chosen) => set({ matrix: { ...app.matrix, lag: Number(chosen) } }), {
          "aria-label": "Lag",
        }),
      aside(
        "Type a number or a word, such as −strong. Paste cells from a spreadsheet, with or without their names.",
      ),
      inView && h("strong", { class: "number" }, inView),
    ),
    h(
      "div",
      { key: "sheet", id: "sheet", tabindex: -1, style: sizes, onscroll: measure, mounted },
      h("div", { style: extent }, h("div", { class: "window" }, table)),
    ),
  );
}

/** Works out which cells are in view. */
function measure() {
  const [sheet, { map }] = [document.getElementById("sheet"), app.state];
  if (!sheet || !map) return;
  const width = cellWidth(map);
  const [top, left] = [Math.round(sheet.scrollTop / CELL_HEIGHT), Math.round(sheet.scrollLeft / width)];
  const rows = Math.max(1, Math.floor((sheet.clientHeight - HEAD_HEIGHT) / CELL_HEIGHT));
  const columns = Math.max(1, Math.floor((sheet.clientWidth - HEAD_WIDTH) / width));
  set({ matrix: { ...app.matrix, top, left, rows, columns } });
}

/**
 * @param {Concept} cause
 * @param {Concept} effect
 * @param {[number, number]} place
 */
function cell(cause, effect, place) {
  const name = { from: cause.id, to: effect.id, lag: app.matrix.lag };
  const edge = edgeOf(name);
  /** @param {Field} field */
  const commit = ({ value }) =>
    edit(
      /^[\s0.,]*$/.test(value) ? { op: "remove_edge", ...name } : { op: "set_edge", ...name, weight: value },
    );
  const input = h("input", {
    value: edge ? typedWeight(edge) : "",
    readonly: isReadOnly(),
    autocomplete: "off",
    // Tab enters the matrix at its first cell in view.
    tabindex: place[0] === app.matrix.top && place[1] === app.matrix.left ? 0 : -1,
    "aria-label": `${cause.label} on ${effect.label}`,
    "data-place": place.join(),
    ...committing(commit),
    onfocus(/** @type {{ target: Field }} */ { target }) {
      target.select();
      if (edge && app.panel === "edit" && app.showsPanel) selectEdge(edge);
      else set({ edge: null });
    },
    onkeydown: (/** @type {KeyboardEvent & { target: Field }} */ event) => onKey(event, place),
    onpaste(/** @type {ClipboardEvent} */ event) {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      if (!/[\t\n]/.test(text)) return;
      event.preventDefault();
      edit({ op: "paste", text, at: [name.from, name.to], lag: name.lag });
    },
  });
  const tone = !edge?.weight ? cause === effect && "diagonal" : edge.weight > 0 ? "up" : "down";
  return h(
    "td",
    { key: effect.id, class: tone, style: edge && `--size: ${Math.min(1, Math.abs(edge.weight))}` },
    input,
  );
}

/**
 * @param {KeyboardEvent & { target: Field }} event
 * @param {[number, number]} place
 */
function onKey(event, [row, column]) {
  const field = event.target;
  const [sheet, count] = [document.getElementById("sheet"), app.state.map?.concepts.length ?? 0];
  if (event.key === "Escape") {
    if (!field.isTyping)
      return /** @type {HTMLElement | null} */ (document.querySelector("nav [aria-pressed=true]"))?.focus();
    field.isTyping = false;
    return restoreValue(field);
  }
  const [toRow, toColumn] = nextPlace(event, [row, column], count) ?? [];
  const { map } = app.state;
  if (toRow === undefined || toColumn === undefined || !sheet || !map) return;
  event.preventDefault();
  field.blur();
  const { top, left, rows, columns } = app.matrix;
  sheet.scrollTop = CELL_HEIGHT * Math.min(toRow, Math.max(top, toRow - rows + 1));
  sheet.scrollLeft = cellWidth(map) * Math.min(toColumn, Math.max(left, toColumn - columns + 1));
  measure();
  queueMicrotask(() =>
    /** @type {Field | null} */ (sheet.querySelector(`[data-place="${toRow},${toColumn}"]`))?.focus({
      preventScroll: true,
    }),
  );
}

/**
 * Where a key leads, unless it is the field's own or leaves the matrix.
 * @param {KeyboardEvent & { target: Field }} event
 * @param {[number, number]} place
 * @param {number} count
 */
function nextPlace({ key, shiftKey, target }, [row, column], count) {
  if (key === "Tab") {
    const next = row * count + column + (shiftKey ? -1 : 1);
    return next >= 0 && next < count * count ? [Math.floor(next / count), next % count] : undefined;
  }
  const [right, down] = ARROWS[key === "Enter" ? "ArrowDown" : key] ?? [];
  const movesCaret =
    target.isTyping && right && target.selectionStart !== (right > 0 ? target.value.length : 0);
  if (down === undefined || movesCaret) return undefined;
  return [row + down, column + right].map((at) => Math.max(0, Math.min(count - 1, at)));
}
