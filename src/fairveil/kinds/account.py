"""The numbers by which a bank, a firm or a hospital knows someone."""

import re
from collections.abc import Iterator
from functools import partial

from fairveil.kinds.common import codes
from fairveil.kinds.common.cues import is_amount
from fairveil.kinds.common.passage import GAP, Passage
from fairveil.kinds.common.spelling import compact, overwrite
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.document import OTHER
from fairveil.text.spans import ACCOUNT, BIRTH_DATE, Span

_RIB = pattern(
    rf"(?<![0-9])[0-9]{{5}}{GAP}?[0-9]{{5}}{GAP}?[0-9A-Z]{{11}}{GAP}?[0-9]{{2}}(?![0-9])"
)
_RIB_KEY = pattern(r"(?i)\bcle(?: rib)?[ :]{1,3}([0-9]{2})\b")
# A RIB writes the letters of an account number as these digits.
_RIB_LETTERS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "12345678912345678923456789")
_BRITISH = pattern(r"(?<![0-9-])[0-9]{2}-[0-9]{2}-[0-9]{2},? {1,2}[0-9]{8}(?![0-9])")
_BELGIAN = pattern(r"(?<![0-9-])([0-9]{3})-([0-9]{7})-([0-9]{2})(?![0-9-])")
_SUM = pattern(r"[1-9][0-9]{3,5}|[1-9][0-9]{0,2}[ .][0-9]{3}|[1-9][0-9 .]{0,5}000")
_SUM_LEAD = pattern(r"(?:<<amounts.leads>>|<<amounts.words>>[a-z ]{0,20})\W{0,3}\Z")
_PHONE = pattern(r"0[1-9](?:[ .][0-9]{2}){4}|[0-9]{3}[.-][0-9]{3}[.-][0-9]{4}")
_BARE = pattern(r"(?<![0-9])[0-9]{8,12}(?<!0000)(?![0-9])")
_TRANSFER = pattern(r"<<account.transfers>>[^\n]{0,50}<<account.directions>> \Z")
_AFTER_BIRTH_DATE = pattern(r"(?: \([^()\n]{1,12}\))? ?[|,;] ?([0-9]{7,12})\b(?![.,][0-9])")
_DIGIT_BY_DIGIT = pattern(r"(?<![0-9.,] )(?<![\w.,])[0-9](?: [0-9]){7,40}(?![0-9.,]\w|\w)")
_ENDS_TURN = pattern(
    r"(?m)(?<![^\s\0])(?:[0-9]{3} ){0,3}[0-9]{4,19}(?=(?:(?: and)? [0-9]{4,19}){0,3}[ .]?\r?$)"
)
_OPENS_TURN = pattern(r"(?m)^(?:[^\W\d]{2,12}: )?(?P<words>(?:(?:[a-z']+|[0-9]+|\0+) ){0,4})\Z")
_LONGEST_TURN = 60


def _find(passage: Passage) -> Iterator[Span]:
    for match in passage.matches(_RIB, 10, 0):
        if _with_key("FR", rib := compact(match[0])) == rib:
            yield Span(*match.span(), ACCOUNT, 0.95)
    for match in passage.matches(_BRITISH, 8, 0):
        if passage.cue(match.start()).kind != OTHER:
            yield Span(*match.span(), ACCOUNT, 0.7)
    for match in passage.matches(_BELGIAN, 14, 0):
        if _with_key("BE", number := compact(match[0])) == number:
            yield Span(*match.span(), ACCOUNT, 0.95)


def _find_rib_keys(passage: Passage) -> Iterator[Span]:
    for key in _RIB_KEY.finditer(passage.text) if passage.words >= {"cle", "compte"} else ():
        yield Span(*key.span(1), ACCOUNT, 0.7)


def _find_announced(passage: Passage, *, fewest: int, is_loose: bool = False) -> Iterator[Span]:
    """Tell "un prêt de 185000" and "client : 06 12 34 56 78" from "prêt n° 185000"."""
    text = passage.text
    for span in codes.announced(passage, ACCOUNT, fewest=fewest, is_loose=is_loose):
        written = text[span.start : span.end]
        is_sum = _SUM.fullmatch(written) and (
            written.endswith("000")
            or not written.isdecimal()
            or _SUM_LEAD.search(text, max(0, span.start - 32), span.start)
        )
        is_phone = _PHONE.fullmatch(written) or text[span.start - 1 : span.start] == "+"
        if not (is_sum or is_phone) or codes.is_called_a_number(passage, span.start):
            yield span


