"""Assigns output file stems to a batch of images, so that no two images share a file."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from glyphspot.exports import split_page_stem


@dataclass(frozen=True)
class InputFile:
    """An image file, its path relative to the batch's common root, and the stem of its exports.

    Only standard input has `content`.
    """

    path: Path
    relative_name: str
    output_stem: str
    content: bytes | None = None

    @property
    def source(self) -> Path | bytes:
        return self.path if self.content is None else self.content


def assign_output_stems(image_paths: Sequence[Path], arguments: Iterable[Path]) -> list[InputFile]:
    """Stems mirror the directory tree below `arguments`, and are unique ignoring case."""
    directories = [_normalize_path(path if path.is_dir() else path.parent) for path in arguments]
    root = Path(os.path.commonpath(directories))
    names = [_normalize_path(path).relative_to(root).as_posix() for path in image_paths]
    stems = [name.removesuffix(path.suffix) for name, path in zip(names, image_paths, strict=True)]
    stem_counts = Counter(stem.casefold() for stem in stems)
    possible_stems = {text.casefold() for text in (*stems, *names)}

    input_files, used_stems = [], set[str]()
    for path, name, stem in zip(image_paths, names, stems, strict=True):
        if stem_counts[stem.casefold()] > 1 or _is_page_stem(stem.casefold(), possible_stems):
            stem = name
        while stem.casefold() in used_stems:
            stem += "_"
        used_stems.add(stem.casefold())
        input_files.append(InputFile(path, name, stem))
    return input_files


def _is_page_stem(stem: str, document_stems: set[str]) -> bool:
    document_stem, page_number = split_page_stem(stem)
    return page_number is not None and document_stem in document_stems


def _normalize_path(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
