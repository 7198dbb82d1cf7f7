"""Take the encodings off a text, one layer at a time. The longer decoders have modules."""

import html
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from html.entities import html5
from itertools import pairwise

from fairveil.text.charsets import WESTERN, as_mixed
from fairveil.text.encoded import may_be_mojibake, may_be_spelled
from fairveil.text.encoded.base64_blocks import FILE_STARTS, read_base64, remove_base64
from fairveil.text.encoded.header_words import read_header_words
from fairveil.text.encoded.markup import read_markup
from fairveil.text.encoded.percent import read_named_values, read_percent
from fairveil.text.encoded.quoted_printable import read_quoted_printable
from fairveil.text.source_map import APART, Block, Encoded, OnEdit, Region, SourceMap
from fairveil.text.structure.literals import ASCII_JSON, JSON

DEPTH = 4

_ENTITY = re.compile(
    r"&(?:#\d{1,8}+;?|#[xX][0-9A-Fa-f]{1,6}+;?|nbsp;?|(\w{2,32}+(?:;|(?!=))))", re.ASCII
)
# Patterns expect plain spaces, and nothing invisible inside an address.
_PLAINER = {"\xa0": " "} | dict.fromkeys("\xad\u200b\u200c\u200d\u2060", "")

_COLOUR = re.compile(r"\x1b(?:\[[0-9;:]*+[mK]|\(B)")

_BACKSLASH = re.compile(
    r"\\(?:u[dD][89abAB][0-9A-Fa-f]{2}\\u[dD][c-fC-F][0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)", re.DOTALL
)
_JSON_KEY = re.compile(r'"\s?:\s?(?:\\*+"|[\[{\d])|\A\s*+\[?"')
_JSON_IN_JSON = re.compile(r'\\"\s?:|\\\\u[0-9A-Fa-f]{4}')
# Quoted-printable is the outer layer, then, and comes first.
_SOFT_BREAK_IN_ESCAPE = re.compile(r"\\(?<=.{60})(?:u[0-9A-Fa-f]{0,3}|u[dD][89abAB]..)?=\r?\n")
_LINE_END = re.compile(r"(?<!\\)\\[nrt](?![a-z0-9])")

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

_HEX = re.compile(r"(?:0x|\\x)((?:[0-9A-Fa-f]{2}){8,}+)")
_FLOAT = re.compile(r"[1-9](?:[0-9]{0,19}\.0{1,20}|\.[0-9]{6,18}[eE]\+?(?:0?[6-9]|1[0-8]))")

_SPELLED = re.compile(
    r"""(?<![\w'’-])[^\W\d_](?=(-|[ ]|[ ]-[ ]|\.[ ]?|,[ ]))(?:\1[^\W\d_](?![\w'’])){2,30}+""",
    re.VERBOSE,
)
_VOWEL = re.compile("[aeiouà-ÿаеёиоуыэюя]|y[lmnr]")


def read_entities(text: str) -> SourceMap:
    codes = []
    for match in _ENTITY.finditer(text):
        char = html5.get(match[1], "") if match[1] else html.unescape(match[0])
        if len(char) == 1:
            codes.append(Encoded(*match.span(), _PLAINER.get(char, char)))
    is_ascii = text.isascii() and not all(code.plain.isascii() for code in codes)
    return SourceMap(text, codes, [Region(0, len(text), partial(_as_entity, is_ascii=is_ascii))])


def _as_entity(char: str, *, is_ascii: bool) -> str:
    return f"&#{ord(char)};" if is_ascii and not char.isascii() else html.escape(char, quote=False)


def read_colours(text: str) -> SourceMap:
    """Look past colour codes, whose last letter would else begin the next word."""
    codes = [Encoded(*match.span(), "", OnEdit.KEEP) for match in _COLOUR.finditer(text)]
    return SourceMap(text, codes)


def read_json_escapes(text: str) -> SourceMap:
    """Read "\\u00e9" anywhere, but "\\n" only where it cannot be "CORP\\nancy"."""
    if "\\" not in text or _SOFT_BREAK_IN_ESCAPE.search(text):
        return SourceMap(text)
    escapes = list(_BACKSLASH.finditer(text))
    is_valid = all(len(match[0]) > 2 or match[0][1] in '"\\/bfnrt' for match in escapes)
    is_json = is_valid and bool(_JSON_KEY.search(text) or _LINE_END.search(text))
    # One backslash in the place of two would be read again, as the start of an escape.
    is_nested = bool(_JSON_IN_JSON.search(text))
    codes = []
    for match in escapes:
        escape = match[0]
        if is_nested if escape == "\\\\" else is_json or len(escape) > 2:
            codes.append(Encoded(*match.span(), json.loads(f'"{escape}"')))
    is_ascii = not all(code.plain.isascii() for code in codes)
    quoting = ASCII_JSON if is_ascii else JSON
    return SourceMap(text, codes, [Region(0, len(text), quoting.escape)])


def read_office_escapes(text: str) -> SourceMap:
    """Read "_x000D_", which is how a workbook stores a carriage return."""
    codes = []
    for match in _OFFICE_ESCAPE.finditer(text) if "_x00" in text else ():
        char = chr(int(match[1], 16))
        if char >= " ":
            codes.append(Encoded(*match.span(), char))
        else:
            is_doubled = char == "\r" and text.startswith(("\n", "_x000A_"), match.end())
            codes.append(Encoded(*match.span(), "" if is_doubled else "\n", OnEdit.KEEP))
    return SourceMap(text, codes)


