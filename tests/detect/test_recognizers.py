"""A user's recognizers, and how their spans are settled with the built-in ones."""

import re
from dataclasses import dataclass

import numpy as np
import pytest

import fairveil
from fairveil.errors import FairveilError
from fairveil.run.scanner import Scanner
from fairveil.text.document import Segment
from fairveil.text.spans import Span


@dataclass
class Matches:
    pattern: str
    kinds: tuple = ("badge",)

    def find(self, texts):
        return [
            [Span(*match.span(), self.kinds[0]) for match in re.finditer(self.pattern, text)]
            for text in texts
        ]


@dataclass
class Returns:
    result: object
    kinds: object = ("badge",)

    def find(self, texts):
        return self.result


@pytest.fixture
def found():
    def find(*texts, **options):
        finder = Scanner.of(detector="fast", **options).finder
        [spans] = finder.find([[Segment("a", t) for t in texts]])
        pairs = zip(texts, spans, strict=True)
        return [(span.kind, text[span.start : span.end]) for text, own in pairs for span in own]

    return find


def test_a_value_is_repeated_in_its_record_as_a_whole_word(found):
    badges = Matches(r"(?<=badge )B-\d+")
    texts = "My badge B-1234 broke.", "So B-1234 is void, but not B-12345."
    assert found(*texts, recognizers=[badges]) == [("badge", "B-1234")] * 2


def test_a_person_is_sought_like_the_built_in_ones(found):
    people = Matches("qzx vvorp", ("person",))
    texts = "the qzx vvorp file", "VVORP"
    assert found(*texts, recognizers=[people]) == [("person", "qzx vvorp"), ("person", "VVORP")]
    assert found(*texts, recognizers=[people], kinds="email") == [("person", "qzx vvorp")]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"B-\d+", "write to B-77@example.org", [("email", "B-77@example.org")]),
        (r"B-.*", "write to B-77@example.org", [("badge", "B-77@example.org")]),
        ("org/7", "write to bo@example.org/7", [("badge", "bo@example.org/7")]),
        ("Okafor", "Ask Maria Okafor.", [("person", "Maria"), ("badge", "Okafor")]),
        (r"B-\d|-\d+", "see B-77", [("badge", "B-7")]),
        (r" +B-7 +| $", "see  B-7 it ", [("badge", "B-7")]),
    ],
)
def test_overlaps_leave_no_part_of_either_span(found, pattern, text, expected):
    assert found(text, recognizers=[Matches(pattern)]) == expected


def test_the_allow_list_holds_for_a_recognizers_kind(found):
    spans = found("B-11 and B-22", recognizers=[Matches(r"B-\d+")], allow=["B-11"])
    assert spans == [("badge", "B-22")]


def test_places_are_found_on_request(found):
    assert found("Maria Okafor flew to New York.", kinds="person,place") == [
        ("person", "Maria Okafor"),
        ("place", "New York"),
    ]


def test_offsets_may_be_numpys():
    own = Returns([[Span(np.int64(0), np.int64(2), "badge", np.float32(0.5))]])
    [span] = fairveil.detect_text("xx", detector="fast", recognizers=[own])
    assert repr(span) == "Span(start=0, end=2, kind='badge', score=0.5)"


@pytest.mark.parametrize(
    ("recognizers", "message"),
    [
        ([Returns(None)], "one list for each text"),
        ([Returns([[], []])], "one list for each text"),
        ([Returns([Span(0, 1, "badge")])], "one list for each text"),
        ([Returns([["Okafor"]])], "returned a str"),
        ([Returns([[Span(0, 7, "badge")]])], "ends at 7 in a text of 6"),
        ([Returns([[Span(0.5, 2, "badge")]])], "no whole number"),
        ([Returns([[Span(0, 2, "Okafor")]])], "did not declare"),
        ([Returns([[Span(0, 2, "badge", float("nan"))]])], "from 0 to 1"),
        ([Returns([[]], kinds="badge")], "tuple of kinds"),
        ([Returns([[]], kinds=("a b",))], "tuple of kinds"),
        ([Returns([[]], kinds=("EMAIL",))], "unlike"),
        ([Returns], "an object with a method"),
    ],
)
def test_a_broken_contract_is_named_without_the_text(found, recognizers, message):
    with pytest.raises(FairveilError, match=message) as raised:
        found("Okafor", recognizers=recognizers)
    assert "Okafor" not in str(raised.value)
