import pytest

from glyphspot import OptionError, Options


@pytest.mark.parametrize(
    ("raw_options", "message"),
    [
        ({"sensitivty": 1}, "Unknown option 'sensitivty'. Use method, sensitivity"),
        ({"method": "mser"}, "method must be one of strokes, fastext, fastroke"),
        ({"sensitivity": float("nan")}, "sensitivity must be a number from 0 to 1"),
        ({"sensitivity": "high"}, "sensitivity must be a number"),
        ({"margin": 2.5}, "margin must be an integer"),
        ({"circle_size": 12.0}, "circle_size must be one of 12, 16"),
        ({"mask": "no"}, "mask must be true or false"),
        ({"rectangle": [0, 0, 5]}, "rectangle must be x, y"),
        ({"rectangle": [0, 0, 5, 0]}, "rectangle must be x, y"),
    ],
)
def test_error_names_invalid_option_and_constraint(raw_options, message):
    with pytest.raises(OptionError, match=message):
        Options.parse(raw_options)


def test_none_selects_default():
    assert Options.parse({"method": None, "margin": 20}) == Options(margin=20)
