"""Pixel sources, and the images made from them: crops, masks, overlays and PNG files."""
