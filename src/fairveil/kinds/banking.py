"""Payment cards, accounts and IBANs. Their stand-ins pass the same checks, and share endings."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from string import digits

from fairveil.kinds.common import codes
from fairveil.kinds.common.cues import is_amount
from fairveil.kinds.common.passage import GAP, Passage
from fairveil.kinds.common.spelling import compact, count_digits, overwrite
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.document import OTHER
from fairveil.text.spans import ACCOUNT, BIRTH_DATE, CARD, IBAN, NATIONAL_ID, PHONE, Span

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
_SHORTEST_CARD = 12


def _find_cards(passage: Passage) -> Iterator[Span]:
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


def _new_card(request: Request) -> str:
    old = codes.digits_of(request.written)
    if len(old) < 4:
        return codes.overwrite_digits(request.written, request.random.like(old))
    start = next(new for first, new in _TEST_CARDS.items() if re.match(first, old))
    head = (start + request.random.digits(len(old)))[: len(old) - 4]
    tail = codes.new_ending(request, old[-4:])
    if len(old) >= _SHORTEST_CARD:
        head = next(head[:-1] + d for d in digits if codes.is_valid("luhn", head[:-1] + d + tail))
    return codes.overwrite_digits(request.written, head + tail)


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


def _find_accounts(passage: Passage) -> Iterator[Span]:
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


def _new_account(request: Request) -> str:
    written, old = request.written, compact(request.written)
    if codes.is_part(written):
        return codes.new_part(request, written)
    new = codes.with_new_ending(request, old)
    if re.fullmatch(r"[0-9]{10}[0-9A-Z]{11}[0-9]{2}", old):
        new = _with_national_key("FR", new)
    elif _BELGIAN.fullmatch(written):
        new = _with_national_key("BE", new)
    elif len(old) == 9 and codes.is_valid("us.rtn", old):
        new = codes.until_valid(
            partial(codes.is_valid, "us.rtn"), lambda: old[0] + request.random.digits(8)
        )
    return overwrite(written, new)


def _with_national_key(country: str, number: str) -> str:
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


_CHECK_DIGITS = pattern(r"[0-9](?<=[A-Za-z ][0-9])[0-9](?=(?:[^0-9]{0,7}+[0-9]){7})")
_START = pattern(rf"[A-Za-z]{{2}}(?= ?[0-9]{{2}}((?:{GAP}?[A-Za-z0-9]){{11,30}}))")
_TYPED = pattern(r"(?i)[a-z]{2}[0-9]{2}(?: ?[a-z]{4})?(?:[ -]?[0-9]|[a-z](?=[0-9])){9,32}")
_MASKED = pattern(
    r"\b[A-Z]{2}(?:[0-9]{2}|\*\*|XX)(?: ?(?!XXXX)[A-Z]{4})?"
    r"(?:[ -]?(?:[0-9*…]|[Xx](?![A-WYZa-wyz])|\.\.\.)){4,32}"
)
_CHARACTER = pattern(r"[A-Za-z0-9]")
_FEWEST_DIGITS = 7
# These countries' banks issue IBANs that are not in the registry which python-stdnum follows.
_UNREGISTERED = {
    **dict.fromkeys("AO CV GW MZ".split(), 25),
    **dict.fromkeys("DZ IR".split(), 26),
    **dict.fromkeys("CF CG CM GA GQ KM MG TD".split(), 27),
    **dict.fromkeys("BF BJ CI MA ML NE SN TG".split(), 28),
}
_MOST_TRIES = 2000


def _find_ibans(passage: Passage) -> Iterator[Span]:
    """Take a mistyped IBAN too, if it has about its country's length."""
    text = passage.text
    for check in _CHECK_DIGITS.finditer(text):
        start = max(0, check.start() - 2 - (text[check.start() - 1] == " "))
        country = _START.match(text, start)
        if not country or count_digits(country[1][:20]) < _FEWEST_DIGITS:
            continue
        if not (length := _length(country[0].upper())):
            continue
        ends = [letter.end() for letter in _CHARACTER.finditer(text, start, country.end(1))]
        end = ends[length - 1] if length <= len(ends) else start
        if _is_iban(text[start:end]):
            yield Span(start, end, IBAN, 1.0)
        elif (end := _mistyped_end(text, start, end, length)) and not (
            text[start - 1 : start].isalnum() or passage.cue(start).announces(OTHER)
        ):
            yield Span(start, end, IBAN, 0.7)