def read_mojibake(text: str) -> SourceMap:
    """Read "HÃ©lÃ¨ne", which is UTF-8 that was taken for Windows-1252."""
    if not (may_be_mojibake(text) and _SURE_MOJIBAKE.search(text)):
        return SourceMap(text)
    codes = []
    for match in _MOJIBAKE.finditer(text):
        if char := match[0].translate(_BYTES).encode("latin-1").decode(errors="ignore"):
            codes.append(Encoded(*match.span(), char))
    return SourceMap(text, codes, [Region(0, len(text), _as_mojibake)])


def _as_mojibake(char: str) -> str:
    return char.encode(errors="replace").decode("latin-1").translate(_SHOWN)


def read_rewritten_links(text: str) -> SourceMap:
    """Read Proofpoint's links, which have "-" for "%" and "_" for "/". Others keep the "%"."""
    codes, regions = [], []
    for link in _PROOFPOINT.finditer(text) if "urldefense" in text else ():
        start, end = link.span(1)
        codes.append(Encoded(start, start, APART, OnEdit.KEEP))
        for match in _PROOFPOINT_ESCAPE.finditer(text, start, end):
            char = "/" if match[0] == "_" else chr(int(match[0][1:], 16))
            codes.append(Encoded(*match.span(), char))
        codes.append(Encoded(end, end, APART, OnEdit.KEEP))
        regions.append(Region(start, end, _as_proofpoint))
    return SourceMap(text, codes, regions)


def _as_proofpoint(char: str) -> str:
    if char == "." or (char.isascii() and char.isalnum()):
        return char
    return "_" if char == "/" else "".join(f"-{b:02X}" for b in char.encode(errors="replace"))


def _letters(gap: str, recase: Callable[[str], str]) -> Block:
    step = 1 + len(gap)
    return Block(
        # A stand-in has the title case of the word that was read. A placeholder has not.
        lambda text: text if text.isupper() else gap.join(filter(str.isalpha, recase(text))),
        lambda start, end: (start * step, (end - 1) * step + 1),
    )


def read_float(text: str) -> SourceMap:
    """Read a whole number that was saved as "4.532015112830366E+15" or "7.0"."""
    if not _FLOAT.fullmatch(text) or (number := Decimal(text)) != int(number):
        return SourceMap(text)

    def write(new: str) -> str:
        if not (new.isascii() and new.isdecimal()):
            return new
        if not (mark := "".join(filter(str.isalpha, text))):
            return f"{new}.{text.partition('.')[2]}"
        digits = str(int(new))
        return f"{digits[0]}.{digits[1:] or 0}{mark}+{len(digits) - 1:02}"

    block = Block(write, lambda start, end: (0, len(text)))
    return SourceMap(text, [Encoded(0, len(text), str(int(number)), block=block)])


def read_hex(text: str) -> SourceMap:
    """Read a database's binary value if it is text, and remove it if it is a file."""
    if not (digits := _HEX.fullmatch(text)):
        return SourceMap(text)
    data, (start, end) = bytes.fromhex(digits[1]), digits.span(1)
    if data.startswith(FILE_STARTS):
        return SourceMap(text, [Encoded(start, end, APART, OnEdit.REMOVE)])
    plain = data.decode(errors="replace")
    if "\ufffd" in plain or not "".join(plain.split()).isprintable():
        return SourceMap(text)
    block = Block(lambda new: new.encode(errors="replace").hex(), lambda *_: (0, end - start))
    prefix = Encoded(0, start, "", OnEdit.KEEP)
    return SourceMap(text, [prefix, Encoded(start, end, plain, block=block)])


def read_spelled_words(text: str) -> SourceMap:
    """Read "O-K-A-F-O-R" as "Okafor", so that it is found and replaced as that word is."""
    codes = []
    for match in _SPELLED.finditer(text) if may_be_spelled(text) else ():
        gap, word = match[1], match[0].replace(match[1], "").lower()
        is_alphabet = sum(ord(b) - ord(a) == 1 for a, b in pairwise(word)) * 2 >= len(word)
        # Acronyms, initials and variables are short, and are written with these gaps too.
        fewest = 3 if gap == "-" else 4 if gap == " " and match[0].isupper() else 5
        if len(word) >= fewest and not is_alphabet and _VOWEL.search(word):
            codes.append(
                Encoded(
                    *match.span(),
                    word.title(),
                    block=_letters(gap, str.upper if match[0].isupper() else str.lower),
                )
            )
    return SourceMap(text, codes)


# From the outside in, as they usually nest.
_DECODERS: tuple[Callable[[str], SourceMap], ...] = (
    read_float,
    read_hex,
    read_office_escapes,
    read_colours,
    read_json_escapes,
    read_header_words,
    read_quoted_printable,
    read_markup,
    read_entities,
    read_rewritten_links,
    read_percent,
    read_base64,
    read_mojibake,
    read_named_values,
    read_spelled_words,
)


def read_layers(text: str, unread: Sequence[str]) -> list[SourceMap]:
    """Return the layers, outermost first: up to ``DEPTH`` of each encoding."""
    layers: list[SourceMap] = []
    uses: Counter[object] = Counter()
    at = 0
    while at < len(_DECODERS):
        read = _DECODERS[at]
        if read is read_base64:
            layer = read_base64(text, unread) if uses[read] < DEPTH else remove_base64(text)
        else:
            layer = read(text) if uses[read] < DEPTH else SourceMap(text)
        if layer.codes:
            layers.append(layer)
            text = layer.text
            uses[read] += 1
        # What one layer lays bare may be of a kind that has had its turn.
        at = 0 if layer.codes else at + 1
    return layers
