/** SVG paths in image pixel coordinates, and geometry helpers for positioning them. */

import { SVG_NAMESPACE } from "./dom.js";

/**
 * @typedef {import("../glyphspot.js").Quad} Quad
 * @typedef {number[]} Point [x, y]
 * @typedef {number[]} Rectangle [x, y, width, height]
 * @typedef {Pick<import("../glyphspot.js").Word, "quad" | "polygon">} Shape
 */

/**
 * @param {string} pathData the `d` attribute
 * @param {string} [className]
 */
export function createPath(pathData, className = "") {
  const path = document.createElementNS(SVG_NAMESPACE, "path");
  path.setAttribute("d", pathData);
  path.setAttribute("class", className);
  return path;
}

/** @param {Point[]} vertices */
export function polygonToPathData(vertices) {
  return `M${vertices.join("L")}Z`;
}

/**
 * Splits a shape into straight quads, from the start of its text. A straight shape yields one.
 * @param {Shape} shape
 * @returns {Quad[]}
 */
export function splitIntoSegments({ quad, polygon = quad }) {
  const top = polygon.slice(0, polygon.length / 2);
  const bottom = polygon.slice(polygon.length / 2).reverse();
  return top.slice(1).map((_, i) => [top[i], top[i + 1], bottom[i + 1], bottom[i]]);
}

/** @param {number[]} circle [x, y, radius] */
export function circleToPathData([x, y, r]) {
  return `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
}

/**
 * Replaces the children of `layer` with one box per line, and returns the boxes.
 * @param {SVGElement} layer
 * @param {Shape[]} lines
 */
export function drawBoxes(layer, lines) {
  const outlines = lines.map(({ quad, polygon = quad }) => polygonToPathData(polygon));
  const boxes = outlines.map((outline) => createPath(outline, "box"));
  layer.replaceChildren(createPath(outlines.join(""), "box-edges"), ...boxes);
  return boxes;
}

/**
 * @param {Rectangle} rectangle
 * @returns {Quad}
 */
export function rectangleToQuad([x, y, width, height]) {
  return [
    [x, y],
    [x + width, y],
    [x + width, y + height],
    [x, y + height],
  ];
}

/** @param {Rectangle} rectangle */
export function rectangleToPathData(rectangle) {
  return polygonToPathData(rectangleToQuad(rectangle));
}

/**
 * @param {Point[]} points
 * @returns {Rectangle} their axis-aligned bounding box
 */
export function computeBounds(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top];
}

/**
 * @param {Point[]} points
 * @returns {Point} the center of their bounding box
 */
export function computeCenter(points) {
  const [x, y, width, height] = computeBounds(points);
  return [x + width / 2, y + height / 2];
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export function computeDistance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/**
 * Returns the affine transform that maps the rectangle [0, 0, width, height] onto `quad`.
 * @param {Quad} quad
 * @param {number} width
 * @param {number} height
 */
export function computeQuadTransform(
  [[x, y], [rightX, rightY], , [bottomX, bottomY]],
  width,
  height,
) {
  const xAxis = [(rightX - x) / width, (rightY - y) / width];
  const yAxis = [(bottomX - x) / height, (bottomY - y) / height];
  return new DOMMatrix([...xAxis, ...yAxis, x, y]);
}
