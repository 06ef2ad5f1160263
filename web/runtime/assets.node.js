// Node's version of assets.js: the assets are in the package, or in the directory of `assets`.
import { pathToFileURL } from "node:url";

import { fetchAssetManifest } from "./download.js";
import { GlyphspotError } from "./errors.js";

/** @type {typeof import("./assets.js").listAssets} */
export async function listAssets(assetsUrl) {
  if (assetsUrl == null) return fetchAssetManifest(import.meta.url);
  const url = assetsUrl instanceof URL ? assetsUrl : parseLocation(String(assetsUrl));
  if (url.protocol !== "file:") {
    throw new GlyphspotError("bad-option", `In Node, assets must be a directory, got ${url}.`);
  }
  return fetchAssetManifest(url.href.replace(/\/?$/, "/"));
}

/** @param {string} location A URL or a path. */
function parseLocation(location) {
  return /^\w{2,}:\/\//.test(location) ? new URL(location) : pathToFileURL(location);
}
