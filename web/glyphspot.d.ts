/** Download and start a detector. It runs in a dedicated worker until it is closed. */
export function createDetector(
  options?: AssetOptions & {
    onProgress?: (progress: Download) => void;
    signal?: AbortSignal;
  },
): Promise<Detector>;

/** Decode a file at full size, with EXIF orientation applied. It rejects as `detect` does. */
export function decodePicture(
  file: Blob,
  options?: AssetOptions & { page?: number },
): Promise<ImageBitmap>;

/** Count a file's pages or frames. It rejects as `detect` does. */
export function countPages(file: Blob, options?: AssetOptions): Promise<number>;

/** Pack files into a ZIP archive. Duplicate names get a numeric suffix. */
export function zipFiles(files: File[], name: string): Promise<File>;

export interface AssetOptions {
  /**
   * The same-origin URL of the directory that holds `assets.json`: a copy of this package's `lib`,
   * or the output of `glyphspot export` of the same version. Not needed with Vite or webpack.
   */
  assets?: string | URL;
}

/** Calls may be concurrent. None of them closes, detaches or modifies its source. */
export interface Detector<S = Source> {
  /** The methods whose model files the site serves. The first is the default. */
  readonly methods: Method[];
  /** The sensitivity at which to detect text for redaction. */
  readonly hidingSensitivity: number;
  /** The formats in which one file can describe several images. */
  readonly collectionFormats: Format[];
  /** The size of the worker's WebAssembly heap after its last call. */
  readonly heapBytes: number;

  detect(source: S, options?: DetectOptions): Promise<Result>;
  /**
   * Detect repeatedly in a sample, until another call is made, so that the first real call runs at
   * full speed. With `read`, this downloads the recognizer.
   */
  warmUp(sample: S, options?: Options): Promise<void>;
  /** Yield the result of each page or frame of a file, or only that of `options.page`. */
  detectPages(source: S, options?: DetectOptions): AsyncGenerator<Result, void>;
  /** Return the laid-out text of every page, or of `options.page`. It warns of `unread` lines. */
  readText(source: S, options?: DetectOptions): Promise<string>;
  /** Recognize the text of `result`'s lines, and sort them into reading order. */
  read(source: S, result: Result, options?: ReadOptions): Promise<Result>;
  /** Run layout analysis on a recognized result. */
  layOut(result: Result): Promise<LaidOut>;
  /** For each recognized result, the matches of `query` in reading order. */
  search(results: Result[], query: string, options?: CallOptions): Promise<SearchMatch[][]>;
  /**
   * `name` is the image's file name. Output names begin with `stem`, by default that of `name`.
   * The results of several pages give one file in the formats "text", "markdown", "csv", "hocr",
   * "pdf" and "redaction-log", and in "hidden" for a PDF. For "pdf", pass the file itself as
   * `source`, so that its pages are kept as they are.
   */
  export(
    format: Format,
    source: S,
    result: Result | Result[],
    name?: string,
    options?: CallOptions & { stem?: string },
  ): Promise<File[]>;
  /** Export several images' results to one file, in one of the `collectionFormats`. */
  exportCollection(
    format: Format,
    pictures: { name: string; result: Result }[],
    stem?: string,
  ): Promise<File>;
  /** The redaction boxes that the format "hidden" fills, unless the result has `covers`. */
  coverQuads(result: Result, options?: RedactionOptions): Promise<Quad[]>;
  /** Those boxes by match, in reading order. Except for "all", it needs a recognized result. */
  details(result: Result, options?: RedactionOptions): Promise<Detail[]>;
  /** For each sensitivity, the minimum `score` of the lines that `detect` returns. */
  getScoreThresholds(sensitivities: number[]): Promise<number[]>;
  /**
   * Link the tracks of a video file that show the same line. `ids` has one entry per track, and
   * `subtitles` is a SubRip file with one cue per text.
   */
  summarizeTracks(tracks: Track[]): Promise<{ ids: number[]; subtitles: string }>;
  /** Discard the tracking state of the `steady` stream with this name. */
  endStream(name: string): void;
  /** Terminate the worker. Pending and later calls reject with the code "closed". */
  close(): void;
}

