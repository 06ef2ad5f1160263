/** Playback controls below the video. The browser's own lie over it, where captions cover them. */

import { getElement } from "../dom.js";
import { onAbort } from "../signals.js";

const STATE_EVENTS = ["play", "pause", "timeupdate", "seeking", "durationchange", "volumechange"];
/** The step of an arrow key. The slider's own step is far finer. */
const KEY_STEP_S = 1;
/** @type {Record<string, number>} */
const KEY_DIRECTIONS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

const toolbar = getElement("playback");
const playButton = getElement("play");
const muteButton = getElement("mute");
const seekBar = getElement("seek", HTMLInputElement);
const timeLabel = getElement("playback-time");

/**
 * @param {HTMLVideoElement} video
 * @param {AbortSignal} signal
 */
export function setUpPlaybackControls(video, signal) {
  // `play` rejects if a pause interrupts it.
  const togglePlayback = () => (video.paused ? video.play().catch(() => {}) : video.pause());

  /** @param {KeyboardEvent} event */
  function seekByKey(event) {
    if (!(event.key in KEY_DIRECTIONS)) return;
    event.preventDefault();
    video.currentTime += KEY_DIRECTIONS[event.key] * KEY_STEP_S;
  }

  for (const type of STATE_EVENTS) {
    video.addEventListener(type, () => renderControls(video), { signal });
  }
  video.addEventListener("click", togglePlayback, { signal });
  playButton.addEventListener("click", togglePlayback, { signal });
  muteButton.addEventListener("click", () => (video.muted = !video.muted), { signal });
  seekBar.addEventListener("input", () => (video.currentTime = seekBar.valueAsNumber), { signal });
  seekBar.addEventListener("keydown", seekByKey, { signal });
  renderControls(video);
  toolbar.hidden = false;
  onAbort(signal, () => {
    toolbar.hidden = true;
    video.muted = true; // Autoplay requires it.
  });
}

/** @param {HTMLVideoElement} video */
function renderControls({ paused, muted, currentTime, duration }) {
  // A MediaRecorder's file has an infinite duration until it has been played to its end.
  const endTime = Number.isFinite(duration) ? duration : currentTime;
  renderButton(playButton, paused ? "Play" : "Pause", paused ? "play" : "pause");
  renderButton(muteButton, muted ? "Unmute" : "Mute", muted ? "muted" : "sound");
  seekBar.max = String(endTime);
  seekBar.valueAsNumber = currentTime;
  seekBar.ariaValueText = `${formatTime(currentTime)} of ${formatTime(endTime)}`;
  timeLabel.textContent = `${formatTime(currentTime)} / ${formatTime(endTime)}`;
}

/**
 * @param {HTMLElement} button
 * @param {string} label
 * @param {string} iconName
 */
function renderButton(button, label, iconName) {
  if (button.title === label) return;
  button.ariaLabel = button.title = label;
  button.querySelector("use")?.setAttribute("href", `#i-${iconName}`);
}

/** @param {number} seconds */
function formatTime(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
