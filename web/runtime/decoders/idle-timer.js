/** How long an unused decoder stays open, since the next page is usually requested immediately. */
const IDLE_TIMEOUT_MS = 5000;

/** @param {() => void} close */
export function startIdleTimer(close) {
  const timer = setTimeout(close, IDLE_TIMEOUT_MS);
  /** @type {{unref?: Function}} */ (timer).unref?.(); // Lets Node exit.
  return timer;
}
