"""Percent-encoding, whose escapes of bytes quoted-printable shares, and a query's "+"."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

from fairveil.text.charsets import WESTERN
from fairveil.text.source_map import APART, Encoded, OnEdit, Region, SourceMap


def utf8_pattern(mark: str, gap: str = "") -> str:
    """Return a pattern for one character of several UTF-8 bytes, each ``mark`` and two digits."""
    tail = f"(?:{gap}{mark}[89AB][0-9A-F])"
    return f"{mark}(?:C[2-9A-F]{tail}|D[0-9A-F]{tail}|E[0-9A-F]{tail}{{2}}|F[0-4]{tail}{{3}})"


_HEX_DIGITS = re.compile("[0-9A-Fa-f]{2}")
_UTF8 = f"(?i:{utf8_pattern('%')})"
_TOKEN = re.compile(r'[^\s"<>]+')
_URL = re.compile(r"://|www\.|mailto:|[?&][\w.\[\]-]{1,40}=|\A\w{2,40}=[A-Za-z]{2,40}\+[A-Za-z]{2}")
# After a digit, "%" is more often a percentage: "15%20%", "100%de".
_EVIDENCE = re.compile(
    rf"""{_UTF8} | %40[\w-]{{1,63}}(?:\.|%2[Ee])\w | (?:%[0-7][0-9A-Fa-f]){{2}}
       | (?<!\d)%(?:2[0-9A-Fa-f]|3[A-Fa-f]|40|[57][B-F]|0[AD])
       | (?<=[^\W\d])%[C-F][0-9A-F] | %20\d{{1,9}}%20 | %2C""",
    re.VERBOSE,
)
_ESCAPE = re.compile(rf"{_UTF8}|%(?:0[9ADad]|[2-9A-Fa-f][0-9A-Fa-f])")
_VALUE = re.compile(r"[^&=?#]+")
# A "+" is itself in an address, at the start of a phone number, and in base64 that has no escapes
# before its padding.
_HOLDS_PLUS = re.compile(r"@|\A(?!.*%[0-9A-F]{2}.{6}).*[A-Za-z0-9/]{24}")
_SPACE = re.compile(r"(?<=\w)\+|(?<=[^=+])\+(?!\d)")
_SPACE_IN_PATH = re.compile(r"(?<=\w)\+(?!\d)")
# A value or a step of the path, less a file's extension.
_STEP = re.compile(r"(?:[^&=?#/.]|\.(?![a-z]{2,4}(?:[?#&]|\Z)))+")
_NAMED_VALUE = re.compile(
    r"[?&](?:\w{0,12}name|first|last|(?:pre)?nom|user|author|customer|client)="
    r"([^\W\d_]{2,40}+(?:-[^\W\d_]{2,40}+)?)(?=[&#\s]|\Z)",
    re.IGNORECASE,
)
_RESERVED = frozenset(' "#%&+<=>?\\\r\n\t')


def read_percent(text: str) -> SourceMap:
    if "%" not in text and "+" not in text:
        return SourceMap(text)
    codes, regions = [], []
    for match in _TOKEN.finditer(text):
        token, start = match[0], match.start()
        if ("%" in token or "+" in token) and (_URL.search(token) or _EVIDENCE.search(token)):
            escapes = _ESCAPE.finditer(text, *match.span())
            found = [byte_code(*escape.span(), escape[0]) for escape in escapes]
            spaces = [Encoded(start + at, start + at + 1, " ") for at in _spaces(token)]
            own = sorted(found + spaces, key=_bounds)
            codes += sorted([*own, *_set_apart(text, match, own)], key=_bounds)
            regions.append(Region(*match.span(), partial(_escape, charset=charset_of(found))))
    return SourceMap(text, codes, regions)


def read_named_values(text: str) -> SourceMap:
    """Set apart the values of "?first=Maria&last=Okafor", as `_set_apart` does with phrases."""
    values = _NAMED_VALUE.finditer(text) if "=" in text else ()
    codes = [Encoded(at, at, APART, OnEdit.KEEP) for value in values for at in value.span(1)]
    return SourceMap(text, codes)


def byte_code(start: int, end: int, escapes: str) -> Encoded:
    """Read one character from escapes such as "=C3=A9" (UTF-8) or "%E9" (Windows-1252)."""
    data = bytes.fromhex("".join(_HEX_DIGITS.findall(escapes)))
    char = data.decode("utf-8" if len(data) > 1 else WESTERN, "replace")[0]
    return Encoded(start, end, char)


def charset_of(codes: list[Encoded]) -> str:
    """Return the character set that most of these byte escapes are in."""
    single = [code.end - code.start == 3 for code in codes if not code.plain.isascii()]
    return WESTERN if 2 * sum(single) > len(single) else "utf-8"


def byte_escapes(char: str, mark: str, charset: str) -> str:
    return "".join(f"{mark}{byte:02X}" for byte in char.encode(charset, "replace"))


def _bounds(code: Encoded) -> tuple[int, int]:
    return code.start, code.end


def _set_apart(text: str, token: re.Match[str], codes: list[Encoded]) -> Iterator[Encoded]:
    """Put each phrase of a URL on a line of its own: models overlook a name inside a link."""
    spaces = [code.start for code in codes if code.plain == " "]
    for step in _STEP.finditer(text, *token.span()):
        has_space = bisect_left(spaces, step.start()) < bisect_left(spaces, step.end())
        if has_space and step[0] != token[0]:
            yield from (Encoded(at, at, APART, OnEdit.KEEP) for at in step.span())


def _spaces(token: str) -> Iterator[int]:
    space = _SPACE if "=" in token or "%" in token else _SPACE_IN_PATH
    for value in _VALUE.finditer(token):
        if "+" in value[0] and not _HOLDS_PLUS.search(value[0]):
            yield from (plus.start() for plus in space.finditer(token, *value.span()))


def _escape(char: str, charset: str) -> str:
    return byte_escapes(char, "%", charset) if char in _RESERVED or not char.isascii() else char
