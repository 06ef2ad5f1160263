/** The pan and zoom transform: `viewportPoint = imagePoint × scale + offset`. */

/** @import { Point, Rectangle } from "../shapes.js" */

const MAX_SCALE = 16;
/** Limits the upscaling, and so the blur, when a small image is fitted to the viewport. */
const MAX_FIT_SCALE = 3;

export class Viewport {
  scale = 1;
  /** @type {Point} */
  offset = [0, 0];

  /**
   * @param {Point} imageSize [width, height] in image pixels
   * @param {Point} size the viewport's [width, height] in CSS pixels
   */
  constructor(imageSize, size) {
    this.imageSize = imageSize;
    this.size = size;
    this.fitImage();
  }

  get #fitScale() {
    const { size, imageSize } = this;
    return Math.min(MAX_FIT_SCALE, size[0] / imageSize[0], size[1] / imageSize[1]);
  }

  get isZoomed() {
    return this.scale > this.#fitScale;
  }

  /** @returns {Point} */
  get center() {
    return [this.size[0] / 2, this.size[1] / 2];
  }

  /** @returns {Rectangle} the viewport, in image coordinates */
  get viewBox() {
    const { offset, size, scale } = this;
    return [-offset[0] / scale, -offset[1] / scale, size[0] / scale, size[1] / scale];
  }

  /**
   * Converts a viewport point to image coordinates, clamped to the image's bounds.
   * @param {Point} point
   */
  toImagePoint(point) {
    return mapAxes((axis) =>
      clamp((point[axis] - this.offset[axis]) / this.scale, 0, this.imageSize[axis]),
    );
  }

  fitImage() {
    this.zoomBy(0);
  }

  /** Scales the image to the viewport's width, and shows its top. */
  fitWidth() {
    this.zoomBy(Math.min(MAX_FIT_SCALE, this.size[0] / this.imageSize[0]) / this.scale);
    this.panBy([0, Infinity]);
  }

  /** @param {Point} size */
  setSize(size) {
    const { isZoomed } = this;
    this.size = size;
    this.zoomBy(isZoomed ? 1 : 0);
  }

  /**
   * @param {number} factor
   * @param {Point} [anchor] the viewport point that remains fixed
   */
  zoomBy(factor, anchor = this.center) {
    const previousScale = this.scale;
    this.scale = clamp(previousScale * factor, this.#fitScale, MAX_SCALE);
    this.panBy(
      mapAxes((axis) => (anchor[axis] - this.offset[axis]) * (1 - this.scale / previousScale)),
    );
  }

  /**
   * Translates the image, clamped to its edges. On an axis where it fits, centers it instead.
   * @param {Point} delta
   */
  panBy(delta) {
    this.offset = mapAxes((axis) => {
      const freeSpace = this.size[axis] - this.imageSize[axis] * this.scale;
      return freeSpace >= 0 ? freeSpace / 2 : clamp(this.offset[axis] + delta[axis], freeSpace, 0);
    });
  }

  /** @param {Point} point in image coordinates */
  centerOnPoint(point) {
    this.panBy(mapAxes((axis) => this.center[axis] - point[axis] * this.scale - this.offset[axis]));
  }
}

/**
 * @param {(axis: 0 | 1) => number} computeCoordinate
 * @returns {Point}
 */
function mapAxes(computeCoordinate) {
  return [computeCoordinate(0), computeCoordinate(1)];
}

/**
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}
