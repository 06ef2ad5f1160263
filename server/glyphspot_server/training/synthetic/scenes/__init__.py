"""Synthetic scene text: shaped text in many scripts over photos, with boxes and a glyph mask."""

from ..backgrounds import BackgroundSampler
from ..fonts import SCRIPT_LANGUAGES
from .generator import Scene, SceneConfig, SceneGenerator

__all__ = ["SCRIPT_LANGUAGES", "BackgroundSampler", "Scene", "SceneConfig", "SceneGenerator"]
