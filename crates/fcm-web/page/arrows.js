// The edges, in two layers. The lower has all that stands still, so a slider or a drag need not draw it again.

/** @import { Curve } from "./geometry.js" */
/** @import { Edge, MapView, Point } from "./types.js" */

import { h, remembered } from "./dom.js";
import { weightLabel } from "./format.js";
import { along, between, bowed, centreOf, conceptAt, curveOf, distance, leaving } from "./geometry.js";
import { app, conceptOf, edgeKey, edgeOf } from "./store.js";

/** @typedef {{ tone: string, width: number, shaft: string, head: string }} Outline */

/** More would be slow to draw, and only hide each other. */
export const MOST_DRAWN = 3000;
const MOST_LABELLED = 70;
/** How far along its edge a weight may stand, and to which side. */
const SPOTS = [
  [0, 0],
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
].flatMap((side) => [0.47, 0.33, 0.6, 0.22, 0.72].map((share) => [share, ...side]));
/** Dashes are slow to draw, and cannot be told apart in a crowd. */
const MOST_DASHED = 600;
/** A longer path is slow to fill. */
const MOST_JOINED = 16;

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

/** @type {WeakMap<Edge, Outline>} An edge that stands still looks the same for as long as its state lasts. */
const stillOutlines = new WeakMap();

/** Each edge's weight takes the place on or beside it that covers the fewest boxes, heads and other weights. */
const labelSpots = remembered((/** @type {MapView | null} */ map) => {
  const { edges, concepts } = map && map.edges.length <= MOST_LABELLED ? map : { edges: [], concepts: [] };
  const [width, height] = app.vocabulary.box;
  const curves = edges.map(curveOf);
  /** @type {[centre: Point, halfSize: Point][]} */
  const taken = concepts.map((concept) => [centreOf(concept), [width / 2, height / 2]]);
  for (const [, , second, tip] of curves)
    taken.push([between(tip, second, 6 / (distance(tip, second) || 1)), [6, 6]]);
  const spots = edges.map((edge, at) => {
    /** @type {Point} */
    const half = [4.2 * weightLabel(edge).length + 2, 8];
    const covered = SPOTS.map((spot) => {
      const point = labelPoint(curves[at], spot, half);
      return taken.filter(([centre, size]) =>
        centre.every((middle, axis) => Math.abs(middle - point[axis]) < size[axis] + half[axis]),
      ).length;
    });
    const spot = SPOTS[covered.indexOf(Math.min(...covered))];
    taken.push([labelPoint(curves[at], spot, half), half]);
    return { spot, half };
  });
  return new Map(edges.map((edge, at) => [edge, spots[at]]));
});

/** @type {(curve: Curve, spot: number[], half: Point) => Point} */
function labelPoint(curve, [share, right, down], half) {
  const [x, y] = along(curve, share);
  return [x + right * (half[0] + 4), y + down * (half[1] + 4)];
}

const stillArrows = remembered(
  (/** @type {MapView | null} */ map, /** @type {Set<string> | undefined} */ moving) => {
    const all = strongest(map);
    const edges = all.filter((edge) => !touches(edge, moving));
    for (const edge of edges) if (!stillOutlines.has(edge)) stillOutlines.set(edge, outlineOf(edge));
    const strength = Math.max(0.3, Math.min(1, Math.sqrt(90 / all.length)));
    return h(
      "g",
      { class: all.length > MOST_DASHED && "crowded", style: `--strength: ${strength}` },
      shapes(edges.flatMap((edge) => stillOutlines.get(edge) ?? [])),
      all.length <= MOST_LABELLED && edges.map(label),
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
  const live = [
    chosen && h("path", { key: "halo", class: "halo", d: path(curveOf(chosen)) }),
    shapes([...[...raised].map(outlineOf), ...arrowBeingDrawn()]),
    raised.size <= MOST_LABELLED && [...raised].map(label),
  ];
  return [
    h(
      "svg",
      { key: "still", class: lit ? "layer faded" : "layer", "aria-hidden": true },
      stillArrows(map, app.moving?.ids),
    ),
    h("svg", { key: "live", class: "layer", "aria-hidden": true }, live),
  ];
}

/** @returns {Outline[]} */
function arrowBeingDrawn() {
  const [from, at] = [conceptOf(app.linking?.from ?? null), app.linking?.at];
  if (!from || !at) return [];
  const [centre, target] = [centreOf(from), conceptAt(at)];
  if (target === from) return [];
  const end = target ? leaving(centreOf(target), centre) : at;
  const start = leaving(centre, end);
  return [outline(bowed(start, between(start, end, 0.5), end), "zero", 2.5)];
}

/** @type {(edge: Edge) => string} */
const toneOf = ({ weight }) => (weight > 0 ? "up" : weight < 0 ? "down" : "zero");

/** @type {(edge: Edge) => Outline} */
const outlineOf = (edge) =>
  outline(curveOf(edge), toneOf(edge), 1 + Math.round(6 * Math.min(1, Math.abs(edge.weight))) / 2);

/** @param {Edge} edge */
function label(edge) {
  const { spot, half } = labelSpots(app.state.map).get(edge) ?? { spot: SPOTS[0], half: [0, 0] };
  const [x, y] = labelPoint(curveOf(edge), spot, half);
  return h(
    "text",
    { key: edgeKey(edge), class: `weight ${toneOf(edge)}`, x: x.toFixed(1), y: y.toFixed(1) },
    weightLabel(edge),
  );
}

/** @type {(point: Point) => string} */
const pair = (point) => `${point[0].toFixed(1)} ${point[1].toFixed(1)}`;

/** @type {(curve: Curve) => string} */
const path = ([start, ...rest]) => `M${pair(start)}C${rest.map(pair).join(" ")}`;

/**
 * A line, and a head that begins where the line ends.
 * @param {Curve} curve
 * @param {string} tone
 * @param {number} width
 * @returns {Outline}
 */
function outline([start, first, second, tip], tone, width) {
  const base = between(tip, second, (8 + 1.5 * width) / (distance(tip, second) || 1));
  /** @type {(side: number) => Point} */
  const wing = (side) => [base[0] + side * (tip[1] - base[1]), base[1] - side * (tip[0] - base[0])];
  return {
    tone,
    width,
    shaft: path([start, first, second, base]),
    head: `M${[tip, wing(0.45), wing(-0.45)].map(pair).join("L")}Z`,
  };
}

/**
 * Arrows that look alike share their paths, since each element costs the browser time in every frame.
 * @param {Outline[]} outlines
 */
function shapes(outlines) {
  /** @type {Map<string, Outline[]>} */
  const alike = new Map();
  for (const each of outlines) {
    const look = `${each.tone} ${each.width}`;
    if (!alike.get(look)?.push(each)) alike.set(look, [each]);
  }
  return [...alike.values()].flatMap((all) =>
    Array.from({ length: Math.ceil(all.length / MOST_JOINED) }, (_, at) => {
      const joined = all.slice(at * MOST_JOINED, (at + 1) * MOST_JOINED);
      const [{ tone, width }] = joined;
      return [
        h("path", {
          class: `shaft ${tone}`,
          d: joined.map(({ shaft }) => shaft).join(""),
          "stroke-width": width,
        }),
        h("path", { class: `head ${tone}`, d: joined.map(({ head }) => head).join("") }),
      ];
    }),
  );
}
