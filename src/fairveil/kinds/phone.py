"""Phone numbers: international ones, and those of the chosen regions. The models find others.

A stand-in is of the same country, and set aside for fiction where the country has such numbers.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from fairveil.kinds.common import codes
from fairveil.kinds.common.passage import GAP, WRAP, Passage
from fairveil.kinds.common.spelling import compact, overwrite, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import DOUBTFUL, Kind, Request, Search, same_layout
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
_OPENING = pattern(r"(?:\(?\+{1,2} ?\(?|\(|\b[Oo])\Z")
_GROUP = pattern(r"[0-9]+")
_BREAK = pattern(rf"{WRAP}| [/-] |\. | {{2}}| (?<=[0-9]{{10}} )")
_NOT_A_PHONE = pattern(
    r"[1-9][0-9]{0,2}(?:\.[0-9]{1,3}){3}|[0-9]+\.[0-9]+|[0-9 ]+ 000"
    # A table's row: phonenumbers would read "18 7 7 4 30 20 28" whatever its groups.
    r"|(?=.*[0-9]{2}[ -][0-9][ -])(?:[0-9]{1,3}[ -]){5,}[0-9]{1,3}"
)
_DATE = pattern(
    r"(?:[0-3]?[0-9]([ ./-])[0-3]?[0-9]\1(?:19|20)[0-9]{2}|[0-3]?[0-9]([/-])[0-3]?[0-9]\2[0-9]{2}"
    r"|(?:19|20)[0-9]{2}([./-])[01]?[0-9]\3[0-3]?[0-9])(?![./-]?[0-9])"
    # As logs write a date and a time.
    r"|(?:19|20)?[0-9]{2}[01][0-9][0-3][0-9][ _-](?:[0-9]{1,2}:|[0-2][0-9][0-5][0-9]{3}\b)"
)
# So many ten digits are a valid American number that two ids or a version prove little.
_UNUSUAL = pattern(r"[0-9]{5}\s|[0-9]{1,4}\.[0-9]{1,2}\.")
_INSIDE_WORD = pattern(r"(?a)(?:[\w#=]|\w[/_-]|[0-9][,:])\Z")
_FEWEST, _FEWEST_NATIONAL, _MOST = 8, 9, 17
_LONGEST = 6 * _MOST

_EXTENSION = pattern(r"(?:(?<=[0-9]{2})|\A)(\W{0,3}(?i:x|ext\w*|poste)\W{0,3})([0-9]{1,6})\Z")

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
    """A run of digits may hold several numbers."""
    text = passage.text
    for run in passage.numbers:
        position = run.start() if len(run[0]) >= _FEWEST else run.end()
        while group := _GROUP.search(text, position, run.end()):
            opening = _OPENING.search(text, max(0, group.start() - 4), group.start())
            start = opening.start() if opening else group.start()
            if text[start] == "(" and ")" not in text[start : min(run.end(), start + 9)]:
                start += 1
            pause = _BREAK.search(text, group.start(), limit := min(run.end(), start + _LONGEST))
            stop = pause.start() if pause else run.end()
            if span := _longest(passage, start, stop, limit):
                yield span
            position = span.end if span else stop + 1


def _longest(passage: Passage, start: int, stop: int, limit: int) -> Span | None:
    """Choose where the number ends. Only a valid one goes on past the pause at ``stop``."""
    text = passage.text
    has_plus = "+" in text[start : start + 2] and not text[start - 1 : start].isdecimal()
    is_inside = _INSIDE_WORD.search(text, max(0, start - 2), start)
    if _DATE.match(text, start) or (is_inside and not has_plus):
        return None
    ends, size = [], 0
    for group in _GROUP.finditer(text, start, limit):
        if (size := size + len(group[0])) > _MOST:
            break
        if size >= (_FEWEST if has_plus else _FEWEST_NATIONAL):
            ends.append(group.end())
    for end in reversed(ends):
        written = text[start:end]
        # Many an ID or amount is a valid number somewhere, but few of them begin with a 0.
        is_plain = written.isdecimal() or _NOT_A_PHONE.fullmatch(written)
        if has_plus or (end >= stop and (written[0] in "0(" or not is_plain)):
            number = _read(written, passage.regions)
            if number and number.is_valid:
                is_unusual = number.country == 1 and _UNUSUAL.match(written)
                return Span(
                    start, end, PHONE, DOUBTFUL if is_unusual or written.isdecimal() else 0.9
                )
    is_whole = has_plus and stop in ends
    return Span(start, stop, PHONE, DOUBTFUL) if is_whole else None


def _find_laid_out(passage: Passage) -> Iterator[Span]:
    for match in passage.matches(_layouts(passage.regions), 10, 1):
        if not passage.is_machine_number(*match.span()):
            yield Span(*match.span(), PHONE, DOUBTFUL if match[0].isdecimal() else 0.8)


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
        # The length alone is checked without loading the patterns of every country that it may be.
        is_valid = phonenumbers.is_possible_number(parsed) and phonenumbers.is_valid_number(parsed)
        if is_valid or is_usual or region == "ZZ":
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


def _normalize(written: str, regions: tuple[str, ...]) -> str:
    number = _read_found(written, regions)
    return f"+{number.country}{number.national}" if number else ""


def _stand_in(request: Request) -> str:
    written, regions, random = request.written, request.regions, request.random
    if extension := len(written) <= _LONGEST and _EXTENSION.search(written):
        number_alone = replace(request, written=written[: extension.start()])
        new = _stand_in(number_alone) if number_alone.written else ""
        return new + extension[1] + random.like(extension[2])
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
    searches=(Search(_find, digits=_FEWEST), Search(_find_laid_out, digits=_FEWEST)),
    repeats=partial(codes.repeats, kind=PHONE),
    normalize=_normalize,
    stand_in=_stand_in,
    is_number=True,
)
