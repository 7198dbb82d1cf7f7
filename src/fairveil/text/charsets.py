"""Read bytes whose character set is named by a label that may be wrong."""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress

WESTERN = "cp1252"

# Mailers give these labels to larger character sets.
_SUPERSETS = {
    "iso8859-1": WESTERN,
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
_NOT_CHARSETS = frozenset(["ascii", "idna", "punycode", "raw-unicode-escape", "unicode-escape"])
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_PROBE = "Az09 @<>\n"
_AS_WESTERN = {0xDC00 + b: bytes([b]).decode(WESTERN, "ignore") or chr(b) for b in range(128, 256)}


def codec_called(label: str) -> str | None:
    """Return the codec that reads what mailers call ``label``, if that extends ASCII."""
    if not re.fullmatch(r"[\w.-]{1,40}", label, re.ASCII):
        return None
    with suppress(LookupError, UnicodeError):
        name = codecs.lookup(label).name
        if name not in _NOT_CHARSETS and _PROBE.encode().decode(name) == _PROBE:
            return _SUPERSETS.get(name, name)
    return None


def decode_labelled(
    data: bytes, label: str, guess: Callable[[bytes], str | None] | None = None
) -> str:
    """Read ``data`` as UTF-8, or as its label says, or else as well as ``guess`` allows."""
    codec = codec_called(label)
    if data.isascii():
        candidates = [codec or ("iso2022_jp" if b"\x1b$B" in data else "ascii")]
    else:
        # Other charsets are almost never valid UTF-8 by chance.
        candidates = ["utf-8", codec or "utf-8"]
    for candidate in candidates:
        with suppress(UnicodeError):
            return _NOT_TEXT.sub("", data.decode(candidate))
    codec = codec or (guess and guess(data)) or "utf-8"
    # A gateway may have added a footer in its own charset.
    text = as_mixed(data) if codec in ("utf-8", WESTERN) else data.decode(codec, "replace")
    return _NOT_TEXT.sub("", text)


def as_mixed(data: bytes) -> str:
    """Read UTF-8, and each byte that does not fit as Windows-1252."""
    return data.decode("utf-8", "surrogateescape").translate(_AS_WESTERN)
