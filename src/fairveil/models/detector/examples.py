"""Labelled text as the tagger learns from it: tokens, each with a target for every output."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import regex

from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.models.datasets.labelled import Labelled
from fairveil.models.detector.scoring import HANDLE
from fairveil.text.spans import PERSON
from fairveil.text.titles import PLAIN_TITLES
from fairveil.text.words import fold, tokenize

_EMAIL = regex.compile(r"\S+@\S+\.\w+")
_ADDRESS = ENTITY_TYPES.index("address")


class LabelledToken(NamedTuple):
    """``targets`` follow the tagger's `OUTPUTS`, and are NaN where the data does not tell."""

    form: str
    targets: tuple[float, ...]

    @property
    def is_name(self) -> bool:
        return self.targets[0] > 0.5


Example = list[LabelledToken]
UNKNOWN = (nan,) * (len(ENTITY_TYPES) + 2)


def make_token(form: str, types: Sequence[float], *, well_cased: bool = True) -> LabelledToken:
    """Make a token from its `ENTITY_TYPES` probabilities.

    A number or a mark can only be part of an address.
    """
    if not form[0].isalpha():
        return LabelledToken(form, (*UNKNOWN[:_ADDRESS], types[_ADDRESS], nan, nan))
    is_upper = len(form) > 1 and form.isupper()
    casing = (float(form[0].isupper()), float(is_upper)) if well_cased else (nan, nan)
    if types[0] > 0 and fold(form) in PLAIN_TITLES:
        types = (0.0, *types[1:])
    return LabelledToken(form, (*types, *casing))


def one_hot(kind: str, known: Sequence[str] = ENTITY_TYPES) -> tuple[float, ...]:
    """Return the probabilities of a sure label, in a corpus that labels the ``known`` types."""
    return tuple(float(t == kind) if t in known else nan for t in ENTITY_TYPES)


def to_example(labelled: Labelled, known: Sequence[str], *, well_cased: bool) -> Example:
    tokens = tokenize(labelled.text)
    labels = [one_hot("", known)] * len(tokens)

    def assign(start: int, end: int, label: tuple[float, ...]) -> None:
        for at in range(bisect_right(tokens.ends, start), bisect_left(tokens.starts, end)):
            labels[at] = label

    # Corpora leave the names inside e-mail addresses unlabelled; that must not be learnt.
    for match in _EMAIL.finditer(labelled.text):
        assign(*match.span(), one_hot("", ()))
    for span in sorted(labelled.spans, key=lambda span: span.kind == PERSON):
        assign(span.start, span.end, one_hot(span.kind, known))
    for match in HANDLE.finditer(labelled.text):
        assign(*match.span(), one_hot("", (PERSON,)))
    return [
        make_token(form, label, well_cased=well_cased)
        for form, label in zip(tokens.forms, labels, strict=True)
    ]
