/** The camera screen: live detection, with a device picker, a torch toggle and a shutter button. */

import { getElement } from "../dom.js";
import { openFilePicker } from "../file-input.js";
import { clearNotice, setStatus, showNotice, showToast } from "../messages.js";
import { getPreference, setPreference } from "../preferences.js";
import { LatestTaskController, onAbort } from "../signals.js";
import {
  CAMERA_ERRORS,
  classifyCameraError,
  hasTorch,
  listCameras,
  openCamera,
  setTorch,
} from "./camera.js";
import { capturePhoto, setUpShutterButton } from "./capture.js";
import { startLiveDetection, video } from "./detection-loop.js";
import { FrameScheduler } from "./frame-scheduler.js";

/** The stored key of the last selected camera's `deviceId`. */
const CAMERA_PREFERENCE = "lens";

const cameraSelect = getElement("camera-select", HTMLSelectElement);

/**
 * @param {(capture: File) => void} onCapture
 * @returns {import("../router.js").Screen}
 */
export function createCameraScreen(onCapture) {
  return {
    sectionId: "live",
    title: "Camera",
    onEnter: (signal) => enterScreen(onCapture, signal),
  };
}

/**
 * @param {(capture: File) => void} onCapture
 * @param {AbortSignal} screenSignal
 */
function enterScreen(onCapture, screenSignal) {
  const streamController = new LatestTaskController();

  async function startCamera(requestedDeviceId = getPreference(CAMERA_PREFERENCE)) {
    const signal = streamController.startTask(screenSignal);
    clearNotice();
    setStatus("Opening the camera…");
    try {
      const stream = await openCamera(requestedDeviceId, signal);
      const [track] = stream.getVideoTracks();
      const { deviceId } = track.getSettings();
      if (requestedDeviceId === deviceId) setPreference(CAMERA_PREFERENCE, requestedDeviceId);
      else if (requestedDeviceId) showToast("That lens is not available, so another is open.");
      track.addEventListener("ended", () => showCameraError("ended"), { signal });
      await playStream(stream, signal);
      startLiveDetection(new FrameScheduler(video, signal), signal);
      setUpShutterButton(() => capturePhoto(track, video), onCapture, signal);
      setUpTorchButton(track, signal);
      await populateCameraSelect(deviceId, signal);
    } catch (error) {
      if (signal.aborted) return;
      const errorKind = classifyCameraError(error);
      showCameraError(errorKind);
      // Another device may be available.
      if (errorKind === "busy")
        populateCameraSelect(undefined, streamController.startTask(screenSignal));
    }
  }

  /** @param {keyof typeof CAMERA_ERRORS} errorKind */
  function showCameraError(errorKind) {
    streamController.abortTask();
    setStatus("The camera is off");
    showNotice(CAMERA_ERRORS[errorKind].title, CAMERA_ERRORS[errorKind].message, {
      "Take a photo instead": () => {
        showCameraError(errorKind); // The notice remains if the user cancels the picker.
        openFilePicker({ capture: true });
      },
      ...(errorKind !== "insecure" && { "Try again": () => startCamera() }),
    });
  }

  const handleVisibilityChange = () =>
    document.hidden ? streamController.abortTask() : startCamera();
  document.addEventListener("visibilitychange", handleVisibilityChange, { signal: screenSignal });
  cameraSelect.addEventListener("change", () => startCamera(cameraSelect.value), {
    signal: screenSignal,
  });
  onAbort(screenSignal, () => (getElement("camera-picker").hidden = true));
  startCamera();
}

/**
 * @param {MediaStream} stream
 * @param {AbortSignal} signal
 */
async function playStream(stream, signal) {
  video.srcObject = stream;
  onAbort(signal, () => (video.srcObject = null));
  // Mobile browsers pause the element on an incoming call or a notification.
  video.addEventListener("pause", () => video.play().catch(() => {}), { signal });
  await video.play();
  signal.throwIfAborted();
}

/**
 * @param {string | undefined} activeDeviceId
 * @param {AbortSignal} signal
 */
async function populateCameraSelect(activeDeviceId, signal) {
  const cameras = await listCameras();
  if (signal.aborted) return;
  cameraSelect.replaceChildren(
    ...cameras.map(
      ({ label, deviceId }, index) => new Option(label || `Lens ${index + 1}`, deviceId),
    ),
  );
  cameraSelect.value = activeDeviceId ?? "";
  getElement("camera-picker").hidden = cameras.length < 2;
}

/**
 * @param {MediaStreamTrack} track
 * @param {AbortSignal} signal
 */
function setUpTorchButton(track, signal) {
  const button = getElement("torch");
  async function toggleTorch() {
    const isEnabled = button.ariaPressed !== "true";
    try {
      await setTorch(track, isEnabled);
      button.ariaPressed = String(isEnabled);
    } catch {
      showToast("The torch could not be switched.");
    }
  }
  button.hidden = !hasTorch(track);
  button.addEventListener("click", toggleTorch, { signal });
  onAbort(signal, () => Object.assign(button, { hidden: true, ariaPressed: "false" }));
}
