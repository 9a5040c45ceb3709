// The canvas under a mouse, a pen or fingers.

/** @import { Point } from "./types.js" */

import { visibleEdges } from "./arrows.js";
import { pan, scale, toMap, zoom } from "./camera.js";
import {
  addConcept,
  finishMove,
  focusCanvas,
  link,
  select,
  selectEdge,
  startLinking,
  startRenaming,
  toggle,
} from "./commands.js";
import { between, centreOf, conceptAt, distance, edgeNear } from "./geometry.js";
import { app, set } from "./store.js";

/**
 * What one press does. Its points are the window's.
 * @typedef {object} Gesture
 * @property {(at: Point, last: Point) => void} drag
 * @property {(at: Point) => void} [drop]
 * @property {(at: Point, isDouble: boolean) => void} [tap]
 */

/** How far a press may stray and be a tap, and how near it must be to an edge, in the window's pixels. */
const SLACK = { mouse: 4, finger: 10 };
const REACH = { mouse: 9, finger: 18 };
const DOUBLE_TAP = { milliseconds: 400, pixels: 24 };

/** @type {Map<number, Point>} */
const pointers = new Map();
/** @type {{ gesture: Gesture, start: Point, slack: number, isDragging: boolean } | null} */
let press = null;
let lastTap = { time: -Infinity, at: /** @type {Point} */ ([0, 0]) };

/** @type {(event: MouseEvent) => Point} */
const placeOf = (event) => [event.clientX, event.clientY];

export const gestures = {
  /** @param {PointerEvent & { target: HTMLElement, currentTarget: HTMLElement }} event */
  onpointerdown(event) {
    if (event.button > 1 || event.target.closest("textarea, button")) return;
    // The page gives the focus itself, or a new concept's name field would lose it.
    event.preventDefault();
    if (app.naming && document.activeElement instanceof HTMLElement) document.activeElement.blur();
    event.currentTarget.setPointerCapture(event.pointerId);
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, placeOf(event));
    if (pointers.size > 1) return abandon();
    const slack = event.pointerType === "mouse" ? SLACK.mouse : SLACK.finger;
    press = { gesture: gestureFor(event), start: placeOf(event), slack, isDragging: false };
    focusCanvas();
  },

  /** @param {PointerEvent} event */
  onpointermove(event) {
    const [at, last] = [placeOf(event), pointers.get(event.pointerId)];
    if (!last) return app.linking && set({ linking: { ...app.linking, at: toMap(at) } });
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      pan([(at[0] - last[0]) / 2, (at[1] - last[1]) / 2]);
      zoom(distance(at, other) / (distance(last, other) || 1), between(at, other, 0.5));
    } else if (press) {
      press.isDragging ||= distance(at, press.start) > press.slack;
      if (!press.isDragging) return;
      press.gesture.drag(at, last);
    }
    pointers.set(event.pointerId, at);
  },

  /** @param {PointerEvent} event */
  onpointerup(event) {
    const [at, ended] = [placeOf(event), press];
    pointers.delete(event.pointerId);
    press = null;
    if (!ended) return;
    if (ended.isDragging) return ended.gesture.drop?.(at);
    const isDouble =
      event.timeStamp - lastTap.time < DOUBLE_TAP.milliseconds &&
      distance(at, lastTap.at) < DOUBLE_TAP.pixels;
    lastTap = { time: isDouble ? -Infinity : event.timeStamp, at };
    ended.gesture.tap?.(at, isDouble);
  },

  /** @param {PointerEvent} event */
  onpointercancel(event) {
    pointers.delete(event.pointerId);
    abandon();
  },

  /** A quick drag would end in an unseen fling, which swallows the next tap. @param {TouchEvent} event */
  ontouchmove(event) {
    if (pointers.size > 0) event.preventDefault();
  },

  /** @param {WheelEvent} event */
  onwheel(event) {
    event.preventDefault();
    // A trackpad's pinch comes as small steps with Ctrl.
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    zoom(Math.exp(-Math.max(-0.3, Math.min(0.3, pixels * (event.ctrlKey ? 0.01 : 0.0015)))), placeOf(event));
  },
};

function abandon() {
  press = null;
  set({ moving: null, marquee: null, linking: null });
}

/**
 * @param {PointerEvent & { target: HTMLElement }} event
 * @returns {Gesture}
 */
function gestureFor(event) {
  const id = /** @type {HTMLElement | null} */ (event.target.closest(".concept"))?.dataset.id;
  const adds = event.shiftKey || event.ctrlKey || event.metaKey || app.selectsSeveral;
  const { linking } = app;
  if (event.button === 1) return { drag: panning };
  if (linking)
    return { drag: panning, tap: () => (id === undefined ? set({ linking: null }) : link(linking.from, id)) };
  if (id !== undefined)
    return event.target.matches(".knob") ? drawingEdge(id) : onConcept(id, placeOf(event), adds);
  const reach = (event.pointerType === "mouse" ? REACH.mouse : REACH.finger) / scale();
  return {
    ...(adds ? framing(toMap(placeOf(event))) : { drag: panning }),
    tap(at, isDouble) {
      const edge = edgeNear(toMap(at), visibleEdges(), reach);
      if (edge) selectEdge(edge);
      else if (isDouble) addConcept(toMap(at));
      else select([]);
    },
  };
}

/** @type {Gesture["drag"]} */
const panning = (at, last) => pan([at[0] - last[0], at[1] - last[1]]);

/** @type {(id: string, start: Point, adds: boolean) => Gesture} */
function onConcept(id, start, adds) {
  const wasSelected = app.selection.has(id);
  if (!wasSelected) select(adds ? [...app.selection, id] : [id]);
  const [ids, grip] = [app.selection, toMap(start)];
  return {
    drag(at) {
      const [x, y] = toMap(at);
      set({ moving: { ids, by: [x - grip[0], y - grip[1]] } });
    },
    drop: finishMove,
    tap(_, isDouble) {
      if (adds && wasSelected) toggle(id);
      else if (!adds && isDouble) startRenaming(id);
      else if (!adds) select([id]);
    },
  };
}

/** @type {(from: string) => Gesture} Dropped on nothing, the edge gets a new concept. */
function drawingEdge(from) {
  return {
    drag: (at) => set({ linking: { from, at: toMap(at) } }),
    drop(at) {
      const to = conceptAt(toMap(at))?.id;
      set({ linking: null });
      if (to === undefined) addConcept(toMap(at), from);
      else if (to !== from) link(from, to);
    },
    tap: () => startLinking(from),
  };
}

/** @type {(corner: Point) => Gesture} */
function framing(corner) {
  return {
    drag: (at) => set({ marquee: [corner, toMap(at)] }),
    drop(at) {
      const opposite = toMap(at);
      const inside = (app.state.map?.concepts ?? []).filter((concept) =>
        centreOf(concept).every((centre, axis) => (centre - corner[axis]) * (centre - opposite[axis]) <= 0),
      );
      select([...app.selection, ...inside.map((concept) => concept.id)]);
      set({ marquee: null });
    },
  };
}
