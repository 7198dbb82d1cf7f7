"""Turn the bytes of mail into text, whether or not their label is right."""

import codecs
import re
from contextlib import suppress

from fairveil.storage import charsets

# Mailers give these labels to larger character sets.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
_NOT_CHARSETS = frozenset(["ascii", "idna", "punycode", "raw-unicode-escape", "unicode-escape"])
_PROBE = "Az09 @<>\n"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def decode_text(data: bytes, label: str = "") -> str:
    """Return the likeliest reading of ``data``, whose charset is said to be ``label``."""
    if wide := wide_encoding(data):
        return _NOT_TEXT.sub("", data.decode(wide, "replace").removeprefix("\ufeff"))
    data = data.removeprefix(codecs.BOM_UTF8)
    codec = _codec_called(label)
    if data.isascii():
        candidates = [codec or ("iso2022_jp" if b"\x1b$B" in data else "ascii")]
    else:
        # Other charsets are almost never valid UTF-8 by chance.
        candidates = ["utf-8", codec or "utf-8"]
    for candidate in candidates:
        with suppress(UnicodeError):
            return _NOT_TEXT.sub("", data.decode(candidate))
    return _NOT_TEXT.sub("", _guess(data, codec))


def encode_text(text: str, label: str, *, has_mark: bool) -> tuple[bytes, str]:
    """Return ``text`` as bytes and their charset, which is ``label`` if that can hold it."""
    if has_mark or text.startswith("\ufeff"):
        return text.encode("utf-8-sig"), "utf-8"
    with suppress(UnicodeError):
        codec = _codec_called(label)
        data = text.encode(label if codec else "ascii")
        is_true = codec or label in ("", "us-ascii")
        if is_true and b"\0" not in data and decode_text(data, label) == text:
            return data, label
    return text.encode(), "utf-8"


def wide_encoding(data: bytes) -> str | None:
    """Return the kind of UTF-16 or UTF-32 that ``data`` is in, if it is in one."""
    # The label is no help: ASCII that is called UTF-16 would pass as Chinese and hide its names.
    guess = charsets.guess_encoding(data) if b"\0" in data or data[:1] >= b"\xfe" else None
    return guess if guess and guess.startswith(("utf-16", "utf-32")) else None


def _codec_called(label: str) -> str | None:
    if not re.fullmatch(r"[\w.-]{1,40}", label, re.ASCII):
        return None
    with suppress(LookupError, UnicodeError):
        name = codecs.lookup(label).name
        if name not in _NOT_CHARSETS and _PROBE.encode().decode(name) == _PROBE:
            return _SUPERSETS.get(name, name)
    return None


def _guess(data: bytes, codec: str | None) -> str:
    if codec not in ("utf-8", "cp1252") and (codec := codec or charsets.guess_encoding(data)):
        return data.decode(codec, "replace")
    # A gateway may have added a footer in its own charset.
    mixed = data.decode("utf-8", "surrogateescape")
    return _STRAY_BYTE.sub(lambda stray: _as_windows(ord(stray[0]) & 0xFF), mixed)


def _as_windows(byte: int) -> str:
    return bytes([byte]).decode("cp1252", "ignore") or chr(byte)
