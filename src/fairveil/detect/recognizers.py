"""The recognizers that users bring: their own objects, and lists of phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Protocol

from fairveil.detect.tagged_text import listed
from fairveil.detect.tagger.lexicon import (
    STEPS_PER_DOUBLING,
    Lexicon,
    WordFrequencies,
    code_points,
    word_keys,
)
from fairveil.errors import FairveilError
from fairveil.text.spans import PERSON, Span
from fairveil.text.words import fold, tokenize

# Not a part of a login, an address or an identifier.
_FREE_WORD = re.compile(r"(?<![\w@])(?<!\w[./])[^\W\d_]++(?![\w@]|[./]\w)")
ORDINARY_WORDS = listed("ordinary_words")
_FEWEST_USES = 3 * STEPS_PER_DOUBLING
_KIND = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")


class Recognizer(Protocol):
    """Proposes spans. To run in workers or on Ray, it must pickle."""

    @property
    def kinds(self) -> Sequence[str]:
        """The kinds of its spans: built-in ones such as "person", or names of its own."""
        ...

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Return one list for each text, in any order. Spans may overlap.

        A text's spans must not depend on the other records in the batch, or on earlier calls.
        """
        ...


class PhraseList:
    """Matches whole words, whatever their case and accents and the blanks between them."""

    kinds = (PERSON,)

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[tuple[str, ...], str] = {}
        self._sizes: dict[str, set[int]] = defaultdict(set)
        for phrase in phrases:
            # Casing decides where glued words part, so "DeShawn" and "deshawn" are cut apart.
            for spelling in (phrase, phrase.lower()):
                forms = tokenize(" ".join(spelling.split())).forms
                if words := tuple(map(fold, forms)):
                    self._phrases[words] = phrase
                    self._sizes[words[0]].add(len(words))

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Return the phrases in each text, as persons."""
        return [[Span(start, end) for start, end, _ in self.matches(text)] for text in texts]

    def matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the offsets of each phrase in ``text``, and the phrase as it was listed."""
        tokens = tokenize(text)
        for first, last, phrase in self.among(list(map(fold, tokens.forms))):
            yield tokens.starts[first], tokens.ends[last], phrase

    def among(self, folded: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Like `matches`, with the numbers of the first and the last token."""
        numbers = [at for at, word in enumerate(folded) if word[0] != "\n"] if self._sizes else []
        words = [folded[at] for at in numbers]
        for index, word in enumerate(words):
            for size in self._sizes.get(word, ()):
                phrase = self._phrases.get(tuple(words[index : index + size]))
                if phrase and index + size <= len(words):
                    yield numbers[index], numbers[index + size - 1], phrase


class DenyList(PhraseList):
    """A denied "Will" or "Rose" does not take the ordinary word in lower case."""

    def __init__(self, phrases: Iterable[str], lexicon: Lexicon) -> None:
        super().__init__(phrases := list(phrases))
        words = [fold(p.strip()) for p in phrases if p.strip().isalpha() and not p.islower()]
        is_ordinary = WordFrequencies.of(words, lexicon).is_ordinary.tolist()
        counts = lexicon.foreign_counts.look_up(word_keys(code_points(words))).tolist()
        self._ordinary = {
            word
            for word, is_english, (lower, capitalised, *_) in zip(
                words, is_ordinary, counts, strict=True
            )
            if is_english
            or word in ORDINARY_WORDS
            or lower >= max(capitalised - _FEWEST_USES, _FEWEST_USES)
        } - {fold(phrase) for phrase in phrases if phrase.islower()}

    def matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        for start, end, phrase in super().matches(text):
            is_word = text[start:end].islower() and fold(text[start:end]) in self._ordinary
            if not (is_word and _FREE_WORD.match(text, start)):
                yield start, end, phrase


class CheckedRecognizer:
    """Raises `FairveilError` where a user's recognizer breaks the contract. It quotes no text."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._name = f"The recognizer {type(recognizer).__name__}"
        kinds = getattr(recognizer, "kinds", None)
        if isinstance(recognizer, type) or not callable(getattr(recognizer, "find", None)):
            raise FairveilError("A recognizer must be an object with a method find(texts).")
        if not (
            isinstance(kinds, list | tuple)
            and kinds
            and all(isinstance(kind, str) and _KIND.fullmatch(kind) for kind in kinds)
        ):
            raise FairveilError(
                f'{self._name} needs a tuple of kinds, such as ("badge",): each begins with a '
                "letter, and holds up to 40 letters, digits, _ and -."
            )
        self.kinds = tuple(kinds)

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        found = self._recognizer.find(list(texts))
        if not (
            isinstance(found, list | tuple)
            and len(found) == len(texts)
            and all(isinstance(spans, list | tuple) for spans in found)
        ):
            raise FairveilError(f"{self._name} must return a list with one list for each text.")
        return [
            [checked for span in spans if (checked := self._check(span, text))]
            for text, spans in zip(texts, found, strict=True)
        ]

    def _check(self, span: object, text: str) -> Span | None:
        """Return ``span`` in plain numbers, and without the blanks at its edges."""
        if not isinstance(span, Span):
            fault = f"a {type(span).__name__}: return fairveil.Span objects"
        elif not all(isinstance(offset, Integral) for offset in (span.start, span.end)):
            fault = "an offset that is no whole number: count characters"
        elif span.end > len(text):
            fault = f"a span that ends at {span.end} in a text of {len(text)}: count characters"
        elif span.kind not in self.kinds:
            fault = f"a kind that it did not declare: its kinds are {', '.join(self.kinds)}"
        elif not (isinstance(span.score, Real) and 0 <= span.score <= 1):
            fault = "a score that is no number from 0 to 1: give a probability, or none"
        else:
            written = text[span.start : span.end]
            start = int(span.end) - len(written.lstrip())
            end = start + len(written.strip())
            return Span(start, end, span.kind, float(span.score)) if start < end else None
        raise FairveilError(f"{self._name} returned {fault}.")
