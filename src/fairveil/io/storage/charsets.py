"""Tell the encoding of bytes, and fit new text into it."""

import codecs
import unicodedata

from fairveil.errors import FairveilError

_UNICODE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
# With a second Latin code page to choose from, chardet misreads short Windows-1252 tables.
_LEGACY = ("cp1252", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949")
# These codecs would write a byte-order mark before each record.
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
_UNACCENTED = str.maketrans("ßæÆøØðþđıłŁœŒ‘’“”–—", "saAoOdtdilLoO''\"\"--")


def guess_encoding(data: bytes) -> str | None:
    """Return Python's name for the likeliest encoding of ``data``, or None if it is no text."""
    # Imported late because ASCII files do without it.
    import chardet

    candidates = (*_UNICODE, *_UNMARKED, *_LEGACY)
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=candidates)
    return found["encoding"] and codecs.lookup(found["encoding"]).name


def codec_named(name: str) -> str:
    """Return the codec for an encoding that the user gave, or raise `FairveilError`."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise FairveilError(
            f"There is no encoding {name!r}: give one of Python's, such as cp1252 or utf-16."
        ) from None
    codec = codecs.lookup(name).name
    return _UNMARKED.get(codec, codec)


def byte_order_mark(data: bytes) -> tuple[bytes, str | None]:
    """Return the mark with which ``data`` begins, if any, and the encoding that it stands for."""
    marks = (("\ufeff".encode(encoding), encoding) for encoding in _UNICODE)
    return next((found for found in marks if data.startswith(found[0])), (b"", None))


def spellable(text: str, encoding: str) -> str:
    """Return ``text`` with each character that ``encoding`` lacks as its base letter, or "?"."""
    if text.isascii() or encoding.startswith("utf"):
        return text
    lacking = [char for char in set(text) if not char.encode(encoding, "ignore")]
    return text.translate({ord(char): _base_letter(char) for char in lacking})


def _base_letter(char: str) -> str:
    letter = unicodedata.normalize("NFKD", char.translate(_UNACCENTED))[0]
    return letter if letter.isascii() else "?"
