/** Applies the system's color scheme unless the user overrode it. Runs before first paint. */

import { getElement } from "./dom.js";
import { getPreference, setPreference } from "./preferences.js";

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const getSystemTheme = () => (darkSchemeQuery.matches ? "dark" : "light");
const themeButton = getElement("theme");
const root = document.documentElement;

/** @param {string | null} preferredTheme empty for the system's theme */
function applyTheme(preferredTheme) {
  root.dataset.theme = preferredTheme || getSystemTheme();
  themeButton.ariaPressed = String(root.dataset.theme === "dark");
  const themeColorMeta = getElement("theme-color", HTMLMetaElement);
  themeColorMeta.content = getComputedStyle(document.body).backgroundColor;
}

themeButton.addEventListener("click", () => {
  const newTheme = root.dataset.theme === "dark" ? "light" : "dark";
  setPreference("theme", newTheme === getSystemTheme() ? "" : newTheme);
  applyTheme(newTheme);
});
darkSchemeQuery.addEventListener("change", () => applyTheme(getPreference("theme")));
applyTheme(getPreference("theme"));
