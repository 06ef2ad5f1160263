/** Memoizes asynchronous work for as long as the object that it describes is reachable. */

/** @type {WeakMap<object, Map<string, Promise<any>>>} */
const cacheByOwner = new WeakMap();

/**
 * A rejection is evicted, so the next call retries.
 * @template T
 * @param {object} owner
 * @param {string} key
 * @param {() => Promise<T>} computeValue
 * @returns {Promise<T>}
 */
export function getOrCompute(owner, key, computeValue) {
  const cache = cacheByOwner.get(owner) ?? new Map();
  cacheByOwner.set(owner, cache);
  if (!cache.has(key)) {
    const pendingValue = computeValue();
    cache.set(key, pendingValue);
    pendingValue.catch(() => cache.delete(key));
  }
  return cache.get(key);
}

/**
 * @param {object} owner
 * @param {string} key
 */
export function evictValue(owner, key) {
  cacheByOwner.get(owner)?.delete(key);
}
