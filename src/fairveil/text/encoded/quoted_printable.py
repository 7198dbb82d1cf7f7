"""Quoted-printable, as mail has it and as exports leave it.

"=" is common in ordinary text, so a stretch is read only on evidence that it is encoded. Even
then, what could be the start of a value ("iban=DE89", "card=4111") is left as it stands.

A soft break is the "=" that wraps a line, even inside a word. An export may have kept the line end
after it, turned it into a space, or lost it.
"""

from collections.abc import Container
from functools import partial
from itertools import pairwise

import regex

from fairveil.text.encoded.percent import byte_code, byte_escapes, charset_of, utf8_pattern
from fairveil.text.source_map import Encoded, Region, SourceMap

# After these words, "=" starts a value.
_KEY = (
    r"(?:(?<![\w@.=-])|(?<=--|[A-Za-z]_))"
    r"(?i:(?:first|last|full|sur|user|file)?_?name|user|login|author|owner|customer"
    r"|client|contact|from|to|cc|by|e?-?mail|tel|phone|mobile|fax|card|iban|account|acct|ssn|dob"
    r"|u?id|ref|cn|nom|prenom|href|src|face|size|color|class|align|style|target|charset|type"
    r"|pass(?:word|wd)?|pwd|pin|token|secret|address|zip)"
)
_LINE_WIDTHS = range(60, 80)
# Not a row of "=", the padding of base64, or a parameter of a URL.
_CANDIDATE = regex.compile(
    rf"""(?==)(?<!=)(?:
        =(?P<line_end>[ \t]{{0,8}}\r?\n)(?!\r?\n|--)
      | (?<!(?:\?|&(?:amp;)?)\w{{1,30}}(?!=\w{{0,5}};)|{_KEY}(?==[\w+"']))
        =(?!["']|--|=(?![0-9A-F]{{2}})|\s*+\Z|\r?\n)
    )""",
    regex.VERBOSE,
)
_PADDING = regex.compile(r"(?<=[A-Za-z0-9+/]{11})(?<=(?:[A-Z0-9][a-z]{0,5}){4})=(?!\r?\n\S\r?\n)")
# Joined, "tel=0612" would be one word, and no longer a number.
_BEFORE_NUMBER = regex.compile(r"(?<=\p{L})=\s?\d(?![\w.-]{0,64}(?:@|=40))")
# These need no other sign of the encoding.
_IN_ADDRESS_OR_NAME = regex.compile(
    r"""(?<=\w@[\w.-]{0,60})(?<!\.(?:com|org|net))=\s?[\w.-]
      | (?<=\w)=\s?@\w
      | (?<=\p{L}[ ]\p{Ll}{1,20})=[ ]\p{Ll}
      | (?<=\b\p{Lu}{2,20}\.?[ ]\p{Lu}{1,20})=[ ]?\p{Lu}{1,20}\b(?![=@(])
      | (?<=\b\p{Lu}\p{Ll}{0,20}\.?[ ]\p{Lu}\p{Ll}{0,20})=[ ]?\p{Ll}{1,20}\b(?![=@(])
      | (?<=(?<!\S)\p{Lu}\p{Ll}{0,20})=[ ]?\p{Ll}{1,20}[ ]\p{Lu}\p{Ll}{1,20}\b(?!=)""",
    regex.VERBOSE,
)
_IN_WORD = regex.compile(rf"(?<=[\w.@-]|\p{{L}}[ ])(?<!{_KEY})=\r?\n[ ]?[\w.@-]")

# A soft break may fall between the bytes of one character.
_UTF8 = utf8_pattern("=", gap=r"(?:=(?:\r?\n|[ ])?)?")
_BOUNDARY = regex.compile(r"^--(?=\S{0,70}\w)\S{1,72}(?<!=)\r?$", regex.MULTILINE)
_EVIDENCE = regex.compile(
    rf"""(?==)(?:
        {_UTF8} | (?i:=c[2-5]=[89ab][0-9a-f]) | =0D=0A
      | =3D(?:["'\\?]|(?![0-9A-F]{{2}})\w|..=3D) | (?<=[\w+/]{{11}})=3D(?!\w)
      | (?<![?&]\w{{1,30}})(?:
            (?<=\w|\w=\r?\n|\w=[ ]?)=40[\w-]{{1,63}}(?:\.|=2E|=\s?)\w
          | (?:=[2-7][0-9A-F]){{2}}(?!\d)
          | (?<=\w\w|\b[A-Z])=(?:2[CEF]|3[ABF]|5F|0[AD])(?![0-9A-F]{{2}}|[0-9A-F]\b)
          | (?<=\p{{L}}{{2}}|[.,:])(?<!{_KEY})=20(?:\p{{Lu}}\p{{L}}|\p{{L}}{{3}}|(?<=[.,:]=20)\r?$)
          | =(?:[C-F][0-9]|[EF][A-F]|D[CF]|9[12])\p{{Ll}}(?![0-9a-f]*\d)
          | (?<=\p{{L}}\p{{Ll}})=(?:[EF][0-9]|E[BF]|FC|DF)(?!\w)(?<!{_KEY}=..)
          | (?<=\p{{Lu}})=(?:C[7-9]|D[1346C])(?:\p{{Lu}}{{1,30}}\b|(?<=\p{{Lu}}{{3}}=C9)\b)
            (?<!{_KEY}=\w*)
    ))""",
    regex.VERBOSE | regex.MULTILINE,
)
_ESCAPE = regex.compile(
    rf"""(?==)(?:
        (?i:{_UTF8}) | =3D | =0[9AD] | =40(?=\d{{0,63}}(?:[^\W\d]|[.=]\D|=2E)|\s)
      | (?<!{_KEY}|[?&/]\w{{1,30}})=(?:2[0-9]|60|A[03]|80) | =(?:2[0-9]|60|A[03]|80)(?!\d)
      | =(?:[23][A-F]|[57][B-F]) | =(?:2[cef]|3[ad]|5f|[ce][0-9])(?!\d)
      | =[3-7][0-9A-F](?:(?==[0-9A-F]{{2}})|(?<==[3-7][0-9A-F]=..))   # only obfuscators do this
      | =[89A-F][0-9](?!\d) | =[89][A-F]
      | =[A-F][A-F](?![A-Z0-9])(?:(?=[a-z])|(?<![A-Z]=(?:A[C-F]|B[AE]|[EF][A-F])|{_KEY}=..))
      | =(?:DC|CB|CF)(?!\d)
      | (?<=[A-Z])=(?:C[A-E]|D[AB])(?<!{_KEY}=..)(?P<doubtful>)
    )""",
    regex.VERBOSE,
)


