/** Renders a photo's redaction boxes, as shapes on the photo and as a list of checkboxes. */

import { createElement, createIcon, getContext2d, getElement } from "../../dom.js";
import {
  computeDistance,
  computeQuadTransform,
  createPath,
  polygonToPathData,
} from "../../shapes.js";
import { bindRovingFocus, setTabStop } from "../roving-focus.js";
import { viewer } from "../viewer.js";
import { KIND_LABELS } from "./controls.js";
import { redactionStore } from "./state.js";

/** @import { Quad } from "../../shapes.js" */
/** @import { Photo } from "../photo.js" */
/** @import { RedactionBox } from "./state.js" */
/** @typedef {{ listItem: HTMLElement, checkbox: HTMLInputElement }} Row */

const PREVIEW_HEIGHT_PX = 60;
const MAX_PREVIEW_WIDTH_PX = 480;

const listElement = getElement("redaction-boxes");

export class RedactionBoxList {
  /** @type {Map<string, Row>} by box key. Rows are reused across renders to preserve focus */
  #rows = new Map();
  #photo;
  #bitmap;
  /** Outlines the box of the focused row, above all other shapes. */
  #focusOutline = createPath("", "focus-outline");

  /**
   * @param {Photo} photo
   * @param {ImageBitmap} bitmap
   * @param {AbortSignal} signal
   */
  constructor(photo, bitmap, signal) {
    this.#photo = photo;
    this.#bitmap = bitmap;
    bindRovingFocus(listElement, signal);
  }

  /** @param {RedactionBox[]} boxes */
  renderBoxes(boxes) {
    const previousKeys = [...this.#rows.keys()].join();
    const lastBox = boxes.at(-1);
    const hasNewDrawnBox =
      previousKeys && lastBox?.kind === "manual" && !this.#rows.has(lastBox.key);
    this.#rows = new Map(
      boxes.map((box) => [box.key, this.#rows.get(box.key) ?? this.#createRow(box)]),
    );
    boxes.forEach(({ key, kind, isChecked, text }, index) => {
      const { checkbox, listItem } = /** @type {Row} */ (this.#rows.get(key));
      checkbox.checked = isChecked;
      listItem.querySelector("small")?.replaceChildren(KIND_LABELS[kind] ?? "");
      checkbox.ariaLabel = `Hide box ${index + 1}${text && `: ${text}`}`;
      listItem.querySelector("button")?.setAttribute("aria-label", `Remove box ${index + 1}`);
    });
    if (previousKeys !== [...this.#rows.keys()].join()) {
      listElement.replaceChildren(...[...this.#rows.values()].map(({ listItem }) => listItem));
      setTabStop(listElement, 0);
      this.#focusOutline.removeAttribute("d");
    }
    if (hasNewDrawnBox) listElement.lastElementChild?.scrollIntoView({ block: "nearest" });
    this.#drawShapes(boxes);
  }

  /** @param {RedactionBox} box */
  #createRow(box) {
    const { kind, text, quads } = box;
    const checkbox = createElement("input", { type: "checkbox" });
    const content =
      text && kind !== "unsure"
        ? createElement("bdi", {}, text)
        : createPreview(this.#bitmap, quads[0], this.#photo.background);
    const listItem = createElement(
      "li",
      {},
      createElement("label", {}, checkbox, content, createElement("small")),
    );
    listItem.addEventListener("focusin", () => {
      this.#focusOutline.setAttribute("d", quads.map(polygonToPathData).join(""));
      viewer.centerOnShape({ quad: quads[0] });
    });
    listItem.addEventListener("focusout", () => this.#focusOutline.removeAttribute("d"));
    checkbox.addEventListener("change", () =>
      redactionStore.setChecked(this.#photo, [box], checkbox.checked),
    );
    if (kind === "manual") {
      const removeButton = createElement(
        "button",
        { className: "round", title: "Remove" },
        createIcon("close"),
      );
      removeButton.addEventListener("click", () => {
        getElement("draw-box").focus();
        redactionStore.removeDrawnBox(this.#photo, box);
      });
      listItem.append(removeButton);
    }
    return { listItem, checkbox };
  }

  /**
   * The z-order gives clicks to checked boxes before unchecked ones, then to the smaller box.
   * @param {RedactionBox[]} boxes
   */
  #drawShapes(boxes) {
    const boxQuads = boxes.flatMap((box) => box.quads.map((quad) => ({ box, quad })));
    boxQuads.sort(
      (a, b) => +a.box.isChecked - +b.box.isChecked || computeArea(b.quad) - computeArea(a.quad),
    );
    const paths = boxQuads.map(({ box, quad }) => {
      const className = box.isChecked ? "redaction-box" : "redaction-box unchecked";
      const path = createPath(polygonToPathData(quad), className);
      path.addEventListener("click", () =>
        redactionStore.setChecked(this.#photo, [box], !box.isChecked),
      );
      return path;
    });
    viewer.shapeLayer.replaceChildren(...paths, this.#focusOutline);
  }
}

/** @param {Quad} quad */
function computeArea(quad) {
  return computeDistance(quad[0], quad[1]) * computeDistance(quad[0], quad[3]);
}

/**
 * Returns a canvas with the rectified crop of `quad`.
 * @param {ImageBitmap} bitmap
 * @param {Quad} quad
 * @param {string} [background]
 */
function createPreview(bitmap, quad, background = "") {
  const aspectRatio = computeDistance(quad[0], quad[1]) / computeDistance(quad[0], quad[3]);
  const width = Math.ceil(PREVIEW_HEIGHT_PX * aspectRatio);
  const canvas = createElement("canvas", {
    width: Math.min(width, MAX_PREVIEW_WIDTH_PX),
    height: PREVIEW_HEIGHT_PX,
  });
  canvas.style.background = background;
  const context = getContext2d(canvas);
  context.setTransform(computeQuadTransform(quad, width, PREVIEW_HEIGHT_PX).inverse());
  context.drawImage(bitmap, 0, 0);
  return canvas;
}
