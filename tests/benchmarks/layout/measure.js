/** Returns each word's box, with the paragraph or the table cell that contains it. */
export function measureWords() {
  const paragraphs = [...document.querySelectorAll("[data-paragraph]")];
  const tables = [...document.querySelectorAll("table")];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = new Range();
  const words = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement?.closest("[data-paragraph], [data-cell]");
    if (!element) continue;
    const cell = element.getAttribute("data-cell")?.split(",").map(Number);
    const unit = cell
      ? ["cell", tables.findIndex((table) => table.contains(element)), ...cell]
      : [element.getAttribute("data-paragraph"), paragraphs.indexOf(element)];
    for (const match of (node.textContent ?? "").matchAll(/\S+/g)) {
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      for (const { left, top, right, bottom } of range.getClientRects()) {
        words.push({ unit, bounds: [left, top, right, bottom] });
      }
    }
  }
  return words;
}
