"""Loads a directory's annotations: labels.jsonl, ICDAR, MSRA-TD500, COCO or Label Studio."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np

from glyphspot.exports import split_page_stem
from glyphspot.platforms.pillow import scan_directory

from . import coco_label_studio, icdar
from .types import (
    ImageAnnotation,
    Label,
    LabelError,
    compute_enclosing_quad,
    parse_flag,
    parse_page_number,
    parse_polygon,
    parse_quad,
    parse_transcription,
)

_JSONL_NAME = "labels.jsonl"
_GLYPHSPOT_EXPORT_SUFFIXES = (".coco.json", ".label-studio.json")
_UPLOAD_PREFIX = re.compile("^[0-9a-f]{8}-")  # Label Studio prepends it to uploaded file names


def load_annotations(directory: Path) -> list[ImageAnnotation]:
    """Return the annotations in `directory`, recursively. Unlabeled images are skipped."""
    if (directory / _JSONL_NAME).is_file():
        annotations = _load_jsonl(directory)
    else:  # Next to other labels, an export more likely holds predictions than ground truth.
        annotations = _load_label_files(directory) or _load_exports(directory)
    if not annotations:
        raise LabelError(
            f"{directory} has no labeled images. It needs a labels.jsonl, a COCO or Label Studio "
            "export, or for each image NAME a file gt_NAME.txt or NAME.txt (ICDAR) or "
            "NAME.gt (MSRA-TD500)."
        )
    return annotations


def find_unused_label_files(directory: Path, annotations: Sequence[ImageAnnotation]) -> list[Path]:
    """Return the label files that `load_annotations` matched to no image."""
    used_files = {annotation.label_file for annotation in annotations}
    if directory / _JSONL_NAME in used_files:
        return []
    label_files = _filter_label_files(scan_directory(directory).sidecars)
    return [file for file in label_files if file not in used_files]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise LabelError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise LabelError(f"{path} cannot be opened: {error.strerror}.") from error


def _load_jsonl(directory: Path) -> list[ImageAnnotation]:
    jsonl_path, seen_pages = directory / _JSONL_NAME, set[tuple[Path, int]]()

    def parse_annotation(row: str) -> ImageAnnotation:
        image_path, page, labels = _parse_jsonl_row(row)
        if (image_path, page) in seen_pages:
            raise ValueError(f"{image_path} has a row already")
        seen_pages.add((image_path, page))
        language, text = (str(json.loads(row).get(key) or "") for key in ("language", "text"))
        annotation = _build_annotation(directory / image_path, page, jsonl_path, labels)
        return replace(annotation, language=language, text=text)

    return _parse_rows(jsonl_path, parse_annotation)


def _filter_label_files(files: Sequence[Path]) -> list[Path]:
    return [file for file in files if file.suffix.lower() in (".txt", ".gt")]


def _load_label_files(directory: Path) -> list[ImageAnnotation]:
    scan = scan_directory(directory)
    images_by_stem: dict[str, list[Path]] = {}
    for path in scan.images:
        images_by_stem.setdefault(path.stem, []).append(path)

    label_file_by_page: dict[tuple[Path, int], Path] = {}
    for file in _filter_label_files(scan.sidecars):
        paths, page = _find_images_by_stem(file.stem, images_by_stem)
        paths = [path for path in paths if path.parent == file.parent] or paths
        if len(paths) > 1:
            raise LabelError(f"{file} may label {paths[0]} or {paths[1]}. Rename or move one.")
        for path in paths:
            if (other_file := label_file_by_page.setdefault((path, page), file)) != file:
                raise LabelError(f"Both {other_file} and {file} may label {path}. Remove one.")
    return [
        _build_annotation(path, page, file, _parse_label_file(file))
        for (path, page), file in sorted(label_file_by_page.items())
    ]


def _find_images_by_stem(
    stem: str, images_by_stem: Mapping[str, list[Path]]
) -> tuple[list[Path], int]:
    """Return the images that a label file's `stem` may refer to, and the page number."""
    for name, page in ((stem, None), split_page_stem(stem)):
        if paths := images_by_stem.get(name) or images_by_stem.get(name.removeprefix("gt_")):
            return paths, page or 1
    return [], 1


def _parse_label_file(file: Path) -> Sequence[Label]:
    if file.suffix.lower() == ".gt":
        return _parse_rows(file, _parse_msra_row)
    return icdar.strip_extra_columns(_parse_rows(file, icdar.parse_row))


