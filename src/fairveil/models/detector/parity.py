"""Measure whether a detector finds names of every origin and gender equally well."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

from fairveil.models.datasets.labelled import Labelled
from fairveil.models.detector.scoring import name_words, score
from fairveil.text.spans import Span

GENDERS = ("female", "male")
_SENTENCES = 300
_CONTEXT_CHARACTERS = 150


@dataclass(frozen=True, slots=True)
class Recall:
    """How many of a group's name words were found."""

    found: int
    words: int

    @property
    def share(self) -> float:
        return self.found / max(1, self.words)


@dataclass(frozen=True, slots=True)
class Parity:
    by_origin: dict[str, Recall]
    by_gender: dict[str, Recall]

    @property
    def origin_gap(self) -> float:
        """The best origin's recall less the worst's."""
        shares = [recall.share for recall in self.by_origin.values()]
        return max(shares) - min(shares)


@dataclass(frozen=True, slots=True)
class _Slot:
    """A place in a real sentence where a name stood, and how that name was written."""

    before: str
    after: str
    is_full: bool
    case: Callable[[str], str]

    def fill(self, name: str) -> Labelled:
        name, start = self.case(name), len(self.before)
        return Labelled(self.before + name + self.after, (Span(start, start + len(name)),))


def measure_parity(
    examples: Sequence[Labelled], find: Callable[[list[str]], list[list[Span]]]
) -> Parity:
    """Put each group's names into the same places of ``examples``, and count those found."""
    origins = tomllib.loads(Path(__file__).with_name("parity_names.toml").read_text("utf-8"))
    slots = list(_slots(examples))
    # Few places are used again with other names, or the luck of the draw would decide.
    slots = list(islice(cycle(Random(0).sample(slots, len(slots))), _SENTENCES))
    counts = {}
    for origin, names in origins.items():
        for gender in GENDERS:
            given, family = names[gender].split(), names["family"].split()
            random = Random(gender)
            filled = []
            for slot in slots:
                parts = [random.choice(given), random.choice(family)]
                parts = parts[::-1] if names.get("family_first") else parts
                filled.append(slot.fill(" ".join(parts) if slot.is_full else random.choice(parts)))
            result = score(filled, find([example.text for example in filled]))
            counts[origin, gender] = Recall(result.found, result.found + len(result.misses))

    def pooled(group: str) -> Recall:
        members = [recall for pair, recall in counts.items() if group in pair]
        return Recall(sum(r.found for r in members), sum(r.words for r in members))

    return Parity({origin: pooled(origin) for origin in origins}, {g: pooled(g) for g in GENDERS})


def _slots(examples: Sequence[Labelled]) -> Iterator[_Slot]:
    for example in examples:
        text = example.text
        for span in example.persons:
            if not (words := name_words(Labelled(text, (span,)))):
                continue
            start, end = words[0][0], words[-1][1]
            name = text[start:end]
            case = str.lower if name.islower() else str.upper if name.isupper() else str
            before = text[max(0, start - _CONTEXT_CHARACTERS) : start]
            yield _Slot(before, text[end : end + _CONTEXT_CHARACTERS], " " in name, case)