def _find_masked(passage: Passage) -> Iterator[Span]:
    text = passage.text
    for match in _MASKED.finditer(text) if codes.BESIDE_MASK.search(text) else ():
        ends = [at + 1 for at in range(*match.span()) if text[at] not in " -"]
        if (length := _length(match[0][:2])) and codes.MASK.search(match[0]):
            end = ends[:length][-1]
            if count_digits(text[match.start() + 4 : end]) > 1:
                yield Span(match.start(), end, IBAN, 0.8)


@lru_cache(maxsize=1024)
def _length(country: str) -> int:
    """Return 0 for a country without IBANs."""
    from stdnum import numdb

    layout = numdb.get("iban").info(country)[0][1].get("bban")
    if not layout:
        return _UNREGISTERED.get(country, 0)
    return 4 + sum(map(int, re.findall("[0-9]+", layout)))


def _is_iban(written: str) -> bool:
    number = compact(written)
    is_one_word = written.isupper() or written.islower() or " " not in written
    return (
        bool(number)
        and is_one_word
        and codes.is_valid("iso7064.mod_97_10", number[4:] + number[:4])
    )


def _mistyped_end(text: str, start: int, end: int, length: int) -> int:
    """Return ``end``, or the end of an IBAN that is up to two digits off, or else 0."""
    written = text[start:end]
    if (
        written.isupper()
        and count_digits(written) >= length - 8
        and not text[end : end + 1].isalnum()
    ):
        return end
    typed = _TYPED.match(text, start)
    return typed.end() if typed and abs(len(compact(typed[0])) - length) <= 2 else 0


def _new_iban(request: Request) -> str:
    from stdnum.iban import calc_check_digits, is_valid

    written, old = request.written, compact(request.written)
    if codes.is_part(written):
        kept = 4 if written[:2].isalpha() and count_digits(written[4:]) else 0
        return written[:kept] + codes.new_part(request, written[kept:])
    if not re.fullmatch(r"[A-Z]{2}[0-9]{2}[0-9A-Z]{8,30}", old):
        return overwrite(written, request.random.like(old[2 * old[:2].isalpha() :] or old))
    country, new = old[:2], old
    # Some countries have further checks, which only a share of the drafts pass.
    is_well_formed = is_valid(country + calc_check_digits(old) + old[4:], check_country=False)
    for _ in range(_MOST_TRIES if is_well_formed else 1):
        account = _with_national_key(country, codes.with_new_ending(request, old[4:]))
        new = country + calc_check_digits(f"{country}00{account}") + account
        if is_valid(new):
            break
    return overwrite(written, new)


CARD_KIND = Kind(
    name=CARD,
    summary="Payment cards and their security codes",
    priority=45,
    is_reserved=True,
    searches=(
        codes.part_search(CARD),
        Search(_find_cards, digits=13),
        codes.cued_search(CARD, 8),
        Search(_find_security_codes, 3, ("card.security_codes",)),
        codes.cued_search(CARD, 12, is_loose=True),
    ),
    repeats=partial(codes.repeats, kind=CARD),
    stand_in=_new_card,
    is_number=True,
    shown_tail=4,
)
ACCOUNT_KIND = Kind(
    name=ACCOUNT,
    summary="The numbers by which a bank, a firm or a hospital knows someone",
    priority=50,
    searches=(
        Search(_find_accounts, digits=8),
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
    stand_in=_new_account,
    is_number=True,
    shown_tail=4,
)
IBAN_KIND = Kind(
    name=IBAN,
    summary="IBANs",
    priority=70,
    is_reserved=True,
    searches=(
        Search(_find_ibans, digits=_FEWEST_DIGITS),
        Search(_find_masked, digits=2, literals=codes.MASKS),
        codes.part_search(IBAN),
        codes.cued_search(IBAN, 6),
    ),
    repeats=partial(codes.repeats, kind=IBAN),
    stand_in=_new_iban,
    is_number=True,
    shown_tail=4,
)
