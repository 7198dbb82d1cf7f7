"""Weigh what a model takes for an address against what the rules found there."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from fairveil.detect.resolver import outside
from fairveil.text.spans import ADDRESS, PERSON, Span

_SURE = 0.85
_HOUSE_AND_STREET = regex.compile(r"(?s)(?=.*(?<!\d)\d{1,6}(?!\d)).*\p{L}{3}")
# Where a text has capitals, the words in lower case around an address are the sentence's.
_CASED_PART = regex.compile(r"(?s)(?<!\w)[\p{Lu}\d](?:.*(?<!\w)[\p{Lu}\d])?\w*")


def whole_addresses(text: str, span: Span, proposed: list[Span]) -> Iterator[Span]:
    """A model may complete one address that the rules began. Alone, it must be sure."""
    values = sorted(other for other in proposed if other.kind not in (ADDRESS, PERSON))
    begun = [other for other in proposed if other.kind == ADDRESS]
    for part in outside(text, span, values, [value.end for value in values]):
        written = text[part.start : part.end]
        touched = sum(other.start < part.end and part.start < other.end for other in begun)
        if not touched and part.score > _SURE and _HOUSE_AND_STREET.match(written):
            yield part
        elif touched == 1:
            cased = None if written == written.lower() else _CASED_PART.search(written)
            start, end = cased.span() if cased else (0, len(written))
            yield replace(part, start=part.start + start, end=part.start + end)
