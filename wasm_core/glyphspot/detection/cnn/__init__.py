"""The default detector, `strokes`: a proposal CNN, then a refinement CNN on rectified crops."""