export type Source =
  | Blob
  | ImageData
  | ImageBitmap
  | VideoFrame
  | HTMLImageElement
  | HTMLVideoElement
  | HTMLCanvasElement
  | OffscreenCanvas;

export type Method = "strokes" | "fastext" | "fastroke";

export type Format =
  | "json"
  | "text"
  | "markdown"
  | "csv"
  | "hocr"
  | "pdf"
  | "icdar"
  | "coco"
  | "label-studio"
  | "boxes"
  | "mask"
  | "crops"
  | "hidden"
  | "redaction-log";

/** These have the same names and meanings in Python and in the command. */
export interface Options {
  method?: Method;
  /** From 0 to 1. Lines that score at least 1 minus this are kept. */
  sensitivity?: number;
  /** The region of interest: x, y, width and height. */
  rectangle?: number[];
  /** Downscale to at most this many pixels per side: faster, but small text is lost. */
  max_side?: number;
  /** The 1-based page or frame number. */
  page?: number;
  /** Also recognize the text: "auto", or in these languages. */
  read?: ReadOptions["languages"];
  /** Whether word lists resolve low-confidence words. True by default. */
  lexicon?: boolean;
  /** What the format "hidden" redacts: "all", "private", or kinds such as "email,card". */
  hide?: string;
  /** Also redact these phrases. Without `hide`, only these. */
  hide_text?: string[];
  /** Never redact these phrases as private data. */
  keep_text?: string[];
  mask?: boolean;
  stages?: boolean;
  margin?: number;
  scale_factor?: number;
  max_keypoints?: number;
  circle_size?: 12 | 16;
  /** The papers' methods as tuned here, or as published ("printed"). */
  variant?: "tuned" | "printed";
}

export type RedactionOptions = Pick<Options, "hide" | "hide_text" | "keep_text"> & CallOptions;

export interface DetectOptions extends Options, CallOptions {
  /** A name for a stream of frames, whose lines are then tracked and smoothed across frames. */
  steady?: string;
  /** With `steady` and `read`: recognize a few lines per frame, and vote on each line's text. */
  gradual?: boolean;
  /** Like `gradual`, but each line has its text from its first frame, and downloads are awaited. */
  reuseText?: boolean;
}

/** One `id` of one `steady` stream. It is visible from `start` until `end`, in seconds. */
export interface Track {
  stream: string;
  start: number;
  end: number;
  first_quad: Quad;
  last_quad: Quad;
  /** "" if it was never recognized. */
  text: string;
  confidence: number;
}

export interface ReadOptions extends Pick<Options, "lexicon">, CallOptions {
  /** "auto" identifies the script. Language codes, as "eng+uig" or an array, restrict it. */
  languages?: string | string[];
  /** An earlier result for the same image. Its recognized lines are not recognized again. */
  reuse?: Pick<Result, "lines">;
}

export interface CallOptions {
  /** Aborting rejects the call at once with the signal's reason. */
  signal?: AbortSignal;
  /** "loading" reports each download that the call waits for, and "reading" recognition. */
  onProgress?: (progress: { stage: "loading" | "reading"; fraction: number }) => void;
}

/** In bytes, counted after decompression. */
export interface Download {
  loaded: number;
  total: number;
}

/** Coordinates are pixels of the full-size image, after EXIF orientation is applied. */
export interface Result {
  width: number;
  height: number;
  method: Method;
  lines: Line[];
  timings_ms: Record<string, number>;
  /** In a multi-page file, the 1-based page number. `read` and `export` use the same page. */
  page?: number;
  pages?: number;
  /** At `hidingSensitivity` or above: text-like regions outside every line, also redacted. */
  suspects?: Quad[];
  /** The boxes that the format "hidden" fills: from `hide` or `hide_text`, or caller-supplied. */
  covers?: Quad[];
  /** The kind of each of `covers`, for the format "redaction-log". "manual" by default. */
  cover_kinds?: string[];
  /** For an image with transparency, the #rrggbb color on which it was composited. */
  background?: string;
  /** One byte per pixel, row-major: 255 on strokes. */
  mask?: Uint8Array;
  stages?: Stage[];
}

