"""Settle what becomes of spans that overlap. No part of either is ever left in the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from fairveil.detect.marks import Marks
from fairveil.detect.patterns.kinds import KINDS
from fairveil.records import Field
from fairveil.text.spans import Span

_LABELS = frozenset(
    """iban rib bic cb cvv cvc ssn nino nir niss avs dni dob ddn tel fax gsm sms portable mobile
    mail email courriel adresse compte carte visa amex mastercard passeport secu numero ne
    nee""".split()
)
_WORDS = re.compile(r"[^\W_](?:.*[^\W_])?[\u0300-\u036f]*", re.DOTALL)


def merge(built_in: list[Span], own: Iterable[Span]) -> list[Span]:
    """Join spans that overlap. The user's kind wins, unless it lies strictly inside another."""
    merged: list[Span] = []
    for span in sorted([*own, *built_in], key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > (last := merged[-1]).end:
            merged[-1] = replace(
                last, end=span.end, kind=span.kind if last.kind in KINDS else last.kind
            )
    return merged


def with_names(field: Field, others: list[Span], names: list[Span]) -> list[Span]:
    """Add the parts of ``names`` that lie outside the other kinds' spans."""
    if not (others and names):
        return others or names
    ends = [span.end for span in others]
    outside = [part for name in names for part in _outside(field.text, name, others, ends)]
    return sorted(others + outside)


def spared_tokens(marks: Marks, found: list[Span], allowed: list[Span]) -> set[int]:
    """Return the tokens that are no names: those of allowed values, and labels such as "IBAN:"."""
    starts = marks.tokens.starts
    spared: set[int] = set()
    for span in allowed:
        spared.update(range(bisect_left(starts, span.start), bisect_left(starts, span.end)))
    for span in found + allowed:
        first = bisect_left(starts, span.start)
        spared.update([at for at in range(max(0, first - 3), first) if marks.folded[at] in _LABELS])
    return spared


def _outside(text: str, name: Span, others: list[Span], ends: list[int]) -> Iterator[Span]:
    position, at = name.start, bisect_right(ends, name.start)
    if at == len(others) or others[at].start >= name.end:
        yield name
        return
    while position < name.end:
        stop = min(name.end, others[at].start) if at < len(others) else name.end
        if words := _WORDS.search(text, position, max(position, stop)):
            yield replace(name, start=words.start(), end=words.end())
        position, at = ends[at] if at < len(others) else name.end, at + 1
