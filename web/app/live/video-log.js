/** The lines detected in a video: a row per frame, and the tracks that link the rows. */

import { detectorLoader } from "../detector-loader.js";
import { removeExtension } from "../file-download.js";

/** @import { Line, Track } from "../../glyphspot.js" */

export class VideoLog {
  /** Whether frames have been added since the last save. */
  hasUnsavedFrames = false;
  /** @type {Map<number, string>} JSON by timestamp. A line's `id` is an index into `#tracks`. */
  #rows = new Map();
  /** @type {Track[]} */
  #tracks = [];
  /** @type {Map<string, number>} The latest frame's track indices, by stream and line id. */
  #activeTracks = new Map();
  #videoName;

  /** @param {string} videoName the video's file name */
  constructor(videoName) {
    this.#videoName = videoName;
  }

  get isEmpty() {
    return this.#rows.size === 0;
  }

  /**
   * @param {import("./detection-loop.js").FrameResult} frameResult
   * @param {number} [endTime] when the next frame starts, if that is known
   */
  addFrame({ result, mediaTime, streamName: stream }, endTime) {
    if (mediaTime === undefined) return;
    const time = Number(mediaTime.toFixed(3));
    const span = { stream, start: time, end: Number((endTime ?? time).toFixed(3)) };
    const previousTracks = this.#activeTracks;
    this.#activeTracks = new Map();
    const lines = result.lines.map((line, index) => {
      const key = `${stream} ${line.id ?? index}`;
      const trackIndex = this.#extendTrack(previousTracks.get(key), line, span);
      this.#activeTracks.set(key, trackIndex);
      return { ...line, id: trackIndex };
    });
    const { width, height, method } = result;
    const row = { video: this.#videoName, time, width, height, method, lines };
    this.hasUnsavedFrames ||= !this.#rows.has(time);
    this.#rows.set(time, JSON.stringify(row));
  }

  /** Resolves to JSON Lines, sorted by time, in which a line has one id however it was watched. */
  async buildRowsFile() {
    const rows = [...this.#rows].sort(([a], [b]) => a - b);
    const { ids } = await this.#summarizeTracks();
    const parts = rows.map(([, json]) => {
      const row = JSON.parse(json);
      for (const line of row.lines) line.id = ids[line.id];
      return `${JSON.stringify(row)}\n`;
    });
    return this.#createFile(parts, "jsonl", "application/jsonl");
  }

  async buildSubtitlesFile() {
    const { subtitles } = await this.#summarizeTracks();
    return this.#createFile([subtitles], "srt", "application/x-subrip");
  }

  /**
   * Returns the index of the track that `line` extends or starts. A track has only one text.
   * @param {number | undefined} trackIndex the line's track in the previous frame
   * @param {Line} line
   * @param {Pick<Track, "stream" | "start" | "end">} span
   */
  #extendTrack(trackIndex = -1, { quad, text = "", confidence = 0 }, span) {
    const track = this.#tracks[trackIndex];
    const latest = { end: span.end, last_quad: quad, text, confidence };
    if (!track || (track.text && track.text !== text)) {
      return this.#tracks.push({ ...span, first_quad: quad, ...latest }) - 1;
    }
    Object.assign(track, latest);
    return trackIndex;
  }

  async #summarizeTracks() {
    return (await detectorLoader.getDetector()).summarizeTracks(this.#tracks);
  }

  /**
   * @param {string[]} parts
   * @param {string} extension
   * @param {string} type
   */
  #createFile(parts, extension, type) {
    return new File(parts, `${removeExtension(this.#videoName)}.${extension}`, { type });
  }
}
