"""Phone numbers: international ones, those of the chosen regions, and any that a cue opens.

A stand-in is of the same country, and set aside for fiction where the country has such numbers.
"""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from fairveil.kinds.common import codes
from fairveil.kinds.common.cues import (
    LIST_GAP,
    Cue,
    cue_reader,
    is_amount,
    is_date,
    opens_with_date,
)
from fairveil.kinds.common.passage import GAP, WRAP, Passage
from fairveil.kinds.common.spelling import compact, count_digits, overwrite, plain
from fairveil.kinds.common.vocabulary import by_language, pattern
from fairveil.kinds.kind import Kind, Request, Search, same_layout
from fairveil.text.document import OTHER
from fairveil.text.spans import PHONE, Span

_AREA_CODE = rf"(?:\((?:1[ .-])?[0-9]{{3}}\){GAP}?|[0-9]{{3}}(?:{GAP}|/))"
_NANP = rf"(?:1{GAP})?{_AREA_CODE}[0-9]{{3}}{GAP}[0-9]{{4}}"
# These layouts say "phone" even where the digits are not in service.
_LAYOUTS = {
    "US": _NANP,
    "CA": _NANP,
    "FR": rf"0[1-9](?:{GAP}[0-9]{{2}}){{4}}|0[67][0-9]{{8}}",
    "GB": rf"07[0-9]{{3}}{GAP}?[0-9]{{3}}{GAP}?[0-9]{{3}}"
    rf"|\(?0[1-38][0-9]{{3}}\)?{GAP}[0-9]{{3}} ?[0-9]{{3}}"
    rf"|\(?0(?:2[0-9]\)?{GAP}[0-9]{{4}}|[1-38][0-9]{{2}}\)?{GAP}[0-9]{{3}}){GAP}[0-9]{{4}}",
}
# So do a leading 0 and closing pairs, in any region: "0475/12.34.56", "079 412 58 36",
# and "O6 12 34 56 78" with a letter O.
_IN_PAIRS = (
    r"(?:0[1-9](?:[0-9]{2}[ ./][0-9]{2}|[0-9]?[ ./][0-9]{3})|\b[Oo][1-9](?:[ .][0-9]{2}){2})"
    r"(?:[ .][0-9]{2}){2}"
)
_EAST_ASIAN = r"0[1-9]0?-[0-9]{4}-[0-9]{4}"
# A calling code after 00, or set apart with no + before it.
_ABROAD = pattern(
    r"00[1-9][0-9 .-]{9,18}|(?P<code>[2-9][0-9]{1,2})(?=-|.*[0-9]{4})[ -][0-9 -]{8,14}"
)
_OPENING = pattern(r"(?:\(?\+{1,2} ?\(?|\(|\b[Oo])\Z")
_GROUP = pattern(r"[0-9]+")
_BREAK = pattern(rf"{WRAP}| [/-] |\. | {{2}}| (?<=[0-9]{{10}} )")
_NOT_A_PHONE = pattern(
    r"[1-9][0-9]{0,2}(?:\.[0-9]{1,3}){3}|[0-9]+\.[0-9]+|[0-9 ]+ 000"
    # A table's row: phonenumbers would read "18 7 7 4 30 20 28" whatever its groups.
    r"|(?=.*[0-9]{2}[ -][0-9][ -])(?:[0-9]{1,3}[ -]){5,}[0-9]{1,3}"
)
_INSIDE_WORD = pattern(r"(?a)(?:[\w#=]|\w[/_-]|[0-9][,:])\Z")
_FEWEST, _FEWEST_UNANNOUNCED, _MOST = 6, 9, 17
_LONGEST = 6 * _MOST
_LABEL_AFTER = pattern(r"[ -]{1,3}\(?<<phone.labels>>(?=[)\r\n,;\\]|\Z)")
_MOBILE_IN_CHINESE = pattern(r"(?<=[^\0-\u3000])1[3-9][0-9]{9}(?![0-9])")
_EXTENSION = pattern(r"x(?<=\0x)([0-9]{2,6})\b")

