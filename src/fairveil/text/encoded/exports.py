"""What spreadsheets, mail gateways, wrong character sets and transcripts do to a text."""

import re
from dataclasses import dataclass
from itertools import pairwise

from fairveil.text.charsets import WESTERN, as_mixed
from fairveil.text.encoded.layers import APART, Code, Fate, Layer, Region
from fairveil.text.encoded.signs import may_be_mojibake, may_be_spelled

_OFFICE_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")

# Each byte as Windows-1252 shows it. Latin-1 shows it as the character of its number.
_SHOWN = {byte: as_mixed(bytes([byte])) for byte in range(128, 256)}
_BYTES = {ord(char): byte for byte, char in _SHOWN.items()}
_TAIL = "[\x80-\xbf{}]".format(bytes(range(128, 160)).decode(WESTERN, "ignore"))
_MOJIBAKE = re.compile(f"[Â-ß]{_TAIL}|[à-ï]{_TAIL}{{2}}|ð{_TAIL}{{3}}")
# "É»" and "ß“" are good UTF-8 too, by chance.
_SURE_MOJIBAKE = re.compile(f"[ÃÄÅ]{_TAIL}|â[€\x80]|á[º»]|(?:{_MOJIBAKE.pattern}){{2}}")

_PROOFPOINT = re.compile(r"urldefense(?:\.proofpoint)?\.com/v2/url\?u=([\w.-]++)")
_PROOFPOINT_ESCAPE = re.compile(r"-[2-7][0-9A-F]|_")

_SPELLED = re.compile(
    r"""(?<![\w'’-])[^\W\d_](?=(-|[ ]|[ ]-[ ]|\.[ ]?|,[ ]))(?:\1[^\W\d_](?![\w'’])){2,30}+""",
    re.VERBOSE,
)
_VOWEL = re.compile("[aeiouà-ÿаеёиоуыэюя]|y[lmnr]")


def read_office_escapes(text: str) -> Layer | None:
    """Read "_x000D_", which is how a workbook stores a carriage return."""
    codes = []
    for match in _OFFICE_ESCAPE.finditer(text) if "_x00" in text else ():
        char = chr(int(match[1], 16))
        if char >= " ":
            codes.append(Code(*match.span(), char))
        else:
            is_doubled = char == "\r" and text.startswith(("\n", "_x000A_"), match.end())
            codes.append(Code(*match.span(), "" if is_doubled else "\n", Fate.KEPT))
    return Layer(text, codes) if codes else None


def read_mojibake(text: str) -> Layer | None:
    """Read "HÃ©lÃ¨ne", which is UTF-8 that was taken for Windows-1252."""
    if not (may_be_mojibake(text) and _SURE_MOJIBAKE.search(text)):
        return None
    codes = []
    for match in _MOJIBAKE.finditer(text):
        if char := match[0].translate(_BYTES).encode("latin-1").decode(errors="ignore"):
            codes.append(Code(*match.span(), char))
    return Layer(text, codes, [Region(0, len(text), _as_mojibake)]) if codes else None


def _as_mojibake(char: str) -> str:
    return char.encode(errors="replace").decode("latin-1").translate(_SHOWN)


def read_rewritten_links(text: str) -> Layer | None:
    """Read Proofpoint's links, which have "-" for "%" and "_" for "/". Others keep the "%"."""
    codes, regions = [], []
    for link in _PROOFPOINT.finditer(text) if "urldefense" in text else ():
        start, end = link.span(1)
        codes.append(Code(start, start, APART, Fate.KEPT))
        for match in _PROOFPOINT_ESCAPE.finditer(text, start, end):
            char = "/" if match[0] == "_" else chr(int(match[0][1:], 16))
            codes.append(Code(*match.span(), char))
        codes.append(Code(end, end, APART, Fate.KEPT))
        regions.append(Region(start, end, _as_proofpoint))
    return Layer(text, codes, regions) if codes else None


def _as_proofpoint(char: str) -> str:
    if char == "." or (char.isascii() and char.isalnum()):
        return char
    return "_" if char == "/" else "".join(f"-{b:02X}" for b in char.encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class _Letters:
    gap: str
    is_upper: bool

    def locate(self, start: int, end: int) -> tuple[int, int]:
        step = 1 + len(self.gap)
        return start * step, (end - 1) * step + 1

    def write(self, text: str) -> str:
        # A stand-in has the title case of the word that was read. A placeholder has not.
        if text.isupper():
            return text
        return self.gap.join(filter(str.isalpha, text.upper() if self.is_upper else text.lower()))


def read_spelled_words(text: str) -> Layer | None:
    """Read "O-K-A-F-O-R" as "Okafor", so that it is found and replaced as that word is."""
    codes = []
    for match in _SPELLED.finditer(text) if may_be_spelled(text) else ():
        gap, word = match[1], match[0].replace(match[1], "").lower()
        is_alphabet = sum(ord(b) - ord(a) == 1 for a, b in pairwise(word)) * 2 >= len(word)
        # Acronyms, initials and variables are short, and are written with these gaps too.
        fewest = 3 if gap == "-" else 4 if gap == " " and match[0].isupper() else 5
        if len(word) >= fewest and not is_alphabet and _VOWEL.search(word):
            codes.append(Code(*match.span(), word.title(), block=_Letters(gap, match[0].isupper())))
    return Layer(text, codes) if codes else None
