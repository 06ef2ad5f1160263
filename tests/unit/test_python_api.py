"""`read_text` and `detect_pages`, and the kinds of input that every call accepts."""

import io
import os
import threading

import numpy as np
import pytest
from PIL import GifImagePlugin, Image

import glyphspot
from tests.e2e.api_fixtures import encode_image
from tests.support.files import SIGN_IMAGE, encode_multipage, make_valid_files
from tests.support.pdfs import make_pdf

PDF = make_pdf([["First page"], ["Second page"]])
PDF_TEXT = "First page\n\nSecond page\n"


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, io.BytesIO])
def test_every_call_accepts_content(wrap):
    picture = wrap(PDF)
    results = [*glyphspot.detect_pages(picture, read="auto")]

    assert glyphspot.read_text(picture) == PDF_TEXT
    assert [(result["page"], result["pages"]) for result in results] == [(1, 2), (2, 2)]
    assert glyphspot.detect(picture, read="auto", page=2)["lines"] == results[1]["lines"]
    assert glyphspot.export("text", picture, results) == {"picture.text.txt": PDF_TEXT.encode()}
    assert [*glyphspot.export("pdf", picture, iter(results))] == ["picture.ocr.pdf"]


def test_content_of_every_file_format_is_accepted():
    for content in make_valid_files().values():
        assert glyphspot.detect(content)["width"] == SIGN_IMAGE.width


def test_file_object_names_exports_and_stays_open(tmp_path):
    SIGN_IMAGE.save(tmp_path / "sign.png")
    with (tmp_path / "sign.png").open("rb") as file:
        assert [*glyphspot.export("boxes", file, glyphspot.detect(file))] == ["sign.boxes.png"]
        assert not file.closed
    with pytest.raises(glyphspot.PictureError, match="closed file"):
        glyphspot.detect(file)


def test_unseekable_file_object_is_accepted():
    def write_content():
        with os.fdopen(write_descriptor, "wb") as pipe:
            pipe.write(encode_image(SIGN_IMAGE))

    read_descriptor, write_descriptor = os.pipe()
    (writer := threading.Thread(target=write_content)).start()
    with os.fdopen(read_descriptor, "rb") as pipe:
        assert glyphspot.detect(pipe)["lines"] == glyphspot.detect(SIGN_IMAGE)["lines"]
    writer.join()


@pytest.mark.parametrize("picture", [SIGN_IMAGE, np.asarray(SIGN_IMAGE)], ids=["pillow", "array"])
def test_decoded_image_is_one_page(picture):
    assert ["page" in result for result in glyphspot.detect_pages(picture)] == [False]
    assert glyphspot.read_text(picture).split() == ["Harbour", "Road", "Museum", "250"]


def test_page_option_selects_one_page():
    assert glyphspot.read_text(PDF, page=2) == "Second page\n"
    assert [result["page"] for result in glyphspot.detect_pages(PDF, page=2)] == [2]


def test_detect_pages_rejects_invalid_option_before_iteration():
    with pytest.raises(glyphspot.OptionError, match="sensitivity"):
        glyphspot.detect_pages(PDF, sensitivity=2)


def test_detect_pages_decodes_each_frame_once(monkeypatch):
    def count_frame(image):
        decoded_frames.append(image.tell())
        prepare_load(image)

    frames = [Image.new("L", (32, 32), 8 * index) for index in range(30)]
    content, decoded_frames = encode_multipage(frames, "GIF"), []
    prepare_load = GifImagePlugin.GifImageFile.load_prepare
    monkeypatch.setattr(GifImagePlugin.GifImageFile, "load_prepare", count_frame)

    assert len([*glyphspot.detect_pages(content)]) == 30
    assert decoded_frames == [*range(30)]
