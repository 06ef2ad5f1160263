/** Service worker registration for offline use, and the PWA install prompt. */

import { getElement } from "./dom.js";
import { setUpUpdates } from "./updates.js";

// Undefined on an insecure origin.
const container = /** @type {ServiceWorkerContainer | undefined} */ (navigator.serviceWorker);

/** @type {Promise<void> | undefined} */
let precachePromise;
/** @type {ServiceWorkerRegistration | undefined} */
let watchedRegistration;

/** Resolves once the service worker has precached the app, or has failed to. */
export function enableOfflineMode() {
  return (precachePromise ??= precacheApp());
}

async function precacheApp() {
  const offlineStatus = getElement("offline");
  offlineStatus.textContent = "Saving for use offline…";
  // Registration fails with a self-signed certificate. The page then works online only.
  const isCached = await registerServiceWorker().catch(() => false);
  offlineStatus.textContent = isCached ? "Ready for use offline" : "Not saved for use offline";
  if (!isCached) addEventListener("online", precacheApp, { once: true });
}

async function registerServiceWorker() {
  if (!container) return false;
  const registration = await container.register("./service-worker.js");
  if (registration !== watchedRegistration) setUpUpdates((watchedRegistration = registration));
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  if (!worker || !(await waitForActivation(worker))) return false;
  reportLoadedResources(worker);
  return verifyCache(worker);
}

/**
 * Resolves to whether the cache has every file that detection, recognition and redaction need.
 * @param {ServiceWorker} worker
 * @returns {Promise<boolean>}
 */
function verifyCache(worker) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage("verify", [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

/**
 * Resolves to whether `worker` activates, which it does once it has precached all its files.
 * @param {ServiceWorker} worker
 */
async function waitForActivation(worker) {
  while (worker.state !== "activated" && worker.state !== "redundant") {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  return worker.state === "activated";
}

/**
 * On a first visit a decoder may load before `worker` intercepts fetches, so post it those URLs.
 * @param {ServiceWorker} worker
 */
function reportLoadedResources(worker) {
  const observer = new PerformanceObserver((entries) => {
    const timings = /** @type {PerformanceResourceTiming[]} */ (entries.getEntries());
    const urls = timings.filter(({ workerStart }) => !workerStart).map(({ name }) => name);
    if (urls.length > 0) worker.postMessage({ used: urls });
  });
  observer.observe({ type: "resource", buffered: true });
}

// A controlled page has nothing left to download, so it can check for an update immediately.
if (container?.controller) enableOfflineMode();

addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault();
  const installButton = getElement("install");
  installButton.hidden = false;
  installButton.onclick = () => {
    installButton.hidden = true;
    /** @type {Event & { prompt(): void }} */ (event).prompt();
  };
});