def read_quoted_printable(text: str) -> SourceMap:
    if "=" not in text:
        return SourceMap(text)
    codes, regions = [], []
    # Each part of a MIME message has an encoding of its own.
    bounds = [0, *(match.end() for match in _BOUNDARY.finditer(text)), len(text)]
    for start, end in pairwise(bounds):
        part = text[start:end]
        found, is_encoded = _read_part(part)
        codes += [Encoded(code.start + start, code.end + start, code.plain) for code in found]
        if is_encoded:
            charset = charset_of(found) if part.isascii() else None
            regions.append(Region(start, end, partial(_escape, charset=charset)))
    return SourceMap(text, codes, regions)


def _read_part(text: str) -> tuple[list[Encoded], bool]:
    """Return the codes, and whether there are enough of them for new text to be encoded too."""
    escapes = list(_ESCAPE.finditer(text))
    taken = {at for match in escapes for at in range(*match.span())}
    has_escapes = bool(escapes and _EVIDENCE.search(text))
    codes, is_wrapped, are_lost = _soft_breaks(text, taken, is_encoded=has_escapes)
    if not (has_escapes or is_wrapped):
        return codes, False
    for match in escapes:
        # "EDU=CATION" and "RA=DAL" are both possible. Where line ends are lost, the first is usual.
        if match["doubtful"] is not None and are_lost:
            codes.append(Encoded(match.start(), match.start() + 1, ""))
        else:
            codes.append(byte_code(*match.span(), match[0]))
    return sorted(codes, key=lambda code: code.start), True


def _escape(char: str, charset: str | None) -> str:
    """``charset`` is `None` where the field has accents that are not encoded."""
    if char == "=" or (charset and not char.isascii()):
        return byte_escapes(char, "=", charset or "ascii")
    return char


def _soft_breaks(
    text: str, escapes: Container[int], *, is_encoded: bool
) -> tuple[list[Encoded], bool, bool]:
    """Look at each "=" outside ``escapes``. ``is_encoded`` tells that those are surely escapes.

    Return the breaks, whether they wrap the lines, and whether the line ends after them are lost.
    """
    found = [match for match in _CANDIDATE.finditer(text) if match.start() not in escapes]
    if not is_encoded:
        found = [match for match in found if not _PADDING.match(text, match.start())]
    if kept := [match for match in found if match["line_end"]]:
        is_wrapped = any(_ends_full_line(text, match.start()) for match in kept)
        if not (is_encoded or is_wrapped):
            kept = [match for match in kept if _is_in_word(text, match.start())]
        return [Encoded(*match.span(), "") for match in kept], is_wrapped, False

    places = [match.start() for match in found]
    lines = [(a, b) for a, b in pairwise(places) if b - a in _LINE_WIDTHS and "\n" not in text[a:b]]
    is_wrapped = bool(lines) and 4 * len(lines) >= len(places)
    if is_encoded or is_wrapped:
        regular = {at for line in lines for at in line}
        places = [at for at in places if at in regular or not _BEFORE_NUMBER.match(text, at)]
    else:
        places = [at for at in places if _IN_ADDRESS_OR_NAME.match(text, at)]
    are_spaces = sum(text[at + 1] == " " for at in places) > 0.8 * len(places)
    codes = [Encoded(at, at + 1 + (are_spaces and text[at + 1] == " "), "") for at in places]
    return codes, is_wrapped, bool(codes) and not are_spaces


def _ends_full_line(text: str, at: int) -> bool:
    line = text[max(0, at - _LINE_WIDTHS.stop) : at].rpartition("\n")[2]
    return len(line) in _LINE_WIDTHS and not line.endswith(" ")


def _is_in_word(text: str, at: int) -> bool:
    return bool(_IN_WORD.match(text, at)) and not _BEFORE_NUMBER.match(text, at)
