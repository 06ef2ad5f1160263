"""Text detection: the tiling that all detectors share, and the default CNN detector."""
