"""A field as the kinds read it: in plain spelling, with what is already found blanked out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from fairveil.kinds.common.spelling import plain, plain_letter
from fairveil.kinds.common.vocabulary import (
    LETTER,
    WORDS,
    Phrase,
    PhraseIndex,
    pattern,
    phrases,
)
from fairveil.text.code import Stretch, find_code, machine_tokens
from fairveil.text.document import OTHER, Label
from fairveil.text.spans import Edit, Span, apply_edits

BLANK = "\0"
DIGIT = pattern("[0-9]")
# A line may be wrapped inside a number, and then quoted in a reply.
WRAP = r"[ -]?\r?\n[ >]{0,6}"
GAP = rf"(?:{WRAP}| ?[.-] ?| {{1,2}})"
_NUMBER = pattern(rf"[0-9][0-9]*+(?:(?:{WRAP}|[ ./()-]{{1,3}})[0-9]++)*+")
_FEWEST_IN_NUMBER = 3
_LONGEST_MATCH = 64
_LOWER_LETTERS = bytes(ord(c.lower() if c.isalpha() else " ") for c in map(chr, range(128))) * 2
_GLUED_WORD = pattern(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)[a-z])")
_WORD_EDGE = pattern(rf"(?<!{LETTER})|(?!{LETTER})|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# These only look like decimals: "93.05.18-223.61", "(202) 939.2265".
_GROUP_OF_NUMBER = pattern(
    r"(?:(?<=[0-9][-)])|(?<=[0-9]\) ))[0-9]{1,3}\.[0-9]{1,4}\b|[0-9]{1,3}\.[0-9]{3}(?:-|\) ?)[0-9]"
)
_AFTER_KEY = pattern(r"(?:\w ?= ?|\w[\"'] ?: ?|[A-Za-z_#]|\w[/_-]|[0-9][.,:])\Z")


class Passage:
    """``whole`` is the plain spelling of ``source``, and `text` the same without machine tokens.

    Whatever is claimed is blanked out of both, so that no later search can overlap it.
    """

    def __init__(
        self, source: str, label: Label, regions: tuple[str, ...], index: PhraseIndex
    ) -> None:
        self.source, self.label, self.regions = source, label, regions
        self.whole = whole = plain(source)
        self.longest_number = max(map(len, _NUMBER.findall(whole)), default=0)
        # The words, in lower case, tell at little cost which searches have nothing to find.
        if whole.isascii() and not _GLUED_WORD.search(whole):
            self.words = set(whole.encode().translate(_LOWER_LETTERS).decode().split())
        else:
            self.words = set(" ".join(WORDS.findall(whole)).lower().split())
        self.signs = {key for phrase in index.among(self.words) for key in index.keys_of[phrase]}
        """The lists in ``index`` that the text has a phrase of, and its label's kinds."""
        self.signs.update(label.kinds)

    @cached_property
    def machine_tokens(self) -> list[Stretch]:
        return machine_tokens(self.whole)

    @cached_property
    def text(self) -> str:
        whole = self.whole
        tokens = [
            token for token in self.machine_tokens if not _GROUP_OF_NUMBER.match(whole, token[0])
        ]
        return _blanked(whole, tokens)

    @cached_property
    def lower(self) -> str:
        return self.whole.lower()

    @cached_property
    def numbers(self) -> list[re.Match[str]]:
        """The runs of digits and separators."""
        runs = _NUMBER.finditer(self.text) if self.longest_number else ()
        return [run for run in runs if len(run[0]) >= _FEWEST_IN_NUMBER]

    def mentions(self, *keys: str) -> list[tuple[int, int, str]]:
        """Return each phrase's start, end and list, in order. Of two that overlap, the longer."""
        listed, found = phrases(*keys), []
        for phrase in listed.among(self.words):
            for match in _spelled(phrase).finditer(self.lower):
                start, end = match.span()
                if _WORD_EDGE.match(self.whole, start) and _WORD_EDGE.match(self.whole, end):
                    found.append((start, -end, listed.keys_of[phrase][-1]))
        kept: list[tuple[int, int, str]] = []
        for start, negative_end, key in sorted(found):
            if not kept or -negative_end > kept[-1][1]:
                kept.append((start, -negative_end, key))
        return kept

    def matches(self, form: re.Pattern[str], fewest: int, reach: int) -> Iterator[re.Match[str]]:
        """Search in the numbers of ``fewest`` characters or more, and ``reach`` before them."""
        floor = 0
        for number in self.numbers if self.longest_number >= fewest else ():
            if len(number[0]) >= fewest:
                start = max(floor, number.start() - reach)
                for match in form.finditer(self.text, start, number.end() + _LONGEST_MATCH):
                    if match.start() >= number.end():
                        break
                    if match.end() > number.start():
                        floor = match.end()
                        yield match

    def is_machine_number(self, start: int, end: int) -> bool:
        """Tell whether bare digits are a key's value, part of a longer token, or an order's."""
        text = self.text
        return text[start:end].isdecimal() and bool(
            _AFTER_KEY.search(text, max(0, start - 4), start)
            or (self.label.kind == OTHER and text.strip().isdecimal())
        )

    def is_code(self, at: int) -> bool:
        """Tell whether ``at`` is in a keyword or an identifier of source code."""
        return _holds(self._syntax, at)

    def is_machine_token(self, at: int) -> bool:
        return _holds(self.machine_tokens, at)

    @cached_property
    def _syntax(self) -> list[Stretch]:
        return find_code(plain(self.source)).syntax

    def claim(self, spans: Iterable[Span]) -> list[Span]:
        """Blank out each span that overlaps no earlier one. Return them as spans of the source."""
        if not (spans := list(spans)):
            return spans
        kept: list[Span] = []
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            if not kept or span.start >= kept[-1].end:
                kept.append(span)
        self.whole = _blanked(self.whole, [(span.start, span.end) for span in kept])
        for stale in ("text", "lower", "numbers"):
            vars(self).pop(stale, None)
        if len(self.whole) == len(self.source):
            return kept
        return [Span(self._places[s.start], self._places[s.end], s.kind, s.score) for s in kept]

    @cached_property
    def _places(self) -> list[int]:
        kept = [at for at, letter in enumerate(self.source) if plain_letter(letter)]
        return [*kept, len(self.source)]


def _blanked(text: str, stretches: list[Stretch]) -> str:
    edits = [Edit(start, end, BLANK * (end - start)) for start, end in stretches]
    return apply_edits(text, edits) if edits else text


def _holds(stretches: list[Stretch], at: int) -> bool:
    index = bisect_right(stretches, at, key=lambda stretch: stretch[0])
    return index > 0 and at < stretches[index - 1][1]


@lru_cache(maxsize=4096)
def _spelled(phrase: Phrase) -> re.Pattern[str]:
    source = r"[\W_]{0,3}".join(phrase)
    # A short word is inside too many others to check each place for a change of case.
    is_short = len(source) < 4 and source.isascii()
    return re.compile(f"{source}(?![a-z])(?<![a-z]{source})" if is_short else source)
