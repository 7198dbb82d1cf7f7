"""The syntax of headers: quoting, encoded words, parameters and folding."""

import re
from collections import defaultdict
from collections.abc import Iterator
from email import quoprimime
from email.utils import quote
from urllib.parse import quote as percent_encode
from urllib.parse import unquote_to_bytes

from fairveil.io.mail.encodings import decode_text
from fairveil.text.encoded.header_words import decode_escapes, decode_words

ESCAPED_DOMAIN = "@fairveil.invalid"
"""Ends an address or an ID that only carries a text, such as a placeholder, in its first half."""

_WIDTH = 76
_LONGEST_LINE = 900
_SECTION_WIDTH = 50
_PRINTABLE = re.compile(r"[\t -~]*")
_FOLD = re.compile(rf".{{1,{_WIDTH}}}(?:\Z|(?<=\S)(?=[ \t]))|\s*+\S++|\s++")
_OWN_WORD = re.compile(r"(\(?)=\?utf-8\?q\?([^?]*+)\?=(\S*+)")
_ENCODED_CHARACTER = re.compile(r"[=%]..(?:[=%][89AB].)*+|.")
_PARAMETER = re.compile(
    r"""[;\s]([\w.-]++)(?:\*([0-9]{1,4}))?(\*)?\s*+=\s*+
    ("(?>\\.|[^"\\])*+"?|(?>(?!\s[\w*-]++=)[^;])*+)""",
    re.VERBOSE | re.ASCII,
)


def encode_word(text: str) -> str:
    """Return ``text`` as one encoded word, in which no character means anything to a parser."""
    # Reading takes one byte-order mark away.
    mark = "\ufeff" * text.startswith("\ufeff")
    return quoprimime.header_encode((mark + text).encode(), "utf-8")


def is_plain(text: str) -> bool:
    """Tell whether a header can hold ``text`` as it is."""
    if "=?" in text or not _PRINTABLE.fullmatch(text):
        return False
    return all(len(line) <= _LONGEST_LINE for line in _FOLD.findall(text))


def unquote(token: str, closing: str = '"') -> str:
    """Return what a quoted string or a comment holds. It need not be closed."""
    inside = re.fullmatch(rf"(?s).((?:\\.|.)*?){re.escape(closing)}?", token)
    return re.sub(r'\\([\\"()])', r"\1", inside[1]) if inside else token


def unfold(raw: str) -> str:
    """Return a header's value on one line."""
    return raw.replace("\n", "").strip(" \t")


def header_line(name: str, value: str) -> bytes:
    """Return a header, folded at spaces and inside encoded words. ``value`` is on one line."""

    def split_word(word: re.Match[str]) -> str:
        before, payload, after = word.groups()
        room = _WIDTH - len(f" {before}=?utf-8?q??={after}")
        taken = len(f"{name}:") if word.start() == 0 else 0
        words = (f"=?utf-8?q?{piece}?=" for piece in _pieces(payload, room - taken, room))
        return before + " ".join(words) + after

    first, *others = _FOLD.findall(f"{name}: {_OWN_WORD.sub(split_word, value)}".rstrip(" "))
    # Parsers disagree about a value that begins on the second line.
    if others and first == f"{name}:":
        first += others.pop(0)
    return "\n".join([first, *others]).encode() + b"\n"


def escape_token(*texts: str) -> str:
    """Return a well-formed address that carries ``texts``, whatever they hold."""
    escaped = (re.sub(rb"[^\w-]", lambda byte: b"=%02X" % byte[0][0], t.encode()) for t in texts)
    return b".".join(text or b"=" for text in escaped).decode() + ESCAPED_DOMAIN


def unescape_token(token: str) -> list[str] | None:
    """Return the texts that `escape_token` was given, if it made ``token``."""
    if not token.endswith(ESCAPED_DOMAIN):
        return None
    pieces = token.removesuffix(ESCAPED_DOMAIN).encode().split(b".")
    return [decode_escapes(piece.rstrip(b"=")).decode(errors="replace") for piece in pieces]


def read_parameters(value: str) -> dict[str, str]:
    """Return the decoded parameters of a header, with those in sections (RFC 2231) joined."""
    sections: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
    for name, number, star, raw in _PARAMETER.findall(value):
        text = unquote(raw) if raw.startswith('"') else raw.strip()
        # A plain value is only for the mailers that know no sections.
        sections[name.lower()].setdefault(int(number or 0) if number or star else -1, (star, text))
    return {name: _joined(found) for name, found in sections.items()}


def serialise_parameter(name: str, text: str) -> str:
    """Return "; name=text", in a form that carries any text."""
    if is_plain(text):
        return f'; {name}="{quote(text)}"'
    mark = "\ufeff" * text.startswith("\ufeff")
    sections = list(_pieces(percent_encode(mark + text, safe=""), _SECTION_WIDTH, _SECTION_WIDTH))
    sections[0] = "utf-8''" + sections[0]
    if len(sections) == 1:
        return f"; {name}*={sections[0]}"
    return "".join(f"; {name}*{number}*={section}" for number, section in enumerate(sections))


def _joined(found: dict[int, tuple[str, str]]) -> str:
    sections = [found[number] for number in sorted(found) if number >= 0 or len(found) == 1]
    if not any(star for star, _ in sections):
        return decode_words("".join(text for _, text in sections))
    data = b"".join(unquote_to_bytes(text) if star else text.encode() for star, text in sections)
    if labelled := sections[0][0] and re.match(r"([^']*)'[^']*'", sections[0][1]):
        return decode_text(data.split(b"'", 2)[2], labelled[1].lower())
    return decode_text(data)


def _pieces(encoded: str, room: int, later_room: int) -> Iterator[str]:
    """Cut escaped UTF-8 between its characters. The first piece fits ``room``."""
    piece = ""
    for character in _ENCODED_CHARACTER.findall(encoded):
        if piece and len(piece) + len(character) > room:
            yield piece
            piece, room = "", later_room
        piece += character
    yield piece
