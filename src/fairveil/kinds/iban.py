"""IBANs. A stand-in passes the checks of its country."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from fairveil.kinds.account import with_national_key
from fairveil.kinds.common import codes
from fairveil.kinds.common.passage import GAP, Passage
from fairveil.kinds.common.spelling import compact, count_digits, overwrite
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.document import OTHER
from fairveil.text.spans import IBAN, Span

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


def _find(passage: Passage) -> Iterator[Span]:
    """Take a mistyped IBAN too, if it has about its country's length."""
    text = passage.text
    for digits in _CHECK_DIGITS.finditer(text):
        start = max(0, digits.start() - 2 - (text[digits.start() - 1] == " "))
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


def _stand_in(request: Request) -> str:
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
        account = with_national_key(country, codes.with_new_ending(request, old[4:]))
        new = country + calc_check_digits(f"{country}00{account}") + account
        if is_valid(new):
            break
    return overwrite(written, new)


KIND = Kind(
    name=IBAN,
    priority=70,
    is_reserved=True,
    searches=(
        Search(_find, digits=_FEWEST_DIGITS),
        Search(_find_masked, digits=2, literals=codes.MASKS),
        codes.part_search(IBAN),
        codes.cued_search(IBAN, 6),
    ),
    repeats=partial(codes.repeats, kind=IBAN),
    stand_in=_stand_in,
    is_number=True,
    shown_tail=4,
)
