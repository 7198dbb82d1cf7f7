"""Cut rows into the passages that a review draws from.

A passage is a whole row, or one part of a row too long to read at a sitting. Every part has its
own chance, so text at the end of a long row is as likely to be read as any other.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fairveil.run.review.diff import Location, Piece, SegmentDiff, shortened

PASSAGE_CHARACTERS = 400
# What a field's heading, and a long stretch that was removed, take of a passage.
_HEADING_CHARACTERS = 10
_REMOVED_CHARACTERS = 200
_LONGEST_WORD = 80
_BLANK_LINES = re.compile(r"\n\s*\n")


class Excerpt(NamedTuple):
    column: str
    pieces: list[Piece]


class RowPart(NamedTuple):
    """Part number ``part``, from 0, of the ``parts`` of a row."""

    draw: int
    place: Location
    part: int
    parts: int
    excerpts: list[Excerpt]

    def characters(self) -> int:
        """Return how much there is to read, with the headings and the originals."""
        pieces = [piece for excerpt in self.excerpts for piece in excerpt.pieces]
        originals = sum(len(piece.before) for piece in pieces if piece.before != piece.after)
        headings = _HEADING_CHARACTERS * (len(self.excerpts) + 4)
        return headings + originals + sum(len(piece.after) for piece in pieces)


def cut_into_passages(segments: Sequence[SegmentDiff]) -> Iterator[list[Excerpt]]:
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
                if piece.kind and len(piece.after) <= PASSAGE_CHARACTERS:
                    cut = len(piece.after)
                is_last = cut >= len(piece.after)
                before = piece.before[done : None if is_last else cut]
                shown = shortened(before, 2 * PASSAGE_CHARACTERS)
                excerpt.pieces.append(piece._replace(before=shown, after=piece.after[done:cut]))
                room -= max(cut - done, min(len(before), _REMOVED_CHARACTERS))
                if is_last:
                    break
                done = cut
    if part:
        yield part


def _end_of_word(text: str, at: int) -> int:
    ends = range(at, min(len(text), at + _LONGEST_WORD))
    return next((end for end in ends if text[end].isspace()), min(len(text), at + _LONGEST_WORD))
