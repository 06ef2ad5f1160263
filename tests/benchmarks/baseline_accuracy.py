"""A baseline's accuracy on labeled directories, with the metrics of `glyphspot eval`.

python -m tests.benchmarks.baseline_accuracy v4|v6-small DIRECTORY...
"""

import json
import subprocess
import venv

import click

from build_scripts.paths import ROOT
from glyphspot_server import evaluation
from glyphspot_server.annotations import load_annotations
from glyphspot_server.commands.options import EXISTING_DIRECTORY

# Each baseline's packages, and a script whose `predict_lines(path)` returns (quad, text) pairs.
BASELINES = {
    "v4": (
        ["rapidocr-onnxruntime==1.4.4"],
        """
from PIL import Image, ImageOps
from rapidocr_onnxruntime import RapidOCR
ocr = RapidOCR(det_limit_type="max", width_height_ratio=-1)
def predict_lines(path):
    image = Image.open(path).convert("RGB")
    width = image.width
    image = ImageOps.contain(image, (960, 960))
    quads, scale = ocr(image, use_cls=False, use_rec=False)[0] or (), width / image.width
    return [([[x * scale, y * scale] for x, y in quad], None) for quad in quads]
""",
    ),
    "v6-small": (
        ["rapidocr", "onnxruntime"],
        """
from rapidocr import RapidOCR
ocr = RapidOCR(params={"Global.log_level": "error"})
def predict_lines(path):
    result = ocr(path)
    return zip(result.boxes.tolist(), result.txts) if getattr(result, "txts", None) else ()
""",
    ),
}
PRINT_LINES_SCRIPT = """
import json, sys
predictions = map(predict_lines, sys.argv[1:])
print(json.dumps([[{"quad": quad, "text": text} for quad, text in pairs] for pairs in predictions]))
"""


def create_baseline_environment(baseline, packages):
    """Return the interpreter of a separate venv, since the baseline's OpenCV would replace ours."""
    directory = ROOT / "build" / "baselines" / baseline
    if not directory.exists():
        venv.create(directory, with_pip=True)
    python = directory / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


@click.command()
@click.argument("baseline", type=click.Choice(list(BASELINES)))
@click.argument("directories", nargs=-1, required=True, type=EXISTING_DIRECTORY)
def main(baseline, directories):
    command = [
        create_baseline_environment(baseline, BASELINES[baseline][0]),
        "-c",
        BASELINES[baseline][1] + PRINT_LINES_SCRIPT,
    ]
    for directory in directories:
        annotations = load_annotations(directory)
        lines = json.loads(
            subprocess.check_output(command + [annotation.path for annotation in annotations])
        )
        report = evaluation.compute_detection_metrics(
            annotations, lines, evaluation.load_protocol(directory, annotations)
        )
        if any(line["text"] for image_lines in lines for line in image_lines):
            report |= evaluation.compute_recognition_metrics(annotations, lines)
        click.echo(json.dumps({"directory": str(directory), **report}))


if __name__ == "__main__":
    main()
