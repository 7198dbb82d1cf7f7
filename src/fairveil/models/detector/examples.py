"""Labelled text as the tagger learns from it: tokens, each with a target for every output."""

from bisect import bisect_left, bisect_right
from math import nan
from typing import NamedTuple

import regex

from fairveil.detect.batch import Floats
from fairveil.detect.tagger.tagger import NAME_OUTPUTS
from fairveil.models.datasets.labelled import Labelled
from fairveil.models.detector.scoring import HANDLE
from fairveil.text.spans import PERSON
from fairveil.text.titles import PLAIN_TITLES
from fairveil.text.words import Tokens, fold

_EMAIL = regex.compile(r"\S+@\S+\.\w+")


class LabelledToken(NamedTuple):
    """``targets`` follow the tagger's outputs, and are NaN where the data does not tell."""

    form: str
    targets: tuple[float, ...]
    is_joined: bool = False

    @property
    def is_name(self) -> bool:
        return self.targets[0] > 0.5


Example = list[LabelledToken]


def to_example(tokens: Tokens, targets: Floats) -> Example:
    """A number or a mark teaches nothing about names."""
    is_mark = [not form[0].isalpha() for form in tokens.forms]
    targets[is_mark, :NAME_OUTPUTS] = nan
    is_joined = map(tokens.touches_previous, range(len(tokens)))
    return list(map(LabelledToken, tokens.forms, map(tuple, targets.tolist()), is_joined))


def targets_of(labelled: Labelled, tokens: Tokens, kind: str) -> list[float]:
    targets = [0.0] * len(tokens)

    def assign(start: int, end: int, target: float) -> None:
        for at in range(bisect_right(tokens.ends, start), bisect_left(tokens.starts, end)):
            is_title = kind == PERSON and fold(tokens.forms[at]) in PLAIN_TITLES
            targets[at] = 0.0 if is_title else target

    # Corpora leave the names inside e-mail addresses unlabelled; that must not be learnt.
    for match in _EMAIL.finditer(labelled.text):
        assign(*match.span(), nan)
    for span in labelled.spans:
        if span.kind == kind:
            assign(span.start, span.end, 1.0)
    for match in HANDLE.finditer(labelled.text) if kind == PERSON else ():
        assign(*match.span(), 0.0)
    return targets
