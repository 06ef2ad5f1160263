"""Annotation formats: native JSON, ICDAR, COCO and Label Studio. Each includes any text."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ..core.result import Line, Result

NamedResult = tuple[str, Result]
Outline = list[list[float]]

_PAGE_KEYS = ("page", "pages")
_JSON_KEYS = ("width", "height", "method", "lines", "suspects", "covers", "timings_ms", *_PAGE_KEYS)
_CATEGORY = "text"
_COCO_DESCRIPTION = (
    "Lines of text found by glyphspot. Sizes and coordinates are those of the upright picture: "
    "apply its EXIF orientation when you load it."
)


def to_native_json(name: str, result: Result) -> str:
    return json.dumps({"image": name, **_select_fields(result, _JSON_KEYS)}) + "\n"


def _select_fields(result: Result, keys: Sequence[str]) -> dict[str, object]:
    return {key: value for key, value in result.items() if key in keys}


def to_icdar(result: Result) -> str:
    """ICDAR 2015: one row per word, with four corners in integer pixels and then any text."""
    rows = []
    for line in result["lines"]:
        for word in line["words"] or [line]:
            fields = [str(round(value)) for corner in word["quad"] for value in corner]
            if text := " ".join(word.get("text", "").split()):
                fields.append(text)
            rows.append(",".join(fields) + "\n")
    return "".join(rows)


def to_coco(results: Sequence[NamedResult]) -> str:
    """COCO instances, with one annotation per line."""
    images, annotations = [], list[dict[str, Any]]()
    for image_id, (name, result) in enumerate(results, start=1):
        images.append(
            {
                "id": image_id,
                "file_name": name,
                "width": result["width"],
                "height": result["height"],
                **_select_fields(result, _PAGE_KEYS),
            }
        )
        for line in result["lines"]:
            ids = {"id": len(annotations) + 1, "image_id": image_id, "category_id": 1}
            annotations.append(ids | _build_coco_annotation(line))
    return json.dumps(
        {
            "info": {"description": _COCO_DESCRIPTION},
            "licenses": [],
            "categories": [{"id": 1, "name": _CATEGORY, "supercategory": _CATEGORY}],
            "images": images,
            "annotations": annotations,
        }
    )


def _get_outline(line: Line) -> Outline:
    return line.get("polygon") or line["quad"]


def _build_coco_annotation(line: Line) -> dict[str, Any]:
    outline = _get_outline(line)
    xs, ys = zip(*outline, strict=True)
    left, top = min(xs), min(ys)
    return {
        "segmentation": [[value for point in outline for value in point]],
        "bbox": [left, top, round(max(xs) - left, 1), round(max(ys) - top, 1)],
        "area": round(_compute_polygon_area(outline), 1),
        "iscrowd": 0,
        "score": line["score"],
        # COCO-Text's name for a transcription.
        **({"utf8_string": line["text"]} if "text" in line else {}),
    }


def _compute_polygon_area(outline: Outline) -> float:
    """The shoelace formula, in square pixels."""
    edges = pairwise([*outline, outline[0]])
    return abs(sum(ax * by - bx * ay for (ax, ay), (bx, by) in edges)) / 2


def to_label_studio(results: Sequence[NamedResult]) -> str:
    """Tasks with predictions, for the control names of Label Studio's OCR template."""
    tasks = []
    for name, result in results:
        prediction = {
            "model_version": f"glyphspot {result['method']}",
            "result": list(_build_label_studio_regions(result)),
        }
        task_data = {"ocr": name, **_select_fields(result, _PAGE_KEYS)}
        tasks.append({"data": task_data, "predictions": [prediction]})
    return json.dumps(tasks)


def _build_label_studio_regions(result: Result) -> Iterator[dict[str, Any]]:
    """A region is several entries with one id: its polygon, its label, and any transcription."""
    width, height = result["width"], result["height"]
    for line_number, line in enumerate(result["lines"], start=1):
        percent_points = [
            [round(100 * x / width, 4), round(100 * y / height, 4)] for x, y in _get_outline(line)
        ]
        entries: list[tuple[str, str, dict[str, Any]]] = [
            ("poly", "polygon", {}),
            ("label", "labels", {"labels": ["Text"]}),
        ]
        if "text" in line:
            entries.append(("transcription", "textarea", {"text": [line["text"]]}))
        for control_name, region_type, value in entries:
            yield {
                "id": f"line-{line_number}",
                "from_name": control_name,
                "to_name": "image",
                "type": region_type,
                "original_width": width,
                "original_height": height,
                "image_rotation": 0,
                "score": line["score"],
                "value": {"points": percent_points, "closed": True, **value},
            }