def _load_exports(directory: Path) -> list[ImageAnnotation]:
    scan, images_by_name = scan_directory(directory), dict[str, list[Path]]()
    for path in scan.images:
        images_by_name.setdefault(normalize("NFC", path.name), []).append(path)
    annotations: dict[tuple[Path, int], ImageAnnotation] = {}
    for file in (file for file in scan.sidecars if file.suffix.lower() == ".json"):
        for reference, page, labels in _load_export_entries(file):
            path = _resolve_image_reference(reference, file, images_by_name)
            if existing := annotations.get((path, page)):
                raise LabelError(f"Both {existing.label_file} and {file} label {path}. Remove one.")
            annotations[path, page] = _build_annotation(path, page, file, labels)
    return [annotations[key] for key in sorted(annotations)]


def _load_export_entries(file: Path) -> list[coco_label_studio.ExportEntry]:
    """Return [] for a JSON file that is neither a COCO nor a Label Studio export."""
    text = read_text(file)
    try:
        content = json.loads(text)
        is_export = coco_label_studio.is_export(content)
        return coco_label_studio.parse_export(content) if is_export else []
    except json.JSONDecodeError as error:
        is_export = file.name.endswith(_GLYPHSPOT_EXPORT_SUFFIXES) or '"annotations"' in text
        if is_export or not text.strip():
            raise LabelError(f"{file} is not valid JSON: {error}.") from error
        return []
    except ValueError as error:
        raise LabelError(f"{file}: {error}.") from error


def _resolve_image_reference(
    reference: str, file: Path, images_by_name: Mapping[str, list[Path]]
) -> Path:
    """Return the image with the longest path suffix in common with `reference`, a path or URL.

    Ties go to the shallowest path.
    """
    for variant in (reference, unquote(reference)):
        # Label Studio's local files are at /data/local-files/?d=PATH.
        *directories, name = re.split(r"[/\\]|\?d=", normalize("NFC", variant))
        for candidate_name in (name, name.partition("?")[0], _UPLOAD_PREFIX.sub("", name)):
            if paths := images_by_name.get(candidate_name):
                ranks = {
                    path: (_count_common_suffix(path.parts[:-1], directories), -len(path.parts))
                    for path in paths
                }
                best_path, *ties = (path for path in paths if ranks[path] == max(ranks.values()))
                if ties:
                    raise LabelError(f"{reference} in {file} may be {best_path} or {ties[0]}.")
                return best_path
    raise LabelError(f"{file} labels {reference}, which is not among the directory's images.")


def _count_common_suffix(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _build_annotation(
    path: Path, page: int, label_file: Path, labels: Sequence[Label]
) -> ImageAnnotation:
    return ImageAnnotation(
        path,
        label_file,
        quads=np.array([label.quad for label in labels]).reshape(-1, 4, 2),
        ignored=np.array([label.ignored for label in labels], dtype=bool),
        texts=tuple(label.text for label in labels),
        polygons={i: label.polygon for i, label in enumerate(labels) if label.polygon is not None},
        page=page,
    )


def _parse_rows[Row](path: Path, parse_row: Callable[[str], Row]) -> list[Row]:
    rows = []
    # Not splitlines(), which also splits at separators that a transcription may contain.
    for line_number, row in enumerate(read_text(path).split("\n"), start=1):
        try:
            if row.strip(",; \t"):  # a spreadsheet writes a blank row as separators
                rows.append(parse_row(row.strip()))
        except ValueError as error:
            raise LabelError(f"{path}, line {line_number}: {error}: {row[:60]!r}") from error
    return rows


def _parse_jsonl_row(row: str) -> tuple[Path, int, list[Label]]:
    try:
        record = json.loads(row)
        image_path, labels = Path(record["image"]), [_parse_box(box) for box in record["boxes"]]
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
        raise ValueError('expected {"image": NAME, "boxes": [{"quad": ...}]} on one row') from error
    return image_path, parse_page_number(record), labels


def _parse_box(box: dict[str, Any]) -> Label:
    polygon = parse_polygon(box["polygon"]) if box.get("polygon") else None
    if polygon is None or "quad" in box:
        quad = parse_quad(box["quad"])
    else:
        quad = compute_enclosing_quad(polygon)
    return Label(quad, parse_flag(box, "ignore"), parse_transcription(box.get("text")), polygon)


def _parse_msra_row(row: str) -> Label:
    """Parse an axis-aligned rectangle and its rotation about its center, in radians."""
    try:
        _, difficulty, left, top, width, height, angle = map(float, row.split())
    except ValueError as error:
        raise ValueError("expected index, difficulty, x, y, width, height and angle") from error
    if difficulty not in (0, 1) or abs(angle) > 2 * math.pi:
        raise ValueError("expected a difficulty of 0 or 1, and an angle in radians")
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2, height / 2]
    cos, sin = math.cos(angle), math.sin(angle)
    quad = corners @ [[cos, sin], [-sin, cos]] + [left + width / 2, top + height / 2]
    return Label(parse_quad(quad), bool(difficulty), None)
