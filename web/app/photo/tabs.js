/** The tool tabs, with the keyboard navigation of the ARIA tabs pattern. */

import { getElement } from "../dom.js";

const tabButtons = [...getElement("tabs").querySelectorAll("button")];
const enlargeButtons = document.querySelectorAll(".enlarge");
const getPanel = (/** @type {Element} */ tab) =>
  getElement(String(tab.getAttribute("aria-controls")));

/** Dispatches "change". */
class Tabs extends EventTarget {
  selectedPanelId = "";

  constructor() {
    super();
    tabButtons.forEach((tab, index) => {
      tab.addEventListener("click", () => this.selectPanel(getPanel(tab).id));
      tab.addEventListener("keydown", (event) => {
        const indexByKey = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
        const targetIndex = new Map(Object.entries(indexByKey)).get(event.key);
        if (targetIndex === undefined || event.altKey) return;
        const targetTab = tabButtons[(targetIndex + tabButtons.length) % tabButtons.length];
        targetTab.focus();
        targetTab.click();
      });
    });
    this.selectPanel(getPanel(tabButtons[0]).id);
  }

  /** @param {string} panelId */
  selectPanel(panelId) {
    if (panelId === this.selectedPanelId) return;
    this.selectedPanelId = panelId;
    for (const tab of tabButtons) {
      const isSelected = getPanel(tab).id === panelId;
      tab.ariaSelected = String(isSelected);
      tab.tabIndex = isSelected ? 0 : -1;
      getPanel(tab).hidden = !isSelected;
    }
    setPanelEnlarged(false);
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {boolean} isEnlarged whether the panel also fills the photo's area on a narrow screen */
export function setPanelEnlarged(isEnlarged) {
  getElement("photo").classList.toggle("enlarged", isEnlarged);
  for (const button of enlargeButtons) button.ariaPressed = String(isEnlarged);
}

for (const button of enlargeButtons) {
  button.addEventListener("click", () => setPanelEnlarged(button.ariaPressed !== "true"));
}

export const tabs = new Tabs();
