"""What leads to a person through her things: a position, a device, a vehicle or a code."""

import re
from collections.abc import Iterator
from functools import partial
from string import digits

from fairveil.kinds.common import codes
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import compact, overwrite, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search, matching
from fairveil.text.spans import COORDINATES, DEVICE_ID, OTHER_ID, VEHICLE_ID, Span

_LATITUDE, _LONGITUDE = r"[1-8]?[0-9]", r"(?:1[0-7][0-9]|[1-9]?[0-9])"
_SIXTIETHS = r"[0-5]?[0-9](?:\.[0-9]+)?"
_PRECISE = r"[-+]?[0-9]++\.[0-9]{3,}+(?:[eE][-+]?[0-9]++)?"
_QUOTE = r"[\"'\\]{0,2}"
# Each form's groups are the spans. Four decimals of a degree are about ten metres.
_DECIMALS = (
    pattern(rf"<<tracking.axes>>{_QUOTE} ?[:= ] ?{_QUOTE}([-+]?{_LONGITUDE}\.[0-9]{{3,}})"),
    pattern(rf"POINT ?\(({_PRECISE}) ({_PRECISE})"),
    # A pair of decimals, unless both are small or belong to a series, which is passed over whole.
    # A height or a zoom has fewer decimals.
    pattern(
        rf"(?<![\w.+-])(?:(?:{_PRECISE}(?:, {{0,2}})?){{3,}}+"
        r"|(?=[-+]?(?:[0-9]{2}|[1-9][^,]{5,24}, {0,2}[-+]?[0-9]{2}))"
        # Maps put the longitude first, but one of the two is a latitude.
        rf"(?=(?:[^,]{{6,24}}, {{0,2}})?[-+]?{_LATITUDE}\.)"
        rf"([-+]?{_LONGITUDE}\.[0-9]{{4,}}+)(?:°? ?[NS],?|°?,) {{0,2}}"
        rf"([-+]?{_LONGITUDE}\.[0-9]{{4,}}+)(?![eE][-+]?[0-9]|[, ] ?{_PRECISE}| ?%))"
    ),
)
_DEGREES = pattern(
    rf"\b({_LONGITUDE} ?° ?{_SIXTIETHS} ?['′](?: ?{_SIXTIETHS})?)[\"″']{{0,2}} ?[NSEWO]\b"
)
_LABELLED = (
    rf"(?: ?<<links.number links.is>>\.?){{0,2}}{_QUOTE} ?[:=# ]{{1,3}}{_QUOTE}"
    r"((?=(?:[A-Za-z:-]{0,12}[0-9]){2})[0-9A-Za-z][0-9A-Za-z:-]{4,63}(?<![:-])"
    r"|[A-Z0-9]{2}[0-9]{2} [A-Z]{3}|[A-Z]{1,3}(?:-[A-Z]{1,2})? [0-9]{3,4})\b(?![.,/][0-9])"
)
_MAC = pattern(
    r"(?i)(?<![\w:-])((?:(?:[0-9a-f]{2}:){5}|(?:[0-9a-f]{2}-){5})[0-9a-f]{2})(?![\w-]|:\w)"
)
_DOTTED_MAC = pattern(r"(?<![\w.])(?=[0-9.]*[a-f])((?:[0-9a-f]{4}\.){2}[0-9a-f]{4})(?!\.?\w)")
_IMEI = pattern(r"(?<![\w-])([0-9]{2}[ -][0-9]{6}[ -][0-9]{6}[ -][0-9])(?![\w-])")
_LABELLED_DEVICE = pattern("<<tracking.devices>>" + _LABELLED)
_LABELLED_VEHICLE = pattern("<<tracking.vehicles>>" + _LABELLED)
# ISO 3779. European makers fill unused places with Z, and mostly have no check digit.
_VIN = pattern(r"(?<![\w-])(?=[0-9]{0,7}[A-Z])([A-HJ-NPR-Z0-9]{13}[0-9]{4})(?![\w-])")
_VIN_VALUES = str.maketrans("ABCDEFGHJKLMNPRSTUVWXYZ", "12345678123457923456789")
_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
_IMEI_DIGITS = 15
# Five digits, unless they are a public code of research, a round number or a measurement.
_OTHER_ID = pattern(
    r"(?<![\w.,/$€£-])(?!NCT|ISRCTN|PMC)(?<!PMID )(?<!PMID: )"
    r"((?=(?:[A-Z-]{0,8}[0-9]){5})(?![0-9]+00\b|[0-9]{4}-[0-9]{4}\b|[0-9]{1,3}-[0-9]{1,4}\b(?!-))"
    r"[A-Z0-9]++(?:-[A-Z0-9]++)*+|(?<=#)[0-9]{4,}+)"
    r"(?![\w/]|[.,][0-9]| ?(?:[%/€]|(?:[mµunpk]?[gLl]|IU|UI?|units|copies|cells)\b))"
)


