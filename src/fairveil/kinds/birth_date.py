"""Dates of birth. A stand-in is a few years away, in the same layout and language."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from fairveil.kinds.common.cues import REACH, is_amount
from fairveil.kinds.common.passage import DIGIT, Passage, PhraseMatch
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

_LABELS, _VERBS, _DOUBTFUL = "birth.labels", "birth.verbs", "birth.doubtful"
_PAPERS, _AFTERWORDS = "birth.papers", "birth.afterwords"
_CUES = (_AFTERWORDS, _VERBS, _DOUBTFUL, _LABELS, _PAPERS)
# Such as a spreadsheet's count of days, or a day and a month.
_OTHER_FORM = pattern(r"[0-9][0-9 ./-]{2,20}[0-9]")
_SHORT_FORM = pattern(
    r"\W{1,4}(?:<<birth.links>> )?([0-3]?[0-9]/[0-3]?[0-9]|(?:[0-3][0-9]){2}[0-9]{2})(?![/0-9])"
)
_CLOSE_LEAD = pattern(r"(?:\W{0,6}<<birth.links birth.fillers>>){0,5}\W{0,12}")
# A place or a name may come first: "born in Lagos, Nigeria on", "née Martin à Lyon le".
_LEAD = pattern(
    r"\.?(?:[\s,(]{1,3}[^\W\d][\w'-]{0,24}\)?){1,7}?(?:[\s,(]{1,3}[0-9]{2,5}\))?"
    r"(?:,?\s<<birth.links>>(?:\s<<birth.fillers birth.links>>)?[\s']|\s?[:,]\s)"
)
# French "ne" is also a negation, but no place or name follows that.
_PLACE_OR_NAME = pattern(r"\.?,?\s{1,3}(?:<<birth.in>>\s|(?!<<birth.negations>>)[A-Z])")
_OTHER_EVENT = pattern("<<birth.other_events>>")
_OTHER_CLAUSE = pattern("<<birth.other_clauses>>")
# What leads from one birth date to a correction of it, or to the next child's.
_CORRECTION = pattern(r"[^0-9\n]{0,60}<<birth.corrections>>(?: <<birth.links>>)?[ :]{1,3}")
_NEXT = pattern(r"(?:,? <<links.and>>|,) (?:[A-Z][\w-]{1,20},? )?(?:<<birth.links>> )?")
# "12.03.1961 in Bonn geboren", "1985 г.р.", "3 May 1960 (DOB)".
_BEFORE_VERB = pattern(
    r"[ ,]{0,2}(?:<<dates.year>>\.? ?)?(?:<<birth.in>>(?: [A-Z][\w-]{1,24}){1,3} )?"
)
_BEFORE_LABEL = pattern(r" ?\(| <<links.is_my>> ")
_SIGN = pattern(r"(?:[(,] ?(?:b\.|°|\*)| (?<=[A-Za-z] )\*(?= ?[0-9]{1,2}\.)) ?(?=\w{0,9} ?[0-9])")
_LONG_AGO = pattern(
    r"[0-3]?[0-9][./-][0-3]?[0-9][./-]19(?:[0-8][0-9]|9[0-5])(?= ?[(),|\r\n]|\.?\Z)"
)
_AFTER_NAME = pattern(r"[A-Z][\w'-]{1,24},? [A-Z][\w'-]{1,24}(?: ?\(|, | - )\Z|\| [FHMW] \| \Z")
# Few of the other dates in a customer's mail are this old.
_LAST_DISTANT_YEAR = 2009
_SPOKEN = pattern(
    r"(?:<<spoken.numbers spoken.in_dates>>[ -](?:<<links.of>> )?){0,2}"
    r"(?<!\w)(?!<<links.is>>)(?P<month>[^\W\d]{3,12}+)"
    r"(?:(?: <<links.of links.and>>)?,?[ -]<<spoken.numbers spoken.in_dates>>){2,8}"
)
_REACH = 110

_SHIFTS = (-1, -2, -3, -4, 1, 2, 3, 4)
# A child's year only goes back, so that she is born already.
_RECENT_YEARS = range(18, 40)


def _find_labelled(passage: Passage) -> Iterator[Span]:
    text, label = passage.whole, passage.label
    if label.kind == BIRTH_DATE and not label.is_question:
        date = date_pattern().search(text, 0, _REACH) or _OTHER_FORM.search(passage.text, 0, _REACH)
        is_hidden = date and passage.is_machine_token(date.start()) and not _is_whole(date)
        yield from [Span(*date.span(), BIRTH_DATE, 0.95)] if date and not is_hidden else []
    elif BIRTH_DATE in label.kinds:
        yield from _in_reply(passage, 0)


def _find_by_cue(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    for cue in passage.mentions(*_CUES):
        if DIGIT.search(text, max(0, cue.start - 40), cue.end + _REACH):
            yield from _before(text, cue) or _after(text, cue) or _in_reply(passage, cue.end)


def _find_spoken(passage: Passage) -> Iterator[Span]:
    """Find "march fourteenth nineteen ninety two"."""
    text = passage.whole
    for cue in passage.mentions(_VERBS, _LABELS) if "spoken.numbers" in passage.signs else ():
        for date in _SPOKEN.finditer(text, cue.end, cue.end + _REACH):
            is_close = _CLOSE_LEAD.fullmatch(text, cue.end, date.start())
            is_announced = is_close or BIRTH_DATE in passage.asked(date.start()).kinds
            if is_announced and date["month"].lower() in month_numbers():
                yield Span(*date.span(), BIRTH_DATE, 0.7)


def _find_beside_names(passage: Passage) -> Iterator[Span]:
    """Find "Paul Henry (08/01/1977)"."""
    for old in passage.matches(_LONG_AGO, 8, 0):
        if _AFTER_NAME.search(passage.whole, max(0, old.start() - 54), old.start()):
            yield Span(*old.span(), BIRTH_DATE, 0.6)


def _find_by_sign(passage: Passage) -> Iterator[Span]:
    """Find "Ann, b. 4 May 2015" and "Beck, * 4.4.1957"."""
    text = passage.whole
    for sign in _SIGN.finditer(text):
        date = date_pattern().match(text, sign.end())
        if date and not text.startswith("*", date.end()):
            yield Span(*date.span(), BIRTH_DATE, 0.7)


def _after(text: str, cue: PhraseMatch) -> list[Span]:
    date = date_pattern().search(text, cue.end, cue.end + _REACH)
    if not date or not _is_announced(text, cue, date):
        short = _SHORT_FORM.match(text, cue.end)
        return [Span(*short.span(1), BIRTH_DATE, 0.7)] if short else []
    spans: list[Span] = []
    while date and len(spans) < 8:
        spans.append(Span(*date.span(), BIRTH_DATE, 0.9))
        date = _following(text, date)
    return spans


def _before(text: str, cue: PhraseMatch) -> list[Span]:
    gap = _BEFORE_LABEL if cue.key == _LABELS else _BEFORE_VERB
    is_last = cue.key == _LABELS or _AFTERWORD.fullmatch(text, cue.start, cue.end)
    dates = date_pattern().finditer(text, max(0, cue.start - REACH), cue.start) if is_last else ()
    return [
        Span(*d.span(), BIRTH_DATE, 0.9) for d in dates if gap.fullmatch(text, d.end(), cue.start)
    ]


_AFTERWORD = pattern(r"<<birth.afterwords>>")


def _in_reply(passage: Passage, start: int) -> list[Span]:
    """Prefer a whole date, since the reply may give an account number too."""
    dates = [
        date
        for date in date_pattern().finditer(passage.whole, start, start + 2 * REACH)
        if BIRTH_DATE in passage.asked(date.start()).kinds and _is_possible(date)
    ]
    date = max(dates, key=lambda date: not date[0].isdecimal(), default=None)
    return [Span(*date.span(), BIRTH_DATE, 0.8)] if date else []


def _is_announced(text: str, cue: PhraseMatch, date: re.Match[str]) -> bool:
    lead = text[cue.end : date.start()]
    if is_amount(text, *date.span()) or cue.key == _AFTERWORDS:
        return False
    if _CLOSE_LEAD.fullmatch(lead):
        # "NE" is also a point of the compass.
        return cue.key != _DOUBTFUL or bool(lead.strip(" ,")) or _is_whole(date)
    if cue.key == _PAPERS or _OTHER_EVENT.search(lead):
        return False
    if cue.key == _DOUBTFUL and not _PLACE_OR_NAME.match(lead):
        return False
    if (
        cue.key == _LABELS
        and _is_whole(date)
        and (_is_distant(date) or _CORRECTION.fullmatch(lead))
    ):
        return True
    if cue.key == _LABELS and not (_is_whole(date) or _is_distant(date)):
        return False
    return _LEAD.fullmatch(lead) is not None and not _OTHER_CLAUSE.search(lead)


def _following(text: str, date: re.Match[str]) -> re.Match[str] | None:
    following = date_pattern().search(text, date.end(), date.end() + _REACH)
    if not following or not _is_whole(following):
        return None
    lead = text[date.end() : following.start()]
    is_listed = _NEXT.fullmatch(lead) and not re.search("[A-Z]{2}", lead)
    is_correction = _CORRECTION.fullmatch(lead) and _is_distant(date) == _is_distant(following)
    return following if (is_listed or is_correction) and not _OTHER_EVENT.search(lead) else None


def _is_whole(date: re.Match[str]) -> bool:
    return len(date_pieces(date[0])) == 3


def _is_possible(date: re.Match[str]) -> bool:
    pieces = date_pieces(date[0])
    years = [piece.value for piece in pieces if piece.is_year]
    return len(years) < 2 and all(year < 100 or 1900 <= year < 2100 for year in years)


def _is_distant(date: re.Match[str]) -> bool:
    years = [piece.value for piece in date_pieces(date[0]) if piece.is_year]
    return any(year <= _LAST_DISTANT_YEAR and not 10 <= year < 30 for year in years)


def _repeats(values: Values) -> Find | None:
    keys = {key for key in map(date_key, values.get(BIRTH_DATE, ())) if len(key.split()) == 3}
    return partial(_find_known, keys=keys) if keys else None


def _find_known(passage: Passage, keys: Collection[str]) -> Iterator[Span]:
    for date in date_pattern().finditer(passage.whole) if passage.has_digit else ():
        if date_key(date[0]) in keys:
            yield Span(*date.span(), BIRTH_DATE, 0.8)


def _stand_in(request: Request) -> str:
    """A number that could be a month stays one, so "03/04" is right whichever way it is meant."""
    text, random = plain(request.written), request.random
    pieces = date_pieces(text)
    if pieces and not DIGIT.search(text) and _SPOKEN.fullmatch(text):
        text = f"15 {text[pieces[0].start : pieces[0].end]} {random.choice(range(1950, 2000))}"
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
    searches=(
        Search(_find_labelled, 1, (BIRTH_DATE,)),
        Search(_find_by_cue, 1, _CUES),
        Search(_find_spoken, words=(_VERBS, _LABELS)),
        Search(_find_beside_names, digits=8),
        Search(_find_by_sign, digits=1, literals=("b.", "°", "*")),
    ),
    repeats=_repeats,
    normalize=lambda written, regions: date_key(written) if count_digits(written) else "",
    stand_in=_stand_in,
)
