"""Spell any text so that a header can carry it: encoded words, folding and escaped addresses."""

import re
from email import quoprimime
from itertools import groupby

from fairveil.formats.mail.charsets import decode_text
from fairveil.formats.mail.transfer import decode_base64, decode_escapes

ENCODED_WORD = r"=\?([^?\s]*+)\?([bBqQ])\?([^?]*+)\?="
ESCAPED_DOMAIN = "@fairveil.invalid"
"""Ends an address or an ID that only carries a text, such as a placeholder, in its first half."""

_WORD = re.compile(ENCODED_WORD)
_ADJACENT_WORDS = re.compile(rf"{ENCODED_WORD}(?:\s*+{ENCODED_WORD})*")
_PRINTABLE = re.compile(r"[\t -~]*")
_FOLD = re.compile(r".{1,76}(?:\Z|(?<=\S)(?=[ \t]))|\s*+\S++|\s++")
_LONGEST_LINE = 900
# What an encoded word's 75 characters leave for the text.
_WORD_ROOM = 63


def decode_words(text: str) -> str:
    """Decode encoded words wherever they stand, even where one character spans two of them."""
    return _ADJACENT_WORDS.sub(_decode_run, text)


def encode_words(text: str) -> str:
    """Return all of ``text`` as encoded words, in which no character means anything to a parser."""
    words, room = [""], _WORD_ROOM
    # Reading takes one byte-order mark away.
    for character in "\ufeff" * text.startswith("\ufeff") + text:
        size = quoprimime.header_length(character.encode())
        if size > room:
            words.append("")
            room = _WORD_ROOM
        words[-1] += character
        room -= size
    return " ".join(quoprimime.header_encode(word.encode(), "utf-8") for word in words if word)


def is_plain(text: str) -> bool:
    """Tell whether a header can hold ``text`` as it is."""
    if "=?" in text or not _PRINTABLE.fullmatch(text):
        return False
    return all(len(line) <= _LONGEST_LINE for line in _FOLD.findall(text))


def quote(text: str) -> str:
    """Return plain ``text`` as a quoted string."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquote(token: str, closing: str = '"') -> str:
    """Return what a quoted string or a comment holds. It need not be closed."""
    inside = re.fullmatch(rf"(?s).((?:\\.|.)*?){re.escape(closing)}?", token)
    return re.sub(r'\\([\\"()])', r"\1", inside[1]) if inside else token


def header_line(name: str, value: str) -> bytes:
    """Return a header, folded at spaces. ``value`` holds no line break."""
    first, *others = _FOLD.findall(f"{name}: {value}".rstrip(" "))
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


def _decode_run(run: re.Match[str]) -> str:
    texts = []
    for label, words in groupby(_WORD.findall(run[0]), key=lambda word: word[0].lower()):
        data = b"".join(
            decode_base64(text.encode())
            if encoding in "bB"
            else decode_escapes(text.replace("_", " ").encode())
            for _, encoding, text in words
        )
        # A language may follow the charset: "utf-8*fr".
        texts.append(decode_text(data, label.partition("*")[0]))
    return "".join(texts)
