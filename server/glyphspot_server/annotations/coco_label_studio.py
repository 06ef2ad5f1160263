"""Parses JSON exports that label many images: COCO instances and Label Studio tasks."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import shapely

from glyphspot.arrays import FloatArray

from .types import (
    IGNORE_MARKER,
    Label,
    compute_enclosing_quad,
    parse_flag,
    parse_numbers,
    parse_page_number,
    parse_polygon,
    parse_transcription,
)


class ExportEntry(NamedTuple):
    """One page's labels. `image_reference` is a path or URL that ends like the image's path."""

    image_reference: str
    page: int
    labels: list[Label]


def is_export(content: Any) -> bool:
    if isinstance(content, list):
        return bool(content) and all(isinstance(task, dict) and "data" in task for task in content)
    return isinstance(content, dict) and {"images", "annotations"} <= content.keys()


def parse_export(content: Any) -> list[ExportEntry]:
    try:
        return _parse_label_studio(content) if isinstance(content, list) else _parse_coco(content)
    except KeyError as error:
        raise ValueError(f"an entry lacks {error}") from error
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError(f"an entry is not in COCO or Label Studio format ({error})") from error


def _parse_coco(content: dict[str, Any]) -> list[ExportEntry]:
    entries = {
        _normalize_id(image["id"]): _build_entry(image["file_name"], image, [])
        for image in content["images"]
    }
    if len(entries) < len(content["images"]):
        raise ValueError("several images have the same id")
    for annotation in content["annotations"]:
        if (entry := entries.get(_normalize_id(annotation["image_id"]))) is None:
            raise ValueError(f"no image has the id {annotation['image_id']!r}")
        fields = (annotation.get("attributes") or {}) | annotation  # CVAT stores text there
        text = fields.get("utf8_string") or fields.get("text")
        ignored = parse_flag(fields, "iscrowd") or parse_flag(fields, "ignore")
        entry.labels.append(_build_label(_parse_coco_outline(annotation), text, ignored))
    return list(entries.values())


def _normalize_id(value: Any) -> str:
    """7, 7.0 and "7" are the same id."""
    return str(value).removesuffix(".0")


def _parse_coco_outline(annotation: dict[str, Any]) -> FloatArray:
    """Fall back to `bbox` when `segmentation` is a mask or several polygons."""
    polygons = annotation.get("segmentation")
    if isinstance(polygons, list) and len(polygons) == 1:
        return parse_polygon(parse_numbers(annotation, "segmentation"))
    if (box := parse_numbers(annotation, "bbox")).shape != (4,):
        raise ValueError(f'"bbox" must be x, y, width and height, got {annotation["bbox"]!r}')
    return _build_rectangle(box[:2], box[2:], 0)


def _parse_label_studio(tasks: list[dict[str, Any]]) -> list[ExportEntry]:
    """Use predictions only if no task has an annotation: then they were edited in place."""
    key = "annotations" if any(task.get("annotations") for task in tasks) else "predictions"
    entries = []
    for task in tasks:
        submissions = [
            item for item in task.get(key) or () if not parse_flag(item, "was_cancelled")
        ]
        if submissions:
            regions = defaultdict(list)
            for result in submissions[-1]["result"]:
                regions[result.get("id")].append(result)
            labels = [label for results in regions.values() if (label := _parse_region(results))]
            data = task["data"]
            entries.append(_build_entry(data.get("image") or data["ocr"], data, labels))
    return entries


def _parse_region(results: list[dict[str, Any]]) -> Label | None:
    """Merge the shape and text results of one id. Return None without a shape, as for choices."""
    values = [result.get("value", {}) for result in results]
    text = " ".join(str(line) for value in values for line in np.ravel(value.get("text") or ()))
    for result, value in zip(results, values, strict=True):
        if "points" in value or "width" in value:
            # Coordinates are percentages of the image size.
            scale = _parse_pair(result, "original_width", "original_height") / 100
            if "points" in value:
                return _build_label(parse_polygon(parse_numbers(value, "points") * scale), text)
            corner, size = _parse_pair(value, "x", "y"), _parse_pair(value, "width", "height")
            degrees = float(parse_numbers(value, "rotation")) if value.get("rotation") else 0
            return _build_label(_build_rectangle(corner * scale, size * scale, degrees), text)
    return None


def _parse_pair(fields: dict[str, Any], x_key: str, y_key: str) -> FloatArray:
    return np.array([parse_numbers(fields, x_key), parse_numbers(fields, y_key)])


def _build_rectangle(corner: FloatArray, size: FloatArray, degrees: float) -> FloatArray:
    """Return the (4, 2) corners, rotated clockwise about the top left `corner`."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    return parse_polygon(offsets @ [[cos, sin], [-sin, cos]] + corner)


def _build_label(outline: FloatArray, text: Any, ignored: bool = False) -> Label:
    text = parse_transcription(text)
    ignored = ignored or text == IGNORE_MARKER
    text = None if ignored else text
    if len(outline) != 4:
        return Label(compute_enclosing_quad(outline), ignored, text, outline)
    # With y pointing down, shapely's counterclockwise order runs along the top edge first.
    return Label(
        outline if shapely.LinearRing(outline).is_ccw else outline[[0, 3, 2, 1]], ignored, text
    )


def _build_entry(image_reference: str, fields: dict[str, Any], labels: list[Label]) -> ExportEntry:
    return ExportEntry(str(image_reference), parse_page_number(fields), labels)