_AREA_CODES = """201 202 203 205 206 207 208 212 213 214 215 216 301 302 303 305 307 312 313 314 317
    401 402 404 406 410 412 414 415 501 502 503 504 505 512 515 602 603 605 612 614 615 617 702 713
    718 801 802 803 804 808 816 901 907 916 919""".split()
_CANADIAN_AREA_CODES = "204 250 306 403 416 418 506 514 519 604 613 705 709 780 819 902 905".split()
_BRITISH_AREA_CODES = "113 114 116 117 118 121 131 141 151 161".split()
# By calling code: how the fictional numbers begin, and their length. The French and British
# mobile ranges are left out, since number libraries reject them.
_FICTIONAL = {
    1: ([f"{area}55501" for area in _AREA_CODES], 10),
    33: (["19900", "26191", "35301", "46571", "53649"], 9),
    44: (["2079460", "2896496", "2920180", *[f"{area}4960" for area in _BRITISH_AREA_CODES]], 10),
    49: (["3023125", "6990009", "4066969", "2214710", "8999998"], 0),
    61: (["25550", "35550", "75550", "85550", "27010", "37010", "77010", "87010"], 9),
}
_MOST_TRIES = 40


class _Number(NamedTuple):
    """A country's calling code, and the digits that follow it in the international form."""

    country: int
    national: str
    is_valid: bool


def _find(passage: Passage) -> Iterator[Span]:
    cue, floor = None, 0
    for run in passage.numbers:
        if len(run[0]) < _FEWEST or is_date(run[0]):
            continue
        is_listed = cue is not None and LIST_GAP.fullmatch(passage.text, floor, run.start())
        cue = cue if is_listed else None
        for span in _in_run(passage, run, cue):
            cue, floor = cue or passage.cue(span.start), span.end
            yield span


def _find_laid_out(passage: Passage) -> Iterator[Span]:
    text = passage.text
    for match in passage.matches(_layouts(passage.regions), 10, 1):
        cue = passage.cue(match.start())
        if match[0].isdecimal() and not _stands_out(passage, *match.span(), cue):
            continue
        if not cue.announces(OTHER) and not is_amount(text, *match.span()):
            yield Span(*match.span(), PHONE, 0.8)


def _find_labelled_after(passage: Passage) -> Iterator[Span]:
    """Find the numbers of a signature's "655 437 108 office" and "(37) 788-063 (fax)"."""
    text = passage.text
    for run in passage.numbers:
        if _FEWEST < count_digits(run[0]) <= _MOST and not opens_with_date(text, run.start()):
            is_named = cue_reader().kind_after(text, run.end()) == PHONE
            if is_named or _LABEL_AFTER.match(text, run.end()):
                yield Span(run.start() - text.endswith("(", 0, run.start()), run.end(), PHONE, 0.7)


def _find_extensions(passage: Passage) -> Iterator[Span]:
    return (Span(*match.span(1), PHONE, 0.7) for match in _EXTENSION.finditer(passage.whole))


@lru_cache(maxsize=4096)
def _read(written: str, regions: tuple[str, ...]) -> _Number | None:
    """Read ``written`` as the first region in which it is valid or laid out as usual would."""
    import phonenumbers

    written = plain(written).replace("(0)", "")
    digits = compact(written)
    if "+" in written or digits.startswith("00"):
        digits, regions = "+" + digits.lstrip("0"), ("ZZ",)
    readings: list[tuple[bool, bool, int, _Number]] = []
    for region in regions:
        trunk = phonenumbers.ndd_prefix_for_region(region, True) or ""
        # In India, China and Brazil the trunk prefix is often left out. The matcher knows where.
        lacks_trunk = trunk != "1" and not digits.startswith(trunk)
        if lacks_trunk and (
            region in _LAYOUTS or not phonenumbers.PhoneNumberMatcher(digits, region).has_next()
        ):
            continue
        try:
            parsed = phonenumbers.parse(digits, region)
        except phonenumbers.NumberParseException:
            continue
        is_usual = region in _LAYOUTS and re.fullmatch(_LAYOUTS[region], written) is not None
        if (is_valid := phonenumbers.is_valid_number(parsed)) or is_usual or region == "ZZ":
            national = phonenumbers.national_significant_number(parsed)
            # The few short British numbers would otherwise claim French ones.
            is_rare = region == "GB" and len(national) < 10
            number = _Number(parsed.country_code or 0, national, is_valid)
            readings.append((not is_usual, is_rare, len(readings), number))
    return min(readings)[-1] if readings else None


