/** Preferences in localStorage. If the browser blocks storage, the defaults apply. */

/** @param {string} name */
export function getPreference(name) {
  try {
    return localStorage.getItem(`glyphspot.${name}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function setPreference(name, value) {
  try {
    localStorage.setItem(`glyphspot.${name}`, value);
  } catch {
    // The value still applies until the page is reloaded.
  }
}
