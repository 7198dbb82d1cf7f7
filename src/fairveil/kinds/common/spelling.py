"""The plain spelling in which identifiers are sought and compared."""

import re
import unicodedata
from functools import lru_cache

_NOT_PLAIN = re.compile(r"[^\0-\x08\n-\x7f]+")
# Ignoring case, `re` takes a dotless i for an i, and so must whatever reads the match.
_LOOKALIKES = dict(zip("’‘−º·•●\tı", "''-°.** i", strict=True))


def plain(text: str) -> str:
    """Remove accents and invisible characters, and make blanks, dashes and digits ASCII.

    No character becomes more than one.
    """
    if text.isascii():
        return text.replace("\t", " ")
    return _NOT_PLAIN.sub(lambda run: "".join(map(plain_letter, run[0])), text)


def compact(text: str) -> str:
    """Return the letters and digits of ``text``, in upper case."""
    return "".join(filter(str.isalnum, plain(text))).upper()


def count_digits(text: str) -> int:
    return sum(map(str.isdecimal, text))


def overwrite(written: str, characters: str) -> str:
    """Put ``characters`` over the last letters and digits of ``written``, in its case."""
    remaining, letters = list(characters), list(written)
    for at in reversed(range(len(written))):
        if remaining and written[at].isalnum():
            letters[at] = remaining.pop().lower() if written[at].islower() else remaining.pop()
    return "".join(letters)


@lru_cache(maxsize=16384)
def plain_letter(letter: str) -> str:
    if letter in _LOOKALIKES:
        return _LOOKALIKES[letter]
    match unicodedata.category(letter):
        case "Mn" | "Cf":
            return ""
        case "Zs":
            return " "
        case "Pd":
            return "-"
        case "Nd":
            return str(unicodedata.decimal(letter))
        case "No":
            return letter
    base, *marks = list(unicodedata.normalize("NFKD", letter))
    return base if base.isascii() and all(map(unicodedata.combining, marks)) else letter
