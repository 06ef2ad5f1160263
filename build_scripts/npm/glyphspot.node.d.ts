/// <reference lib="dom" />
// The types in Node, where sources are files or plain pixels. glyphspot.d.ts documents the calls.
import type * as browser from "./glyphspot.js";

export * from "./glyphspot.js";

/** A path, a file URL, or the content of an image or a PDF. */
export type FileSource = string | URL | Blob | Uint8Array | ArrayBuffer;

/** Row-major RGBA, with straight alpha. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8ClampedArray | Uint8Array;
}

export type Source = FileSource | Pixels | browser.Source;
export type Detector = browser.Detector<Source>;

/** `assets` is a directory. An idle detector does not keep the process running. */
export function createDetector(
  ...options: Parameters<typeof browser.createDetector>
): Promise<Detector>;

export function decodePicture(
  file: FileSource,
  options?: browser.AssetOptions & { page?: number },
): Promise<Pixels>;

export function countPages(file: FileSource, options?: browser.AssetOptions): Promise<number>;
