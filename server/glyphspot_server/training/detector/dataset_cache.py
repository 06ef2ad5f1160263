"""Training images, decoded once into memory-mapped shards that processes share."""

import json
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from glyphspot.arrays import UInt8Array
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.kernels.resampling import build_octaves

from ...files import write_files_atomically
from ..datasets import Example
from ..labels import Labels
from ..networks.data_parallel import create_fork_pool
from ..synthetic.fonts import find_renderable_languages
from ..synthetic.pages import open_page_generator
from ..synthetic.scenes import BackgroundSampler, SceneConfig, SceneGenerator
from ..synthetic.single_glyph import generate_single_glyph

# These dataset names are part of the random seeds of hard negative mining.
SCENES, PAGES, SINGLE_GLYPHS = "generated scenes", "generated pages", "lone marks"
IMAGE_COUNTS = {SCENES: 5500, PAGES: 1600, SINGLE_GLYPHS: 900}
# Indic and Arabic scripts are weighted above the default, since no real dataset has them.
_SCRIPT_WEIGHTS = {"latin": 36, "chinese": 14, "indic": 18, "arabic": 14, "other": 7}
SCENE_CONFIG = SceneConfig(
    script_weights={**SceneConfig().script_weights, **_SCRIPT_WEIGHTS},
    font_size_range=(10, 110),
    signage_probability=0.35,
)


@dataclass(frozen=True)
class TrainingImage:
    """`octaves` is the RGBA image pyramid, from full resolution down."""

    dataset: str
    octaves: list[UInt8Array]
    labels: Labels

    @staticmethod
    def from_pixels(dataset: str, pixels: UInt8Array, labels: Labels) -> TrainingImage:
        return TrainingImage(dataset, build_octaves(pixels), labels)

    @property
    def pixels(self) -> UInt8Array:
        return self.octaves[0]


Datasets = dict[str, list[TrainingImage]]
_scene_generator: SceneGenerator


def build_dataset_cache(examples: list[Example], directory: Path, seed: int) -> None:
    """Write the missing shards: the examples that are not held out, and synthetic images."""
    training_examples = [example for example in examples if not example.held_out]
    shards = {
        "real": (
            TrainingImage.from_pixels(example.dataset, example.load_pixels(), example.labels)
            for example in training_examples
        ),
        "scenes": generate_scenes(training_examples, iterate_seeds(SCENES, seed)),
        "pages": _generate_pages(training_examples, iterate_seeds(PAGES, seed)),
        "marks": generate_single_glyphs(iterate_seeds(SINGLE_GLYPHS, seed)),
    }
    write_dataset_cache(shards, directory)


def write_dataset_cache(shards: Mapping[str, Iterable[TrainingImage]], directory: Path) -> None:
    """Write each shard that `directory` does not have yet."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, images in shards.items():
        if not (directory / f"{name}.json").exists():
            _write_shard(directory / f"{name}.json", images)


def open_dataset_cache(directory: Path) -> Datasets:
    datasets = defaultdict(list)
    for index_path in sorted(directory.glob("*.json")):
        buffer = np.asarray(np.memmap(index_path.with_suffix(".bin"), np.uint8, "r"))
        for dataset, locations, label_data in json.loads(index_path.read_text("utf-8")):
            octaves = [
                buffer[offset : offset + np.prod(shape)].reshape(shape)
                for offset, shape in locations
            ]
            datasets[dataset].append(
                TrainingImage(dataset, octaves, _deserialize_labels(label_data))
            )
    return dict(datasets)


def iterate_seeds(dataset: str, seed: int, fraction: float = 1) -> Iterable[int]:
    first_seed, count = seed * IMAGE_COUNTS[dataset], math.ceil(fraction * IMAGE_COUNTS[dataset])
    yield from tqdm(range(first_seed, first_seed + count), dataset, leave=False, disable=None)


def generate_single_glyphs(seeds: Iterable[int]) -> Iterator[TrainingImage]:
    return (
        TrainingImage.from_pixels(SINGLE_GLYPHS, *generate_single_glyph(random.Random(seed)))
        for seed in seeds
    )


def generate_scenes(
    examples: list[Example], seeds: Iterable[int], job_count: int | None = None
) -> Iterator[TrainingImage]:
    """Generate a scene for each seed, in the scripts that have installed fonts."""
    global _scene_generator
    script_weights = {
        name: weight
        for name, weight in SCENE_CONFIG.script_weights.items()
        if find_renderable_languages(name)
    }
    _scene_generator = SceneGenerator(
        BackgroundSampler(examples), replace(SCENE_CONFIG, script_weights=script_weights)
    )
    with create_fork_pool(job_count) as pool:
        yield from pool.imap(_generate_scene, seeds, 16)


def _generate_scene(seed: int) -> TrainingImage:
    scene = _scene_generator(seed)
    return TrainingImage.from_pixels(SCENES, scene.pixels, scene.labels)


def _generate_pages(examples: list[Example], seeds: Iterable[int]) -> Iterator[TrainingImage]:
    with open_page_generator(BackgroundSampler(examples[::8])) as generator:
        yield from (
            TrainingImage.from_pixels(PAGES, page.pixels, page.labels)
            for page in map(generator, seeds)
        )


def _write_shard(index_path: Path, images: Iterable[TrainingImage]) -> None:
    records = []
    with index_path.with_suffix(".bin").open("wb") as file:
        for image in images:
            locations = []
            for octave in image.octaves:
                locations.append((file.tell(), octave.shape))
                file.write(octave.tobytes())
            records.append((image.dataset, locations, _serialize_labels(image.labels)))
    write_files_atomically({index_path: json.dumps(records).encode()})


def _serialize_labels(labels: Labels) -> list[Any]:
    tables = (boxes.table for boxes in (labels.lines, labels.words, labels.ignored))
    return [array.tolist() for array in (*tables, labels.word_line_indices)]


def _deserialize_labels(label_data: list[Any]) -> Labels:
    lines, words, ignored = (TextBoxes(np.reshape(table, (-1, 6))) for table in label_data[:3])
    return Labels(lines, words, np.array(label_data[3], np.intp), ignored)
