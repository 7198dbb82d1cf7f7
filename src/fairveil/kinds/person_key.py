"""The keys by which tables know people: customer, member, employee, user and patient ids.

Joins rely on them, so a stand-in depends on the key alone, and no two values share one.
"""

import re
from bisect import bisect
from functools import cache, lru_cache
from hashlib import shake_256
from itertools import groupby
from math import isqrt, prod
from string import ascii_lowercase, ascii_uppercase, digits

from fairveil.keys import Key
from fairveil.kinds.kind import Kind
from fairveil.languages import DEFAULT, language
from fairveil.text.spans import PERSON_KEY

# What all the keys of a system begin with, and so identifies nobody.
_PREFIX = re.compile(
    r"(?i:acct?|auth0|client|cus|cust|customer|emp|employee|id|mem|member|mrn|pat|patient|student"
    r"|uid|user|usr)(?=[^A-Za-z].)|(?P<short>[A-Z]{2,3}|[A-Za-z])(?=[\W_]?[0-9])"
    r"|[A-Z](?=[A-Z0-9]{8,}\Z)"
)
_INTEGER = re.compile(r"[\W_]*0*([0-9]*)(?:\.0+)?")
_HEX = re.compile(r"[0-9a-f-]{16,}|[0-9A-F-]{16,}")
_UUID = re.compile(r"\w{8}(?:-\w{4}){3}-\w{12}")
_UUID_VERSION_AND_VARIANT = (14, 19)
# A number stays between the same two limits, so that it fits its column's type.
_TYPE_LIMITS = [1 << bits for bits in (7, 8, 15, 16, 31, 32, 53, 63, 64)]
_LONGEST_INTEGER = 20
_FEWEST_RUNS_IN_RANDOM = 4
_ROUNDS = 10


@lru_cache(maxsize=1 << 14)
def permuted(written: str, key: Key) -> str:
    """Return the next value of the same shape, on a keyed cycle through all such values."""
    shape = alphabets, _ = _shape(written)
    size, number = prod(map(len, alphabets)), 0
    for alphabet, character in zip(alphabets, written, strict=True):
        number = number * len(alphabet) + alphabet.index(character)
    position = _shuffled(number, size, key, inverse=False)
    # Passing over the values of other shapes keeps the whole mapping one to one.
    while True:
        position = (position + 1) % size
        number, characters = _shuffled(position, size, key, inverse=True), []
        for alphabet in reversed(alphabets):
            number, index = divmod(number, len(alphabet))
            characters.append(alphabet[index])
        if _shape(new := "".join(reversed(characters))) == shape:
            return new


def _shape(value: str) -> tuple[list[str], int]:
    """Return the characters that each offset may hold, and the width of the integer, if any."""
    if _HEX.fullmatch(value) and re.search("[A-Fa-f]", value[1:]):
        kept = _UUID_VERSION_AND_VARIANT if _UUID.fullmatch(value) else ()
        alphabet = digits + ("abcdef" if value.islower() else "ABCDEF")
        return [c if c == "-" or at in kept else alphabet for at, c in enumerate(value)], 0
    prefix = _PREFIX.match(value)
    is_name = prefix and prefix["short"] and language(DEFAULT).look_up(prefix[0].lower()).role
    start, end, width = prefix.end() if prefix and not is_name else 0, len(value), 0
    # "C-00123", 123 and "123.0" get the same digits.
    if integer := _INTEGER.fullmatch(value, start):
        start, end = integer.span(1)
        width = bisect(_TYPE_LIMITS, int(integer[1][: _LONGEST_INTEGER + 1] or 0))
    own = list(map(_alphabet, value[start:end]))
    # In a random token, the order of letters and digits alone would tell whose it is.
    runs = [each for each, _ in groupby(own) if len(each) > 1]
    if len(runs) >= _FEWEST_RUNS_IN_RANDOM and len({*runs}) > 1 and value.isascii():
        own = ["".join(sorted({*runs})) if len(each) > 1 else each for each in own]
    return [*value[:start], *own, *value[end:]], width


@cache
def _alphabet(character: str) -> str:
    for alphabet in (digits, ascii_lowercase, ascii_uppercase):
        if character in alphabet:
            return alphabet
    if not character.isalnum():
        return character
    # Unicode keeps the letters of a script together.
    block = map(chr, range(ord(character) & ~127, (ord(character) | 127) + 1))
    return "".join(c for c in block if c.isalnum() and c.islower() == character.islower())


def _shuffled(number: int, size: int, key: Key, *, inverse: bool) -> int:
    """Permute ``range(size)`` by a Feistel network, repeated until it lands in that range."""
    side = isqrt(size - 1) + 1
    while True:
        halves = list(divmod(number, side))
        for turn in reversed(range(_ROUNDS)) if inverse else range(_ROUNDS):
            message = key.secret + f"{size:x}:{turn}:{halves[turn % 2]:x}".encode()
            shift = int.from_bytes(shake_256(message).digest(side.bit_length() // 8 + 16))
            halves[1 - turn % 2] = (halves[1 - turn % 2] + (-shift if inverse else shift)) % side
        if (number := halves[0] * side + halves[1]) < size:
            return number


KIND = Kind(
    name=PERSON_KEY,
    summary="Customer, member, employee, user and patient ids in a column of their own",
    priority=52,
    normalize=lambda written, regions: written,
)
