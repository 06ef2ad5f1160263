/** Demuxes video files without playing them. The build bundles it, and it loads at first use. */

import {
  AppendOnlyStreamTarget,
  BlobSource,
  Conversion,
  Input,
  MATROSKA,
  MP4,
  Mp4OutputFormat,
  MPEG_TS,
  Output,
  QTFF,
  VideoSampleSink,
  WEBM,
} from "mediabunny";

/** @import { VideoSample } from "mediabunny" */
/**
 * @typedef {object} DecodedFrame
 * @property {VideoFrame | OffscreenCanvas} image as displayed; valid until the next frame
 * @property {number} time in seconds
 * @property {number} endTime when the next yielded frame starts, or the video ends
 * @property {number} progress the fraction of the video up to `endTime`
 */

/**
 * Yields the first frame of each interval of the video, as fast as the caller consumes them.
 * @param {Blob} file
 * @param {number} intervalsPerSecond
 * @returns {AsyncGenerator<DecodedFrame>}
 */
export async function* decodeFrames(file, intervalsPerSecond) {
  const input = new Input({ source: new BlobSource(file), formats: [MP4, QTFF, WEBM, MATROSKA] });
  /** @type {VideoSample | undefined} It is yielded once its `endTime` is known. */
  let pendingSample;
  try {
    const track = await input.getPrimaryVideoTrack();
    if (!(await track?.canDecode()) || !track) throw new Error("No decodable video track.");
    const duration = await track.computeDuration();
    // Half a millisecond absorbs the rounding of container timestamps.
    const getInterval = (/** @type {VideoSample} */ { timestamp }) =>
      Math.floor((timestamp + 0.0005) * intervalsPerSecond);
    for await (const sample of new VideoSampleSink(track).samples(0)) {
      if (pendingSample && getInterval(sample) === getInterval(pendingSample)) {
        sample.close();
        continue;
      }
      const previousSample = pendingSample;
      pendingSample = sample;
      if (previousSample) yield* yieldFrame(previousSample, sample.timestamp, duration);
    }
    if (!pendingSample) throw new Error("The video track has no frames.");
    yield* yieldFrame(pendingSample, duration, duration);
  } finally {
    pendingSample?.close();
    input.dispose();
  }
}

/**
 * Yields `sample` as a frame, and then closes it.
 * @param {VideoSample} sample
 * @param {number} endTime
 * @param {number} duration the video's
 * @returns {Generator<DecodedFrame>}
 */
function* yieldFrame(sample, endTime, duration) {
  const image = sample.rotation || sample.flip ? drawSample(sample) : sample.toVideoFrame();
  try {
    yield { image, time: Math.max(sample.timestamp, 0), endTime, progress: endTime / duration };
  } finally {
    if ("close" in image) image.close();
    sample.close();
  }
}

/** @param {VideoSample} sample */
function drawSample(sample) {
  const canvas = new OffscreenCanvas(sample.displayWidth, sample.displayHeight);
  sample.draw(/** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d")), 0, 0);
  return canvas;
}

/**
 * Copies an MPEG transport stream, which browsers do not play, into an MP4 container.
 * @param {Blob} file
 * @param {(fraction: number) => void} onProgress
 * @param {AbortSignal} signal
 */
export async function remuxTransportStream(file, onProgress, signal) {
  const input = new Input({ source: new BlobSource(file), formats: [MPEG_TS] });
  /** @type {Blob[]} A browser can spill Blobs to disk. */
  const chunks = [];
  const stream = new WritableStream({ write: (chunk) => void chunks.push(new Blob([chunk])) });
  const output = new Output({
    format: new Mp4OutputFormat({ fastStart: "fragmented" }),
    target: new AppendOnlyStreamTarget(stream),
  });
  // Disposing of the input rejects the conversion.
  signal.addEventListener("abort", () => input.dispose());
  try {
    const conversion = await Conversion.init({ input, output, tracks: "primary" });
    conversion.onProgress = onProgress;
    await conversion.execute();
    return new Blob(chunks, { type: "video/mp4" });
  } finally {
    input.dispose();
  }
}
