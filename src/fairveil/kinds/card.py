"""Payment cards and their security codes. A stand-in is a test card of the same network."""

import re
from collections.abc import Iterator
from functools import partial
from string import digits

from fairveil.kinds.common import codes
from fairveil.kinds.common.cues import is_amount
from fairveil.kinds.common.passage import GAP, Passage
from fairveil.kinds.common.spelling import compact
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.document import OTHER
from fairveil.text.spans import CARD, NATIONAL_ID, PHONE, Span

_CARD = pattern(
    rf"(?<![0-9])(?=([0-9]{{13,19}}|[0-9]{{4}}{GAP}[0-9]{{6}}{GAP}[0-9]{{4,5}}"
    rf"|[0-9]{{4}}(?:{GAP}?[0-9]{{4}}){{3}})((?:{GAP}[0-9]{{3}}(?![0-9/]))?)(?![0-9]))"
)
# Each network's first digits, and its lengths.
_ISSUED = pattern(
    r"4.{12}(?:...){0,2}|(?:5[1-5]|2[2-7]).{14}|3[47].{13}|3[0689].{12}|(?:35|5[06-8]|6.).{14,17}"
)
_SECURITY_CODE = pattern(
    r"<<card.security_codes>>(?: <<links.of links.for cues.card>>){0,3}(?: ?<<links.is>>){0,2}"
    r"[ :.=]{0,4}\Z"
)
# The first digits of the test cards that payment processors publish for each network.
_TEST_CARDS = {
    "4": "400000",
    "5": "555555",
    "2": "222300",
    "3[47]": "378282",
    "35": "353011",
    "3": "305693",
    "62": "620000",
    "": "601111",
}
_SHORTEST = 12


def _find(passage: Passage) -> Iterator[Span]:
    for number in passage.numbers:
        floor = 0
        for match in _CARD.finditer(passage.text, *number.span()) if len(number[0]) > 12 else ():
            if match.start() >= floor and (span := _card(passage, match)):
                floor = span.end
                yield span


def _card(passage: Passage, match: re.Match[str]) -> Span | None:
    """One long number in ten passes the checksum, so a bare one needs more than that."""
    text, start = passage.text, match.start()
    for end in dict.fromkeys((match.end(1), match.end(2))):
        number = compact(text[start:end])
        if not _ISSUED.fullmatch(number) or not codes.is_valid("luhn", number):
            continue
        cue = passage.cue(start)
        if cue.kind != CARD and text[start:end].isdecimal():
            is_named = cue.is_direct and cue.kind in (OTHER, NATIONAL_ID, PHONE)
            is_rare = len(number) not in (15, 16) and CARD not in passage.signs
            if is_named or is_rare or passage.is_machine_number(start, end):
                return None
        return Span(start, end, CARD, 0.99 if cue.kind == CARD else 0.9)
    return None


def _find_security_codes(passage: Passage) -> Iterator[Span]:
    text = passage.text
    for number in passage.numbers:
        code = codes.SHORT.match(text, start := number.start())
        is_announced = code and _SECURITY_CODE.search(text, max(0, start - 56), start)
        if code and is_announced and not is_amount(text, *code.span()):
            yield Span(*code.span(), CARD, 0.7)


def _stand_in(request: Request) -> str:
    old = codes.digits_of(request.written)
    if len(old) < 4:
        return codes.overwrite_digits(request.written, request.random.like(old))
    start = next(new for first, new in _TEST_CARDS.items() if re.match(first, old))
    head = (start + request.random.digits(len(old)))[: len(old) - 4]
    tail = codes.new_ending(request, old[-4:])
    if len(old) >= _SHORTEST:
        head = next(head[:-1] + d for d in digits if codes.is_valid("luhn", head[:-1] + d + tail))
    return codes.overwrite_digits(request.written, head + tail)


KIND = Kind(
    name=CARD,
    priority=45,
    is_reserved=True,
    searches=(
        codes.part_search(CARD),
        Search(_find, digits=13),
        codes.cued_search(CARD, 8),
        Search(_find_security_codes, 3, ("card.security_codes",)),
        codes.cued_search(CARD, 12, is_loose=True),
    ),
    repeats=partial(codes.repeats, kind=CARD),
    stand_in=_stand_in,
    is_number=True,
    shown_tail=4,
)