def _read_found(written: str, regions: tuple[str, ...]) -> _Number | None:
    """Read what is known to be a phone number. It may have lost its + or, in a sheet, its 0."""
    if number := _read(written, regions):
        return number
    guess = _read("0" + written, regions) or _read("+" + written, regions)
    return guess if guess and guess.is_valid else None


@lru_cache(maxsize=16)
def _layouts(regions: tuple[str, ...]) -> re.Pattern[str]:
    layouts = "|".join({_LAYOUTS[region]: 0 for region in regions if region in _LAYOUTS})
    # An export may run a ZIP code into the number.
    start = r"(?:(?<![0-9])(?<![0-9][.-])|(?<=[A-Z] [0-9]{5})(?=[0-9]{3}[.-]))"
    return re.compile(rf"{start}(?:{layouts or '(?!)'}|{_IN_PAIRS}|{_EAST_ASIAN})(?![.-]?[0-9])")


def _in_run(passage: Passage, run: re.Match[str], cue: Cue | None) -> Iterator[Span]:
    """A run of digits may hold several numbers, which share the cue before the first."""
    text, position = passage.text, run.start()
    while group := _GROUP.search(text, position, run.end()):
        opening = _OPENING.search(text, max(0, group.start() - 4), group.start())
        start = opening.start() if opening else group.start()
        if text[start] == "(" and ")" not in text[start : min(run.end(), start + 9)]:
            start += 1
        cue = passage.cue(start, PHONE) if cue is None else cue
        pause = _BREAK.search(text, group.start(), limit := min(run.end(), start + _LONGEST))
        stop = pause.start() if pause else run.end()
        if span := _longest(passage, start, stop, limit, cue):
            yield span
        else:
            cue = Cue(OTHER, cue.is_direct) if cue.kind == OTHER else Cue()
        position = span.end if span else stop + 1


def _longest(passage: Passage, start: int, stop: int, limit: int, cue: Cue) -> Span | None:
    """Choose where the number ends. Only a valid one goes on past the pause at ``stop``."""
    text = passage.text
    ends, size = [], 0
    for group in _GROUP.finditer(text, start, limit):
        if (size := size + len(group[0])) > _MOST:
            break
        if size >= _FEWEST:
            ends.append((group.end(), size))
    if not ends or opens_with_date(text, start) or is_amount(text, start, min(stop, ends[-1][0])):
        return None
    has_plus = "+" in text[start : start + 2] and not text[start - 1 : start].isdecimal()
    is_sure = cue.announces(PHONE) or has_plus
    is_inside = _INSIDE_WORD.search(text, max(0, start - 2), start)
    if not (is_sure or cue.is_direct) and ends[-1][0] >= stop and _is_abroad(passage, start, stop):
        return Span(start, stop, PHONE, 0.6)
    if not is_sure and (cue.is_direct or (is_inside and cue.kind != PHONE)):
        return None
    for end, size in reversed(ends):
        written = text[start:end]
        if not is_sure and (
            size < _FEWEST_UNANNOUNCED or not _stands_out(passage, start, end, cue)
        ):
            continue
        number = _read(written, _regions(passage)) if is_sure or end >= stop else None
        if number and number.is_valid:
            return Span(start, end, PHONE, 0.95 if is_sure else 0.7)
    is_likely = is_sure or (cue.kind == PHONE and text[start] in "0(" and not is_inside)
    for end, size in reversed(ends):
        is_long_enough = size >= (
            8 if has_plus or not is_sure else 7 - (passage.label.kind == PHONE)
        )
        is_cut = end < stop and text[end] != " "
        if is_likely and is_long_enough and (end <= stop or ends[0][0] > stop) and not is_cut:
            return Span(start, end, PHONE, 0.7)
    return None


