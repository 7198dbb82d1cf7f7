"""The swap lexicon: each gendered word with its counterpart."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from fairveil.text.inflection import plural


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """All in lower case. nouns.txt explains its sections."""

    counterparts: dict[str, str] = field(default_factory=dict)
    as_title: dict[str, str] = field(default_factory=dict)
    titles: set[str] = field(default_factory=set)
    plurals: set[str] = field(default_factory=set)
    idioms: set[str] = field(default_factory=set)
    female: set[str] = field(default_factory=set)
    male: set[str] = field(default_factory=set)


@cache
def vocabulary() -> Vocabulary:
    known = Vocabulary()
    listing = Path(__file__).with_name("nouns.txt").read_text("utf-8")
    _, *sections = re.split(r"^\[(.*)\]$", re.sub(r"(?m)^#.*", "", listing), flags=re.MULTILINE)
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        for line in filter(None, body.splitlines()):
            if heading == "idioms":
                known.idioms.update((line, plural(line)))
                continue
            one, sign, other = line.split()
            _enter(known, heading, one, other)
            if sign == "=":
                _enter(known, heading, other, one)
                known.male.update((one, plural(one)))
                known.female.update((other, plural(other)))
    return known


def _enter(known: Vocabulary, heading: str, word: str, counterpart: str) -> None:
    table = known.as_title if heading.startswith("as title") else known.counterparts
    table[word] = counterpart
    if not heading.startswith("nowhere"):
        known.titles.add(word)
    if not heading.endswith("uncountable"):
        table[plural(word)] = plural(counterpart)
        known.plurals.add(plural(word))
