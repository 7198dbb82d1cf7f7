import pytest

from fairveil.models.datasets.labelled import Labelled
from fairveil.models.detector.scoring import measure_parity, score
from fairveil.text.spans import Span


def test_a_word_counts_only_if_covered_whole():
    example = Labelled("Ada Lovelace met Paris", (Span(0, 12), Span(17, 22, "location")))
    result = score([example], [[Span(0, 8), Span(17, 18), Span(13, 16)]])
    assert (result.found, len(result.misses), len(result.false_alarms)) == (1, 1, 2)
    assert (result.recall, result.precision) == (1 / 2, 1 / 3)
    assert (result.f1, result.f2) == pytest.approx((0.4, 5 / 11))


def test_titles_and_handles_are_not_names():
    example = Labelled("Mrs Lee and @ bob_1", (Span(0, 7), Span(12, 19)))
    assert score([example], [[Span(4, 7)]]).f1 == 1
    assert len(score([example], [[Span(0, 7), Span(14, 17)]]).false_alarms) == 2


def test_parity_shows_a_detector_that_cannot_read_accents():
    examples = [Labelled("Ask Mr Bob Ray now", (Span(4, 14),))]

    def find(texts):
        assert all(text.startswith("Ask Mr ") and text.endswith(" now") for text in texts)
        return [[Span(7, len(text) - 4)] if text.isascii() else [] for text in texts]

    parity = measure_parity(examples, find)
    assert parity.by_origin["English"].share == 1
    assert parity.by_origin["English"].words == 1200
    assert parity.by_origin["French"].share < 0.7
    assert parity.origin_gap > 0.3
    assert set(parity.by_gender) == {"female", "male"}
