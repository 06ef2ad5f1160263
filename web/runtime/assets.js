// Locates the detector's assets: in the directory of the `assets` option, or next to this script.
import { listBundledAssets } from "./bundled-assets.js";
import { fetchAssetManifest } from "./download.js";
import { GlyphspotError } from "./errors.js";

/** @import { AssetOptions } from "../glyphspot.js" */
/** @typedef {AssetOptions["assets"]} AssetsUrl */

/**
 * @param {AssetsUrl} assetsUrl
 * @returns {Promise<import("./download.js").Assets>}
 */
export async function listAssets(assetsUrl) {
  try {
    const assets = await (assetsUrl == null
      ? listBundledAssets()
      : fetchAssetManifest(resolveDirectoryUrl(assetsUrl)));
    requireSameOrigin(new URL(assets["pyodide.asm.js"].url));
    return assets;
  } catch (cause) {
    if (cause instanceof GlyphspotError) throw cause;
    // The option is not a URL, the manifest is not ours, or a bundler removed `import.meta`.
    const message =
      "The detector cannot tell where its files are. Serve a copy of node_modules/glyphspot/lib, " +
      "and give its URL as the option `assets`.";
    throw new GlyphspotError("bad-option", message, { cause });
  }
}

/** @param {string | URL} assetsUrl With or without a trailing slash. */
function resolveDirectoryUrl(assetsUrl) {
  const url = new URL(assetsUrl, self.document?.baseURI ?? location.href);
  url.pathname = url.pathname.replace(/\/?$/, "/");
  return requireSameOrigin(url).href;
}

/** @param {URL} url */
function requireSameOrigin(url) {
  if (url.origin === self.origin) return url;
  const message =
    `The detector's files must be on the page's own origin, not at ${url}, since a worker ` +
    "cannot load cross-origin. Serve them there, and pass their directory's URL as `assets`.";
  throw new GlyphspotError("bad-option", message);
}
