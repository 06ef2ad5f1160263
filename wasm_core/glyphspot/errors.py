"""User-facing errors. Each message names the cause and, where there is one, the remedy."""


class GlyphspotError(ValueError):
    """Base class of the errors that invalid input raises."""


class PictureError(GlyphspotError):
    """An image cannot be opened or decoded."""


class OptionError(GlyphspotError):
    """An option is unknown or out of range."""


class ModelError(GlyphspotError):
    """A model file is missing, corrupt or incompatible."""


class DownloadError(ModelError):
    """The browser could not download the asset `asset_name`. `reason` is fit to show to users."""

    def __init__(self, asset_name: str, reason: str) -> None:
        super().__init__(f"{asset_name}: {reason}")
        self.asset_name, self.reason = asset_name, reason
