"""A page on its side is read as if it were upright."""

import pytest

import glyphspot
from tests.support.synthetic_images import draw_table

ROWS = [["Coffee", "Harbour", str(17 + 7 * row), str(93 - 9 * row)] for row in range(7)]


@pytest.mark.parametrize("angle", [90, 270])
def test_sideways_table_keeps_its_short_cells(angle):
    image = draw_table(ROWS, 18)[0].rotate(angle, expand=True)
    texts = [line["text"] for line in glyphspot.detect(image, read="auto")["lines"]]
    assert texts == [cell for row in ROWS for cell in row]
