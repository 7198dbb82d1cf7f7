"""Deterministic random choices from a key."""

from collections.abc import Sequence
from string import ascii_uppercase, digits
from typing import TypeVar

from fairveil.keys import Key

Item = TypeVar("Item")
_FEWEST_BITS = 64


class KeyedRandom:
    """An endless series of choices that depends on the key and the label alone."""

    def __init__(self, key: Key, label: str) -> None:
        self._key, self._label = key, label
        self._number, self._range, self._draws = 0, 1, 0

    def choice(self, items: Sequence[Item]) -> Item:
        if self._range.bit_length() < _FEWEST_BITS:
            self._number, self._range = self._key.draw(f"{self._draws}:{self._label}"), 1 << 256
            self._draws += 1
        self._number, index = divmod(self._number, len(items))
        self._range //= len(items)
        return items[index]

    def digits(self, count: int) -> str:
        return "".join([self.choice(digits) for _ in range(count)])

    def like(self, characters: str) -> str:
        """Draw a digit for each digit and a capital for anything else.

        A number that does not begin with 0 stays so, since its column may hold integers.
        """
        drawn = [self.choice(digits if old.isdecimal() else ascii_uppercase) for old in characters]
        if drawn[:1] == ["0"] and characters[0] != "0":
            drawn[0] = self.choice(digits[1:])
        return "".join(drawn)
