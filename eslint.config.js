import js from "@eslint/js";
import { defineConfig, includeIgnoreFile } from "eslint/config";
import compat from "eslint-plugin-compat";
import globals from "globals";
import { fileURLToPath } from "node:url";

export default defineConfig(
  includeIgnoreFile(fileURLToPath(new URL(".gitignore", import.meta.url))),
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "File names and recognized text must not be parsed as HTML.",
        })),
        // eslint-plugin-compat does not see static methods.
        { object: "AbortSignal", property: "any", message: "Safari has it only from 17.4." },
      ],
    },
  },
  { files: ["web/**"], ignores: ["**/*.node.js"], extends: [compat.configs["flat/recommended"]] },
  {
    files: ["web/**", "tests/**", "build_scripts/npm/**"],
    languageOptions: { globals: globals.browser },
  },
  { files: ["web/service-worker.js"], languageOptions: { globals: globals.serviceworker } },
  { files: ["build_scripts/**", "*.js"], languageOptions: { globals: globals.node } },
);
