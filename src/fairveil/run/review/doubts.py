"""The detections with the lowest scores. Each wording is kept once, at its lowest."""

from collections.abc import Sequence
from typing import NamedTuple

from fairveil.run.review.diff import Location, Quote, SegmentDiff
from fairveil.text.words import fold

DOUBTS = 50


class Doubt(NamedTuple):
    score: float
    kind: str
    quote: Quote


class Doubts:
    def __init__(self) -> None:
        self._by_wording: dict[str, Doubt] = {}
        self._ceiling = 1.0

    def add(self, segments: Sequence[SegmentDiff], place: Location) -> None:
        for field in segments:
            for span in field.spans:
                if span.score < 1 and span.score <= self._ceiling:
                    quote = field.quote(field.before, span.start, span.end, place)
                    self._offer(Doubt(float(span.score), span.kind, quote))

    def merge(self, other: "Doubts") -> None:
        for doubt in other.lowest():
            self._offer(doubt)

    def lowest(self) -> list[Doubt]:
        return sorted(self._by_wording.values())[:DOUBTS]

    def _offer(self, doubt: Doubt) -> None:
        wording = fold(doubt.quote.words)
        self._by_wording[wording] = min(doubt, self._by_wording.get(wording, doubt))
        if len(self._by_wording) > 2 * DOUBTS:
            kept = self.lowest()
            self._by_wording = {fold(doubt.quote.words): doubt for doubt in kept}
            self._ceiling = kept[-1].score
