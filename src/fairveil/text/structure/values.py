"""What the scanners of all syntaxes share: a cursor over the text, and the values that it finds."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fairveil.text.source_map import Encoded, OnEdit, Region, SourceMap
from fairveil.text.spans import Edit, apply_edits

_NUMBER = re.compile(r"\+?(-?)0*([0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
# No opening of a statement or a tag is longer, so a pattern that fails has seen all of it.
_LOOKAHEAD = 1 << 16


class Quoting(NamedTuple):
    """How a syntax spells a value.

    ``escapes`` are read by ``unescape``. One that reads as nothing, such as a fold, is kept. New
    characters go through ``escape``, and then the whole new spelling through ``mend``.
    """

    escapes: re.Pattern[str] = re.compile("(?!)")
    unescape: Callable[[str], str] = str
    escape: Callable[[str], str] = str
    mend: Callable[[str], str] = str
    is_number: bool = False


_PLAIN = Quoting()


class ParsedValue(NamedTuple):
    """A value is ``spelled`` from ``start`` on, within any quotes. Prose and keys have no column.

    A boundary has no text. It stands where a new row begins, which no edit can change.
    """

    column: str
    start: int
    spelled: str
    quoting: Quoting = _PLAIN
    is_key: bool = False
    is_boundary: bool = False
    is_row_number: bool = False

    @property
    def text(self) -> str:
        return self.quoting.escapes.sub(lambda found: self.quoting.unescape(found[0]), self.spelled)

    def source_map(self) -> SourceMap:
        codes = [
            Encoded(*found.span(), plain, OnEdit.REPLACE if plain else OnEdit.KEEP)
            for found in self.quoting.escapes.finditer(self.spelled)
            for plain in [self.quoting.unescape(found[0])]
        ]
        return SourceMap(self.spelled, codes, [Region(0, len(self.spelled), self.quoting.escape)])

    def source_edits(self, edits: list[Edit]) -> list[Edit]:
        """Turn edits of ``text`` into edits of the source that leave its syntax valid."""
        if not edits:
            return []
        edits = self.source_map().source_edits(edits)
        new = apply_edits(self.spelled, edits)
        if (mended := self.quoting.mend(new)) != new:
            edits = [Edit(0, len(self.spelled), mended)]
        return [edit.shifted(self.start) for edit in edits]


def boundary(position: int) -> ParsedValue:
    return ParsedValue("", position, "", is_boundary=True)


class Cursor:
    """A position in a text that comes in ``chunks``. It keeps what `take` has not collected.

    ``check`` is given the size of what is kept, before that grows.
    """

    def __init__(self, chunks: Iterable[str], check: Callable[[int], object] = int) -> None:
        self.position = 0
        self._chunks, self._check = iter(chunks), check
        self._text, self._start, self._taken = "", 0, 0

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Pass what ``pattern`` matches here. A token that lacks its end must match to the end."""
        while True:
            at = self.position - self._start
            found = pattern.match(self._text, at)
            is_sure = max(found.end() if found else 0, at + _LOOKAHEAD) < len(self._text)
            if is_sure or not self._refill():
                self.position = self._start + found.end() if found else self.position
                return found

    def value(
        self, found: re.Match[str], group: str, column: str, quoting: Quoting = _PLAIN
    ) -> ParsedValue:
        """Return a group of the latest match as a value."""
        return ParsedValue(column, self._start + found.start(group), found[group], quoting)

    def take(self, end: int | None = None) -> str:
        """Return the text from the end of the last call up to ``end``, or else up to here."""
        end = self.position if end is None else end
        start, self._taken = self._taken, end
        return self._text[start - self._start : end - self._start]

    def _refill(self) -> bool:
        kept, added = len(self._text) - (self._taken - self._start), []
        self._check(kept - _LOOKAHEAD)
        size = 0
        # Doubling keeps the repeated matching of a huge token linear.
        for chunk in self._chunks:
            added.append(chunk)
            if (size := size + len(chunk)) > kept:
                break
        if added:
            self._text = "".join([self._text[len(self._text) - kept :], *added])
            self._start = self._taken
        return bool(added)


def as_number(text: str) -> str | None:
    """Return ``text`` as JSON and SQL spell a number, if it is one: "02139" is 2139."""
    number = _NUMBER.fullmatch(text)
    return number and number[1] + number[2]


def number_quoting(quote: Callable[[str], str], null: str) -> Quoting:
    """Return the quoting of a number, whose placeholder becomes a string."""
    return Quoting(mend=lambda new: as_number(new) or (quote(new) if new else null), is_number=True)
