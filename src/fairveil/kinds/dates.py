"""The ways of writing a date, and the kind `date`.

All the dates of a record move back by one offset, so the intervals between them stay.
"""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import LETTER, by_language, pattern, spellings
from fairveil.kinds.kind import KeyedRandom, Kind, Request, Search, same_layout
from fairveil.text.casing import casing_of, recase
from fairveil.text.spans import AGE, BIRTH_DATE, DATE, Edit, Span, apply_edits

_DAY = r"[0-3]?[0-9](?:st|nd|rd|th| ?er|°|-?го)?"
_YEAR = r"(?:1[89]|20)[0-9]{2}"
_GAP = r"[\s,./|-]{1,3}"
_ORDINAL = pattern(r"(?i)st|nd|rd|th| ?er")
_PIECE = pattern(rf"[0-9]+|{LETTER}+")


class DatePart(NamedTuple):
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


def date_pieces(text: str) -> list[DatePart]:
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
            pieces.append(DatePart(start, end, months[word], False))
        else:
            is_year = len(word) == 4 or (index == 2 and not has_long_year) or int(word[:9]) > 31
            pieces.append(DatePart(start, end, int(word[:9]), is_year))
    return pieces


def date_key(written: str) -> str:
    """Spell "03/12/85", "12 mars 1985" and "1985-03-12" alike, whichever way the first is meant."""
    pieces = date_pieces(plain(written))
    years = [f"y{piece.value % 100}" for piece in pieces if piece.is_year]
    return " ".join(years + sorted([str(piece.value) for piece in pieces if not piece.is_year]))


def rewrite_date(text: str, values: Mapping[DatePart, int]) -> str:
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


def _names_like(text: str, month: DatePart) -> Sequence[str]:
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


# Whole weeks keep "Monday" true. Near a whole year, a month without its year would not change.
_WEEKS = [weeks for weeks in range(5, 204) if 5 <= weeks % 52 <= 47]
_NUMERIC = pattern(
    r"[0-9]{4}([./-])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([./-]) ?[0-9]{1,2}\2 ?[0-9]{4}"
    r"|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{2}([.-])[0-9]{2}\3[0-9]{2}|[0-9]{1,2}/[0-9]{4}"
)
_IN_LONGER_TOKEN = pattern(r"(?<=[0-9][./-])|(?<=[A-Za-z])[0-9]")
_GOES_ON = pattern(r"[./-][0-9]{1,3}\b(?![./:-])")
_AGE = pattern(
    r"(?i)(?<![\w.,-])([0-9]{1,3})(?=[ -]?(?:y(?:ea)?rs?[ -](?:old|of age)|y[/.]?o[mf]?\b))"
    r"|\baged?[ :]{1,3}([0-9]{1,3})(?![\w-]|[.,][0-9])"
)
UNIX_TIME = pattern("1[0-9]{9}(?:[0-9]{3})?")
"""Seconds or milliseconds since 1970, from 2001 to 2033."""
_LEAP_YEAR = 2004


