"""Collect what a person should look at after a run. All of it is personal data."""

from collections import Counter
from collections.abc import Sequence

from fairveil.keys import Key
from fairveil.run.review.diff import Location, SegmentDiff
from fairveil.run.review.doubts import Doubts
from fairveil.run.review.leftovers import Leftovers
from fairveil.run.review.sample import Sample
from fairveil.text.document import Segment
from fairveil.text.spans import Edit, Span

__all__ = ["Review"]


class Review:
    """A random sample, the least certain detections and likely leftovers, in bounded memory."""

    def __init__(self, key: Key) -> None:
        self.rows = 0
        self.kinds: Counter[str] = Counter()
        self.sample = Sample(key.derive("review"))
        self.doubts = Doubts()
        self.leftovers = Leftovers()

    def add(
        self,
        segments: Sequence[Segment],
        spans: Sequence[Sequence[Span]],
        edits: Sequence[Sequence[Edit]],
        *,
        row: int,
        file: str = "",
    ) -> None:
        """Take a record, with each field's spans and edits. ``row`` counts from 0 in ``file``."""
        place = Location(file, row)
        compared = [SegmentDiff.of(*field) for field in zip(segments, spans, edits, strict=True)]
        self.rows += 1
        self.kinds.update(span.kind for found in spans for span in found)
        self.sample.add(compared, place)
        self.doubts.add(compared, place)
        self.leftovers.add(compared, place)

    def merge(self, other: "Review") -> None:
        """Take in a review of other rows, made with the same key."""
        self.rows += other.rows
        self.kinds.update(other.kinds)
        self.sample.merge(other.sample)
        self.doubts.merge(other.doubts)
        self.leftovers.merge(other.leftovers)
