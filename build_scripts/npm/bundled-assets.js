// The package's assets. A bundler copies each file that a `new URL()` names, and rewrites the URL.
// They are listed inside a function, so that importing this module on a server has no effect.
export async function listBundledAssets() {
  /** @type {import("../../web/runtime/download.js").Assets} */
  const assets = {
    // The build inserts the entries here.
  };
  for (const asset of Object.values(assets)) {
    // Next.js emits a path without an origin.
    const { href } = new URL(asset.url, location.href);
    // Before version 8, Vite's development server moves a package's script away from its files:
    // https://github.com/vitejs/vite/issues/8427
    asset.url = href.replace(/\/node_modules\/\.vite\/deps\//, "/node_modules/glyphspot/lib/");
  }
  return assets;
}
