"""Builds the C library, the WebAssembly modules, the site and the npm package."""
