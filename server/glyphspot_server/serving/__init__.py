"""Serving the site over HTTP, and exporting it for a static host."""