def _find(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    for match in date_pattern().finditer(text):
        pieces = date_pieces(written := match[0])
        names = [written[p.start : p.end] for p in pieces if written[p.start].isalpha()]
        if names:
            is_word = names[0] in spellings("dates.doubtful") and not any(p.is_year for p in pieces)
            is_date = not is_word
        else:
            is_date = "月" in written or (
                _NUMERIC.fullmatch(written) is not None
                and not _IN_LONGER_TOKEN.match(text, match.start())
                and not _GOES_ON.match(text, match.end())
            )
        if is_date and any(read_date(written, is_month_first=first) for first in (False, True)):
            yield Span(*match.span(), DATE, 0.8)


def shifted(request: Request) -> str | None:
    """Return the date, moved by the record's offset, or None if it is no date."""
    text = plain(request.written)
    offset = datetime.timedelta(weeks=KeyedRandom(request.key, "date offset").choice(_WEEKS))
    if UNIX_TIME.fullmatch(text):
        return f"{int(text[:10]) - int(offset.total_seconds())}{text[10:]}"
    dates = (*request.originals.get(DATE, ()), *request.originals.get(BIRTH_DATE, ()))
    is_month_first, usual_year = _habits(dates, is_american=request.regions[0] == "US")
    is_month_first = is_month_first and "." not in text
    parts = read_date(text, is_month_first=is_month_first) or read_date(
        text, is_month_first=not is_month_first
    )
    if not parts:
        return None
    values = {"year": usual_year, "day": 15} | {name: piece.value for name, piece in parts.items()}
    if values["year"] < 100:
        values["year"] += 1900 if values["year"] > 50 else 2000
    # Counting from the month's start gives 29 February a meaning in any year.
    old = datetime.date(values["year"], values["month"], 1) + datetime.timedelta(values["day"] - 1)
    new = old - offset
    return rewrite_date(text, {piece: getattr(new, name) for name, piece in parts.items()})


def read_date(text: str, *, is_month_first: bool) -> dict[str, DatePart]:
    """Name the pieces "year", "month" and "day". Return nothing if they make no date."""
    pieces = date_pieces(text)
    years = [piece for piece in pieces if piece.is_year]
    rest = [piece for piece in pieces if not piece.is_year]
    if (
        not 0 < len(rest) < 3
        or len(years) > 1
        or any(100 <= y.value < 1000 or y.value > 9999 for y in years)
    ):
        return {}
    if any(text[piece.start].isalpha() for piece in rest):
        is_month_first = text[rest[0].start].isalpha()
    elif pieces[0].is_year or "月" in text:
        is_month_first = True
    parts = dict(zip(("month", "day"), rest if is_month_first else rest[::-1], strict=False))
    is_date = 1 <= parts["month"].value <= 12 and rest[0].value >= 1 and 1 <= rest[-1].value <= 31
    return parts | ({"year": years[0]} if years else {}) if is_date else {}


@lru_cache(maxsize=4)
def _habits(dates: Sequence[str], *, is_american: bool) -> tuple[bool, int]:
    """Return whether a record writes the month first, and the year of its dates that give none."""
    orders, years = [], []
    for text in map(plain, dates):
        month_first, day_first = (read_date(text, is_month_first=first) for first in (True, False))
        if bool(month_first) != bool(day_first):
            orders.append(bool(month_first))
        years += [p.value for p in date_pieces(text) if p.is_year and 1000 <= p.value <= 9999]
    return orders[0] if orders else is_american, years[0] if years else _LEAP_YEAR


def _normalize(written: str, regions: tuple[str, ...]) -> str:
    parts = read_date(plain(written), is_month_first=regions[0] == "US" and "." not in written)
    return " ".join([f"{name}{parts[name].value % 100}" for name in sorted(parts)])


KIND = Kind(
    name=DATE,
    summary="Any date",
    priority=30,
    is_default=False,
    searches=(Search(_find, digits=1),),
    normalize=_normalize,
    stand_in=lambda request: shifted(request) or same_layout(request),
    is_redrawn=False,
)


def _find_ages(passage: Passage) -> Iterator[Span]:
    return (Span(*age.span(age.lastindex or 0), AGE, 0.9) for age in _AGE.finditer(passage.text))


def _new_age(request: Request) -> str:
    def move(age: re.Match[str]) -> str:
        return str(abs(int(age[0]) + request.random.choice((-2, -1, 1, 2))))

    new = re.sub("[0-9]{1,3}", move, request.written, count=1)
    return new if new != request.written else same_layout(request)


AGE_KIND = Kind(
    name=AGE,
    summary="People's ages",
    priority=29,
    is_default=False,
    searches=(Search(_find_ages, digits=1),),
    stand_in=_new_age,
    is_redrawn=False,
)
