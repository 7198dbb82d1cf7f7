"""The strategy that keeps a coarse part of a value: a year, a band, a prefix or a network."""

import datetime
import ipaddress
import re
from bisect import bisect_left
from collections.abc import Callable

from fairveil.kinds import placeholder
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.dates import UNIX_TIME, date_pieces
from fairveil.replace.record import RewriteContext
from fairveil.text.spans import ADDRESS, AGE, BIRTH_DATE, COORDINATES, DATE, IP, Edit

# 45 CFR 164.514(b)(2)(i)(C) puts all older people in one band, and hides their years of birth.
_OLDEST_BAND = 90
_BAND_YEARS = 10
# Under 20,001 people lived in each at the census of 2000, by HHS's guidance on that rule.
_SMALL_AREAS = "036 059 063 102 203 556 692 790 821 823 830 831 878 879 884 890 893".split()
_POSTCODE = re.compile(
    r"(?P<state>\b[A-Z]{2},? )?(?<![\w-])(?:(?P<digits>[0-9]{5}|\A[0-9]{3,6}(?=(?:\.0)?\Z))"
    r"(?:-?[0-9]{4}|\.0)?|(?P<district>(?i:[A-Z]{1,2}[0-9][0-9A-Z]?))(?i: ?[0-9][A-Z][0-9A-Z]))\b"
)
_ZIP_DIGITS = 5
_TIME_OF_DAY = re.compile(r"[T ][0-9]{1,2}:[0-9]{2}(?::[0-9.]+)?(?: ?[AP]M)?(?:Z|[+-][0-9:]{2,5})?")
_PREFIX_BITS = {4: 24, 6: 48}


def generalize(context: RewriteContext, kind: str) -> None:
    """A value of which nothing can be kept becomes its kind's placeholder."""
    for index, span, written in context.spans([kind]):
        new = _COARSER[kind](plain(written)) if kind in _COARSER else ""
        segment, end = context.record[index], span.end
        # A year followed by a time of day would be no date.
        if kind in (DATE, BIRTH_DATE) and (time := _TIME_OF_DAY.match(segment.text, end)):
            following = bisect_left(segment.spans, end, key=lambda other: other.start)
            if all(other.start >= time.end() for other in segment.spans[following : following + 1]):
                end = time.end()
        context.result.edits[index].append(Edit(span.start, end, new or placeholder(kind)))


def _year(date: str, years_ahead: int = 20) -> str:
    """A year of two digits is the latest that is at most ``years_ahead`` from now."""
    if UNIX_TIME.fullmatch(date):
        return str(datetime.datetime.fromtimestamp(int(date[:10]), datetime.UTC).year)
    years = [piece for piece in date_pieces(date) if piece.is_year]
    if len(years) != 1 or (size := years[0].end - years[0].start) not in (2, 4):
        return ""
    latest = datetime.date.today().year + years_ahead
    return str(years[0].value if size == 4 else latest - (latest - years[0].value) % 100)


def _birth_year(date: str) -> str:
    year = _year(date, years_ahead=0)
    return year if year and datetime.date.today().year - int(year) < _OLDEST_BAND else ""


def _band(age: str) -> str:
    if not (number := re.search(r"([0-9]{1,3})(?:[.,][0-9]+)?", age)):
        return ""
    low = int(number[1]) // _BAND_YEARS * _BAND_YEARS
    band = f"{low}-{low + _BAND_YEARS - 1}" if low < _OLDEST_BAND else f"{_OLDEST_BAND}+"
    return age[: number.start()] + band + age[number.end() :]


def _postcode_prefix(address: str) -> str:
    """Keep a postcode but for its last two digits, or its first half, and a state before it."""
    # What opens a line and has several words after it is a house number.
    found = [p for p in _POSTCODE.finditer(address) if p.start() or address.count(" ") < 2]
    if not found:
        return ""
    postcode = found[-1]
    if digits := postcode["digits"]:
        # A column of numbers has lost the leading zeros.
        is_small = digits.zfill(_ZIP_DIGITS)[:3] in _SMALL_AREAS
        prefix = "000**" if is_small else digits[:-2][:3].ljust(len(digits), "*")
    else:
        prefix = postcode["district"] + " ***"
    rest = "" if postcode[0] == address else placeholder(ADDRESS) + ", "
    return rest + (postcode["state"] or "") + prefix


def _rough_position(position: str) -> str:
    """Keep a tenth of a degree, which is about 10 km, or the degrees without their minutes."""
    if "°" in position:
        return re.sub(r"(?<=[°'′ ])[0-9.]+", "0", position)
    decimal = re.fullmatch(r"([-+]?[0-9]+(?:[.,][0-9])?)[0-9]*", position)
    return decimal[1] if decimal else ""


def _network(address: str) -> str:
    try:
        host = ipaddress.ip_address(address)
    except ValueError:
        return ""
    return str(ipaddress.ip_network((host, _PREFIX_BITS[host.version]), strict=False)[0])


_COARSER: dict[str, Callable[[str], str]] = {
    DATE: _year,
    BIRTH_DATE: _birth_year,
    AGE: _band,
    ADDRESS: _postcode_prefix,
    COORDINATES: _rough_position,
    IP: _network,
}
