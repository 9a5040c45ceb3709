// Where boxes and arrows lie, in the map's pixels.

/** @import { Concept, Edge, Point } from "./types.js" */

import { app, conceptOf, edgeOf } from "./store.js";

/** @typedef {[Point, Point, Point, Point]} Curve A cubic Bézier curve. */

/** Between an arrow and its boxes. */
const CLEARANCE = 4;
/** How far an arrow bows out: a little, so that it shows between boxes in a row, and more beside another. */
const [BOW, BOW_BESIDE] = [0.06, 30];
/** The further bows that are tried, to pass the boxes in the way, while concepts times edges are few. */
const DETOURS = [0, 35, -35, 70, -70, 110, -110, 150, -150, 200, -200];
const MOST_AVOIDING = 4000;

/** @type {(a: Point, b: Point, share: number) => Point} */
export const between = (a, b, share) => [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(concept: Concept) => Point} Its top left corner, wherever it has been dragged. */
export function cornerOf({ id, position }) {
  const by = app.moving?.ids.has(id) ? app.moving.by : [0, 0];
  return [position[0] + by[0], position[1] + by[1]];
}

/** @type {(concept: Concept) => Point} */
export function centreOf(concept) {
  const [[x, y], [width, height]] = [cornerOf(concept), app.vocabulary.box];
  return [x + width / 2, y + height / 2];
}

/** @type {(centre: Point) => Point} The position of a box with this centre. */
export const cornerFor = ([x, y]) => [
  Math.round(x - app.vocabulary.box[0] / 2),
  Math.round(y - app.vocabulary.box[1] / 2),
];

/** @type {(centre: Point, toward: Point) => Point} Where a line leaves a box. */
export function leaving(centre, toward) {
  const shares = [0, 1].map(
    (axis) => (app.vocabulary.box[axis] / 2 + CLEARANCE) / Math.abs(toward[axis] - centre[axis]),
  );
  return between(centre, toward, Math.min(1, ...shares));
}

/** @type {(start: Point, control: Point, end: Point) => Curve} */
export const bowed = (start, control, end) => [
  start,
  between(start, control, 2 / 3),
  between(end, control, 2 / 3),
  end,
];

/** @type {(edge: Edge) => Curve} */
export function curveOf(edge) {
  const [from, to] = [edge.from, edge.to].map((id) => centreOf(/** @type {Concept} */ (conceptOf(id))));
  const further = BOW_BESIDE * (edge.lag - 1);
  if (edge.from === edge.to) {
    const [x, y] = [from[0] - 28, from[1] - app.vocabulary.box[1] / 2 - CLEARANCE];
    return [
      [x - 14, y],
      [x - 40, y - 52 - further],
      [x + 40, y - 52 - further],
      [x + 14, y],
    ];
  }
  const length = distance(from, to) || 1;
  const isMutual = edgeOf({ from: edge.to, to: edge.from, lag: edge.lag });
  const usual = Math.max(BOW * length, isMutual ? BOW_BESIDE : 0) + further;
  const [x, y] = between(from, to, 0.5);
  /** @param {number} bow */
  const curve = (bow) => {
    /** @type {Point} */
    const control = [x + (bow / length) * (to[1] - from[1]), y - (bow / length) * (to[0] - from[0])];
    return bowed(leaving(from, control), control, leaving(to, control));
  };
  const { concepts = [], edges = [] } = app.state.map ?? {};
  if (concepts.length * edges.length > MOST_AVOIDING) return curve(usual);
  const others = concepts.filter(({ id }) => id !== edge.from && id !== edge.to).map(centreOf);
  const bows = DETOURS.filter((detour) => !isMutual || detour >= 0).map((detour) => usual + detour);
  return curve(bows.find((bow) => !passesBox(curve(bow), others)) ?? usual);
}

/** @type {(curve: Curve, centres: Point[]) => boolean} */
function passesBox(curve, centres) {
  const [width, height] = app.vocabulary.box.map((side) => side / 2 + 2 * CLEARANCE);
  const points = Array.from({ length: 15 }, (_, at) => along(curve, (at + 1) / 16));
  return centres.some((centre) =>
    points.some(([x, y]) => Math.abs(x - centre[0]) < width && Math.abs(y - centre[1]) < height),
  );
}

/** @type {(curve: Curve, share: number) => Point} */
export function along([a, b, c, d], share) {
  const middle = between(b, c, share);
  return between(
    between(between(a, b, share), middle, share),
    between(middle, between(c, d, share), share),
    share,
  );
}

/**
 * The nearest of some edges, if any is within reach of a point.
 * @param {Point} point
 * @param {Edge[]} edges
 * @param {number} reach
 */
export function edgeNear(point, edges, reach) {
  const LEGS = 12;
  let nearest;
  for (const edge of edges) {
    const curve = curveOf(edge);
    for (let leg = 0, start = curve[0]; leg < LEGS; leg++) {
      const end = along(curve, (leg + 1) / LEGS);
      const onward =
        (point[0] - start[0]) * (end[0] - start[0]) + (point[1] - start[1]) * (end[1] - start[1]);
      const gap = distance(
        point,
        between(start, end, Math.min(1, Math.max(0, onward / distance(start, end) ** 2))),
      );
      if (gap < reach) [nearest, reach] = [edge, gap];
      start = end;
    }
  }
  return nearest;
}

/** @type {(point: Point) => Concept | undefined} The uppermost box there. */
export const conceptAt = (point) =>
  app.state.map?.concepts.findLast((concept) =>
    centreOf(concept).every((centre, axis) => Math.abs(point[axis] - centre) <= app.vocabulary.box[axis] / 2),
  );

/** @type {(wanted: Point, others: Point[]) => Point} The nearest centre with room, also beside boxes at these positions. */
export function freeCentre(wanted, others) {
  const [width, height] = app.vocabulary.box.map((side) => side + 48);
  const positions = [...(app.state.map?.concepts.map(cornerOf) ?? []), ...others];
  const centres = positions.map((position) =>
    position.map((start, axis) => start + app.vocabulary.box[axis] / 2),
  );
  for (let turn = 0; ; turn++) {
    const radius = 40 * Math.sqrt(turn);
    const [x, y] = [
      wanted[0] + 1.5 * radius * Math.cos(2.4 * turn),
      wanted[1] + radius * Math.sin(2.4 * turn),
    ];
    if (centres.every((centre) => Math.abs(centre[0] - x) >= width || Math.abs(centre[1] - y) >= height))
      return [x, y];
  }
}
