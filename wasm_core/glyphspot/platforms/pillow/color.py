"""Converts decoded pixels to 8-bit sRGB, which is what a browser passes to the pipeline."""

from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform


def convert_to_8_bit(image: Image.Image) -> Image.Image:
    """Rescale the 16- and 32-bit gray modes, which Pillow's conversion would clip to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    raw_values = np.asarray(image)
    values = np.nan_to_num(raw_values.astype(np.float32), copy=False, posinf=0, neginf=0)
    # 32-bit data has no standard white level, and 12-bit sensor data in 16 bits would be black.
    black_level, white_level = float(values.min()), float(values.max())
    if raw_values.itemsize == 2 and white_level >= 2**12:
        black_level, white_level = 0, 2**16 - 1
    values -= black_level
    values *= 255 / ((white_level - black_level) or 1)
    gray_image = Image.fromarray(values.round(out=values).astype(np.uint8))
    if "transparency" in image.info:
        gray_image.putalpha(Image.fromarray(raw_values != image.info["transparency"]))
    return gray_image


def convert_to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the ICC `profile` to `image`, in place where its mode allows."""
    mode = "CMYK" if image.mode == "CMYK" else Image.getmodebase(image.mode).replace("P", "RGB")
    transform = _build_srgb_transform(profile, mode) if profile else None
    if transform is None:
        return image
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    image.info.pop("transparency", None)
    if image.mode != mode:
        image = image.convert(mode)
    srgb_image = transform.apply_in_place(image) if mode == "RGB" else transform.apply(image)
    if alpha:
        srgb_image.putalpha(alpha)
    return srgb_image


@lru_cache(maxsize=8)
def _build_srgb_transform(profile: bytes, mode: str) -> ImageCmsTransform | None:
    """Return None for an identity transform and, like browsers, for an unusable profile."""
    from random import Random

    from PIL import ImageCms

    srgb_profile = ImageCms.createProfile("sRGB")
    try:
        transform = ImageCms.buildTransform(BytesIO(profile), srgb_profile, mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    # Most profiles are equivalent to sRGB, and converting a photo takes longer than detection.
    noise = Random(0).randbytes(4096 * Image.getmodebands(mode))
    sample = Image.frombytes(mode, (64, 64), noise)
    difference = np.asarray(transform.apply(sample), np.int16) - np.asarray(sample.convert("RGB"))
    return transform if np.abs(difference).max() > 1 else None
