"""Synthetic training data: scenes, pages and single glyphs, and the rendering that they share."""
