/**
 * Displays a photo under a shape layer and a text layer. The canvas has the viewport's size and is
 * repainted from the full-resolution bitmap, so a photo of any size stays sharp when zoomed.
 */

import { getContext2d, getElement, resizeCanvas } from "../dom.js";
import { computeBounds, computeCenter, rectangleToPathData, splitIntoSegments } from "../shapes.js";
import { onAbort, waitForAbort } from "../signals.js";
import { addGestureListeners, ZOOM_STEP } from "./gestures.js";
import { Viewport } from "./viewport.js";

/** @import { Point, Rectangle, Shape } from "../shapes.js" */

/** Fitted narrower than this, the text of a phone's screenshot is illegible. */
const MIN_LEGIBLE_WIDTH_PX = 300;
const MAX_NARROW_VIEWPORT_WIDTH_PX = 600;

/** Until detection has chosen one, mid-gray keeps both black and white text visible. */
const DEFAULT_BACKGROUND = "#a0a0a0";

const canvas = getElement("photo-canvas", HTMLCanvasElement);
const overlay = getElement("overlay", SVGSVGElement);
const draftPath = getElement("draft", SVGPathElement);

class Viewer {
  element = getElement("viewer");
  /** Its children use image coordinates. */
  shapeLayer = getElement("shapes", SVGGElement);
  /** Its children use image coordinates. */
  textLayer = getElement("text-layer");
  /** @type {((rectangle: Rectangle) => void) | undefined} while set, a drag draws */
  onRectangle;

  /** @type {ImageBitmap | undefined} */
  #bitmap;
  #viewport = new Viewport([1, 1], [1, 1]);
  /** @type {Rectangle | undefined} */
  #draftRectangle;
  #paintRequestId = 0;
  #background = DEFAULT_BACKGROUND;

  constructor() {
    addGestureListeners(this.element, {
      onDrag: (start, from, to) => this.#handleDrag(start, from, to),
      onDragEnd: (isCompleted) => this.#handleDragEnd(isCompleted),
      onPan: (delta) => this.#updateViewport((viewport) => viewport.panBy(delta)),
      onZoom: (factor, anchor) =>
        this.#updateViewport((viewport) => viewport.zoomBy(factor, anchor)),
      onFit: () => this.#updateViewport((viewport) => viewport.fitImage()),
    });
    for (const [id, factor] of Object.entries({ in: ZOOM_STEP, out: 1 / ZOOM_STEP, fit: 0 })) {
      getElement(`zoom-${id}`).addEventListener("click", () =>
        this.#updateViewport((viewport) => viewport.zoomBy(factor)),
      );
    }
    new ResizeObserver(() => {
      const [width, height] = this.#clientSize;
      resizeCanvas(canvas, width * devicePixelRatio, height * devicePixelRatio);
      this.#viewport.setSize(this.#clientSize);
      this.#paintCanvas();
    }).observe(this.element);
  }

  /**
   * Resolves when `signal` aborts, after which `bitmap` is no longer used.
   * @param {ImageBitmap} bitmap
   * @param {AbortSignal} signal
   */
  async showImage(bitmap, signal) {
    if (signal.aborted) return;
    this.#bitmap = bitmap;
    this.#viewport = new Viewport([bitmap.width, bitmap.height], this.#clientSize);
    this.#paintCanvas();
    onAbort(signal, () => {
      this.#bitmap = undefined;
      this.#paintCanvas();
    });
    await waitForAbort(signal);
  }

  /** @param {string} [color] shows through a transparent image, as in its saved copies */
  setBackground(color = DEFAULT_BACKGROUND) {
    if (color === this.#background) return;
    this.#background = color;
    this.#paintCanvas();
  }

  /** On a narrow screen, enlarges a tall image that would be illegible when fitted whole. */
  ensureLegibleScale() {
    this.#updateViewport((viewport) => {
      viewport.setSize(this.#clientSize);
      const isNarrow = viewport.size[0] <= MAX_NARROW_VIEWPORT_WIDTH_PX;
      const isLegible = viewport.imageSize[0] * viewport.scale >= MIN_LEGIBLE_WIDTH_PX;
      if (isNarrow && !isLegible) viewport.fitWidth();
    });
  }

  clearLayers() {
    this.shapeLayer.replaceChildren();
    this.textLayer.replaceChildren();
  }

  /** @param {Shape} shape */
  centerOnShape(shape) {
    const segments = splitIntoSegments(shape);
    const center = computeCenter(segments[segments.length >> 1]);
    this.#updateViewport((viewport) => viewport.centerOnPoint(center));
  }

  /** The visible region, in image coordinates. */
  get visibleRectangle() {
    return this.#toImageRectangle([0, 0], this.#clientSize);
  }

  /** @returns {Point} */
  get #clientSize() {
    return [this.element.clientWidth || 1, this.element.clientHeight || 1];
  }

  /** @param {...Point} corners in viewport coordinates */
  #toImageRectangle(...corners) {
    return computeBounds(corners.map((corner) => this.#viewport.toImagePoint(corner)));
  }

  /**
   * @param {Point} start
   * @param {Point} from
   * @param {Point} to
   */
  #handleDrag(start, from, to) {
    if (this.onRectangle) {
      this.#draftRectangle = this.#toImageRectangle(start, to);
      draftPath.setAttribute("d", rectangleToPathData(this.#draftRectangle));
    } else {
      this.#updateViewport((viewport) => viewport.panBy([to[0] - from[0], to[1] - from[1]]));
    }
  }

  /** @param {boolean} isCompleted */
  #handleDragEnd(isCompleted) {
    const rectangle = this.#draftRectangle;
    this.#draftRectangle = undefined;
    draftPath.removeAttribute("d");
    if (isCompleted && rectangle && rectangle[2] >= 1 && rectangle[3] >= 1) {
      this.onRectangle?.(rectangle);
    }
  }

  /** @param {(viewport: Viewport) => void} applyChange */
  #updateViewport(applyChange) {
    applyChange(this.#viewport);
    cancelAnimationFrame(this.#paintRequestId);
    this.#paintRequestId = requestAnimationFrame(() => this.#paintCanvas());
  }

  #paintCanvas() {
    const { scale, offset, viewBox, isZoomed, size } = this.#viewport;
    const bitmap = this.#bitmap;
    const context = getContext2d(canvas);
    context.resetTransform();
    context.clearRect(0, 0, canvas.width, canvas.height);
    overlay.classList.toggle("blank", !bitmap);
    if (!bitmap) return;

    const imageToViewport = new DOMMatrix([scale, 0, 0, scale, ...offset]);
    const viewportToCanvas = new DOMMatrix().scale(canvas.width / size[0], canvas.height / size[1]);
    context.setTransform(viewportToCanvas.multiply(imageToViewport));
    context.fillStyle = this.#background;
    const inset = 1 / scale; // or the background would show as a hairline around the image
    context.fillRect(inset, inset, bitmap.width - 2 * inset, bitmap.height - 2 * inset);
    context.drawImage(bitmap, 0, 0);
    overlay.setAttribute("viewBox", viewBox.join(" "));
    this.textLayer.style.transform = String(imageToViewport);
    this.element.classList.toggle("zoomed", isZoomed);
    this.element.style.setProperty("--visible-top", String(viewBox[1] / bitmap.height));
    this.element.style.setProperty("--visible-height", String(viewBox[3] / bitmap.height));
  }
}

export const viewer = new Viewer();
