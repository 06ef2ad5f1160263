// The assets next to this script. The npm package replaces this module with one that references
// each file by a URL that bundlers resolve: build_scripts/npm/bundled-assets.js.
import { fetchAssetManifest } from "./download.js";

export function listBundledAssets() {
  return fetchAssetManifest(import.meta.url);
}
