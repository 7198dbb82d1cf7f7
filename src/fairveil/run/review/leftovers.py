"""Words that were replaced as a name in one place, and survive in another.

Either may come first, so every surviving word is noted, and judged only at the end.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from fairveil.detect.tagged_text import listed
from fairveil.detect.tagger.lexicon import WordFrequencies
from fairveil.detect.tagger.weights import load_weights
from fairveil.run.review.diff import Location, Quote, SegmentDiff
from fairveil.text.spans import PERSON
from fairveil.text.titles import PARTICLES, PLAIN_TITLES, SUFFIXES
from fairveil.text.words import Tokens, fold, tokenize

MOST_SIGHTINGS = 100_000
_NEVER_ALONE = listed("function_words") | PARTICLES | PLAIN_TITLES | SUFFIXES
_LONGEST_WORD = 40


class Use(IntEnum):
    """How a word stood: as a name, or else left in the output, from most to least like a name."""

    NAME = 0
    CAPITAL_IN_SENTENCE = 1
    CAPITAL = 2
    LOWER_CASE = 3


class Sighting(NamedTuple):
    rows: int
    first: Quote


class Leftover(NamedTuple):
    named: Sighting
    left: Sighting


class Leftovers:
    """``is_complete`` turns false once there are more distinct words than can be kept."""

    def __init__(self) -> None:
        self._sightings: dict[tuple[str, Use], Sighting] = {}
        self.is_complete = True

    def add(self, segments: Sequence[SegmentDiff], place: Location) -> None:
        for words in (_names, _survivors):
            # A row counts once for a word, by the use that is most like a name.
            best: dict[str, tuple[Use, SegmentDiff, int, int]] = {}
            for field in segments:
                for form, use, start in words(field):
                    if (word := fold(form)) not in best or use < best[word][0]:
                        best[word] = use, field, start, start + len(form)
            for word, (use, field, start, end) in best.items():
                known = self._sightings.get((word, use))
                if known and known.first.place < place:
                    self._sightings[word, use] = Sighting(known.rows + 1, known.first)
                else:
                    text = field.before if use is Use.NAME else field.after
                    self._note((word, use), Sighting(1, field.quote(text, start, end, place)))

    def merge(self, other: "Leftovers") -> None:
        self.is_complete &= other.is_complete
        for key, sighting in other._sightings.items():
            self._note(key, sighting)

    def likeliest(self) -> list[Leftover]:
        """Return the leftovers, beginning with the words that were most often a name."""
        names = [word for word, use in self._sightings if use is Use.NAME]
        known = WordFrequencies.of(names, load_weights().lexicon)
        found = []
        for word, ordinary, frequent in zip(
            names, known.is_ordinary, known.is_frequent, strict=True
        ):
            # "will" is no leftover, nor is "Will you", but "ask Will" may be.
            weakest = Use.CAPITAL if ordinary else Use.LOWER_CASE
            if frequent or len(word) == 2:
                weakest = Use.CAPITAL_IN_SENTENCE
            uses = [(word, use) for use in Use if Use.NAME < use <= weakest]
            if left := [self._sightings[key] for key in uses if key in self._sightings]:
                total = Sighting(sum(sighting.rows for sighting in left), left[0].first)
                found.append((ordinary, Leftover(self._sightings[word, Use.NAME], total)))
        found.sort(key=lambda pair: (-_likelihood(*pair), pair[1]))
        return [leftover for _, leftover in found]

    def _note(self, key: tuple[str, Use], sighting: Sighting) -> None:
        if known := self._sightings.get(key):
            sighting = Sighting(known.rows + sighting.rows, min(known.first, sighting.first))
        self._sightings[key] = sighting
        if len(self._sightings) > MOST_SIGHTINGS:
            self._forget_half()

    def _forget_half(self) -> None:
        sightings = self._sightings
        left = {word for word, use in sightings if use is not Use.NAME}

        def rank(key: tuple[str, Use]) -> tuple[bool, bool, int]:
            is_leftover = key[0] in left and (key[0], Use.NAME) in sightings
            return not is_leftover, key[1] is Use.LOWER_CASE, -sightings[key].rows

        kept = sorted(sightings, key=rank)[: MOST_SIGHTINGS // 2]
        self._sightings = {key: sightings[key] for key in kept}
        self.is_complete = False


def _likelihood(is_ordinary: bool, leftover: Leftover) -> float:
    share = leftover.named.rows / (leftover.named.rows + leftover.left.rows + 1)
    return share / 3 if is_ordinary else share


def _names(field: SegmentDiff) -> Iterator[tuple[str, Use, int]]:
    for span in field.spans:
        if span.kind == PERSON:
            tokens = tokenize(field.before[span.start : span.end])
            for form, start in zip(tokens.forms, tokens.starts, strict=True):
                if _is_word(form) and fold(form) not in _NEVER_ALONE:
                    yield form, Use.NAME, span.start + start


def _survivors(field: SegmentDiff) -> Iterator[tuple[str, Use, int]]:
    offset = 0
    for before, after, *_ in field.pieces:
        tokens = tokenize(after)
        # What an edit brought in is a stand-in. What it kept survived.
        kept = None if before == after else set(tokenize(before).forms)
        for at, form in enumerate(tokens.forms):
            if _is_word(form) and (kept is None or form in kept):
                yield form, _use(tokens, at), offset + tokens.starts[at]
        offset += len(after)


def _is_word(form: str) -> bool:
    return form[0].isalpha() and 1 < len(form) <= _LONGEST_WORD


def _use(tokens: Tokens, at: int) -> Use:
    if tokens.forms[at].islower():
        return Use.LOWER_CASE
    previous = tokens.forms[at - 1] if at else ""
    is_inside = (previous.islower() or previous == ",") and not tokens.touches_previous(at)
    return Use.CAPITAL_IN_SENTENCE if is_inside and tokens.forms[at].istitle() else Use.CAPITAL
