"""Transfer encodings: base64, quoted-printable and none."""

import base64
import binascii
import re

_PLAIN = frozenset(["", "7bit", "8bit", "binary", "7-bit", "8-bit", "7bits", "8bits", "none"])
_LONGEST_LINE = 998
_BASE64_LINES = re.compile(rb"(?>[ \t]*+(?>[A-Za-z0-9+/]++=*+)*+[ \t]*+(?:\n|\Z))*+")
_SOFT_BREAK = re.compile(rb"=[ \t]*+(?:\n|\Z)")
_ESCAPE = re.compile(rb"=([0-9A-Fa-f]{2})")
_UNPRINTABLE = re.compile(rb"[^ -<>-~]| \Z")
_QUOTED_PIECE = re.compile(rb".{1,75}(?<!=)(?<!=.)")


def is_known(encoding: str) -> bool:
    """Tell whether `decode_body` can undo ``encoding``."""
    return encoding in _PLAIN or encoding in ("base64", "quoted-printable")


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


def decode_base64(data: bytes) -> bytes:
    """Decode base64 that may be cut short, lack its padding or have some in the middle."""
    runs = re.sub(rb"[^A-Za-z0-9+/=]", b"", data).split(b"=")
    whole = (run[:-1] if len(run) % 4 == 1 else run for run in runs)
    return b"".join(binascii.a2b_base64(run + b"==") for run in whole if run)


def decode_escapes(data: bytes) -> bytes:
    """Turn each "=E9" into its byte."""
    return _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]), data)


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
