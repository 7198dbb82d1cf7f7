"""Score detected names against labelled ones, word by word."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from fairveil.models.datasets.labelled import Labelled
from fairveil.text.spans import Span

_CHARACTER = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_WORD = regex.compile(
    rf"(?V1)[{_CHARACTER}]|[\p{{L}}--[{_CHARACTER}]][[\p{{L}}\p{{M}}]--[{_CHARACTER}]]*"
)
# Some corpora set a space between the sign and the handle.
HANDLE = regex.compile(r"(?<!\w)@ ?\w+")
# Apart from the detectors' own titles, so that changing those cannot move a score.
_TITLES = frozenset("mr mrs ms miss dr prof sir mme mlle".split())


@dataclass(frozen=True, slots=True)
class Mistake:
    """The word at ``start:end`` of labelled text number ``row``."""

    row: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Score:
    """Counts of words. A ratio with nothing to count is 0."""

    found: int
    misses: tuple[Mistake, ...]
    false_alarms: tuple[Mistake, ...]

    @property
    def precision(self) -> float:
        return self.found / max(1, self.found + len(self.false_alarms))

    @property
    def recall(self) -> float:
        return self.found / max(1, self.found + len(self.misses))

    @property
    def f1(self) -> float:
        return 2 * self.found / max(1, 2 * self.found + len(self.misses) + len(self.false_alarms))

    @property
    def f2(self) -> float:
        errors = 4 * len(self.misses) + len(self.false_alarms)
        return 5 * self.found / max(1, 5 * self.found + errors)


def score(examples: Sequence[Labelled], detected: Sequence[Iterable[Span]]) -> Score:
    """Compare the spans detected in each text with its labelled persons.

    A word is a run of letters, or one Chinese or Japanese character. One that touches a labelled
    person is found only if the detected spans cover all of it; any other word that they touch is
    a false alarm. Titles and Twitter handles are not names.
    """
    found, misses, false_alarms = 0, [], []
    for row, (example, spans) in enumerate(zip(examples, detected, strict=True)):
        covered = {at for span in spans for at in range(span.start, span.end)}
        if not covered and not example.spans:
            continue
        names = set(name_words(example))
        for match in _WORD.finditer(example.text):
            word = match.span()
            if word in names and covered.issuperset(range(*word)):
                found += 1
            elif word in names:
                misses.append(Mistake(row, *word))
            elif not covered.isdisjoint(range(*word)):
                false_alarms.append(Mistake(row, *word))
    return Score(found, tuple(misses), tuple(false_alarms))


def name_words(example: Labelled) -> list[tuple[int, int]]:
    """Return the start and end of each word that counts as a name."""
    text = example.text
    words = [match.span() for match in _WORD.finditer(text)]
    starts, ends = [start for start, _ in words], [end for _, end in words]
    in_handle = {at for match in HANDLE.finditer(text) for at in range(*match.span())}
    touched = {
        word
        for span in example.persons
        for word in words[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
    }
    return sorted(
        (start, end)
        for start, end in touched
        if start not in in_handle and text[start:end].lower() not in _TITLES
    )
