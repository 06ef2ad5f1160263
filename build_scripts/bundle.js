// Builds the scripts that use npm's packages, and the styles, for package.json's browsers:
// node bundle.js OUTPUT_DIRECTORY. Prints the scripts' input files, for NOTICES.txt.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";

import browserslist from "browserslist";
import { build } from "esbuild";
import { browserslistToTargets, transform } from "lightningcss";

const STYLE_DIRECTORY = "app/styles";

const outputDirectory = process.argv[2];
const browsers = browserslist();

/** @type {import("esbuild").BuildOptions} */
const commonOptions = {
  bundle: true,
  format: "esm",
  // From "ios_saf 16.6-16.7" to "ios16.6".
  target: browsers.map((browser) => browser.replace(/_saf| |-.*/g, "")),
  legalComments: "none",
  // A dependency reads its debug flag from localStorage on import, which makes Node warn.
  define: { localStorage: "undefined" },
};

/** @type {import("esbuild").Plugin} Takes NAME.node.js instead of NAME.js, where it exists. */
const nodeVariantsPlugin = {
  name: "node-variants",
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const variantPath = resolve(resolveDir, path).replace(/\.js$/, ".node.js");
      return existsSync(variantPath) ? { path: variantPath } : undefined;
    });
  },
};

const { metafile } = await build({
  ...commonOptions,
  entryPoints: [
    "web/glyphspot.js",
    "web/runtime/worker.js",
    "web/runtime/exif.js",
    "web/runtime/decoders/heic-worker.js",
    "web/runtime/decoders/magick-worker.js",
    "web/runtime/decoders/pdf-worker.js",
  ],
  entryNames: "[name]",
  outdir: outputDirectory,
  minify: true,
  metafile: true,
  // Pyodide and libheif import these only when they run under Node.
  external: ["node:*", "ws", "fs", "path", "crypto"],
});
// It replaces its source in the site, and is no part of the library.
const { metafile: pageMetafile } = await build({
  ...commonOptions,
  entryPoints: ["web/app/live/video-file.js"],
  outbase: "web",
  outdir: outputDirectory,
  minify: true,
  metafile: true,
});
// The npm package's script. Minifying would drop the comments that bundlers obey.
await build({
  ...commonOptions,
  entryPoints: ["web/glyphspot.js"],
  outfile: `${outputDirectory}/npm/glyphspot.js`,
  external: ["./bundled-assets.js"],
});
await build({
  ...commonOptions,
  entryPoints: ["web/runtime/glyphspot.node.js", "web/runtime/worker-scope.node.js"],
  outdir: `${outputDirectory}/npm`,
  target: "node26",
  external: ["node:*"],
  plugins: [nodeVariantsPlugin],
});
console.log(Object.keys({ ...metafile.inputs, ...pageMetafile.inputs }).join("\n"));

await mkdir(`${outputDirectory}/${STYLE_DIRECTORY}`, { recursive: true });
for (const filename of await readdir(`web/${STYLE_DIRECTORY}`)) {
  const source = await readFile(`web/${STYLE_DIRECTORY}/${filename}`);
  const { code } = transform({ filename, code: source, targets: browserslistToTargets(browsers) });
  await writeFile(`${outputDirectory}/${STYLE_DIRECTORY}/${filename}`, code);
}
