import { countPages, validatePage } from "./decode.js";
import { GlyphspotError } from "./errors.js";
import { COLLECTION_FORMATS, exportResults, toFile } from "./exports.js";
import { checkHostSupport } from "./host.js";
import { createInvalidSourceError } from "./source-transfer.js";
import { TaskQueue } from "./task-queue.js";

/** @import { CallOptions, Detector, Method, Result } from "../glyphspot.js" */
/** @import { RunOptions } from "./task-queue.js" */

/** The first round imports modules and grows the heap. The others let the JIT optimize. */
const WARM_UP_ROUND_COUNT = 16;

/** @type {typeof import("../glyphspot.js").createDetector} */
export async function createDetector({ assets, onProgress, signal } = {}) {
  await checkHostSupport();
  const queue = new TaskQueue(assets, onProgress);
  const { methods, redactionSensitivity } = await queue
    .run("initialize", {}, { signal })
    .catch((error) => {
      queue.close();
      throw error;
    });

  /** @type {(task: string) => Detector["details"] & Detector["coverQuads"]} */
  const createRedactionMethod =
    (task) =>
    async (result, { signal, onProgress, ...options } = {}) =>
      queue.run(
        task,
        { result: stripLargeFields(result), options },
        toRunOptions({ signal, onProgress }),
      );

  /** @type {Detector} */
  const detector = {
    // A site with a custom model directory may lack some.
    methods: methods.filter(
      (/** @type {Method} */ method) => `models/${method}.npz` in queue.lazyAssets.assets,
    ),
    hidingSensitivity: redactionSensitivity,
    collectionFormats: [...COLLECTION_FORMATS],

    get heapBytes() {
      return queue.heapBytes;
    },

    async detect(
      source,
      { signal, onProgress, steady, gradual, reuseText, page, read, ...options } = {},
    ) {
      if (!source) throw createInvalidSourceError(source);
      if (!(source instanceof Blob)) validatePage(page, 1);
      const request = {
        options: { ...options, read: read ? joinLanguageCodes(read) : undefined },
        stream_name: steady,
        incremental: gradual,
        reuse_text: reuseText,
      };
      const isRecognizing = read || options.hide || options.hide_text;
      const result = await runRecognition(
        { signal, onProgress: isRecognizing ? onProgress : undefined },
        (runOptions) =>
          queue.run("detect", request, {
            ...runOptions,
            source,
            page,
            downloadsInBackground: Boolean(steady && gradual),
          }),
      );
      const pageCount = source instanceof Blob ? await countPages(source, { assets }) : 1;
      return pageCount > 1 ? { ...result, page: page ?? 1, pages: pageCount } : result;
    },

    async warmUp(sample, options) {
      const firstTaskId = queue.taskCount;
      for (let round = 0; round < WARM_UP_ROUND_COUNT; round++) {
        if (queue.taskCount !== firstTaskId + round) return;
        await detector.detect(sample, options);
      }
    },

    async *detectPages(source, options = {}) {
      const firstResult = await detector.detect(source, options);
      yield firstResult;
      if (options.page != null) return;
      for (let page = 2; page <= (firstResult.pages ?? 1); page++) {
        yield await detector.detect(source, { ...options, page });
      }
    },

    async readText(source, options = {}) {
      const read = options.read || "auto";
      const results = [];
      for await (const result of detector.detectPages(source, { ...options, read })) {
        warnOfUnreadLines(result);
        results.push(result);
      }
      const [file] = await detector.export("text", source, results, undefined, options);
      return file.text();
    },

    async read(source, result, { languages = "auto", lexicon, reuse, ...callOptions } = {}) {
      queue.throwIfClosed();
      if (!source) throw createInvalidSourceError(source);
      const request = {
        result: stripLargeFields(result),
        options: { read: joinLanguageCodes(languages), lexicon },
        reusable_lines: reuse ? stripLargeFields(reuse).lines : [],
      };
      const lines = await runRecognition(callOptions, (runOptions) =>
        queue.run("recognize_text", request, { ...runOptions, source, page: result.page }),
      );
      return { ...result, lines };
    },

    layOut: async (result) => queue.run("build_document", { result: stripLargeFields(result) }),

    search: async (results, query, options = {}) =>
      queue.run(
        "search_text",
        { results: [results].flat().map(stripLargeFields), query: String(query) },
        toRunOptions(options),
      ),

    async export(format, source, pageResults, name = "picture", { stem, ...callOptions } = {}) {
      if (!source) throw createInvalidSourceError(source);
      const results = [pageResults].flat().map(stripLargeFields);
      const runOptions = { ...toRunOptions(callOptions), source };
      return (await exportResults(queue, { format, name, stem }, results, runOptions)).map(toFile);
    },

    async exportCollection(format, namedResults, stem = "pictures") {
      const images = namedResults.map(({ name, result }) => [name, stripLargeFields(result)]);
      return toFile(await queue.run("export_collection", { format, images, stem }));
    },

    coverQuads: createRedactionMethod("select_redaction_boxes"),
    details: createRedactionMethod("find_pii_matches"),

    getScoreThresholds: async (sensitivities) =>
      queue.run("get_score_thresholds", { sensitivities }),

    summarizeTracks: async (tracks) => queue.run("summarize_tracks", { tracks }),

    endStream(name) {
      // A terminated worker has no stream state left to discard.
      queue.run("end_stream", { stream_name: name }).catch(() => {});
    },

    close: () => queue.close(),
  };
  return detector;
}

/**
 * A string has no field for them, so their absence would go unnoticed.
 * @param {Result} result
 */
function warnOfUnreadLines({ lines, page = 1 }) {
  for (const reason of new Set(lines.flatMap(({ unread }) => unread ?? []))) {
    console.warn(`glyphspot: some lines of page ${page} were not recognized. ${reason}`);
  }
}

/** @param {string | string[]} languages */
function joinLanguageCodes(languages) {
  return [languages].flat().join("+");
}

/**
 * @param {CallOptions} callOptions
 * @returns {RunOptions}
 */
function toRunOptions({ signal, onProgress }) {
  return { signal, onDownloadProgress: (fraction) => onProgress?.({ stage: "loading", fraction }) };
}

/**
 * Runs a recognition task, and reports its downloads and its start and end to `onProgress`.
 * @template T
 * @param {CallOptions} callOptions
 * @param {(runOptions: RunOptions) => Promise<T>} runTask
 */
async function runRecognition({ signal, onProgress }, runTask) {
  const value = await runTask({
    ...toRunOptions({ signal, onProgress }),
    onStart: () => signal?.aborted || onProgress?.({ stage: "reading", fraction: 0 }),
  });
  onProgress?.({ stage: "reading", fraction: 1 });
  return value;
}

/**
 * Returns a copy of `result` without `mask` and `stages`, which no task uses.
 * @template {Pick<Result, "lines">} T
 * @param {T} result
 */
function stripLargeFields(result) {
  if (!Array.isArray(result?.lines)) {
    throw new GlyphspotError("bad-option", "Expected a result of `detect`, which has `lines`.");
  }
  return { ...result, mask: undefined, stages: undefined };
}
