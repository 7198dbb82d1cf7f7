"""Score detected names against labelled ones, word by word, and by origin and gender."""

import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

import regex

from fairveil.models.datasets.labelled import Labelled
from fairveil.text.spans import Span

_CHARACTER = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_WORD = regex.compile(
    rf"(?V1)[{_CHARACTER}]|[\p{{L}}--[{_CHARACTER}]][[\p{{L}}\p{{M}}]--[{_CHARACTER}]]*"
)
_ANY_WORD = regex.compile(rf"(?V1)[{_CHARACTER}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_CHARACTER}]]+")
# Some corpora set a space between the sign and the handle.
HANDLE = regex.compile(r"(?<!\w)@ ?\w+")
# Apart from the detectors' own titles, so that changing those cannot move a score.
_TITLES = frozenset("mr mrs ms miss dr prof sir mme mlle".split())
GENDERS = ("female", "male")
_SENTENCES = 300
_CONTEXT_CHARACTERS, _SHOWN_CHARACTERS = 150, 40


@dataclass(frozen=True, slots=True)
class Mistake:
    """A ``word`` at ``start:end`` of text number ``row``, in its ``context``."""

    row: int
    start: int
    end: int
    word: str
    context: str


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
                misses.append(_mistake(row, match))
            elif not covered.isdisjoint(range(*word)):
                false_alarms.append(_mistake(row, match))
    return Score(found, tuple(misses), tuple(false_alarms))


def score_kind(
    examples: Sequence[Labelled], detected: Sequence[Sequence[Span]], kind: str
) -> Score:
    """Like `score` for another kind, whose words may hold digits.

    A word is found if spans of any kind cover it, since it is then replaced. It is a false alarm if
    it is taken for this kind, and labelled as none.
    """
    found, misses, false_alarms = 0, [], []
    for row, (example, spans) in enumerate(zip(examples, detected, strict=True)):
        wanted, taken = _offsets(example.spans, kind), _offsets(spans, kind)
        labelled, covered = _offsets(example.spans), _offsets(spans)
        for match in _ANY_WORD.finditer(example.text) if wanted or taken else ():
            word = range(*match.span())
            if not wanted.isdisjoint(word) and covered.issuperset(word):
                found += 1
            elif not wanted.isdisjoint(word):
                misses.append(_mistake(row, match))
            elif labelled.isdisjoint(word) and not taken.isdisjoint(word):
                false_alarms.append(_mistake(row, match))
    return Score(found, tuple(misses), tuple(false_alarms))


def _offsets(spans: Iterable[Span], kind: str = "") -> set[int]:
    own = (span for span in spans if (span.kind == kind if kind else span.kind != "other"))
    return {at for span in own for at in range(span.start, span.end)}


def _mistake(row: int, word: regex.Match[str]) -> Mistake:
    start, end = word.span()
    around = word.string[max(0, start - _SHOWN_CHARACTERS) : end + _SHOWN_CHARACTERS]
    return Mistake(row, start, end, word[0], around)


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