/** Four [x, y] corners, clockwise from the text's top left. */
export type Quad = number[][];

/**
 * An even number of [x, y] points, 6 or more: along the top from the text's start, then back along
 * the bottom, so that point i faces point n - 1 - i.
 */
export type Polygon = number[][];

export interface Word {
  quad: Quad;
  /** The outline of curved text. `quad` still encloses it. */
  polygon?: Polygon;
  score: number;
  text?: string;
  /** Of `text`, from 0 to 1. */
  confidence?: number;
  /** On a word: the position of each character, from 0 at the quad's left to 1 at its right. */
  places?: number[];
  /** On a word: no blank space, but perhaps an underline, precedes it. */
  joined?: boolean;
}

export interface Line extends Word {
  /** In degrees, clockwise from horizontal. */
  angle: number;
  words: Word[];
  direction?: "ltr" | "rtl";
  /** Its ISO 15924 code. */
  script?: string;
  /** Why the line could not be recognized, such as a failed download. Its `text` is empty. */
  unread?: string;
  /** The mean width of the glyphs' strokes, in pixels. */
  stroke_width?: number;
  /** Pixels from the line's center to the nearest rule or shading edge, or 0 for none. */
  borders?: [above: number, below: number];
  /** Present if a bullet, which is not in `text`, precedes the line. */
  has_bullet?: boolean;
  /** In a `steady` stream, the track ID. It is stable until the line's pixels change. */
  id?: number;
}

export interface LaidOut {
  /** The content of the format "text". */
  text: string;
  /** Indexed by block, row and cell. `lines` holds the indices of a cell's lines. */
  blocks: { text: string; lines: number[] }[][][];
  /** The type and the unwrapped text of each of `blocks`. */
  structure: BlockStructure[];
  /** An escaped HTML fragment of the same blocks, for the clipboard. */
  html: string;
  /** Web and e-mail addresses and phone numbers. */
  links: { text: string; url: string }[];
}

export interface BlockStructure {
  kind: "heading" | "paragraph" | "list" | "table" | "code";
  /** 1 to 6 for a heading, otherwise 0. */
  level: number;
  /** The logical lines, none for a table. `lines` index the result, and `rows` the block. */
  items: { text: string; marker: string; lines: number[]; rows: number[] }[];
}

export interface SearchMatch {
  /** As it was recognized. */
  text: string;
  /** The indices of the lines that it spans. */
  lines: number[];
  quads: Quad[];
}

export type PrivateKind =
  "email" | "phone" | "card" | "iban" | "ip" | "key" | "name" | "address" | "birth-date" | "id";

/** "line" matches come from "all", "text" from `hide_text`, and "unsure" have low confidence. */
export interface Detail {
  kind: PrivateKind | "line" | "text" | "unsure";
  /** Every kind that it could be, `kind` first. */
  kinds: Detail["kind"][];
  text: string;
  quads: Quad[];
}

/** The output of one pipeline stage. `kinds[i]` indexes `legend` for `items[i]`. */
export type Stage = {
  name: string;
  count: number;
  ms: number;
  kinds: number[];
  legend: string[];
} & (
  | { shape: "points"; items: [x: number, y: number, radius: number][] }
  | { shape: "runs"; items: [x: number, y: number, width: number, height: number][] }
  | { shape: "quads"; items: Quad[] }
);

/** Its message gives the cause and the remedy, and is suitable for display to end users. */
export class GlyphspotError extends Error {
  constructor(code: ErrorCode, message: string, options?: ErrorOptions);
  code: ErrorCode;
}

export type ErrorCode =
  // Invalid input.
  | "empty"
  | "not-a-picture"
  | "unsupported-format"
  | "damaged"
  | "locked"
  | "too-large"
  // Transient: a retry may succeed.
  | "download-failed"
  | "crashed"
  // Permanent.
  | "unsupported-browser"
  | "bad-option"
  | "bad-model"
  | "closed"
  | "internal";
