"""A labelled text as the recipe uses it, and the ways to cut and join such texts."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.entity_types import ENTITY_TYPES, IDENTIFIER, IDENTIFIER_TYPES
from fairveil.text.titles import PLAIN_TITLES
from fairveil.text.words import Tokens, fold

PERSON, PLACE, ORGANISATION, OTHER, ADDRESS = TYPES = ENTITY_TYPES[:5]
# Labels for a stretch of which little is known: nothing, that it is no name, or that it is a date
# or a year that may be someone's birth.
UNKNOWN, NUMBER, ANY_DATE, ANY_YEAR = "unknown", "number", "a date", "a year"
ANY_AGE, HANDLE = "an age", "handle"

_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[a-zA-Z][\w-]+)+")
_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])\s+(?=[^a-zа-я])|\n\s*|(?<=。)")


def _target(yes: Iterable[str] = (), unknown: Iterable[str] = ()) -> NDArray[np.float32]:
    values = dict.fromkeys(unknown, np.nan) | dict.fromkeys(yes, 1)
    return np.array([values.get(kind, 0) for kind in ENTITY_TYPES], np.float32)


_TARGETS = {
    **{kind: _target([kind]) for kind in ENTITY_TYPES},
    **{kind: _target([kind, IDENTIFIER]) for kind in IDENTIFIER_TYPES},
    **{kind: _target([kind, IDENTIFIER], [PERSON]) for kind in ("username", "email", "secret")},
    ADDRESS: _target([ADDRESS, IDENTIFIER], [PLACE]),
    IDENTIFIER: _target([IDENTIFIER], IDENTIFIER_TYPES),
    "birth_date": _target(["birth_date", IDENTIFIER], ["date"]),
    "hospital": _target(["hospital", ORGANISATION], [PLACE]),
    UNKNOWN: _target(unknown=ENTITY_TYPES),
    NUMBER: _target(unknown=[IDENTIFIER, *IDENTIFIER_TYPES, "date", "age"]),
    ANY_DATE: _target(["date"], [IDENTIFIER, "birth_date"]),
    ANY_YEAR: _target(unknown=[IDENTIFIER, "birth_date", "date"]),
    HANDLE: _target(unknown=[*TYPES[1:], IDENTIFIER, "username"]),
    ANY_AGE: _target(unknown=["age"]),
}


class Entity(NamedTuple):
    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Sample:
    """``known`` are the types that the corpus labels: the others take no part in the loss.

    With none, nothing at all is known of the text.
    """

    text: str
    entities: tuple[Entity, ...]
    language: str
    known: tuple[str, ...] = TYPES
    is_cased: bool = True

    def cut(self, start: int, end: int) -> "Sample":
        inside = [
            Entity(max(a, start) - start, min(b, end) - start, label)
            for a, b, label in self.entities
            if a < end and b > start
        ]
        return replace(self, text=self.text[start:end], entities=tuple(inside))

    def parts(self) -> Iterator[tuple[str, str]]:
        """Yield the whole text as stretches, each with its label or with none."""
        at = 0
        for start, end, label in sorted(self.entities):
            if start >= at:
                yield self.text[at:start], ""
                yield self.text[start:end], label
                at = end
        yield self.text[at:], ""

    def with_parts(self, parts: Iterable[tuple[str, str]]) -> "Sample":
        text, entities = "", []
        for part, label in parts:
            if label and part:
                entities.append(Entity(len(text), len(text) + len(part), label))
            text += part
        return replace(self, text=text, entities=tuple(entities))

    def sentences(self, shortest: int = 40) -> Iterator["Sample"]:
        """Cut at sentence and line ends outside entities, into ``shortest`` characters or more."""
        start = 0
        for match in _SENTENCE_END.finditer(self.text):
            at = match.start()
            if at - start >= shortest and not any(a < at < b for a, b, _ in self.entities):
                yield self.cut(start, at)
                start = match.end()
        if self.text[start:].strip():
            yield self.cut(start, len(self.text))

    def targets(self, tokens: Tokens) -> NDArray[np.float32]:
        """Return an array of shape (tokens, `ENTITY_TYPES`), with NaN where nothing is known."""
        unknown = [kind for kind in TYPES if kind not in self.known]
        unknown += ENTITY_TYPES * (not self.known)
        unknown += ["hospital"] * (ORGANISATION in unknown)
        targets = np.tile(_target(unknown=unknown), (len(tokens), 1))
        for start, end, label in sorted(self.entities, key=lambda entity: entity.label == PERSON):
            rows = targets[bisect_right(tokens.ends, start) : bisect_left(tokens.starts, end)]
            rows[:] = _TARGETS[label]
            if label == PLACE and ADDRESS not in self.known:
                rows[:] = _target([PLACE], [ADDRESS, IDENTIFIER])
        for match in _EMAIL.finditer(self.text) if "@" in self.text else ():
            first, stop = bisect_right(tokens.ends, match.start()), match.end()
            rows = targets[first : bisect_left(tokens.starts, stop)]
            # Corpora leave the names inside e-mail addresses unlabelled; that must not be learnt.
            rows[:, 1:] = _TARGETS["email"][1:]
            rows[rows[:, 0] == 0, 0] = np.nan
        for at in np.flatnonzero(targets[:, 0] == 1):
            if fold(tokens.forms[at]) in PLAIN_TITLES:
                targets[at, 0] = 0
        return targets
