"""An ablation of FASText without OCR or line classifiers: lines are scored by region count."""

import numpy as np

from glyphspot.papers.fastext import Fastext
from glyphspot.papers.verification import Verifier

MIN_REGION_COUNT = 5  # per line: the best value for the printed variant on icdar2013 `train`


def score_by_region_count(octaves, clusters):
    counts = clusters.region_counts
    return np.where(counts >= MIN_REGION_COUNT, np.log(counts), -100)


class UnverifiedFastext(Fastext):
    def get_verifier(self, options):
        return Verifier(score_by_region_count, score_by_region_count)
