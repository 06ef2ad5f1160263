// Node's version of open.js. It has no ImageDecoder, so libraries decode every format.
export { openWithLibrary as openDecoder } from "./workers.js";