def _is_vin(vin: str) -> bool:
    return vin[8] == _vin_check(vin) or vin[3:6] == "ZZZ"


def _find_other_ids(passage: Passage) -> Iterator[Span]:
    return (Span(*code.span(), OTHER_ID, 0.5) for code in _OTHER_ID.finditer(passage.text))


def _vin_check(vin: str) -> str:
    pairs = zip(vin.translate(_VIN_VALUES), _VIN_WEIGHTS, strict=True)
    return "0123456789X"[sum(int(value) * weight for value, weight in pairs) % 11]


def _new_position(request: Request) -> str:
    """Keep whole degrees. With digits from 1 to 5, minutes stay valid and floats as long."""

    def redraw(rest: re.Match[str]) -> str:
        return "".join(request.random.choice("12345") if c.isdecimal() else c for c in rest[0])

    return re.sub(r"(?<=[0-9])(?:[.,]| ?°)[0-9.'′ ]+", redraw, request.written)


def _new_device(request: Request) -> str:
    old, random = compact(request.written), request.random
    if old.isdecimal() and len(old) == _IMEI_DIGITS:
        new = codes.until_valid(partial(codes.is_valid, "luhn"), lambda: random.like(old))
        return overwrite(request.written, new)
    if not re.fullmatch("[0-9A-F]{12,}", old) or old.isdecimal():
        return overwrite(request.written, random.like(old))
    new = overwrite(request.written, "".join(random.choice(digits + "ABCDEF") for _ in old))
    return new.lower() if request.written.islower() else new


def _new_vehicle(request: Request) -> str:
    old, random = compact(request.written), request.random
    if not _VIN.fullmatch(old):
        return overwrite(request.written, random.like(old))
    new = random.like(old).translate(str.maketrans("IOQ", "JPR"))
    return overwrite(request.written, new[:8] + _vin_check(new) + new[9:])


COORDINATES_KIND = Kind(
    name=COORDINATES,
    summary="Exact latitudes and longitudes",
    priority=64,
    searches=(
        Search(matching(COORDINATES, _DEGREES), 2, literals=("°",)),
        Search(matching(COORDINATES, *_DECIMALS), 5, literals=(".",)),
    ),
    normalize=lambda written, regions: plain(written).lstrip("+"),
    stand_in=_new_position,
)
DEVICE_KIND = Kind(
    name=DEVICE_ID,
    summary="MAC addresses, IMEIs, serial numbers and advertising ids",
    priority=67,
    searches=(
        Search(matching(DEVICE_ID, _MAC, _DOTTED_MAC), 1, unbroken=14),
        Search(matching(DEVICE_ID, _IMEI), 18),
        Search(matching(DEVICE_ID, _LABELLED_DEVICE), 1, ("tracking.devices",)),
    ),
    repeats=partial(codes.repeats, kind=DEVICE_ID),
    stand_in=_new_device,
)
VEHICLE_KIND = Kind(
    name=VEHICLE_ID,
    summary="VINs and number plates",
    priority=66,
    searches=(
        Search(matching(VEHICLE_ID, _VIN, accepts=_is_vin), digits=4, unbroken=17),
        Search(matching(VEHICLE_ID, _LABELLED_VEHICLE), 1, ("tracking.vehicles",)),
    ),
    stand_in=_new_vehicle,
)
OTHER_ID_KIND = Kind(
    name=OTHER_ID,
    summary="Any other code with five digits, an order's too. `all` leaves it out",
    priority=25,
    is_default=False,
    searches=(Search(_find_other_ids, digits=1),),
)
