import { createDetector } from "./glyphspot.js";

const detectorPromise = createDetector();
const input = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const output = /** @type {HTMLElement} */ (document.querySelector("pre"));

input.onchange = async () => {
  const [file] = input.files ?? [];
  output.textContent = await detectorPromise
    .then((detector) => detector.detect(file))
    .then(({ lines }) => lines.map(({ quad }) => JSON.stringify(quad)).join("\n") || "No text")
    .catch((error) => error.message);
};
