"""Collect what a person should look at after a run. All of it is personal data."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from fairveil.keys import Key
from fairveil.run.review.diff import Location, Quote, SegmentDiff
from fairveil.run.review.leftovers import Leftovers
from fairveil.run.review.passages import RowPart, cut_into_passages
from fairveil.text.document import Segment
from fairveil.text.spans import Edit, Span
from fairveil.text.words import fold

DOUBTS = 12
# A minute's reading is about 200 words, of which a fifth go to the rest of the page.
_CHARACTERS_A_MINUTE = 950
_PASSAGES_A_MINUTE = 10


class Doubt(NamedTuple):
    score: float
    kind: str
    quote: Quote


class Lowest:
    """Keeps the ``size`` lowest items, and only the lowest of those with one key."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._items: dict[object, Any] = {}

    def offer(self, key: object, item: Any) -> None:
        self._items[key] = min(item, self._items.get(key, item))
        if len(self._items) > 2 * self._size:
            self._items = dict(sorted(self._items.items(), key=lambda p: p[1])[: self._size])

    def merge(self, other: "Lowest") -> None:
        for key, item in other._items.items():
            self.offer(key, item)

    def sorted(self) -> list[Any]:
        return sorted(self._items.values())[: self._size]


class Review:
    """A random sample, the least certain detections and likely leftovers, in bounded memory.

    The ``sample`` has the passages whose keyed hashes are lowest, so its first few are a random
    sample too. ``counts`` has the "passages", the "rows" with any, and "long rows" with several.
    """

    def __init__(self, key: Key, minutes: int = 15) -> None:
        self._key, self._minutes = key.derive("review"), minutes
        self.counts: Counter[str] = Counter()
        self.sample = Lowest(minutes * _PASSAGES_A_MINUTE)
        self.doubts, self.leftovers = Lowest(DOUBTS), Leftovers()

    def add(
        self,
        segments: Sequence[Segment],
        spans: Sequence[Sequence[Span]],
        edits: Sequence[Sequence[Edit]],
        *,
        row: int,
        file: str = "",
    ) -> None:
        """Take a record, with each segment's spans and edits. ``row`` counts from 0 in ``file``."""
        place = Location(file, row)
        compared = [SegmentDiff.of(*each) for each in zip(segments, spans, edits, strict=True)]
        parts = list(cut_into_passages(compared))
        self.counts.update(
            {"passages": len(parts), "rows": bool(parts), "long rows": len(parts) > 1}
        )
        for part, excerpts in enumerate(parts):
            draw = self._key.draw(f"{row}:{part}:{file}")
            self.sample.offer(draw, RowPart(draw, place, part, len(parts), excerpts))
        for diff in compared:
            for span in (span for span in diff.spans if span.score < 1):
                quote = diff.quote(diff.before, span.start, span.end, place)
                self.doubts.offer(fold(quote.words), Doubt(float(span.score), span.kind, quote))
        self.leftovers.add(compared, place)

    def to_read(self) -> list[RowPart]:
        """Return as many of the sample's first passages as can be read in the time."""
        passages, budget = self.sample.sorted(), self._minutes * _CHARACTERS_A_MINUTE
        before = accumulate(map(RowPart.characters, passages), initial=0)
        return [each for each, size in zip(passages, before, strict=False) if size < budget]

    def merge(self, other: "Review") -> None:
        """Take in a review of other rows, made with the same key."""
        self.counts.update(other.counts)
        self.sample.merge(other.sample)
        self.doubts.merge(other.doubts)
        self.leftovers.merge(other.leftovers)
