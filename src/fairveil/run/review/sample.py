"""A simple random sample of passages: those whose keyed hashes are lowest.

A passage is a whole row, or one part of a row too long to read at a sitting. Every part has its
own chance, so text at the end of a long row is as likely to be read as any other.
"""

import re
from bisect import insort
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fairveil.keys import Key
from fairveil.run.review.diff import Location, Piece, SegmentDiff, shortened

SAMPLE_SIZE = 200
PASSAGE_CHARACTERS = 5000
# What a field's heading, and a long stretch that was removed, take of a passage.
_HEADING_CHARACTERS = 25
_REMOVED_CHARACTERS = 200
_LONGEST_WORD = 80
_BLANK_LINES = re.compile(r"\n\s*\n")


class Excerpt(NamedTuple):
    column: str
    pieces: list[Piece]


class Passage(NamedTuple):
    """Part number ``part``, from 0, of the ``parts`` of a row."""

    draw: int
    place: Location
    part: int
    parts: int
    excerpts: list[Excerpt]


class Sample:
    """``passages`` are in random order, so the first few of them are a random sample too."""

    def __init__(self, key: Key) -> None:
        self._key = key
        self.passages: list[Passage] = []
        self.population = 0
        self.rows_with_text = 0
        self.long_rows = 0

    def add(self, segments: Sequence[SegmentDiff], place: Location) -> None:
        parts = list(_parts(segments))
        self.population += len(parts)
        self.rows_with_text += bool(parts)
        self.long_rows += len(parts) > 1
        for part, excerpts in enumerate(parts):
            draw = self._key.draw(f"{place.row}:{part}:{place.file}")
            self._offer(Passage(draw, place, part, len(parts), excerpts))

    def merge(self, other: "Sample") -> None:
        self.population += other.population
        self.rows_with_text += other.rows_with_text
        self.long_rows += other.long_rows
        for passage in other.passages:
            self._offer(passage)

    def _offer(self, passage: Passage) -> None:
        insort(self.passages, passage)
        del self.passages[SAMPLE_SIZE:]


def _parts(segments: Sequence[SegmentDiff]) -> Iterator[list[Excerpt]]:
    part: list[Excerpt] = []
    room = PASSAGE_CHARACTERS
    for field in segments:
        excerpt = Excerpt(field.column, [])
        for texts in field.pieces:
            # HTML leaves pages of blank lines, and a passage of those could never leak.
            piece = Piece(*(_BLANK_LINES.sub("\n\n", text) for text in texts))
            done = 0
            while True:
                if room <= 0:
                    yield part
                    part, excerpt, room = [], Excerpt(field.column, []), PASSAGE_CHARACTERS
                if not excerpt.pieces:
                    part.append(excerpt)
                    room -= _HEADING_CHARACTERS
                cut = _end_of_word(piece.after, done + max(1, room))
                is_last = cut >= len(piece.after)
                before = piece.before[done : None if is_last else cut]
                excerpt.pieces.append(
                    Piece(shortened(before, 2 * PASSAGE_CHARACTERS), piece.after[done:cut])
                )
                room -= max(cut - done, min(len(before), _REMOVED_CHARACTERS))
                if is_last:
                    break
                done = cut
    if part:
        yield part


def _end_of_word(text: str, at: int) -> int:
    ends = range(at, min(len(text), at + _LONGEST_WORD))
    return next((end for end in ends if text[end].isspace()), min(len(text), at + _LONGEST_WORD))
