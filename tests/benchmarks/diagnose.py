"""Attribute each label that `strokes` misses to a stage, on the `train` splits' held-out fold."""

from collections import Counter
from pathlib import Path

import click
import numpy as np

import glyphspot
from glyphspot.arrays import FloatArray
from glyphspot.core.result import get_quads
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.platforms.pillow import encode_png, open_image
from glyphspot_server import evaluation
from glyphspot_server.annotations import load_annotations
from glyphspot_server.evaluation.drawing import draw_matching
from glyphspot_server.evaluation.matching import measure_overlap
from glyphspot_server.training.datasets import load_examples

_WORST_IMAGE_COUNT = 6


def find_failing_stage(
    label: FloatArray, result: glyphspot.Result, accepted_lines: list[glyphspot.Line]
) -> str:
    """Return the stage after the last one whose output overlaps the missed (4, 2) `label`."""
    stage_items = {stage["name"]: np.array(stage["items"], float) for stage in result["stages"]}
    x, y, radius = stage_items["cells"].reshape(-1, 3).T
    stage_outputs = (
        ("box edges or word gaps", get_quads(accepted_lines), 0.5),
        ("score", get_quads(result["lines"]), 0.5),
        ("NMS", stage_items.get("inspection", np.empty(0)), 0.5),
        ("refinement network", stage_items["candidates"], 0.4),
        ("grouping", TextBoxes.from_columns(x, y, 2.5 * radius, 2.5 * radius).to_quads(), 0.1),
    )
    for stage, quads, min_area_recall in stage_outputs:
        overlap = measure_overlap(label[None], quads.reshape(-1, 4, 2))
        if overlap.area_recall.sum() > min_area_recall:
            return stage
    return "proposal network"


@click.command(help=__doc__)
@click.argument("data_directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--models", "model_directory", type=Path, help="A directory of custom model files.")
@click.option(
    "--draw", "output_directory", type=Path, help="Draw each dataset's worst images here."
)
def main(data_directory: Path, model_directory: Path | None, output_directory: Path | None) -> None:
    held_out_paths = {example.path for example in load_examples(data_directory) if example.held_out}
    for directory in sorted({path.parent for path in held_out_paths}):
        all_annotations = load_annotations(directory)
        protocol = evaluation.load_protocol(directory, all_annotations)
        annotations = [
            annotation for annotation in all_annotations if annotation.path in held_out_paths
        ]
        miss_counts: Counter[str] = Counter()
        detected_lines, error_counts = [], []
        for annotation in annotations:
            result = glyphspot.detect(
                annotation.path, models=model_directory, sensitivity=1, stages=True
            )
            lines = [line for line in result["lines"] if line["score"] >= 0.5]
            matching = evaluation.match_image(annotation, lines, protocol)[protocol.matcher]
            missed_quads = annotation.quads[matching.label_credit == 0]
            miss_counts.update(find_failing_stage(label, result, lines) for label in missed_quads)
            error_counts.append(len(missed_quads) + (matching.detection_credit == 0).sum())
            detected_lines.append(lines)
        dataset_name = directory.parent.name
        metrics = evaluation.compute_detection_metrics(annotations, detected_lines, protocol)
        click.echo(f"{dataset_name}: {metrics}")
        click.echo(f"  missed at: {dict(miss_counts.most_common())}")
        if output_directory:
            output_directory.mkdir(parents=True, exist_ok=True)
            for rank, index in enumerate(np.argsort(error_counts)[::-1][:_WORST_IMAGE_COUNT]):
                annotation, lines = annotations[index], detected_lines[index]
                image = draw_matching(open_image(annotation.path), annotation, lines, protocol)
                (output_directory / f"{dataset_name}-{rank}.png").write_bytes(encode_png(image))


if __name__ == "__main__":
    main()
