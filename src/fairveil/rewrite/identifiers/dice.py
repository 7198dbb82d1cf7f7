"""Keyed choices, and the layouts that they are poured into."""

from collections.abc import Sequence
from string import ascii_uppercase, digits
from typing import TypeVar

from fairveil.keys import Key

Item = TypeVar("Item")
_FEWEST_BITS = 64


class Dice:
    """An endless series of choices that depends on the key and the label alone."""

    def __init__(self, key: Key, label: str) -> None:
        self._key, self._label = key, label
        self._number, self._range, self._throws = 0, 1, 0

    def pick(self, items: Sequence[Item]) -> Item:
        if self._range.bit_length() < _FEWEST_BITS:
            self._number, self._range = self._key.draw(f"{self._throws}:{self._label}"), 1 << 256
            self._throws += 1
        self._number, index = divmod(self._number, len(items))
        self._range //= len(items)
        return items[index]

    def digits(self, count: int) -> str:
        return "".join([self.pick(digits) for _ in range(count)])

    def like(self, characters: str) -> str:
        """Draw a digit for each digit and a capital for anything else.

        A number that does not begin with 0 stays so, since its column may hold integers.
        """
        drawn = [self.pick(digits if old.isdecimal() else ascii_uppercase) for old in characters]
        if drawn[:1] == ["0"] and characters[0] != "0":
            drawn[0] = self.pick(digits[1:])
        return "".join(drawn)

    def fill(self, template: str, characters: str) -> str:
        """Follow the template of a `Scheme`."""
        drawn = []
        for mark, old, new in zip(template, characters, self.like(characters), strict=True):
            drawn.append(
                self.pick(digits[1:]) if mark == "+" else {"=": old, "#": new}.get(mark, mark)
            )
        return "".join(drawn)


def pour(characters: str, written: str) -> str:
    """Write ``characters`` over the last letters and digits of ``written``, in its case."""
    remaining, poured = list(characters), list(written)
    for at in reversed(range(len(written))):
        if remaining and written[at].isalnum():
            poured[at] = remaining.pop().lower() if written[at].islower() else remaining.pop()
    return "".join(poured)
