"""Any date. All those of a record move back by one offset, so the intervals between them stay."""

import datetime
from collections.abc import Iterator, Sequence
from functools import lru_cache

from fairveil.kinds.common.dates import Piece, date_pattern, date_pieces, rewrite_date
from fairveil.kinds.common.keyed_random import KeyedRandom
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import pattern, spellings
from fairveil.kinds.kind import Kind, Request, Search, same_layout
from fairveil.text.spans import BIRTH_DATE, DATE, Span

# Whole weeks keep "Monday" true. Near a whole year, a month without its year would not change.
_WEEKS = [weeks for weeks in range(5, 204) if 5 <= weeks % 52 <= 47]
_NUMERIC = pattern(
    r"[0-9]{4}([./-])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([./-]) ?[0-9]{1,2}\2 ?[0-9]{4}"
    r"|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{2}([.-])[0-9]{2}\3[0-9]{2}|[0-9]{1,2}/[0-9]{4}"
)
_IN_LONGER_TOKEN = pattern(r"(?<=[0-9][./-])|(?<=[A-Za-z])[0-9]")
_GOES_ON = pattern(r"[./-][0-9]{1,3}\b(?![./:-])")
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
        if is_date and any(_read(written, is_month_first=first) for first in (False, True)):
            yield Span(*match.span(), DATE, 0.8)


def shifted(request: Request) -> str | None:
    """Return the date, moved by the record's offset, or None if it is no date."""
    text = plain(request.written)
    dates = (*request.originals.get(DATE, ()), *request.originals.get(BIRTH_DATE, ()))
    is_month_first, usual_year = _habits(dates, is_american=request.regions[0] == "US")
    is_month_first = is_month_first and "." not in text
    parts = _read(text, is_month_first=is_month_first) or _read(
        text, is_month_first=not is_month_first
    )
    if not parts:
        return None
    values = {"year": usual_year, "day": 15} | {name: piece.value for name, piece in parts.items()}
    if values["year"] < 100:
        values["year"] += 1900 if values["year"] > 50 else 2000
    # Counting from the month's start gives 29 February a meaning in any year.
    old = datetime.date(values["year"], values["month"], 1) + datetime.timedelta(values["day"] - 1)
    new = old - datetime.timedelta(weeks=KeyedRandom(request.key, "date offset").choice(_WEEKS))
    return rewrite_date(text, {piece: getattr(new, name) for name, piece in parts.items()})


def _read(text: str, *, is_month_first: bool) -> dict[str, Piece]:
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
        month_first, day_first = (_read(text, is_month_first=first) for first in (True, False))
        if bool(month_first) != bool(day_first):
            orders.append(bool(month_first))
        years += [p.value for p in date_pieces(text) if p.is_year and 1000 <= p.value <= 9999]
    return orders[0] if orders else is_american, years[0] if years else _LEAP_YEAR


def _normalize(written: str, regions: tuple[str, ...]) -> str:
    parts = _read(plain(written), is_month_first=regions[0] == "US" and "." not in written)
    return " ".join([f"{name}{parts[name].value % 100}" for name in sorted(parts)])


KIND = Kind(
    name=DATE,
    priority=30,
    is_default=False,
    searches=(Search(_find, digits=1),),
    normalize=_normalize,
    stand_in=lambda request: shifted(request) or same_layout(request),
    is_redrawn=False,
)
