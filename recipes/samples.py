"""A labelled text as both recipes use it, and the ways to cut and join such texts."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.text.titles import PLAIN_TITLES
from fairveil.text.words import Tokens, fold

PERSON, PLACE, ORGANISATION, OTHER, ADDRESS = TYPES = ENTITY_TYPES
# Two more labels for a stretch: nothing is known of it, or only that it is no person.
UNKNOWN, NO_PERSON = "unknown", "no person"

_EMAIL = re.compile(r"\S+@\S+\.\w+")
_HANDLE = re.compile(r"(?<!\w)@ ?\w+")
_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])\s+(?=[^a-zа-я])|\n\s*|(?<=。)")


class Entity(NamedTuple):
    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Sample:
    """``known`` are the types that the corpus labels: the others take no part in the loss."""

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
        """Return an array of shape (tokens, `TYPES`), with NaN where the corpus does not tell."""
        blank = np.array([0 if kind in self.known else np.nan for kind in TYPES], np.float32)
        targets = np.tile(blank, (len(tokens), 1))
        # Corpora leave the names inside e-mail addresses unlabelled; that must not be learnt.
        stretches = [(*match.span(), UNKNOWN) for match in _EMAIL.finditer(self.text)]
        stretches += sorted(self.entities, key=lambda entity: entity.label == PERSON)
        stretches += [(*match.span(), NO_PERSON) for match in _HANDLE.finditer(self.text)]
        for start, end, label in stretches:
            rows = targets[bisect_right(tokens.ends, start) : bisect_left(tokens.starts, end)]
            if label in TYPES:
                rows[:] = [kind == label for kind in TYPES]
            else:
                rows[:] = np.nan
            if label == NO_PERSON:
                rows[:, 0] = 0
            if label == ADDRESS:
                rows[:, TYPES.index(PLACE)] = np.nan
            if label == PLACE and ADDRESS not in self.known:
                rows[:, TYPES.index(ADDRESS)] = np.nan
        for at in np.flatnonzero(targets[:, 0] == 1):
            if fold(tokens.forms[at]) in PLAIN_TITLES:
                targets[at, 0] = 0
        return targets
