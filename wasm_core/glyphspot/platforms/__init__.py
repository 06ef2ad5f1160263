"""Platform-specific pixel sources: `browser` under Pyodide, and `pillow` on CPython."""
