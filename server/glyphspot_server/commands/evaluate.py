"""`glyphspot eval`: scores a method on a labeled directory."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from glyphspot import Line
from glyphspot.exports import ExportedFile, build_page_stem
from glyphspot.platforms.pillow import encode_files, open_image, scan_directory
from glyphspot.platforms.pillow.detector import Detector

from ..annotations import ImageAnnotation, find_unused_label_files, load_annotations
from ..evaluation import (
    LEVELS,
    EvaluationProtocol,
    compute_detection_metrics,
    compute_recognition_metrics,
    load_protocol,
)
from ..evaluation.drawing import draw_matching
from .batch import Failure, run_batch
from .console import print_line, print_skipped_paths, print_warning
from .options import (
    EXISTING_DIRECTORY,
    OUTPUT_DIRECTORY,
    add_detection_options,
    create_detector,
    handle_user_errors,
)
from .output_names import assign_output_stems
from .output_writer import OutputWriter


@dataclass(frozen=True)
class _PagePrediction:
    """A labeled page's detected lines, its file's page count, and any visualization by name."""

    lines: list[Line]
    page_count: int
    visualizations: Mapping[str, bytes]


@add_detection_options(
    exclude=("mask", "stages", "rectangle", "page", "hide", "hide_text", "keep_text")
)
@click.command("eval")
@click.argument("directory", type=EXISTING_DIRECTORY)
@click.option(
    "--level",
    type=click.Choice(LEVELS),
    help="The labels' granularity.  [default: line for .gt, COCO and Label Studio, else word]",
)
@click.option(
    "--draw",
    "output_directory",
    type=OUTPUT_DIRECTORY,
    help="Draw true positives, misses and false positives into this directory.",
)
@click.option("--overwrite", is_flag=True, help="Replace existing files, but never an input.")
def eval_command(
    directory: Path,
    level: str | None,
    output_directory: Path | None,
    overwrite: bool,
    model_directory: Path | None,
    job_count: int | None,
    **options: Any,
) -> None:
    """Score detection on labeled images by DetEval and IoU, and with --read also recognition.

    The labels are a labels.jsonl, ICDAR text files (gt_NAME.txt or NAME.txt), MSRA-TD500
    files (NAME.gt), or a COCO or Label Studio export.
    """
    detector = create_detector(options, model_directory)
    with handle_user_errors():
        annotations = load_annotations(directory)
        protocol = load_protocol(directory, annotations)
    protocol = replace(protocol, level=level or protocol.level)
    scan = scan_directory(directory, output_directory=output_directory)
    unused_label_files = find_unused_label_files(directory, annotations)
    print_skipped_paths(scan.skipped | dict.fromkeys(unused_label_files, "no image has its name"))
    is_ignored = [flag for annotation in annotations for flag in annotation.ignored]
    if is_ignored and all(is_ignored):
        print_warning("Every label is ignored, so only false lines are counted.")

    paths = list(dict.fromkeys(annotation.path for annotation in annotations))
    input_files = assign_output_stems(paths, [directory, *paths])
    stems = {file.path: file.output_stem for file in input_files}
    writer = OutputWriter(output_directory or Path(), paths, overwrite=overwrite)
    if output_directory:
        with handle_user_errors():
            writer.prepare_directory()
    process_page = partial(
        _detect_and_draw, detector, protocol, stems if output_directory else None
    )
    lines: list[list[Line]] = []
    errors, page_counts = [], dict.fromkeys([*scan.images, *paths], 1)
    with closing(run_batch(process_page, annotations, job_count)) as outputs, handle_user_errors():
        for annotation, output in outputs:
            if isinstance(output, Failure):
                errors.append({"image": str(annotation.path), "error": output.message})
                lines.append([])
            else:
                writer.write_files(output.visualizations)
                page_counts[annotation.path] = output.page_count
                lines.append(output.lines)

    detection_metrics = compute_detection_metrics(annotations, lines, protocol)
    report = {"method": detector.options.method, **detection_metrics}
    if detector.options.read:
        report |= compute_recognition_metrics(annotations, lines)
    diagnostics = {
        "unlabelled": _count_unlabeled_pages(page_counts, annotations),
        "labels_without_picture": list(map(str, unused_label_files)),
        "errors": errors,
    }
    print_line(json.dumps(report | {key: value for key, value in diagnostics.items() if value}))
    if errors:
        raise click.ClickException(f'{len(errors)} failed and count as missed: see "errors".')


def _detect_and_draw(
    detector: Detector,
    protocol: EvaluationProtocol,
    output_stems: Mapping[Path, str] | None,
    annotation: ImageAnnotation,
) -> Iterator[_PagePrediction]:
    page = open_image(annotation.path, annotation.page)
    (result, _), visualizations = detector.detect_page(page), []
    if output_stems:
        name = f"{build_page_stem(output_stems[annotation.path], result.get('page'))}.eval.png"
        image = draw_matching(page, annotation, result["lines"], protocol)
        visualizations.append(ExportedFile(name, image))
    yield _PagePrediction(result["lines"], page.page_count, encode_files(visualizations))


def _count_unlabeled_pages(
    page_counts: Mapping[Path, int], annotations: Sequence[ImageAnnotation]
) -> int:
    pages = {(path, index + 1) for path, count in page_counts.items() for index in range(count)}
    return len(pages - {(annotation.path, annotation.page) for annotation in annotations})
