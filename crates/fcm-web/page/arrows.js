// The edges, in two layers. The lower has all that stands still, so a slider or a drag need not draw it again.

/** @import { View } from "./dom.js" */
/** @import { Curve } from "./geometry.js" */
/** @import { Edge, MapView, Point } from "./types.js" */

import { h, remembered } from "./dom.js";
import { weightLabel } from "./format.js";
import { along, between, bowed, centreOf, conceptAt, curveOf, distance, leaving } from "./geometry.js";
import { app, conceptOf, edgeKey, edgeOf } from "./store.js";

/** More would be slow to draw, and only hide each other. */
export const MOST_DRAWN = 3000;
const MOST_LABELLED = 70;
const LABEL_SHARES = [0.47, 0.33, 0.6, 0.22, 0.72];
/** Dashes are slow to draw, and cannot be told apart in a crowd. */
const MOST_DASHED = 600;

const strongest = remembered((/** @type {MapView | null} */ map) => {
  const edges = map?.edges ?? [];
  return edges.length > MOST_DRAWN
    ? edges.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight)).slice(0, MOST_DRAWN)
    : edges;
});

/** @type {(edge: Edge, ids: Set<string> | undefined) => boolean} */
const touches = (edge, ids) => ids !== undefined && (ids.has(edge.from) || ids.has(edge.to));

const ofSelection = remembered((/** @type {MapView | null} */ map, /** @type {Set<string>} */ selection) =>
  selection.size === 1 ? (map?.edges.filter((edge) => touches(edge, selection)) ?? []) : [],
);

const inMotion = remembered((/** @type {MapView | null} */ map, /** @type {Set<string> | undefined} */ ids) =>
  strongest(map).filter((edge) => touches(edge, ids)),
);

/** @type {WeakMap<Edge, View>} An edge that stands still looks the same for as long as its state lasts. */
const stillViews = new WeakMap();

/** How far along each edge its weight is written: at the first of some places that no other has taken. */
const labelShares = remembered((/** @type {MapView | null} */ map) => {
  /** @type {Point[]} */
  const taken = [];
  const edges = map && map.edges.length <= MOST_LABELLED ? map.edges : [];
  const shares = edges.map((edge) => {
    const curve = curveOf(edge);
    /** @param {Point} point */
    const isFree = ([x, y]) =>
      taken.every((other) => Math.abs(other[0] - x) > 42 || Math.abs(other[1] - y) > 18);
    const share = LABEL_SHARES.find((each) => isFree(along(curve, each))) ?? LABEL_SHARES[0];
    taken.push(along(curve, share));
    return share;
  });
  return new Map(edges.map((edge, at) => [edge, shares[at]]));
});

const stillArrows = remembered(
  (/** @type {MapView | null} */ map, /** @type {Set<string> | undefined} */ moving) => {
    const edges = strongest(map);
    const views = edges
      .filter((edge) => !touches(edge, moving))
      .map((edge) => {
        const view = stillViews.get(edge) ?? arrow(edge, edges.length <= MOST_LABELLED);
        stillViews.set(edge, view);
        return view;
      });
    const strength = Math.max(0.3, Math.min(1, Math.sqrt(90 / edges.length)));
    return h(
      "g",
      { class: edges.length > MOST_DASHED && "crowded", style: `--strength: ${strength}` },
      views,
    );
  },
);

export const visibleEdges = () => [...strongest(app.state.map), ...ofSelection(app.state.map, app.selection)];

/**
 * @param {Edge[] | null} lit The edges in focus, beside which the others fade.
 */
export function arrowLayers(lit) {
  const { map } = app.state;
  const [chosen, moving] = [edgeOf(app.edge), inMotion(map, app.moving?.ids)];
  const raised = new Set([
    ...moving,
    ...(lit ?? ofSelection(map, app.selection)).slice(0, MOST_DRAWN),
    ...(chosen ? [chosen] : []),
  ]);
  const live = [...raised].map((edge) => arrow(edge, raised.size <= MOST_LABELLED, edge === chosen));
  return [
    h(
      "svg",
      { key: "still", class: lit ? "layer faded" : "layer", "aria-hidden": true },
      stillArrows(map, app.moving?.ids),
    ),
    h("svg", { key: "live", class: "layer", "aria-hidden": true }, live, arrowBeingDrawn()),
  ];
}

function arrowBeingDrawn() {
  const [from, at] = [conceptOf(app.linking?.from ?? null), app.linking?.at];
  if (!from || !at) return null;
  const [centre, target] = [centreOf(from), conceptAt(at)];
  if (target === from) return null;
  const end = target ? leaving(centreOf(target), centre) : at;
  const start = leaving(centre, end);
  return h("g", { key: "new", class: "arrow new" }, shapes(bowed(start, between(start, end, 0.5), end), 2.5));
}

/**
 * @param {Edge} edge
 * @param {boolean} isLabelled
 */
function arrow(edge, isLabelled, isSelected = false) {
  const curve = curveOf(edge);
  const kind = edge.weight > 0 ? "up" : edge.weight < 0 ? "down" : "zero";
  const [x, y] = along(curve, labelShares(app.state.map).get(edge) ?? LABEL_SHARES[0]);
  return h(
    "g",
    { key: edgeKey(edge), class: `arrow ${kind}` },
    isSelected && h("path", { key: "halo", class: "halo", d: path(curve) }),
    shapes(curve, 1.2 + 2.8 * Math.min(1, Math.abs(edge.weight))),
    isLabelled && h("text", { x: x.toFixed(1), y: y.toFixed(1) }, weightLabel(edge)),
  );
}

/** @type {(point: Point) => string} */
const pair = (point) => `${point[0].toFixed(1)} ${point[1].toFixed(1)}`;

/** @type {(curve: Curve) => string} */
const path = ([start, ...rest]) => `M${pair(start)}C${rest.map(pair).join(" ")}`;

/**
 * A line, and a head that begins where the line ends.
 * @param {Curve} curve
 * @param {number} width
 */
function shapes([start, first, second, tip], width) {
  const base = between(tip, second, (8 + 1.5 * width) / (distance(tip, second) || 1));
  /** @type {(side: number) => Point} */
  const wing = (side) => [base[0] + side * (tip[1] - base[1]), base[1] - side * (tip[0] - base[0])];
  return [
    h("path", { class: "shaft", d: path([start, first, second, base]), "stroke-width": width.toFixed(1) }),
    h("path", { class: "head", d: `M${[tip, wing(0.45), wing(-0.45)].map(pair).join("L")}Z` }),
  ];
}
