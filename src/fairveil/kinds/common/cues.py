"""Read what the words around a number, in any language, say that it is."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from fairveil.kinds.common.vocabulary import WORD, WORDS, by_language, entries, pattern, spellings
from fairveil.text.document import OTHER
from fairveil.text.spans import ACCOUNT, PHONE

_HOLDING = "holding"
"""A loan, a patient or a customer. Most sentences about one give no number, so it must be close."""

# A signature's "M:" or "Office:".
_PHONE_LABEL = pattern(r"(?:(?<![\w.'/-])[TMFPCOHW]|<<phone.labels>>|(?i:fax|phone)) ?:[ -]{0,2}\Z")
_AFTERWORD = pattern(r" ?\(([^\W\d][^\d()]{1,23})\)| <<links.is_my>> ([^\d,.\n]{2,32})")
LIST_GAP = pattern(r"(?i) ?(?:[,;/&、]|,? ?<<links.and>>) ?(?:n° ?|no\.? )?")
REACH = 80
_MOST_WORDS = 7
_LONGEST_PHRASE = 7
_TOKEN = pattern(rf"{WORD}|[0-9]+|[,;\0。]|[.!?](?=\s+[A-ZА-Я])|\n\s*\n")
_MONEY_BEFORE = pattern(r"(?i)(?:[$€£¥₽]|(?<![a-z])(?:usd|eur|gbp|chf|cad|cfa))[ (]{0,2}\Z")
_UNIT_AFTER = pattern(
    r"(?:[.,][0-9]{1,2})? ?(?:[$€£₽%](?! ?[0-9])|<<amounts.units>>(?! ?[:=]))"
    r"|[.,][0-9]{2}(?![.,]?[0-9])"
)
_DATE = pattern(
    r"(?:[0-3][0-9] [01][0-9] (?:19|20)[0-9]{2}\b"
    r"|[0-3]?[0-9]([./-])[0-3]?[0-9]\1(?:19|20)?[0-9]{2}|(?:19|20)[0-9]{2}([./-])[01]?[0-9]\2"
    r"[0-3]?[0-9]|(?:19|20)[0-9]{2} ?[-/] ?(?:19|20)[0-9]{2})(?![./-]?[0-9])"
    r"|(?:19|20)[0-9]{2}[01][0-9][0-3][0-9][ _-][0-9]{1,2}:"
)


class Cue(NamedTuple):
    """``is_direct`` if only words such as "number is" stand between the cue and the value."""

    kind: str = ""
    is_direct: bool = False

    def announces(self, kind: str) -> bool:
        return self.is_direct and self.kind == kind


class CueReader:
    """Holds the cues of all languages. Tokens are words in lower case, numbers and punctuation."""

    def __init__(self) -> None:
        self._kinds = {tuple(WORDS.findall(cue)): kind for cue, kind in _listed_cues()}
        self._last_words = frozenset(phrase[-1] for phrase in self._kinds)
        self.kinds = frozenset(self._kinds.values())
        self._number = frozenset(spellings("links.number"))
        self._is = frozenset(spellings("links.is"))
        self._links = self._number | self._is | frozenset(spellings("links.close"))
        self._qualified = self._links | frozenset(spellings("links.qualifiers"))
        self._of = frozenset(spellings("links.of"))
        self._fillers = self._qualified | self._of | frozenset(spellings("links.fillers"))

    def at_end_of(self, before: str) -> Cue | None:
        """Return the last cue. Return None if neither one nor a sentence's start is in reach."""
        has_colon = ":" in before[-4:]
        if has_colon and _PHONE_LABEL.search(before, max(0, len(before) - 20)):
            return Cue(PHONE, is_direct=True)
        return self._nearest(tokens_of(before), has_colon=has_colon)

    def kind_after(self, text: str, end: int) -> str:
        """Return the kind that "(mobile)" or "is my account number" gives the value before it."""
        if not (afterword := _AFTERWORD.match(text, end)):
            return ""
        words = tokens_of(afterword[1] or afterword[2])[:3]
        kinds = [self._phrase_at(words, stop)[1] for stop in range(len(words), 0, -1)]
        return next(filter(None, kinds), "")

    def are_fillers(self, words: list[str]) -> bool:
        """Any three words may come before "number", and a comma may be typed for a colon."""
        return words in ([","], [";"]) or all(
            word in self._fillers
            or not self._number.isdisjoint(words[at + 1 : at + 2 + 2 * word.isalpha()])
            for at, word in enumerate(words)
        )

    def _nearest(self, tokens: list[str], *, has_colon: bool) -> Cue | None:
        is_stated = has_colon or not self._is.isdisjoint(tokens[-1:])
        for stop in range(len(tokens), max(0, len(tokens) - _MOST_WORDS), -1):
            first, kind = self._phrase_at(tokens, stop)
            after = tokens[stop:]
            if kind == OTHER:
                # "The account for the invoice is" gives an account.
                is_aside = is_stated and first > 1 and tokens[first - 2] in spellings("links.for")
                if is_aside and self._number.isdisjoint(after):
                    owner = self._nearest(tokens[: first - 2], has_colon=False)
                    if owner and owner.is_direct:
                        return owner
                return Cue(kind, self._links.issuperset(after))
            if kind:
                # "The number of my account at your branch is" is as good as direct.
                is_named = not self._number.isdisjoint(tokens[max(0, first - 3) : stop + 1])
                if kind != _HOLDING:
                    return Cue(kind, self.are_fillers(after) or (is_named and is_stated))
                is_numbered = not self._number.isdisjoint(after[-2:]) and self.are_fillers(after)
                if is_numbered or self._qualified.issuperset(after) or (is_named and is_stated):
                    return Cue(self._owner(tokens[:first], is_numbered=is_numbered), is_direct=True)
            elif not (tokens[stop - 1].isalpha() or tokens[stop - 1] in ",;№"):
                return Cue()
        return None

    def _phrase_at(self, tokens: list[str], stop: int) -> tuple[int, str]:
        """Return the start and the kind of the longest cue that ends before ``tokens[stop]``."""
        if stop and tokens[stop - 1] in self._last_words:
            for first in range(max(0, stop - _LONGEST_PHRASE), stop):
                if kind := self._kinds.get(tuple(tokens[first:stop])):
                    return first, kind
        return stop, ""

    def _owner(self, before: list[str], *, is_numbered: bool) -> str:
        """Return what "client" speaks of: no account in "téléphone du client", "facture client"."""
        stop = len(before)
        while stop and before[stop - 1] in self._of:
            stop -= 1
        kind = self._phrase_at(before, stop)[1]
        if kind in ("", _HOLDING) or (stop < len(before) and (is_numbered or kind == OTHER)):
            return ACCOUNT
        return kind


