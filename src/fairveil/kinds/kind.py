"""What a kind of identifier is made of."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase, digits
from typing import NamedTuple, Protocol, TypeVar

from fairveil.keys import Key
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import compact, overwrite
from fairveil.text.spans import Span

Item = TypeVar("Item")
_FEWEST_BITS = 64
DOUBTFUL = 0.5
"""The score of a form that other numbers have too. It counts unless the model is sure it is not."""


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


Find = Callable[[Passage], Iterable[Span]]
Values = Mapping[str, Sequence[str]]
"""The identifiers of a record as they are written, by kind."""


class Search(NamedTuple):
    """One way of finding a kind, and the cheap checks that spare most texts from it."""

    find: Find
    digits: int = 0
    """The text must have a number of this many characters."""
    words: tuple[str, ...] = ()
    """It must have a phrase of one of these lists, or a label for one of these kinds,"""
    literals: tuple[str, ...] = ()
    """or else one of these strings."""
    unbroken: int = 0
    """It must have so many characters in a row without a blank."""


def matching(kind: str, *forms: re.Pattern[str], accepts: Callable[[str], bool] = bool) -> Find:
    """Return a search whose spans are the groups of ``forms``, if it ``accepts`` their text."""

    def find(passage: Passage) -> Iterator[Span]:
        for form in forms:
            for match in form.finditer(passage.whole):
                for group, written in enumerate(match.groups(), 1):
                    if written and accepts(written):
                        yield Span(*match.span(group), kind, 0.9)

    return find


class NewNames(Protocol):
    """The new names of a record's people. Every word given to it is folded."""

    def is_theirs(self, word: str) -> bool:
        """Tell whether ``word`` is part of a name in this record."""

    def is_name(self, word: str) -> bool:
        """Tell whether ``word`` holds a name, this record's or a common one."""

    def split(self, run: str) -> list[tuple[str, str]]:
        """Pair the names and initials in a run of letters with their stand-ins."""

    def place(self, word: str) -> str:
        """Return a name for the street, town or firm that ``word`` names."""


@dataclass(frozen=True)
class Request:
    """Asks for a stand-in for ``written``, whose normal form is ``value``.

    ``attempt`` counts the stand-ins that were refused because the record has them already.
    ``mention`` is set if each mention is to get its own, and ``is_shared`` if all records agree.
    """

    kind: str
    written: str
    value: str
    key: Key
    aliases: NewNames
    originals: Values
    regions: tuple[str, ...]
    mention: str
    attempt: int
    is_shared: bool

    @cached_property
    def random(self) -> KeyedRandom:
        """The same series for every spelling of the value."""
        return self.random_for(f"{self.kind}:{self.value}")

    def random_for(self, label: str) -> KeyedRandom:
        """Return a series for a part that several values may share, such as a domain."""
        return KeyedRandom(self.key, f"{self.mention}{self.attempt}:{label}")


def same_layout(request: Request) -> str:
    """Return other digits and letters in the same places."""
    return overwrite(request.written, request.random.like(compact(request.written)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Kind:
    """How to find, compare and replace one kind of identifier."""

    name: str
    summary: str
    priority: int
    """Where two kinds want the same text, the higher gets it."""
    is_default: bool = True
    searches: tuple[Search, ...] = ()
    """Each sees the text that the searches before it, and the higher kinds, have left."""
    repeats: Callable[[Values], Find | None] | None = None
    """Given what a record is known to hold, returns a search for its other mentions."""
    is_reserved: bool = False
    """Whether to find it even when it is off, so that no lower kind takes a part of it."""
    normalize: Callable[[str, tuple[str, ...]], str] | None = None
    """Given a value and the phone regions, returns one spelling for all of its spellings."""
    stand_in: Callable[[Request], str] = same_layout
    is_redrawn: bool = True
    """Whether a stand-in is refused if it equals another value of the record."""
    is_number: bool = False
    """Whether it may be all digits, and so be spoken as words."""
    shown_tail: int = 0
    """How many last characters a mask may show."""
