/** Captures a still image from the camera or from a video file, for the photo screen. */

import { decodePicture } from "../../glyphspot.js";
import { createElement, getContext2d, getElement, resizeCanvas } from "../dom.js";
import { showToast } from "../messages.js";
import { onAbort } from "../signals.js";

const MAX_RESOLUTION_CONSTRAINTS = { width: { ideal: 4096 }, height: { ideal: 4096 } };
const RESIZE_TIMEOUT_FRAMES = 30;

/**
 * @param {() => Promise<File>} captureImage
 * @param {(capture: File) => void} onCapture
 * @param {AbortSignal} signal
 */
export function setUpShutterButton(captureImage, onCapture, signal) {
  const shutterButton = getElement("shutter", HTMLButtonElement);
  async function handleClick() {
    shutterButton.disabled = true;
    try {
      const capture = await captureImage();
      if (!signal.aborted) onCapture(capture);
    } catch {
      if (signal.aborted) return;
      shutterButton.disabled = false;
      showToast("The still could not be taken. Try again.");
    }
  }
  shutterButton.disabled = false;
  shutterButton.addEventListener("click", handleClick, { signal });
  onAbort(signal, () => (shutterButton.disabled = true));
}

/**
 * Captures an image at the camera's maximum resolution, which is far above the preview's.
 * @param {MediaStreamTrack} track
 * @param {HTMLVideoElement} video the element that plays `track`
 */
export async function capturePhoto(track, video) {
  const stem = `Photo ${new Date().toLocaleString("sv").replaceAll(":", ".")}`;
  // Firefox and Safari before 18.4 lack ImageCapture, and in other browsers some cameras reject it.
  const photo = await takePhoto(track, video).catch(() => undefined);
  if (photo) return blobToFile(photo, stem);
  await maximizeResolution(track, video).catch(() => {}); // Fall back to the current resolution.
  return captureFrame(video, stem);
}

/**
 * Resolves to undefined if the photo's orientation differs from the preview's: it may be rotated.
 * @param {MediaStreamTrack} track
 * @param {HTMLVideoElement} video
 */
async function takePhoto(track, video) {
  const isPreviewLandscape = video.videoWidth > video.videoHeight;
  // eslint-disable-next-line compat/compat -- `capturePhoto` has a fallback.
  const imageCapture = new ImageCapture(track);
  const { imageWidth, imageHeight } = await imageCapture.getPhotoCapabilities();
  const maxSize = { imageWidth: imageWidth?.max, imageHeight: imageHeight?.max };
  const photo = await imageCapture.takePhoto(maxSize);
  const bitmap = await decodePicture(photo);
  const isPhotoLandscape = bitmap.width > bitmap.height;
  bitmap.close();
  return isPhotoLandscape === isPreviewLandscape ? photo : undefined;
}

/**
 * @param {MediaStreamTrack} track
 * @param {HTMLVideoElement} video
 */
async function maximizeResolution(track, video) {
  await track.applyConstraints(MAX_RESOLUTION_CONSTRAINTS);
  const { width = 0, height = 0 } = track.getSettings();
  for (let frameCount = 0; frameCount < RESIZE_TIMEOUT_FRAMES; frameCount += 1) {
    if (video.videoWidth * video.videoHeight >= width * height) return;
    await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  }
}

/**
 * Encodes the current frame of `video` as a JPEG file.
 * @param {HTMLVideoElement} video
 * @param {string} stem the file name without an extension
 */
export async function captureFrame(video, stem) {
  const canvas = drawCurrentFrame(video);
  const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.95));
  return blobToFile(blob, stem);
}

/** @param {HTMLVideoElement} video */
export function drawCurrentFrame(video) {
  const canvas = createElement("canvas");
  resizeCanvas(canvas, video.videoWidth, video.videoHeight);
  getContext2d(canvas).drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas;
}

/**
 * @param {Blob} blob
 * @param {string} stem
 */
function blobToFile(blob, stem) {
  const extension = blob.type === "image/png" ? "png" : "jpg";
  return new File([blob], `${stem}.${extension}`, { type: blob.type });
}
