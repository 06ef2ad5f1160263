"""Words that redaction leaves exposed, by the reference scorer. Run with -s to see the metrics."""

import pytest

from tests.support.data import DATA_DIRECTORY, requires_data, score_redaction

pytestmark = requires_data

# The maximum fraction of words exposed, and of the non-text area redacted.
MAX_FRACTIONS = {
    "tables": (0, 0.15),
    "screens": (0.002, 0.15),
    "receipts": (0.01, 0.15),
    "forms": (0.01, 0.15),
    "born-digital": (0.014, 0.15),  # the target is 0.01
    "hard-cases": (0.02, 0.25),
    "icdar2013": (0.052, 0.15),  # the target is 0.03
    "total-text": (0.07, 0.15),
}


@pytest.mark.parametrize("dataset", MAX_FRACTIONS)
def test_exposed_words_and_over_redaction_are_within_limits(dataset, tmp_path):
    report = score_redaction(DATA_DIRECTORY / dataset / "val", tmp_path)
    max_exposed_fraction, max_non_text_fraction = MAX_FRACTIONS[dataset]
    assert report["words_exposed"] <= max_exposed_fraction
    assert report["rest_covered"] <= max_non_text_fraction
