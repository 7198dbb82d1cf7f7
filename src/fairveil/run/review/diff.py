"""A field before and after, decoded: nobody can spot a name that is still in base64."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from fairveil.text.document import Segment
from fairveil.text.encoded import decode
from fairveil.text.spans import Edit, Span, apply_edits
from fairveil.text.words import tokenize

_LONGEST_LABEL = 120
_CONTEXT = 50


class Location(NamedTuple):
    file: str
    row: int


class Piece(NamedTuple):
    """A stretch of a segment, before and after, and the identifier that it is part of."""

    before: str
    after: str
    kind: str = ""
    found: str = ""


class Quote(NamedTuple):
    """A few words in their context."""

    place: Location
    column: str
    left: str
    words: str
    right: str


@dataclass(frozen=True, slots=True)
class SegmentDiff:
    """``spans`` lie in ``before``. The ``pieces`` add up to ``before`` and to ``after``."""

    column: str
    before: str
    after: str
    spans: list[Span]
    pieces: list[Piece]

    @classmethod
    def of(cls, field: Segment, spans: Sequence[Span], edits: Sequence[Edit]) -> "SegmentDiff":
        old = _Decoded(field.text)
        new = _Decoded(apply_edits(field.text, edits)) if edits else old
        ranges = ((span, *old.words(span)) for span in spans)
        found = [replace(span, start=start, end=end) for span, start, end in ranges if start < end]
        old_cuts, new_cuts, shift = [0], [0], 0
        for edit in edits:
            start = edit.start + shift
            was = old.range(edit.start, edit.end, floor=old_cuts[-1])
            now = new.range(start, start + len(edit.replacement), floor=new_cuts[-1])
            first, stop = (bisect_left(found, at, key=lambda span: span.start) for at in was)
            kept = _kept_inside(old.text, was, new.text, now, found[first:stop])
            old_cuts += was[0], *(cut for cut, _ in kept), was[1]
            new_cuts += now[0], *(cut for _, cut in kept), now[1]
            shift += len(edit.replacement) - (edit.end - edit.start)
        pieces = [
            _piece(old.text, *bounds, after, found)
            for bounds, after in zip(
                pairwise([*old_cuts, len(old.text)]), _cut(new.text, new_cuts), strict=True
            )
        ]
        column = shortened(field.column, _LONGEST_LABEL)
        return cls(column, old.text, new.text, found, [piece for piece in pieces if any(piece)])

    def quote(self, text: str, start: int, end: int, place: Location) -> Quote:
        """Quote ``text``, which is `before` or `after`."""
        left = "…" * (start > _CONTEXT) + text[max(0, start - _CONTEXT) : start]
        right = shortened(text[end : end + _CONTEXT + 1], _CONTEXT)
        return Quote(place, self.column, left, shortened(text[start:end], _LONGEST_LABEL), right)


def _piece(text: str, start: int, end: int, after: str, spans: Sequence[Span]) -> Piece:
    at = bisect_right(spans, start, key=lambda span: span.end)
    if text[start:end] == after or at == len(spans) or spans[at].start >= end:
        return Piece(text[start:end], after)
    return Piece(text[start:end], after, spans[at].kind, text[spans[at].start : spans[at].end])


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


class _Decoded:
    def __init__(self, source: str) -> None:
        self._view = decode(source)
        self.text = self._view.text
        self._is_source = self.text == source

    def range(self, start: int, end: int, floor: int = 0) -> tuple[int, int]:
        """Return where the source's characters from ``start`` to ``end`` stand once decoded."""
        if not self._is_source:
            places = range(len(self.text))
            start = bisect_right(places, start, key=lambda at: self._source(at).end)
            end = bisect_left(places, end, key=lambda at: self._source(at).start)
        return max(floor, start), max(floor, start, end)

    def words(self, span: Span) -> tuple[int, int]:
        """Like `range`, less the bits of neighbouring words that base64 packs in with a name."""
        start, end = self.range(span.start, span.end)
        if self._is_source:
            return start, end
        offset = max(0, start - _CONTEXT)
        tokens = tokenize(self.text[offset : end + _CONTEXT])
        first = bisect_left(tokens.starts, start - offset)
        stop = bisect_right(tokens.ends, end - offset)
        if first >= stop:
            return start, end
        return offset + tokens.starts[first], offset + tokens.ends[stop - 1]

    def _source(self, at: int) -> Span:
        return self._view.source_span(Span(at, at + 1))


def _kept_inside(
    old: str, was: tuple[int, int], new: str, now: tuple[int, int], spans: Sequence[Span]
) -> list[tuple[int, int]]:
    """Find in ``new`` both ends of each stretch that an edit kept, as pairs of old and new offset.

    One edit writes a whole encoded block anew. A missed name in it must not pass for a stand-in.
    """
    cuts: list[tuple[int, int]] = []
    bounds = [was[0], *(at for span in spans for at in (span.start, span.end)), was[1]]
    position = now[0]
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        if start < end:
            if (at := new.find(old[start:end], position, now[1])) < 0:
                break
            position = at + end - start
            cuts += (start, at), (end, position)
    return cuts


def _cut(text: str, cuts: Sequence[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]
