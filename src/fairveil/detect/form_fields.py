"""Take what follows a form's label, such as "Nom :" or "Last name:", for a name."""

import re
from bisect import bisect_left
from typing import NamedTuple

import regex

from fairveil.detect.marks import Link, Marks, Usage
from fairveil.detect.vocabulary import Vocabulary
from fairveil.io.columns.labels import is_name_word, name_role
from fairveil.text.titles import PLAIN_TITLES
from fairveil.text.words import is_character

_COLON = re.compile(r"[:：](?<=[^\d:].)(?![/:])")
# Matched backwards from the colon.
_LABEL = regex.compile(r"(?r)((?:\p{L}{1,30}[ ]){0,3}([\p{L}\p{M}]{2,30}))(?:\(s\))?\s?")
_LONGEST_NAME = 5
_SCORE = 0.6


class NameLabel(NamedTuple):
    """A bare "Name:" is not ``is_sure``, since a product has one too."""

    last_word: int
    colon: int
    is_sure: bool


def find_name_labels(text: str) -> list[NameLabel]:
    labels = []
    for colon in _COLON.finditer(text) if ":" in text or "：" in text else ():
        label = _LABEL.match(text, max(0, colon.start() - 100), colon.start())
        if label and ((role := name_role(label[1])) or is_name_word(label[1])):
            labels.append(NameLabel(label.start(2), colon.start(), role is not None))
    return labels


def mark_labelled(marks: Marks, labels: list[NameLabel], known: Vocabulary) -> None:
    forms = marks.tokens.forms
    for label in labels:
        first, colon = (bisect_left(marks.tokens.starts, at) for at in label[:2])
        if not is_character(forms[first]):
            marks.spared.update(range(first, colon))
        # Keys in lower case are a program's.
        is_form = label.is_sure or not forms[first].islower()
        for at in _value(marks, colon + 1):
            if marks.folded[at] in PLAIN_TITLES:
                continue
            if not _fits(marks, at, known, is_sure=label.is_sure, is_form=is_form):
                break
            marks.add(at, _SCORE)


def _value(marks: Marks, at: int) -> list[int]:
    """Return the words from ``at`` to the end of the line, a mark or the next label."""
    words: list[int] = []
    while at < len(marks.folded) and marks.folded[at].isalpha() and len(words) < _LONGEST_NAME:
        if marks.folded[at + 1 : at + 2] == [":"]:
            break
        words.append(at)
        found = marks.neighbour(at, 1)
        # A blank parts Han words from each other, and its lack parts others from the next line.
        end = Link.SPACE if is_character(marks.folded[at]) else Link.GLUE
        if not found or found[1] in (Link.LINE_BREAK, end):
            return words
        at = found[0]
    return [] if words and is_character(marks.folded[words[0]]) else words


def _fits(marks: Marks, at: int, known: Vocabulary, *, is_sure: bool, is_form: bool) -> bool:
    word, usage = marks.folded[at], marks.usage[at]
    if len(word) == 1:
        return is_character(word)
    if not marks.tokens.forms[at][0].isupper():
        return is_form and usage < Usage.ORDINARY
    if is_form and known[word].is_usual_name:
        return is_sure or usage < Usage.FREQUENT
    return usage < (Usage.FREQUENT if is_sure else Usage.ORDINARY)
