"""IPv4 and IPv6 addresses. Stand-ins are in the ranges that are kept for documentation."""

import ipaddress
from collections.abc import Iterator

from fairveil.kinds.common.passage import DIGIT, Passage
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.spans import IP, NATIONAL_ID, PHONE, Span

_IPV4 = pattern(r"(?<![0-9])(?<![0-9]\.)(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?!\.?[0-9])")
_IPV6 = pattern(r"(?<![\w.])(?:[0-9A-Fa-f]{0,4}:){2,7}(?:[0-9.]{7,15}(?<!\.)|[0-9A-Fa-f]{0,4})\b")
_IPV6_SIGN = pattern(r":(?::|(?:\w{1,4}:){5})")
_VERSION = pattern(r"(?i)\b(?:v|version|release|build|section|article)\.? ?\Z")
# RFC 5737 and RFC 3849.
_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
_IPV6_NETWORK = 0x2001_0DB8 << 96


def _find_v4(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    for match in passage.matches(_IPV4, 7, 0):
        start = match.start()
        # Some countries write phone and identity numbers with dots.
        cue = passage.cue(start) if passage.signs & {PHONE, NATIONAL_ID} else None
        if cue and cue.is_direct and cue.kind in (PHONE, NATIONAL_ID) and text[start - 1] != "=":
            continue
        if _normalize(match[0]) and not _VERSION.search(text, max(0, start - 12), start):
            yield Span(*match.span(), IP, 0.9)


def _find_v6(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    for match in _IPV6.finditer(text) if _IPV6_SIGN.search(text) else ():
        is_slice = text[match.start() - 1] == "[" and len(match[0]) < 9
        if DIGIT.search(match[0]) and not is_slice and _normalize(match[0]):
            yield Span(*match.span(), IP, 0.9)


def _normalize(written: str, regions: tuple[str, ...] = ()) -> str:
    try:
        return str(ipaddress.ip_address(plain(written)))
    except ValueError:
        return ""


def _stand_in(request: Request) -> str:
    random = request.random
    if ":" not in request.written:
        return f"{random.choice(_NETWORKS)}.{random.choice(range(1, 255))}"
    return str(ipaddress.IPv6Address(_IPV6_NETWORK + int(random.digits(28))))


KIND = Kind(
    name=IP,
    priority=65,
    is_default=False,
    is_reserved=True,
    searches=(
        Search(_find_v4, digits=7, literals=(".",)),
        Search(_find_v6, digits=1, literals=(":",)),
    ),
    normalize=_normalize,
    stand_in=_stand_in,
)
