"""Take what follows a form's label, such as "Nom :" or "Last name:", for a name."""

import re

from fairveil.columns.headings import name_heading
from fairveil.detect.marks import Link, Marks, Usage
from fairveil.text.titles import PLAIN_TITLES

_LABEL_END = re.compile(r"(?:name|noms?|nombre|apellidos?)(?:\(s\)| [^\n:]{1,20})?\s?:", re.I)
_BARE_LABELS = frozenset(("name", "nom", "nombre"))
_LABEL_WORDS = _BARE_LABELS | {"prenom", "prenoms", "surname", "forename", "apellidos"}
_LONGEST_LABEL = 4
_LONGEST_NAME = 5
_SCORE = 0.6


def has_name_label(text: str) -> bool:
    return ":" in text and _LABEL_END.search(text) is not None


def mark_labelled(marks: Marks) -> None:
    for colon, word in enumerate(marks.folded):
        if word != ":" or not (label := _label_before(marks, colon)):
            continue
        # "Name:" alone may be a product's, so only a word that English lacks counts there.
        if label in _BARE_LABELS or name_heading((label,)):
            _mark_value(marks, colon + 1, is_sure=label != "name")
    for at, word in enumerate(marks.folded):
        if word in _LABEL_WORDS:
            marks.plain_words.add(at)


def _label_before(marks: Marks, colon: int) -> str:
    last = colon - (4 if marks.folded[max(0, colon - 3) : colon] == ["(", "s", ")"] else 1)
    first = last + 1
    while first > max(0, last + 1 - _LONGEST_LABEL) and marks.folded[first - 1].isalpha():
        first -= 1
    return " ".join(marks.folded[first : last + 1])


def _mark_value(marks: Marks, at: int, *, is_sure: bool) -> None:
    for _ in range(_LONGEST_NAME):
        if at >= len(marks.folded) or not marks.folded[at].isalpha():
            return
        is_capitalised = marks.tokens.forms[at][0].isupper()
        is_too_usual = marks.usage[at] >= Usage.ORDINARY + (is_sure and is_capitalised)
        if marks.folded[at + 1 : at + 2] == [":"] or marks.folded[at] in _LABEL_WORDS:
            return
        if marks.folded[at] not in PLAIN_TITLES:
            if is_too_usual or len(marks.folded[at]) < 2 or not (is_sure or is_capitalised):
                return
            marks.add(at, _SCORE)
        following = marks.neighbour(at, 1)
        if not following or following[1] in (Link.LINE_BREAK, Link.GLUE):
            return
        at = following[0]
