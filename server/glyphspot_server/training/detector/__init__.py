"""Training the `strokes` detector: its proposal and refinement networks, and its score."""
