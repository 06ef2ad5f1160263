"""Reproduce both papers' experiments and write docs/how-it-works/experiments.md.

python -m tests.benchmarks.experiments DATA
"""

from pathlib import Path

import click
from tqdm import tqdm

from build_scripts.paths import ROOT
from glyphspot.papers.fastext import MARGIN, PUBLISHED_MARGIN
from glyphspot_server.training.datasets import load_examples
from glyphspot_server.training.synthetic.scenes import SceneConfig
from tests.benchmarks.experiments import characters, components, localization, stroke_area
from tests.benchmarks.experiments.markdown import get_processor_name
from tests.benchmarks.experiments.scenes import generate_held_out_scenes

REPORT_PATH = ROOT / "docs" / "how-it-works" / "experiments.md"
SCENE_COUNT = 80
SCENE_WIDTH, SCENE_HEIGHT = 800, 600
LATIN_SCENE_CONFIG = SceneConfig(
    SCENE_WIDTH,
    SCENE_HEIGHT,
    {"latin": 1},
    font_size_range=(20, 140),
    block_count_range=(3, 8),
    rotation_probability=0,
)

INTRODUCTION = f"""# Reproducing the papers' experiments

`python -m tests.benchmarks.experiments DATA` generates this page, including each claim's outcome.
`DATA` holds the labelled datasets. [papers.md](papers.md) describes the two methods.

Metrics cover both [variants](papers.md#variants): printed (as published) and tuned. A claim is
reproduced if the printed variant reaches the stated value. Timings and speed claims use the tuned
variant, in CPU time on one thread of an {get_processor_name()}.
The papers' timings come from older machines and larger images, so compare ratios.

The real datasets have no character labels, so FASText's tables and figures are reproduced on
{SCENE_COUNT} synthetic Latin scenes of {SCENE_WIDTH}×{SCENE_HEIGHT}, with held-out fonts and
backgrounds. A character is a connected component of a scene's glyph mask. In these stages the
variants differ only in the margin: {PUBLISHED_MARGIN} for printed and {MARGIN} for tuned.
"""


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--out", "output_path", type=click.Path(path_type=Path), default=REPORT_PATH)
def main(data_directory, output_path):
    examples = load_examples(data_directory)
    scenes = list(generate_held_out_scenes(examples, LATIN_SCENE_CONFIG, SCENE_COUNT))
    builders = [
        (localization.build_section, data_directory, examples),
        (characters.build_keypoints_section, scenes),
        (characters.build_regions_section, scenes),
        (characters.build_sweeps_section, scenes),
        (stroke_area.build_section, scenes),
        (components.build_section, data_directory),
    ]
    sections = [build(*args) for build, *args in tqdm(builders, unit="section", disable=None)]
    output_path.write_text("\n".join([INTRODUCTION, *sections]), encoding="utf-8")


if __name__ == "__main__":
    main()
