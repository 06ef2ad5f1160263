/** The Stages view: visualizes the output of each pipeline stage, as in the papers' figures. */

import { createElement, getElement } from "../../dom.js";
import { showError } from "../../messages.js";
import { settings } from "../../settings.js";
import {
  circleToPathData,
  createPath,
  polygonToPathData,
  rectangleToPathData,
} from "../../shapes.js";
import { onAbort } from "../../signals.js";
import { getSensitivity } from "../sensitivity.js";
import { viewer } from "../viewer.js";

/** @import { Stage } from "../../../glyphspot.js" */

/** High contrast on the dimmed photo, and distinguishable with color vision deficiency. */
const KIND_COLORS = ["#ffd43b", "#4dc3ff", "#5fe3a1", "#ff922b", "#c9a7ff"];
const REJECTED_COLOR = "#c2418f";

const stageList = getElement("stage-list");
const legend = getElement("legend");
/** Persists to the next photo or method that has a stage of this name. */
let selectedStageName = "";

/** @type {import("../photo-screen.js").MountTool} */
export async function mountStagesTool(photo, detection, signal) {
  onAbort(signal, () => [stageList, legend].forEach((element) => element.replaceChildren()));
  onAbort(signal, () => (viewer.element.ariaBusy = "false"));
  viewer.element.ariaBusy = "true";
  try {
    const options = {
      ...settings.options,
      rectangle: photo.rectangle,
      sensitivity: getSensitivity(),
    };
    const {
      stages = [],
      width,
      height,
    } = await photo.detectText({ ...options, stages: true, signal });
    if (signal.aborted) return;
    const backdrop = createPath(rectangleToPathData([0, 0, width, height]), "outside");
    const initialStage = stages.find(({ name }) => name === selectedStageName) ?? stages[0];
    stageList.replaceChildren(
      ...stages.map((stage) => createStageOption(stage, stage === initialStage, backdrop)),
    );
    drawStage(initialStage, backdrop);
  } catch (error) {
    showError("The stages could not be shown", error, () =>
      mountStagesTool(photo, detection, signal),
    );
  }
  if (!signal.aborted) viewer.element.ariaBusy = "false";
}

/**
 * @param {Stage} stage
 * @param {boolean} checked
 * @param {SVGElement} backdrop
 */
function createStageOption(stage, checked, backdrop) {
  const radio = createElement("input", { type: "radio", name: "stage", checked });
  radio.addEventListener("change", () => {
    selectedStageName = stage.name;
    drawStage(stage, backdrop);
  });
  const metricsText = `${stage.count.toLocaleString("en")} · ${stage.ms.toFixed(1)}\u00a0ms`;
  const metrics = createElement("small", {}, metricsText);
  const caption = createElement("span", {}, formatLabel(stage.name), metrics);
  return createElement("label", {}, radio, caption);
}

/**
 * @param {Stage} stage
 * @param {SVGElement} backdrop
 */
function drawStage(stage, backdrop) {
  viewer.shapeLayer.replaceChildren(
    backdrop,
    ...(stage.shape === "runs" ? createMaskPaths(stage) : createOutlinePaths(stage)),
  );
  legend.replaceChildren(
    ...stage.legend.map((name, kind) =>
      applyKindColor(createElement("li", {}, formatLabel(name)), stage, kind),
    ),
  );
}

/**
 * Creates one path per kind, not per item, since a stage can have many thousands of items.
 * @param {Stage & { shape: "points" | "quads" }} stage
 */
function createOutlinePaths(stage) {
  const outlines =
    stage.shape === "points"
      ? stage.items.map(circleToPathData)
      : stage.items.map(polygonToPathData);
  return [...groupBy(outlines, (_, index) => stage.kinds[index])].map(([kind, group]) =>
    applyKindColor(createPath(group.join(""), "stage-item"), stage, kind),
  );
}

/**
 * A run's height is one pixel of its pyramid level. Masks of coarse levels would occlude glyphs,
 * so they are drawn first, with an opacity inversely proportional to that height.
 * @param {Stage & { shape: "runs" }} stage
 */
function createMaskPaths(stage) {
  const runs = stage.items.map((run, index) => ({ run, height: run[3], kind: stage.kinds[index] }));
  const layers = [...groupBy(runs, ({ height, kind }) => `${height} ${kind}`).values()];
  layers.sort(([a], [b]) => b.height - a.height || b.kind - a.kind);
  const minHeight = Math.min(...layers.map(([{ height }]) => height));
  return layers.map((layer) => {
    const [{ height, kind }] = layer;
    const pathData = layer.map(({ run }) => rectangleToPathData(run)).join("");
    const maskPath = createPath(pathData, "stage-item mask");
    maskPath.style.opacity = String(minHeight / height);
    return applyKindColor(maskPath, stage, kind);
  });
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Stage} stage
 * @param {number} kind an index into `stage.legend`
 */
function applyKindColor(element, stage, kind) {
  const isRejected = stage.legend[kind].includes("rejected");
  const color = isRejected ? REJECTED_COLOR : KIND_COLORS[kind % KIND_COLORS.length];
  element.style.setProperty("--swatch", color);
  return element;
}

/**
 * Safari supports `Map.groupBy` only from 17.4.
 * @template T, Key
 * @param {T[]} items
 * @param {(item: T, index: number) => Key} getKey
 */
function groupBy(items, getKey) {
  /** @type {Map<Key, T[]>} */
  const groups = new Map();
  for (const [index, item] of items.entries()) {
    const key = getKey(item, index);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/** @param {string} name in snake_case */
function formatLabel(name) {
  return name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}
