/** Element lookup and creation. Strings are always inserted as text nodes, never as markup. */

export const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function getElement(id, type) {
  const expectedType = type ?? HTMLElement;
  /** @type {Element | null} */
  const element = document.querySelector(`#${id}`);
  if (element instanceof expectedType) return /** @type {T} */ (element);
  throw new TypeError(`Expected #${id} to be an ${expectedType.name}, got ${element}.`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} name the id of a `<symbol>` in index.html, without its "i-" prefix */
export function createIcon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS(SVG_NAMESPACE, tag));
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/** @param {HTMLCanvasElement} canvas */
export function getContext2d(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "medium";
  return context;
}

/** iOS renders a larger canvas blank: https://bugs.webkit.org/show_bug.cgi?id=271002 */
const MAX_CANVAS_PIXELS = 16_700_000;

/**
 * Sets the size of `canvas`, scaled down uniformly if it would exceed MAX_CANVAS_PIXELS.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function resizeCanvas(canvas, width, height) {
  const scale = Math.min(1, Math.sqrt(MAX_CANVAS_PIXELS / (width * height)));
  canvas.height = 1;
  canvas.width = Math.max(1, Math.floor(width * scale));
  canvas.height = Math.max(1, Math.floor(height * scale));
}