cue_reader = cache(CueReader)


def cued_kinds() -> list[tuple[str, str]]:
    """Pair each cue with the kind that it could announce."""
    return [
        (cue, ACCOUNT if kind == _HOLDING else kind)
        for cue, kind in _listed_cues()
        if kind != OTHER
    ]


def tokens_of(text: str) -> list[str]:
    return list(map(str.lower, _TOKEN.findall(text)))


def is_amount(text: str, start: int, end: int) -> bool:
    """Tell whether the number has a currency, a unit or cents."""
    return bool(
        _UNIT_AFTER.match(text, end) or _MONEY_BEFORE.search(text, max(0, start - 6), start)
    )


def is_date(written: str) -> bool:
    return _DATE.fullmatch(written) is not None


def opens_with_date(text: str, start: int) -> bool:
    return _DATE.match(text, start) is not None


def _listed_cues() -> Iterator[tuple[str, str]]:
    """Yield each cue with its kind, and what the cues combine to: "patient id", "Kundennummer"."""
    for code, language in by_language().items():
        endings = entries("links.compound_ends", code)
        codes = entries("links.codes", code)
        for kind in language["cues"]:
            for cue in entries(f"cues.{kind}", code):
                yield cue, kind
                for ending in endings:
                    yield cue + ending, ACCOUNT if kind == _HOLDING else kind
        for owner, word in product(entries(f"cues.{_HOLDING}", code), codes):
            yield from [(f"{owner}_{word}", ACCOUNT), (f"{word}_{owner}", ACCOUNT)]
