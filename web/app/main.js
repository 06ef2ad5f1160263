/** The app's entry point: connects the input sources to the screens. */

import { showSkippedFiles } from "./dialogs.js";
import { getElement } from "./dom.js";
import { detectorLoader } from "./detector-loader.js";
import { isVideo, VIDEO_SKIP_REASON } from "./directory-entries.js";
import { homeScreen } from "./home.js";
import { openFilePicker, setUpFileInput } from "./file-input.js";
import { createCameraScreen } from "./live/camera-screen.js";
import { openVideo } from "./live/video-screen.js";
import { formatCount } from "./messages.js";
import { enableOfflineMode } from "./offline.js";
import { openPhotos } from "./photo/photo-screen.js";
import { navigateBack, navigateTo, startRouter } from "./router.js";

/** @param {import("./directory-entries.js").FileSelection} selection */
function openSelection({ files, skippedFiles }) {
  const videos = files.filter(({ file }) => isVideo(file));
  const photos = files.filter(({ file }) => !isVideo(file));
  if (files.length === 1 && videos.length === 1) {
    openVideo(videos[0].file, openCapture);
  } else {
    const skippedVideos = videos.map(({ name }) => ({ name, reason: VIDEO_SKIP_REASON }));
    skippedFiles = [...skippedVideos, ...skippedFiles];
  }
  if (photos.length > 0) openPhotos(photos);
  if (skippedFiles.length > 0) {
    const title = `${formatCount(skippedFiles.length, "file was", "files were")} left out`;
    showSkippedFiles(title, skippedFiles);
  }
}

/** @param {File} file a photo from the camera, or a frame from a video */
function openCapture(file) {
  openPhotos([{ file, name: file.name, isCapture: true }]);
}

detectorLoader.onReady(enableOfflineMode);
startRouter(homeScreen);
setUpFileInput(openSelection);
getElement("open-camera").addEventListener("click", () =>
  navigateTo(createCameraScreen(openCapture)),
);
getElement("add").addEventListener("click", () => openFilePicker());
getElement("back").addEventListener("click", navigateBack);
