"""Quick tests that spare most texts the decoders' patterns, which are many times slower."""

import re
from string import ascii_letters, digits

_MARK = re.compile(r"[=&%+<\\\x1b]")
_MOJIBAKE = re.compile("[Â-ð][\x80-\xbfŒ-™]")
_LONE_LETTERS = re.compile(rb" a {1,3}a {1,3}a ")


def _outline(kept: str) -> bytes:
    """Return a table that turns these characters into "a", and all others into blanks."""
    return bytes(ord("a" if chr(byte) in kept else " ") for byte in range(256))


_BASE64 = _outline(ascii_letters + digits + "+/_-")
# What is not ASCII arrives as "?".
_WORDS = _outline(ascii_letters + digits + "?")


def may_be_encoded(text: str) -> bool:
    return (
        _MARK.search(text) is not None
        or "_x00" in text
        or may_hold_base64(text)
        or may_be_spelled(text)
        or may_be_mojibake(text)
    )


def may_hold_base64(text: str) -> bool:
    outline = text.replace("=", "aaaaa").encode("ascii", "replace").translate(_BASE64)
    # Twelve characters are enough where they end in padding.
    return b"a" * 16 in outline or ";base64," in text


def may_be_spelled(text: str) -> bool:
    outline = f" {text} ".encode("ascii", "replace").translate(_WORDS)
    return _LONE_LETTERS.search(outline) is not None


def may_be_mojibake(text: str) -> bool:
    return not text.isascii() and _MOJIBAKE.search(text) is not None
