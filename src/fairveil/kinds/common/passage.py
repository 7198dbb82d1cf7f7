"""A field as the kinds read it: in plain spelling, with what is already found blanked out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from fairveil.io.columns.labels import ask
from fairveil.kinds.common.cues import REACH, Cue, cue_reader, is_amount, tokens_of
from fairveil.kinds.common.spelling import plain, plain_letter
from fairveil.kinds.common.vocabulary import (
    LETTER,
    WORDS,
    Phrase,
    PhraseIndex,
    by_language,
    pattern,
    phrases,
    spellings,
)
from fairveil.text.code import Stretch, code_syntax, machine_tokens
from fairveil.text.document import NO_LABEL, OTHER, Label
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
# The end of a line or sentence, perhaps a speaker's name, and the first words of the next.
_TURN = pattern(
    r"(?:\n|[.?!。] +|\?)(?:[\[(][^\n]{4,24}[\])] ?)?(?:<\S{1,24}> |[^\W\d]\w*(?: \w+)? ?: ?)?"
    r"(?P<reply>[^\n.?!。:]{0,48})\Z"
)
_SPEAKER = pattern(r"\n<<people.speakers>> ?: ?\Z")
_LONGEST_QUESTION = 200
# These only look like decimals: "93.05.18-223.61", "(202) 939.2265".
_GROUP_OF_NUMBER = pattern(
    r"(?:(?<=[0-9][-)])|(?<=[0-9]\) ))[0-9]{1,3}\.[0-9]{1,4}\b|[0-9]{1,3}\.[0-9]{3}(?:-|\) ?)[0-9]"
)
_AFTER_KEY = pattern(r"(?:\w ?= ?|\w[\"'] ?: ?|[A-Za-z_#]|\w[/_-]|[0-9][.,:])\Z")


class PhraseMatch(NamedTuple):
    """A word or phrase of the list ``key``."""

    start: int
    end: int
    key: str


class Passage:
    """``whole`` is the plain spelling of ``source``, and `text` the same without machine tokens.

    Whatever is claimed is blanked out of both, so that no later search can overlap it.
    """

    def __init__(
        self, source: str, label: Label, regions: tuple[str, ...], index: PhraseIndex
    ) -> None:
        self.source, self.label, self.regions = source, label, regions
        self.whole = whole = plain(source)
        self.claimed: list[Span] = []
        self._cues: dict[int, Cue | None] = {}
        self.longest_number = max(map(len, _NUMBER.findall(whole)), default=0)
        self.has_digit = self.longest_number > 0
        # The words, in lower case, tell at little cost which searches have nothing to find.
        if whole.isascii() and not _GLUED_WORD.search(whole):
            self.words = set(whole.encode().translate(_LOWER_LETTERS).decode().split())
        else:
            self.words = set(" ".join(WORDS.findall(whole)).lower().split())
        self.signs = {sign for phrase in index.among(self.words) for sign in index.meanings[phrase]}
        """The meanings in ``index`` of the text's phrases, and the kinds that its label gives."""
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
        runs = _NUMBER.finditer(self.text) if self.has_digit else ()
        return [run for run in runs if len(run[0]) >= _FEWEST_IN_NUMBER]

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The languages of which the text has two of the commonest words."""
        return tuple(code for code, common in _common_words() if len(common & self.words) > 1)

    @cached_property
    def is_personal(self) -> bool:
        """Whether someone speaks to another, as no log or table does."""
        return self.has("people.personal")

    def has(self, *keys: str) -> bool:
        """Tell whether the text has all the words of any phrase in the lists."""
        return bool(phrases(*keys).among(self.words))

    def mentions(self, *keys: str) -> list[PhraseMatch]:
        """Return where the lists' phrases stand, in order. Of two that overlap, the longer."""
        listed, found = phrases(*keys), []
        for phrase in listed.among(self.words):
            for match in _spelled(phrase).finditer(self.lower):
                start, end = match.span()
                if _WORD_EDGE.match(self.whole, start) and _WORD_EDGE.match(self.whole, end):
                    found.append((start, -end, listed.meanings[phrase][-1]))
        kept: list[PhraseMatch] = []
        for start, negative_end, key in sorted(found):
            if not kept or -negative_end > kept[-1].end:
                kept.append(PhraseMatch(start, -negative_end, key))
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

    def cue(self, start: int, wanted: str = "") -> Cue:
        """Return what announces the value at ``start``: its sentence, a question or the label.

        A question may ask for several kinds. ``wanted`` is preferred among them.
        """
        reader, before = cue_reader(), self.text[max(0, start - REACH) : start]
        if start not in self._cues:
            self._cues[start] = reader.at_end_of(before)
        cue = self._cues[start]
        speaker = _SPEAKER.search(before, max(0, len(before) - 16))
        is_weak = not (cue and cue.is_direct) or speaker
        if is_weak and (asked := self.asked(start)).kinds:
            kind = wanted if wanted in asked.kinds else asked.kind
            if kind in reader.kinds:
                return Cue(kind, is_direct=True)
        # After "What is your order number?", "Customer:" only says who answers.
        question = speaker and reader.at_end_of(before[: speaker.start()].rstrip("? \r"))
        if question and question.announces(OTHER):
            return question
        if cue is not None:
            return cue
        kind = self.label.kind
        if start > REACH or kind not in reader.kinds or self.label.is_question:
            return Cue()
        if kind == OTHER:
            return Cue() if tokens_of(before) else Cue(OTHER)
        return Cue(kind, reader.are_fillers(tokens_of(before)))

    def asked(self, start: int) -> Label:
        """Return what was asked for, if ``start`` is among the first words of a reply."""
        if self.label.is_question and start <= REACH:
            return self.label
        if not self._may_ask(start) or not (
            turn := _TURN.search(self.whole, max(0, start - REACH), start)
        ):
            return NO_LABEL
        question = self.whole[max(0, turn.start() - _LONGEST_QUESTION) : turn.start() + 1]
        question = question.rstrip().rpartition("\n")[2]
        is_request = "?" in question or not _asking().isdisjoint(tokens_of(question[-REACH:]))
        return ask(question) if is_request and len(turn["reply"].split()) < 7 else NO_LABEL

    def _may_ask(self, start: int) -> bool:
        is_question = self.whole.find("?", max(0, start - _LONGEST_QUESTION), start) >= 0
        return is_question or not self.words.isdisjoint(_asking())

    def is_machine_number(self, start: int, end: int) -> bool:
        """Tell whether bare digits are a key's value, part of a longer token, or a quantity."""
        text = self.text
        return text[start:end].isdecimal() and bool(
            _AFTER_KEY.search(text, max(0, start - 4), start)
            or (self.label.kind == OTHER and text.strip().isdecimal())
            or is_amount(text, start, end)
        )

    def is_code(self, at: int) -> bool:
        """Tell whether ``at`` is in a keyword or an identifier of source code."""
        return _holds(self._syntax, at)

    def is_machine_token(self, at: int) -> bool:
        return _holds(self.machine_tokens, at)

    @cached_property
    def _syntax(self) -> list[Stretch]:
        return code_syntax(plain(self.source))

    def claim(self, spans: Iterable[Span]) -> list[Span]:
        """Blank out each span that overlaps no earlier one. Return them as spans of the source."""
        if not (spans := list(spans)):
            return spans
        kept: list[Span] = []
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            if not kept or span.start >= kept[-1].end:
                kept.append(span)
        self.claimed += kept
        self._cues.clear()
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


@cache
def _common_words() -> list[tuple[str, frozenset[str]]]:
    return [(code, frozenset(spellings("people.common", codes=(code,)))) for code in by_language()]


@cache
def _asking() -> frozenset[str]:
    return frozenset(spellings("people.asking"))
