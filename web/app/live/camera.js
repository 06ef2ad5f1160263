/** Camera access: serializes getUserMedia requests, and maps their errors to user messages. */

import { onAbort } from "../signals.js";

const PREVIEW_SIZE = { width: { ideal: 1280 }, height: { ideal: 720 } };

/** @type {Promise<unknown>} */
let lastRequest = Promise.resolve();

/**
 * Opens `deviceId`, or the rear camera if that is missing or busy. `signal` stops the stream.
 * @param {string | null} deviceId
 * @param {AbortSignal} signal
 */
export function openCamera(deviceId, signal) {
  // Requests are queued: getUserMedia cannot be canceled, and phones reject a second stream.
  const request = lastRequest.then(async () => {
    signal.throwIfAborted();
    const stream = await requestStream(deviceId);
    onAbort(signal, () => stream.getTracks().forEach((track) => track.stop()));
    signal.throwIfAborted();
    return stream;
  });
  lastRequest = request.catch(() => {});
  return request;
}

/**
 * @param {string | null} deviceId
 * @returns {Promise<MediaStream>}
 */
async function requestStream(deviceId) {
  const deviceConstraints = deviceId
    ? { deviceId: { exact: deviceId } }
    : { facingMode: { ideal: "environment" } };
  try {
    return await navigator.mediaDevices.getUserMedia({
      video: { ...PREVIEW_SIZE, ...deviceConstraints },
    });
  } catch (error) {
    if (deviceId && ["missing", "busy"].includes(classifyCameraError(error)))
      return requestStream(null);
    throw error;
  }
}

export async function listCameras() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.filter(({ kind }) => kind === "videoinput");
}

/** @param {MediaStreamTrack} track */
export function hasTorch(track) {
  return Boolean(/** @type {{ torch?: boolean }} */ (track.getCapabilities()).torch);
}

/**
 * @param {MediaStreamTrack} track
 * @param {boolean} torch
 */
export function setTorch(track, torch) {
  return track.applyConstraints({ advanced: [/** @type {MediaTrackConstraintSet} */ ({ torch })] });
}

export const CAMERA_ERRORS = {
  insecure: {
    title: "The camera needs a secure address",
    message:
      "Browsers offer the camera only over HTTPS. Start the server with “glyphspot serve --lan” and open the address that it prints.",
  },
  denied: {
    title: "Camera permission was denied",
    message: "Allow the camera for this site in the browser’s settings, then try again.",
  },
  missing: {
    title: "No camera was found",
    message: "Connect a camera and try again.",
  },
  busy: {
    title: "The camera is busy",
    message: "Another app or tab may be using it. Close that one and try again.",
  },
  ended: {
    title: "The camera stopped",
    message: "It was unplugged, or another app took it over.",
  },
};

/**
 * @param {unknown} error from `openCamera`
 * @returns {keyof typeof CAMERA_ERRORS}
 */
export function classifyCameraError(error) {
  const { name } = /** @type {Error} */ (error);
  if (!isSecureContext) return "insecure";
  if (["NotAllowedError", "SecurityError"].includes(name)) return "denied";
  // Firefox throws AbortError where other browsers throw NotReadableError:
  // https://github.com/aws/amazon-chime-sdk-js/issues/1351
  if (["NotReadableError", "AbortError"].includes(name)) return "busy";
  return "missing";
}
