/** Makes a long list one tab stop, whose rows are reached with the arrow keys. */

/**
 * @param {HTMLElement} list
 * @param {AbortSignal} signal
 */
export function bindRovingFocus(list, signal) {
  /** @param {Event} event */
  const findRowIndex = ({ target }) =>
    [...list.children].findIndex((row) => target instanceof Node && row.contains(target));

  /** @param {KeyboardEvent} event */
  function handleKeyDown(event) {
    const index = findRowIndex(event);
    const lastIndex = list.children.length - 1;
    const indexByKey = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: lastIndex };
    const targetIndex = new Map(Object.entries(indexByKey)).get(event.key);
    if (targetIndex === undefined || event.altKey) return;
    event.preventDefault();
    list.children[targetIndex]?.querySelector("input")?.focus();
  }

  list.addEventListener("keydown", handleKeyDown, { signal });
  list.addEventListener("focusin", (event) => setTabStop(list, findRowIndex(event)), { signal });
}

/**
 * Removes the controls of every row but the one at `rowIndex` from the tab order.
 * @param {HTMLElement} list
 * @param {number} rowIndex
 */
export function setTabStop(list, rowIndex) {
  [...list.children].forEach((row, index) => {
    for (const control of row.querySelectorAll("input, button")) {
      control.setAttribute("tabindex", index === rowIndex ? "0" : "-1");
    }
  });
}