def _guess_in_transfers(passage: Passage) -> Iterator[Span]:
    """Find the bare account of "move £500 from 61029384"."""
    text = passage.text
    for match in passage.matches(_BARE, 8, 0):
        start, end = match.span()
        is_other = codes.COMPACT_DATE.fullmatch(match[0]) or is_amount(text, start, end)
        if not is_other and _TRANSFER.search(text, max(0, start - 60), start):
            yield Span(start, end, ACCOUNT, 0.5)


def _guess_in_forms(passage: Passage) -> Iterator[Span]:
    """Find the numbers listed after a birth date, and those that fill a row of boxes."""
    for date in [span for span in passage.claimed if span.kind == BIRTH_DATE]:
        end = date.end
        while number := _AFTER_BIRTH_DATE.match(passage.text, end):
            yield Span(number.start(1), end := number.end(), ACCOUNT, 0.5)
    for boxes in passage.matches(_DIGIT_BY_DIGIT, 15, 0):
        digits = boxes[0].split()
        is_counting = sorted(digits[:9]) in (digits[:9], digits[8::-1])
        if len(set(digits)) > 4 and not is_counting:
            yield Span(*boxes.span(), ACCOUNT, 0.5)


def _guess_in_chat(passage: Passage) -> Iterator[Span]:
    """In one side of a chat, a turn that is little but a number answers a question not shown."""
    text = passage.text
    lines = text.count("\n") + 1
    if lines < 3 or len(text) > _LONGEST_TURN * lines:
        return
    numbers = list(_ENDS_TURN.finditer(text))
    for number in numbers if 3 * len(numbers) <= 2 * lines else ():
        start = number.start()
        turn = _OPENS_TURN.search(text, max(0, start - 2 * _LONGEST_TURN), start)
        if not turn or number[0].endswith("00") or codes.YEAR.fullmatch(number[0]):
            continue
        # In a cased text, words before the number make a sentence that could say what it is.
        if not turn["words"] or (text.islower() and not passage.cue(start).announces(OTHER)):
            yield Span(*number.span(), ACCOUNT, 0.5)


def _stand_in(request: Request) -> str:
    written, old = request.written, compact(request.written)
    if codes.is_part(written):
        return codes.new_part(request, written)
    new = codes.with_new_ending(request, old)
    if re.fullmatch(r"[0-9]{10}[0-9A-Z]{11}[0-9]{2}", old):
        new = with_national_key("FR", new)
    elif _BELGIAN.fullmatch(written):
        new = with_national_key("BE", new)
    elif len(old) == 9 and codes.is_valid("us.rtn", old):
        new = codes.until_valid("us.rtn", lambda: old[0] + request.random.digits(8))
    return overwrite(written, new)


def with_national_key(country: str, number: str) -> str:
    """Where the key comes last, two other digits give way so that the ending can stay."""
    if country in ("FR", "MC", "BE") and number[-6:].isdecimal():
        for pair in range(100):
            if _with_key(country, draft := f"{number[:-6]}{pair:02}{number[-4:]}") == draft:
                return draft
    return _with_key(country, number)


def _with_key(country: str, number: str) -> str:
    if country in ("FR", "MC") and len(number) == 23:
        return f"{number[:-2]}{97 - int(number[:-2].translate(_RIB_LETTERS)) * 100 % 97:02}"
    if country == "BE" and number.isdecimal():
        return f"{number[:-2]}{int(number[:-2]) % 97 or 97:02}"
    if country == "ES" and number.isdecimal() and len(number) == 20:
        from stdnum.es.ccc import calc_check_digits

        return f"{number[:8]}{calc_check_digits(number)}{number[10:]}"
    return number


KIND = Kind(
    name=ACCOUNT,
    priority=50,
    searches=(
        Search(_find, digits=8),
        Search(_find_rib_keys, digits=5, words=(ACCOUNT,)),
        codes.part_search(ACCOUNT),
        Search(partial(_find_announced, fewest=5), 3, (ACCOUNT,)),
        Search(partial(codes.lettered, kind=ACCOUNT), 1, (ACCOUNT,), is_guess=True),
        Search(partial(codes.named_afterwards, kind=ACCOUNT), 7, (ACCOUNT,), is_guess=True),
        Search(_guess_in_transfers, digits=8, is_guess=True),
        Search(partial(_find_announced, fewest=7, is_loose=True), 4, (ACCOUNT,), is_guess=True),
        Search(_guess_in_forms, digits=7, is_guess=True),
        Search(_guess_in_chat, 4, ("people.personal",), is_guess=True),
    ),
    repeats=partial(codes.repeats, kind=ACCOUNT),
    stand_in=_stand_in,
    is_number=True,
    shown_tail=4,
)
