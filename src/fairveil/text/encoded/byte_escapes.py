"""Bytes spelled as a mark and two hex digits, as in quoted-printable and in URLs."""

import re

from fairveil.text.charsets import WESTERN
from fairveil.text.encoded.layers import Code

_HEX_DIGITS = re.compile("[0-9A-Fa-f]{2}")


def utf8_pattern(mark: str, gap: str = "") -> str:
    """Return a pattern for one character of several UTF-8 bytes, each ``mark`` and two digits."""
    tail = f"(?:{gap}{mark}[89AB][0-9A-F])"
    return f"{mark}(?:C[2-9A-F]{tail}|D[0-9A-F]{tail}|E[0-9A-F]{tail}{{2}}|F[0-4]{tail}{{3}})"


def byte_code(start: int, end: int, escapes: str) -> Code:
    """Read one character from escapes such as "=C3=A9" (UTF-8) or "%E9" (Windows-1252)."""
    data = bytes.fromhex("".join(_HEX_DIGITS.findall(escapes)))
    char = data.decode("utf-8" if len(data) > 1 else WESTERN, "replace")[0]
    return Code(start, end, char)


def charset_of(codes: list[Code]) -> str:
    """Return the character set that most of these byte escapes are in."""
    single = [code.end - code.start == 3 for code in codes if not code.plain.isascii()]
    return WESTERN if 2 * sum(single) > len(single) else "utf-8"


def byte_escapes(char: str, mark: str, charset: str) -> str:
    return "".join(f"{mark}{byte:02X}" for byte in char.encode(charset, "replace"))
