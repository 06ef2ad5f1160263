"""Editors and wrappers call `inspect.signature` on the package's public functions."""

import inspect

import pytest

import glyphspot


@pytest.mark.parametrize(
    ("name", "first_parameter"),
    [
        ("detect", "picture"),
        ("export", "format"),
        ("lay_out", "result"),
        ("read_text", "picture"),
        ("detect_pages", "picture"),
    ],
)
def test_public_function_signature_is_inspectable(name, first_parameter):
    assert next(iter(inspect.signature(getattr(glyphspot, name)).parameters)) == first_parameter
