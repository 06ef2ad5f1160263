"""Incremental recognition of a stream's tracked lines."""

from itertools import chain, count, repeat

from glyphspot.video.incremental_recognition import IncrementalRecognizer
from tests.support.synthetic_images import make_line

LINES = [make_line(200, 30 * line_index, 160, 20) | {"id": line_index} for line_index in range(40)]
TEXTS = [f"line {line['id']}" for line in LINES]


def create_recognizer(frame_rate=30):
    """Each reading of the clock advances it by the time between two frames."""
    return IncrementalRecognizer(count(step=1 / frame_rate).__next__)


def recognize_by_id(batch):
    return [line | {"text": TEXTS[line["id"]], "confidence": 0.99} for line in batch]


def get_texts(lines):
    return [line.get("text") for line in lines]


def test_every_line_is_recognized_in_small_batches():
    recognizer, batch_sizes = create_recognizer(), []

    def recognize_lines(batch):
        batch_sizes.append(len(batch))
        return recognize_by_id(batch)

    frames = [recognizer.update(LINES, recognize_lines) for _ in range(60)]

    assert get_texts(frames[-1]) == TEXTS
    assert batch_sizes[0] == 15
    assert max(batch_sizes[1:]) <= 3


def test_low_frame_rate_gets_whole_budget_in_each_frame():
    recognizer = create_recognizer(frame_rate=1)

    for lines in (LINES[:12], LINES[12:24], LINES[24:36]):
        assert all(get_texts(recognizer.update(lines, recognize_by_id)))


def test_without_budget_each_line_is_recognized_in_its_first_frame_only():
    recognizer = create_recognizer()

    assert get_texts(recognizer.update(LINES, recognize_by_id, is_gradual=False)) == TEXTS
    for _ in range(10):
        assert get_texts(recognizer.update(LINES, None, is_gradual=False)) == TEXTS


def test_unread_line_reports_reason_and_recovers():
    recognizer = create_recognizer()
    unread_fields = {"text": "", "confidence": 0, "unread": "offline"}

    [line] = recognizer.update(LINES[:1], lambda batch: [batch[0] | unread_fields])
    assert line["unread"] == "offline"

    *_, [line] = (recognizer.update(LINES[:1], recognize_by_id) for _ in range(3))
    assert (line["text"], "unread" in line) == (TEXTS[0], False)


def test_lines_that_wait_for_a_download_do_not_starve_the_others():
    recognizer = create_recognizer()

    def recognize_lines(batch):
        return recognize_by_id(line for line in batch if line["id"] >= 20)

    *_, lines = (recognizer.update(LINES, recognize_lines) for _ in range(90))

    assert get_texts(lines) == [None] * 20 + TEXTS[20:]


def test_voting_corrects_text_ignores_outlier_and_follows_change():
    recognizer = create_recognizer()
    hypotheses = chain(
        [("Harbcur", 0.4), ("Harbour", 0.9), ("Harbour", 0.9), ("Hambour", 0.6)],
        [("Harbour", 0.9)],
        repeat(("Museum", 0.9)),
    )

    def recognize_lines(batch):
        text, confidence = next(hypotheses)
        return [batch[0] | {"text": text, "confidence": confidence}]

    texts = [recognizer.update(LINES[:1], recognize_lines)[0].get("text") for _ in range(250)]

    assert [*dict.fromkeys(texts)] == ["Harbcur", "Harbour", "Museum"]
