"""The user-facing error of training."""

from glyphspot import GlyphspotError


class TrainingError(GlyphspotError):
    """Training cannot start or continue. The message gives the cause and the remedy."""
