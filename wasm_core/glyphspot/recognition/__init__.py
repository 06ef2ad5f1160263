"""Text recognition: a CTC network for each script, with routing and lexicon rescoring."""

from .model_loader import load_recognizer
from .predictor import recognize_lines

__all__ = ["load_recognizer", "recognize_lines"]