def _is_abroad(passage: Passage, start: int, end: int) -> bool:
    """Tell whether a number with no + begins with a calling code, glued to a word or not."""
    text = passage.text
    before = text[max(0, start - 3) : start]
    is_inside = _INSIDE_WORD.search(before) and not (before.isalpha() and before.islower())
    abroad = _ABROAD.fullmatch(text, start, end)
    if not abroad or is_inside or passage.is_machine_number(start, end):
        return False
    if not (number := _read("+" + abroad[0], ())):
        return False
    if abroad["code"]:
        return (
            number.is_valid and number.country == int(abroad["code"]) and len(number.national) > 7
        )
    # Numbering plans change, so a number in old mail may be valid no longer.
    return 8 <= len(number.national) <= 10


def _stands_out(passage: Passage, start: int, end: int, cue: Cue) -> bool:
    """Many an ID or amount is a valid number somewhere, but few of them begin with a 0."""
    text, written = passage.text, passage.text[start:end]
    if not written.isdecimal():
        is_other = cue.kind or _NOT_A_PHONE.fullmatch(written)
        return cue.kind == PHONE or written[0] in "0(" or not is_other
    if cue.kind == PHONE:
        return cue.is_direct or not passage.is_machine_number(start, end)
    if passage.is_machine_number(start, end) or re.match("[A-Za-z_]", text[end : end + 1]):
        return False
    if written[0] == "0":
        return not written.startswith("0123456789")
    # Failing a cue, someone must be giving their details.
    is_own_line = text[start - 1 : start] == "\n" and text[end : end + 1] in "\r\n"
    is_given = is_own_line or PHONE in passage.signs or _MOBILE_IN_CHINESE.match(text, start)
    return not cue.kind and passage.is_personal and bool(is_given)


def _regions(passage: Passage) -> tuple[str, ...]:
    """Add the first region of each language that the text is in, if the locale's were taken."""
    languages = by_language()
    if not any(passage.regions == tuple(each["regions"]) for each in languages.values()):
        return passage.regions
    return (*passage.regions, *[languages[code]["regions"][0] for code in passage.languages])


def _normalize(written: str, regions: tuple[str, ...]) -> str:
    number = _read_found(written, regions)
    return f"+{number.country}{number.national}" if number else ""


def _stand_in(request: Request) -> str:
    written, regions, random = request.written, request.regions, request.random
    number = _read_found(written, regions)
    old = number.national if number else compact(written).lstrip("0")
    country = number.country if number else 0
    starts, length = _FICTIONAL.get(country, ([], 0))
    if country == 1 and old[:3] in _CANADIAN_AREA_CODES:
        starts = [f"{area}55501" for area in _CANADIAN_AREA_CODES]
    elif not number and len(old) == 7 and "US" in regions:
        starts, length = ["55501"], 7
    if starts and len(old) == (length or max(len(old), 10)):
        # The first digit gives a French number's region, and a British one's layout.
        alike = [start for start in starts if start[0] == old[0] and country != 1]
        start = random.choice(alike or starts)
        return overwrite(written, start + random.digits(len(old) - len(start)))
    # The first digits tell a mobile from a landline, and a valid number from none.
    for attempt in range(_MOST_TRIES):
        kept = old[: min(1 + attempt // 12, len(old) // 2)]
        new = kept + random.digits(len(old) - len(kept))
        if not (number and number.is_valid):
            break
        if (again := _read(f"+{country}{new}", ())) and again.is_valid:
            break
    return overwrite(written, new) if new else same_layout(request)


KIND = Kind(
    name=PHONE,
    summary="Phone numbers, international or national",
    priority=40,
    searches=tuple(
        Search(find, digits=_FEWEST)
        for find in (_find, _find_laid_out, _find_extensions, _find_labelled_after)
    ),
    repeats=partial(codes.repeats, kind=PHONE),
    normalize=_normalize,
    stand_in=_stand_in,
    is_number=True,
)
