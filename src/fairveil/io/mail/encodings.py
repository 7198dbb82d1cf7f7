"""The charsets and transfer encodings of bodies, whose labels may be wrong."""

import base64
import codecs
import re
from contextlib import suppress

from fairveil.io.storage.decoding import likely_encodings
from fairveil.text.charsets import WESTERN, codec_called, decode_labelled
from fairveil.text.encoded.header_words import decode_base64, decode_escapes

TRANSFER_ENCODINGS = frozenset(
    ["", *"7bit 8bit binary 7-bit 8-bit 7bits 8bits none base64 quoted-printable".split()]
)
_LONGEST_LINE = 998
_BASE64_LINES = re.compile(rb"(?>[ \t]*+(?>[A-Za-z0-9+/]++=*+)*+[ \t]*+(?:\n|\Z))*+")
_SOFT_BREAK = re.compile(rb"=[ \t]*+(?:\n|\Z)")
_UNPRINTABLE = re.compile(rb"[^ -<>-~]| \Z")
_QUOTED_PIECE = re.compile(rb".{1,75}(?<!=)(?<!=.)")


def decode_text(data: bytes, label: str = "") -> str:
    """Return the text of ``data``, whose charset is said to be ``label``."""
    if wide := wide_encoding(data):
        return data.decode(wide, "replace").removeprefix("\ufeff").replace("\0", "")
    return decode_labelled(data.removeprefix(codecs.BOM_UTF8), label, _guess)


def _guess(data: bytes) -> str:
    """Nobody can be asked about one message of many, and Western mail is the most common."""
    likely = likely_encodings(data)
    return WESTERN if WESTERN in likely else likely[0]


def encode_text(text: str, label: str, *, has_mark: bool) -> tuple[bytes, str]:
    """Return ``text`` as bytes and their charset, which is ``label`` if that can hold it."""
    if has_mark or text.startswith("\ufeff"):
        return text.encode("utf-8-sig"), "utf-8"
    with suppress(UnicodeError):
        codec = codec_called(label)
        data = text.encode(label if codec else "ascii")
        is_true = codec or label in ("", "us-ascii")
        if is_true and b"\0" not in data and decode_text(data, label) == text:
            return data, label
    return text.encode(), "utf-8"


def wide_encoding(data: bytes) -> str | None:
    """Return the kind of UTF-16 or UTF-32 that ``data`` is in, if it is in one."""
    # The label is no help: ASCII that is called UTF-16 would pass as Chinese and hide its names.
    guess = likely_encodings(data)[0] if b"\0" in data or data[:1] >= b"\xfe" else ""
    return guess if guess.startswith(("utf-16", "utf-32")) else None


def decode_body(data: bytes, encoding: str) -> bytes:
    """Undo ``encoding``. What does not follow it, such as a list's footer, is kept as it is."""
    if encoding == "quoted-printable":
        return decode_escapes(_SOFT_BREAK.sub(b"", data))
    if encoding != "base64":
        return data
    # The `email` package would decode prose too, and encoding the result would spell it again.
    block = _BASE64_LINES.match(data)
    end = block.end() if block else 0
    return decode_base64(data[:end]) + (b"\n" if 0 < end < len(data) else b"") + data[end:]


def encode_body(data: bytes, encoding: str, *, must_end_line: bool) -> tuple[bytes, str]:
    """Return ``data`` in ``encoding``, or in another that can carry it, and the one used."""
    if encoding == "base64":
        return base64.encodebytes(data), encoding
    is_open = bool(data) and not data.endswith(b"\n")
    is_long = max(map(len, data.split(b"\n"))) > _LONGEST_LINE
    # The standard encoders of quoted-printable take a carriage return for the end of a line.
    if encoding == "quoted-printable" or is_long or b"\r" in data or (is_open and must_end_line):
        lines = b"\n".join(map(_quoted_line, data.split(b"\n")))
        return lines + (b"=\n" if is_open else b""), "quoted-printable"
    if not data.isascii():
        return data, "8bit"
    return data, encoding if encoding in ("", "8bit") else "7bit"


def _quoted_line(line: bytes) -> bytes:
    quoted = _UNPRINTABLE.sub(lambda byte: b"=%02X" % byte[0][0], line)
    return b"=\n".join(_QUOTED_PIECE.findall(quoted))
