/**
 * Caches one release of the site for offline use, and makes its pages cross-origin isolated.
 * Each release has its own complete cache.
 */

importScripts("./release.js");

/**
 * `core` files are precached, and suffice for detection, recognition and redaction. `lazy` files
 * are cached on first use.
 * @typedef {{ id: string, core: string[], lazy: string[] }} Release
 */
const worker = /** @type {ServiceWorkerGlobalScope & { RELEASE: Release }} */ (
  /** @type {unknown} */ (self)
);
const { id } = worker.RELEASE;
const [CORE_PATHS, LAZY_PATHS] = [worker.RELEASE.core, worker.RELEASE.lazy].map((urls) =>
  urls.map(getPath),
);
const SITE_PATHS = new Set([...CORE_PATHS, ...LAZY_PATHS]);

// Caches belong to the origin, which may hold other sites, or this one under other paths.
const CACHE_PREFIX = `glyphspot ${worker.registration.scope} `;
const CACHE_NAME = CACHE_PREFIX + id;
/** A file with a content hash in its name is identical in every release that has it. */
const DIGEST_PATTERN = /[0-9a-f]{12}-(?=[^/]+$)/;
/** Compute threads need SharedArrayBuffer, which needs these. A static host sends neither. */
const ISOLATION_HEADERS = {
  "Cross-Origin-Embedder-Policy": "require-corp",
  "Cross-Origin-Opener-Policy": "same-origin",
};

worker.addEventListener("install", (event) => event.waitUntil(installRelease()));
worker.addEventListener("activate", (event) => event.waitUntil(activateRelease()));
worker.addEventListener("message", (event) => event.waitUntil(handleMessage(event)));
worker.addEventListener("fetch", (event) => {
  const path = resolveSitePath(event.request.url);
  if (path) event.respondWith(handleFetch(path, event).then(addIsolationHeaders));
  if (event.request.mode === "navigate") event.waitUntil(unregisterIfSiteRemoved());
});

async function installRelease() {
  await cacheFiles([...CORE_PATHS, ...(await listUsedLazyPaths())]);
}

