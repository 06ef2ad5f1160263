/** Converts pointer, wheel and key events to drag, pan and zoom, in element coordinates. */

import { computeCenter, computeDistance } from "../shapes.js";

/** @import { Point } from "../shapes.js" */

/**
 * @typedef {object} GestureHandlers
 * @property {(start: Point, from: Point, to: Point) => void} onDrag with a single pointer
 * @property {(isCompleted: boolean) => void} onDragEnd `isCompleted` is false if it was canceled
 * @property {(delta: Point) => void} onPan
 * @property {(factor: number, anchor?: Point) => void} onZoom
 * @property {() => void} onFit
 */

export const ZOOM_STEP = 1.6;
const PAN_STEP_PX = 60;
/** A pointer that moves no more than this distance produces a tap, not a drag. */
const TAP_TOLERANCE_PX = 6;

/**
 * @param {HTMLElement} element
 * @param {GestureHandlers} handlers
 */
export function addGestureListeners(element, handlers) {
  addPointerListeners(element, handlers);
  addKeyListener(element, handlers);
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // Browsers report a trackpad pinch as wheel events with `ctrlKey` and a small `deltaY`.
      const deltaPerDoubling = event.ctrlKey ? 70 : 250;
      handlers.onZoom(2 ** (-event.deltaY / deltaPerDoubling), getEventPoint(event, element));
    },
    { passive: false },
  );
  element.addEventListener("dblclick", (event) => {
    const isOutsideShapes = event.target instanceof SVGSVGElement;
    if (isOutsideShapes) handlers.onZoom(ZOOM_STEP ** 2, getEventPoint(event, element));
  });
}

/**
 * @param {HTMLElement} element
 * @param {GestureHandlers} handlers
 */
function addPointerListeners(element, handlers) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {Point} */
  let start = [0, 0];
  let hasMoved = false;
  let hasPinched = false;

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (pointers.size === 0) {
      start = getEventPoint(event, element);
      hasMoved = hasPinched = false;
    }
    if (isTextSelectionEvent(event)) return;
    pointers.set(event.pointerId, getEventPoint(event, element));
    if (pointers.size > 1) {
      hasMoved = hasPinched = true;
      handlers.onDragEnd(false);
    }
  });

  addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = getEventPoint(event, element);
    hasMoved ||= computeDistance(start, to) > TAP_TOLERANCE_PX;
    if (!hasMoved) return;
    const previousPoints = [...pointers.values()];
    pointers.set(event.pointerId, to);
    if (hasPinched) handlePinch(previousPoints, [...pointers.values()], handlers);
    else handlers.onDrag(start, from, to);
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    addEventListener(type, (event) => {
      if (pointers.delete(event.pointerId)) handlers.onDragEnd(type === "pointerup");
    });
  }

  // The image moves with the pointer, so a pan would otherwise end as a click on a box.
  element.addEventListener("click", (event) => hasMoved && event.stopPropagation(), {
    capture: true,
  });
}

/**
 * @param {Point[]} previousPoints
 * @param {Point[]} currentPoints
 * @param {GestureHandlers} handlers
 */
function handlePinch(previousPoints, currentPoints, handlers) {
  const [from, to] = [computeCenter(previousPoints), computeCenter(currentPoints)];
  if (currentPoints.length > 1) {
    handlers.onZoom(
      computeDistance(currentPoints[0], currentPoints[1]) /
        (computeDistance(previousPoints[0], previousPoints[1]) || 1),
      from,
    );
  }
  handlers.onPan([to[0] - from[0], to[1] - from[1]]);
}

/**
 * @param {HTMLElement} element
 * @param {GestureHandlers} handlers
 */
function addKeyListener(element, handlers) {
  /** @type {Record<string, (() => void) | undefined>} */
  const keyHandlers = {
    "+": () => handlers.onZoom(ZOOM_STEP),
    "=": () => handlers.onZoom(ZOOM_STEP),
    "-": () => handlers.onZoom(1 / ZOOM_STEP),
    0: () => handlers.onFit(),
    ArrowLeft: () => handlers.onPan([PAN_STEP_PX, 0]),
    ArrowRight: () => handlers.onPan([-PAN_STEP_PX, 0]),
    ArrowUp: () => handlers.onPan([0, PAN_STEP_PX]),
    ArrowDown: () => handlers.onPan([0, -PAN_STEP_PX]),
  };
  element.addEventListener("keydown", (event) => {
    const handleKey = keyHandlers[event.key];
    if (!handleKey || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    handleKey();
  });
}

/**
 * A mouse drag over the text layer selects text. Touch pans, and selects with a long press.
 * @param {PointerEvent} event
 */
function isTextSelectionEvent({ pointerType, target }) {
  return pointerType === "mouse" && target instanceof Element && target.matches("#text-layer *");
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 * @returns {Point}
 */
function getEventPoint(event, element) {
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}
