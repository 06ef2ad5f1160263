"""Irreversible redaction. `fallback_detector` adds missed text, and `pii` selects private data."""

from ..core.options import REDACTION_SENSITIVITY as SENSITIVITY
from .boxes import compute_redaction_boxes, redact_source
from .covered_text import remove_covered_text

__all__ = ["SENSITIVITY", "compute_redaction_boxes", "redact_source", "remove_covered_text"]
