"""The ways of writing a date: how to find one, take it apart and write another like it."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import LETTER, by_language, pattern
from fairveil.text.casing import casing_of, recase
from fairveil.text.spans import Edit, apply_edits

_DAY = r"[0-3]?[0-9](?:st|nd|rd|th| ?er|°|-?го)?"
_YEAR = r"(?:1[89]|20)[0-9]{2}"
_GAP = r"[\s,./|-]{1,3}"
_ORDINAL = pattern(r"(?i)st|nd|rd|th| ?er")
_PIECE = pattern(rf"[0-9]+|{LETTER}+")


class Piece(NamedTuple):
    """A day, month or year at ``start:end`` of a date's plain spelling."""

    start: int
    end: int
    value: int
    is_year: bool


class _Months(NamedTuple):
    """One way of naming the twelve. ``day_mark`` follows the day in its language: "3. Mai"."""

    names: list[str]
    plain_names: list[str]
    day_mark: str


@cache
def date_pattern() -> re.Pattern[str]:
    """Match a date, a day and month, a month and year, or a year."""
    month = rf"(?:{'|'.join(sorted(month_numbers(), key=len, reverse=True))})(?!{LETTER})"
    return re.compile(
        rf"(?<![0-9])(?:{_YEAR}{_GAP}(?:[01]?[0-9]|{month}){_GAP}[0-3]?[0-9]"
        rf"|(?:{_YEAR} ?年 ?)?[01]?[0-9] ?月(?: ?[0-3]?[0-9] ?[日号])?"
        rf"|[0-3]?[0-9]{_GAP}[0-3]?[0-9]{_GAP}(?:{_YEAR}|[0-9]{{2}})"
        rf"|{_DAY}(?:{_GAP})?(?:of\s|de )?{month}(?:(?: del? |{_GAP})?{_YEAR}|[ ./-][0-9]{{2}}\b)?"
        rf"|(?<!{LETTER})(?={LETTER}{{3}}){month}(?: del?)?{_GAP}"
        rf"(?:{_YEAR}|(?:the )?{_DAY}"
        rf"(?:(?: of)?{_GAP}{_YEAR}|,? '?[4-9][0-9](?![\w%]| \w))?)"
        rf"|[0-9]{{8}}|(?:[01]?[0-9]/)?{_YEAR})(?![0-9])",
        re.IGNORECASE,
    )


@cache
def month_numbers() -> dict[str, int]:
    return {name: at for months in _months() for at, name in enumerate(months.plain_names, 1)}


def date_pieces(text: str) -> list[Piece]:
    """Split a plain date. Which number is the day and which the month is left open."""
    months = month_numbers()
    found = [p.span() for p in _PIECE.finditer(text) if p[0].isdecimal() or p[0].lower() in months]
    if re.fullmatch("[0-9]{8}", text):
        opens_with_year = re.match(rf"{_YEAR}(?:0[1-9]|1[0-2])", text)
        found = [(0, 4), (4, 6), (6, 8)] if opens_with_year else [(0, 2), (2, 4), (4, 8)]
    elif re.fullmatch("[0-9]{6}", text):
        found = [(0, 2), (2, 4), (4, 6)]
    has_long_year = any(text[a:b].isdecimal() and b - a == 4 for a, b in found)
    pieces = []
    for index, (start, end) in enumerate(found):
        if (word := text[start:end].lower()) in months:
            pieces.append(Piece(start, end, months[word], False))
        else:
            is_year = len(word) == 4 or (index == 2 and not has_long_year) or int(word[:9]) > 31
            pieces.append(Piece(start, end, int(word[:9]), is_year))
    return pieces


def date_key(written: str) -> str:
    """Spell "03/12/85", "12 mars 1985" and "1985-03-12" alike, whichever way the first is meant."""
    pieces = date_pieces(plain(written))
    years = [f"y{piece.value % 100}" for piece in pieces if piece.is_year]
    return " ".join(years + sorted([str(piece.value) for piece in pieces if not piece.is_year]))


def rewrite_date(text: str, values: Mapping[Piece, int]) -> str:
    """Give the pieces of a plain date new values, in the same layout and language."""
    is_padded = not re.search(rf"{LETTER}{{2}}|(?<![0-9])[0-9](?![0-9A-Za-z])|月", text)
    edits = []
    for piece, value in sorted(values.items()):
        old, end = text[piece.start : piece.end], piece.end
        if piece.is_year:
            new = f"{value % 10 ** len(old):0{len(old)}}"
        elif old.isalpha():
            new = recase(_names_like(text, piece)[value - 1].title(), casing_of(old))
        else:
            new = f"{value:0{2 if is_padded or old[0] == '0' else 1}}"
            if ordinal := _ORDINAL.match(text, end):
                ending = "" if ordinal[0].lower().endswith("er") else _ordinal_ending(value)
                new, end = new + (ending.upper() if ordinal[0].isupper() else ending), ordinal.end()
        edits.append(Edit(piece.start, end, new))
    return apply_edits(text, edits)


def _names_like(text: str, month: Piece) -> Sequence[str]:
    old = text[month.start : month.end]
    fitting = [m for m in _months() if m.plain_names[month.value - 1] == old.lower()]
    # "Sept" is English only with a capital.
    if old == "Sept" or not fitting:
        return _months()[1].names
    before = text[: month.start].rstrip()
    marked = [m for m in fitting if m.day_mark and before.endswith(m.day_mark)]
    return (marked or fitting)[0].names


def _ordinal_ending(day: int) -> str:
    return {1: "st", 2: "nd", 3: "rd"}.get(day if day < 20 else day % 10, "th")


@cache
def _months() -> list[_Months]:
    return [
        _Months(names.split(), plain(names).split(), language["dates"].get("day_mark", ""))
        for language in by_language().values()
        for names in language["dates"]["months"]
    ]
