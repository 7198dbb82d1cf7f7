"""Payment cards, accounts and IBANs. Their stand-ins pass the same checks, and share endings."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from string import digits

from fairveil.kinds.common import codes
from fairveil.kinds.common.passage import GAP, Passage
from fairveil.kinds.common.spelling import compact, count_digits, overwrite
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import DOUBTFUL, Kind, Request, Search, same_layout
from fairveil.text.spans import ACCOUNT, CARD, IBAN, Span

_CARD = pattern(
    rf"(?<![0-9])(?=([0-9]{{13,19}}|[0-9]{{4}}{GAP}[0-9]{{6}}{GAP}[0-9]{{4,5}}"
    rf"|[0-9]{{4}}(?:{GAP}?[0-9]{{4}}){{3}})((?:{GAP}[0-9]{{3}}(?![0-9/]))?)(?![0-9]))"
)
# Each network's first digits, and its lengths.
_ISSUED = pattern(
    r"4.{12}(?:...){0,2}|(?:5[1-5]|2[2-7]).{14}|3[47].{13}|3[0689].{12}|(?:35|5[06-8]|6.).{14,17}"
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
        is_rare = len(number) not in (15, 16) and text[start:end].isdecimal()
        is_doubtful = is_rare or passage.is_machine_number(start, end)
        return Span(
            start, end, CARD, DOUBTFUL if is_doubtful and CARD not in passage.signs else 0.9
        )
    return None


def _new_card(request: Request) -> str:
    # Words and misread letters stand for digits too.
    if re.search(r"[^\W\d_xX]", request.written):
        return same_layout(request)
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
# A RIB writes the letters of an account number as these digits.
_RIB_LETTERS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "12345678912345678923456789")
_BRITISH = pattern(r"(?<![0-9-])[0-9]{2}-[0-9]{2}-[0-9]{2},? {1,2}[0-9]{8}(?![0-9])")
_BELGIAN = pattern(r"(?<![0-9-])([0-9]{3})-([0-9]{7})-([0-9]{2})(?![0-9-])")


def _find_accounts(passage: Passage) -> Iterator[Span]:
    for match in passage.matches(_RIB, 10, 0):
        if _with_key("FR", rib := compact(match[0])) == rib:
            yield Span(*match.span(), ACCOUNT, 0.95)
    for match in passage.matches(_BRITISH, 8, 0):
        yield Span(*match.span(), ACCOUNT, DOUBTFUL)
    for match in passage.matches(_BELGIAN, 14, 0):
        if _with_key("BE", number := compact(match[0])) == number:
            yield Span(*match.span(), ACCOUNT, 0.95)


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
        if _is_iban(text, start, end):
            yield Span(start, end, IBAN, 1.0)
        elif (end := _mistyped_end(text, start, end, length)) and not text[
            start - 1 : start
        ].isalnum():
            yield Span(start, end, IBAN, 0.7)


def _find_iban_in_cell(passage: Passage) -> Iterator[Span]:
    if typed := re.fullmatch(r"\s*([A-Za-z]{2}[0-9][\w ]*\w)\s*", passage.text):
        yield Span(*typed.span(1), IBAN, 0.7)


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


def _is_iban(text: str, start: int, end: int) -> bool:
    """One string in 97 passes the check, so "is 4532 0244 9834 3127 my addres" needs more."""
    from stdnum.iban import is_valid

    written = text[start:end]
    is_apart = not re.search("[A-Za-z]", text[start - 1 : start] + text[end : end + 1])
    if not (written.isupper() or " " not in written or (written.islower() and is_apart)):
        return False
    if (number := compact(written))[:2] in _UNREGISTERED or written.isupper():
        return codes.is_valid("iso7064.mod_97_10", number[4:] + number[:4])
    return bool(is_valid(number, check_country=False))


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
    searches=(codes.masked_search(CARD), Search(_find_cards, digits=13)),
    repeats=partial(codes.repeats, kind=CARD),
    stand_in=_new_card,
    is_number=True,
    shown_tail=4,
)
ACCOUNT_KIND = Kind(
    name=ACCOUNT,
    summary="The numbers by which a bank, a firm or a hospital knows someone",
    priority=50,
    searches=(Search(_find_accounts, digits=8),),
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
        Search(_find_iban_in_cell, digits=4, words=(IBAN,)),
    ),
    repeats=partial(codes.repeats, kind=IBAN),
    stand_in=_new_iban,
    is_number=True,
    shown_tail=4,
)
