/** Renders the layout of the recognized text: headings, paragraphs, lists, tables, code and links. */

import { copyText } from "../clipboard.js";
import { showLinkDialog } from "../dialogs.js";
import { createElement, createIcon, getElement } from "../dom.js";
import { onAbort } from "../signals.js";
import { TranscriptCell } from "./transcript-cell.js";

/** @import { BlockStructure, LaidOut, Line, SearchMatch } from "../../glyphspot.js" */
/** @typedef {(cell: { text: string, lines: number[] }) => Node | string} RenderCell */

/** @type {Record<string, string>} by URL scheme */
const LINK_TITLES = { https: "Web address", mailto: "E-mail address", tel: "Phone number" };

/**
 * @param {LaidOut} layout
 * @param {Line[]} lines
 * @param {AbortSignal} signal
 */
export function showTranscript({ blocks, structure, links }, lines, signal) {
  /** @type {TranscriptCell[]} */
  const cells = [];

  /** @type {RenderCell} */
  function renderCell(content) {
    if (!content.text) return "";
    const cell = new TranscriptCell(content, lines);
    cells.push(cell);
    return cell.element;
  }

  const blockElements = blocks.map((rows, index) => {
    const element =
      structure[index].kind === "table"
        ? renderTable(rows, renderCell)
        : renderItems(structure[index], renderCell);
    element.dir = lines[rows[0].flatMap((cell) => cell.lines)[0]].direction ?? "ltr";
    return element;
  });
  getElement("transcript").replaceChildren(...blockElements);
  getElement("links").replaceChildren(...links.map(createLinkButton));
  onAbort(signal, () => ["transcript", "links"].forEach((id) => getElement(id).replaceChildren()));
  return cells;
}

/**
 * Marks `matches` in the transcript, and scrolls to the current one.
 * @param {TranscriptCell[]} cells
 * @param {SearchMatch[]} matches in reading order
 * @param {number} currentIndex
 */
export function markMatches(cells, matches, currentIndex) {
  /** @type {TranscriptCell[][]} */
  const cellsByLine = [];
  for (const cell of cells) {
    cell.clearMatches();
    for (const lineIndex of cell.lineIndices) (cellsByLine[lineIndex] ??= []).push(cell);
  }
  matches.forEach((match, index) => {
    const matchCells = [...new Set(match.lines.flatMap((line) => cellsByLine[line] ?? []))];
    if (matchCells.some((cell) => cell.markMatchText(match, index === currentIndex))) return;
    for (const cell of matchCells) cell.markMatchLines(match, index === currentIndex);
  });
  for (const cell of cells) cell.renderText();
  getElement("transcript").querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {BlockStructure} structure
 * @param {RenderCell} renderCell
 */
function renderItems({ kind, level, items }, renderCell) {
  if (kind === "code") {
    const text = items.map((item) => item.text).join("\n");
    return createElement(
      "pre",
      {},
      renderCell({ text, lines: items.flatMap(({ lines }) => lines) }),
    );
  }
  if (kind === "list") {
    const listItems = items.map((item) =>
      createElement(
        "li",
        {},
        createElement("bdi", {}, item.marker),
        createElement("div", {}, renderCell(item)),
      ),
    );
    return createElement("ul", {}, ...listItems);
  }
  const children = items.flatMap((item) => [renderCell(item), createElement("br")]);
  // A page's levels may skip or start anywhere, which would misorder the app's own outline.
  return kind === "heading"
    ? createElement("h2", { className: `level-${level}` }, ...children)
    : createElement("p", {}, ...children);
}

/**
 * @param {LaidOut["blocks"][0]} rows
 * @param {RenderCell} renderCell
 */
function renderTable(rows, renderCell) {
  const tableRows = rows.map((row) => {
    const tableCells = row.map((cell) =>
      createElement("td", { className: getAlignmentClass(cell) }, renderCell(cell)),
    );
    return createElement("tr", {}, ...tableCells);
  });
  return createElement("div", { className: "table" }, createElement("table", {}, ...tableRows));
}

/** @param {{ text: string }} cell */
function getAlignmentClass({ text }) {
  return /^\W{0,2}\d[\d, ]*[.,]\d\d ?\W?$/.test(text) ? "amount" : "";
}

/** @param {LaidOut["links"][0]} link */
function createLinkButton({ text, url }) {
  const scheme = url
    .split(":")[0]
    .toLowerCase()
    .replace(/^http$/, "https");
  const label = createElement("bdi", {}, text);
  const button = createElement("button", { className: "small" }, createIcon(scheme), label);
  button.addEventListener("click", () =>
    showLinkDialog(url, LINK_TITLES[scheme], () => copyText(text)),
  );
  return button;
}
