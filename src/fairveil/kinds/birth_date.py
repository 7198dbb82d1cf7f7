"""Dates of birth. A stand-in is a few years away, in the same layout and language."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import compact, count_digits, overwrite, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.dates import (
    date_key,
    date_pattern,
    date_pieces,
    month_numbers,
    rewrite_date,
    shifted,
)
from fairveil.kinds.kind import Find, Kind, Request, Search, Values
from fairveil.text.spans import BIRTH_DATE, DATE, Span

# Such as a spreadsheet's count of days, or a day and a month.
_OTHER_FORM = pattern(r"[0-9][0-9 ./-]{2,20}[0-9]")
_REACH = 110

_DATE_WORDS = frozenset("st nd rd th er of the de del t z г го 年 月 日 号".split())
_SHIFTS = (-1, -2, -3, -4, 1, 2, 3, 4)
# A child's year only goes back, so that she is born already.
_RECENT_YEARS = range(18, 40)


def _find_in_cell(passage: Passage) -> Iterator[Span]:
    if not passage.label.is_question:
        text = passage.whole
        date = date_pattern().search(text, 0, _REACH) or _OTHER_FORM.search(passage.text, 0, _REACH)
        if date and (not passage.is_machine_token(date.start()) or len(date_pieces(date[0])) == 3):
            yield Span(*date.span(), BIRTH_DATE, 0.95)


def _repeats(values: Values) -> Find | None:
    keys = {key for key in map(date_key, values.get(BIRTH_DATE, ())) if len(key.split()) == 3}
    return partial(_find_known, keys=keys) if keys else None


def _find_known(passage: Passage, keys: Collection[str]) -> Iterator[Span]:
    for date in date_pattern().finditer(passage.whole) if passage.longest_number else ():
        if date_key(date[0]) in keys:
            yield Span(*date.span(), BIRTH_DATE, 0.8)


def _stand_in(request: Request) -> str:
    """A number that could be a month stays one, so "03/04" is right whichever way it is meant."""
    text, random = plain(request.written), request.random
    pieces = date_pieces(text)
    names = [text[piece.start : piece.end] for piece in pieces if text[piece.start].isalpha()]
    words = {word.lower() for word in re.findall(r"[^\W\d]+", text)} - month_numbers().keys()
    # One that is spoken or misread has parts that could not be redrawn, so it is written anew.
    if not pieces or not words <= _DATE_WORDS:
        year = random.choice(range(1950, 2000))
        text = f"15 {names[0]} {year}" if names else f"{year}-06-15"
        pieces = date_pieces(text)
    if any(piece.end - piece.start > 4 and text[piece.start].isdecimal() for piece in pieces):
        return overwrite(text, random.like(compact(text)[1:]))
    # Where the other dates move, it moves with them, so that ages stay.
    if request.originals.get(DATE) and not request.attempt and (moved := shifted(request)):
        return moved
    shift = random.choice(_SHIFTS)
    numbers = {
        old: random.choice([n for n in (range(1, 13) if old < 13 else range(13, 29)) if n != old])
        for old in sorted({piece.value for piece in pieces if not piece.is_year})
    }
    values = {
        piece: piece.value + (-abs(shift) if piece.value % 100 in _RECENT_YEARS else shift)
        if piece.is_year
        else numbers[piece.value]
        for piece in pieces
    }
    return rewrite_date(text, values)


KIND = Kind(
    name=BIRTH_DATE,
    summary="Dates of birth",
    priority=60,
    searches=(Search(_find_in_cell, 1, (BIRTH_DATE,)),),
    repeats=_repeats,
    normalize=lambda written, regions: date_key(written) if count_digits(written) else "",
    stand_in=_stand_in,
)