async function activateRelease() {
  // The previous release may have cached more files while this one waited.
  await Promise.all(LAZY_PATHS.map(copyUnchangedFile));
  await Promise.all((await listOtherCacheNames()).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * The page sends "take over" when an update loses no unsaved work, "verify" to learn whether it
 * works offline, and `used` for the URLs that it loaded before this worker controlled it.
 * @param {ExtendableMessageEvent} event
 */
async function handleMessage({ data, ports }) {
  if (data === "take over") {
    await installRelease().finally(() => worker.skipWaiting());
  } else if (data === "verify") {
    // Any script of the origin can delete the cache, so this restores what is missing.
    const [{ status }] = await Promise.allSettled([cacheFiles(CORE_PATHS)]);
    ports[0].postMessage(status === "fulfilled");
  } else {
    await cacheFiles(data.used.flatMap((/** @type {string} */ url) => resolveSitePath(url) ?? []));
  }
}

/**
 * @param {string} path
 * @param {FetchEvent} event
 */
async function handleFetch(path, event) {
  const cachedResponse = await matchCache(path);
  if (cachedResponse) return cachedResponse;
  const response = await fetchFile(path);
  if (isFileResponse(path, response)) event.waitUntil(putInCache(path, response.clone()));
  else if (await isReleaseReplaced()) return reportReplacedRelease();
  return response;
}

/**
 * The copy also clears the `redirected` flag, which browsers reject for a navigation request.
 * @param {Response} response
 */
function addIsolationHeaders(response) {
  const copy = new Response(response.body, response);
  for (const [name, value] of Object.entries(ISOLATION_HEADERS)) copy.headers.set(name, value);
  return copy;
}

/**
 * Rejects unless every file is in the cache afterwards. A retry resumes where it failed.
 * @param {string[]} paths
 */
async function cacheFiles(paths) {
  const cachedPaths = new Set(await listCachedPaths(CACHE_NAME));
  const missingPaths = paths.filter((path) => !cachedPaths.has(path));
  await Promise.all(missingPaths.filter((path) => !isHashed(path)).map(downloadFile));
  // These are large. One at a time leaves bandwidth for what the user is waiting for.
  for (const path of missingPaths.filter(isHashed)) {
    if (!(await copyUnchangedFile(path))) await downloadFile(path);
  }
}

/** @param {string} path */
async function downloadFile(path) {
  const response = await fetchFile(path);
  if (!isFileResponse(path, response)) throw new Error(`${path} is missing from the server.`);
  await putInCache(path, response);
}

/**
 * Resolves to whether `path` is cached, after copying it from another release's cache if needed.
 * @param {string} path
 */
async function copyUnchangedFile(path) {
  if (await matchCache(path)) return true;
  const response = isHashed(path) && (await caches.match(path, { ignoreVary: true }));
  if (response) await putInCache(path, response);
  return Boolean(response);
}

/** Resolves to the lazy files of which another release has cached any version. */
async function listUsedLazyPaths() {
  const stripDigest = (/** @type {string} */ path) => path.replace(DIGEST_PATTERN, "");
  const pathLists = await Promise.all((await listOtherCacheNames()).map(listCachedPaths));
  const usedNames = new Set(pathLists.flat().map(stripDigest));
  return LAZY_PATHS.filter((path) => usedNames.has(stripDigest(path)));
}

async function isReleaseReplaced() {
  const response = await fetchFile("./release.js");
  return response.ok && !(await response.text()).includes(`"${id}"`);
}

/** The status tells the failed call why its file is missing, and the message tells every tab. */
async function reportReplacedRelease() {
  for (const client of await worker.clients.matchAll()) client.postMessage("release replaced");
  return new Response(null, { status: 410 });
}

/** Otherwise the cache would shadow the next site served at this URL, especially on localhost. */
async function unregisterIfSiteRemoved() {
  const response = await fetchFile("./release.js").catch(() => undefined);
  if (response?.status !== 404) return;
  await worker.registration.unregister();
  await caches.delete(CACHE_NAME);
}

/**
 * Returns the site path that `url` refers to, if any. Some servers strip a page's ".html".
 * @param {string} url
 */
function resolveSitePath(url) {
  const { origin, pathname } = new URL(url);
  const candidatePaths = [pathname.replace(/\/index\.html$/, "/"), `${pathname}.html`];
  return origin === location.origin
    ? candidatePaths.find((path) => SITE_PATHS.has(path))
    : undefined;
}

/** @param {string} url */
function getPath(url) {
  return new URL(url, location.href).pathname;
}

/** @param {string} path */
function isHashed(path) {
  return DIGEST_PATTERN.test(path);
}

/**
 * The HTTP cache may hold an older release's file under a name without a hash.
 * @param {string} path
 */
function fetchFile(path) {
  return fetch(path, { cache: isHashed(path) ? "default" : "no-cache" });
}

/**
 * For a missing asset, the servers of single-page apps return their index page with status 200.
 * @param {string} path
 * @param {Response} response
 */
function isFileResponse(path, { ok, headers }) {
  return ok && !(isHashed(path) && headers.get("Content-Type")?.startsWith("text/html"));
}

async function listOtherCacheNames() {
  const names = await caches.keys();
  return names.filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE_NAME);
}

/** @param {string} cacheName */
async function listCachedPaths(cacheName) {
  const requests = await (await caches.open(cacheName)).keys();
  return requests.map(({ url }) => getPath(url));
}

/** @param {string} path */
function matchCache(path) {
  return caches.match(path, { cacheName: CACHE_NAME, ignoreVary: true });
}

/**
 * @param {string} path
 * @param {Response} response
 */
async function putInCache(path, response) {
  await (await caches.open(CACHE_NAME)).put(path, response);
}
