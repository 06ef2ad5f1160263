/** Walks dropped files and directories, and splits them into supported and skipped files. */

/**
 * @typedef {{ file: File, name: string }} InputFile `name` is a relative path within a directory
 * @typedef {{ name: string, reason: string }} SkippedFile
 * @typedef {{ files: InputFile[], skippedFiles: SkippedFile[] }} FileSelection
 */

/** Matches the extension, since operating systems differ in the media types that they report. */
const IMAGE_NAME_PATTERN = /\.(jpe?g|jfif|a?png|webp|avif|hei[cf]|tiff?|gif|bmp|pdf)$/i;

export const VIDEO_SKIP_REASON = "A video. Open it on its own.";

/** Some systems report no video type for these. */
const VIDEO_NAME_PATTERN = /\.(mp4|m4v|mov|webm|mkv|ogv|avi|wmv|flv|mpe?g|3gp|m2ts|mts|ts)$/i;

/** @param {File} file */
export const isVideo = ({ type, name }) =>
  type.startsWith("video/") || VIDEO_NAME_PATTERN.test(name);

/**
 * @param {DataTransfer} dataTransfer readable only while its event is being dispatched
 * @returns {Promise<FileSelection>}
 */
export async function collectFiles(dataTransfer) {
  const droppedItems = [...dataTransfer.items]
    .filter(({ kind }) => kind === "file")
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  /** @type {FileSelection} */
  const selection = { files: [], skippedFiles: [] };
  for (const { entry, file } of droppedItems) {
    if (entry?.isDirectory) await collectEntry(entry, selection);
    else if (file) selection.files.push({ file, name: file.name });
  }
  return selection;
}

/**
 * Appends `entry` to `selection`, recursively if it is a directory.
 * @param {FileSystemEntry} entry
 * @param {FileSelection} selection
 */
async function collectEntry(entry, selection) {
  const name = entry.fullPath.slice(1);
  /** @param {string} reason */
  const skipEntry = (reason) => selection.skippedFiles.push({ name, reason });
  try {
    if (entry.isDirectory) {
      const children = await listDirectory(/** @type {FileSystemDirectoryEntry} */ (entry));
      if (children.length === 0) skipEntry("An empty folder.");
      for (const child of children) await collectEntry(child, selection);
    } else {
      const file = await getFile(/** @type {FileSystemFileEntry} */ (entry));
      if (IMAGE_NAME_PATTERN.test(name)) selection.files.push({ file, name });
      else skipEntry(isVideo(file) ? VIDEO_SKIP_REASON : "Not in a format that can be searched.");
    }
  } catch {
    skipEntry("The browser was not allowed to read it.");
  }
}

/**
 * Returns the entries of `directory` in natural sort order, without dotfiles.
 * @param {FileSystemDirectoryEntry} directory
 */
async function listDirectory(directory) {
  const reader = directory.createReader();
  /** @type {() => Promise<FileSystemEntry[]>} */
  const readBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const children = [];
  for (let batch = await readBatch(); batch.length > 0; batch = await readBatch()) {
    children.push(...batch.filter(({ name }) => !name.startsWith(".")));
  }
  return children.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

/**
 * @param {FileSystemFileEntry} entry
 * @returns {Promise<File>}
 */
function getFile(entry) {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}
