"""Settle what the recognizers propose for a record: repeats, then overlaps, then the allow list.

No part of a proposed span is left in the text because another overlaps it.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fairveil.detect.lists import Phrases
from fairveil.kinds import priority_of
from fairveil.kinds.lists import AllowedValues
from fairveil.text.spans import PERSON, Span

_WORDS = re.compile(r"[^\W_](?:.*[^\W_])?[\u0300-\u036f]*", re.DOTALL)
_SHORTEST_REPEAT = 4


class Resolver:
    """``repeated`` has the kinds whose recognizers do not seek their finds again themselves."""

    def __init__(self, allowed: AllowedValues, repeated: Collection[str] = ()) -> None:
        self._allowed = allowed
        self._repeated = frozenset(repeated)

    def resolve(self, texts: Sequence[str], proposed: Sequence[list[Span]]) -> list[list[Span]]:
        """Return the spans to replace in each text of a record, sorted and apart."""
        if self._repeated:
            proposed = self._with_repeats(texts, proposed)
        pairs = zip(texts, proposed, strict=True)
        return [self._resolve(text, spans) if spans else spans for text, spans in pairs]

    def allowed_among(self, text: str, spans: list[Span]) -> list[Span]:
        return [span for span in spans if self._is_allowed(text, span)]

    def _is_allowed(self, text: str, span: Span) -> bool:
        """Persons are spared by their recognizer, which must not learn from them."""
        return span.kind != PERSON and self._allowed.holds(span.kind, text[span.start : span.end])

    def _resolve(self, text: str, spans: list[Span]) -> list[Span]:
        """Join the values that overlap. A name keeps what lies outside a stronger span."""
        settled: list[Span] = []
        for _, group in groupby(sorted(spans, key=_tier, reverse=True), key=_tier):
            kept = [span for span in _joined(list(group)) if not self._is_allowed(text, span)]
            if settled:
                ends = [span.end for span in settled]
                kept = sorted(settled + [p for s in kept for p in outside(text, s, settled, ends)])
            settled = kept
        return settled

    def _with_repeats(
        self, texts: Sequence[str], proposed: Sequence[list[Span]]
    ) -> Sequence[list[Span]]:
        known = {
            text[span.start : span.end]: span
            for text, spans in zip(texts, proposed, strict=True)
            for span in spans
            if span.kind in self._repeated and span.end - span.start >= _SHORTEST_REPEAT
        }
        if not known:
            return proposed
        repeats = [
            [
                replace(known[text[span.start : span.end]], start=span.start, end=span.end)
                for span in spans
                if text[span.start : span.end] in known
            ]
            for text, spans in zip(texts, Phrases(known).find(texts), strict=True)
        ]
        return [[*spans, *more] for spans, more in zip(proposed, repeats, strict=True)]


def _tier(span: Span) -> int:
    """All values share one tier. Names of persons, places and organisations each have theirs."""
    return min(priority_of(span.kind), priority_of(PERSON) + 1)


def _joined(spans: list[Span]) -> list[Span]:
    """A span that holds another gives its kind to both. Otherwise the higher priority does."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda s: (s.start, -s.end, -priority_of(s.kind), -s.score)):
        if not joined or span.start >= joined[-1].end:
            joined.append(span)
        elif span.end > (last := joined[-1]).end:
            stronger = max(last, span, key=lambda each: priority_of(each.kind))
            joined[-1] = replace(stronger, start=last.start, end=span.end)
    return joined


def outside(text: str, name: Span, others: list[Span], ends: list[int]) -> Iterator[Span]:
    """Yield the words of ``name`` that lie outside the sorted ``others``, which end at ``ends``."""
    position, at = name.start, bisect_right(ends, name.start)
    if at == len(others) or others[at].start >= name.end:
        yield name
        return
    while position < name.end:
        stop = min(name.end, others[at].start) if at < len(others) else name.end
        if words := _WORDS.search(text, position, max(position, stop)):
            yield replace(name, start=words.start(), end=words.end())
        position, at = ends[at] if at < len(others) else name.end, at + 1
