"""Which columns ``--span-column`` names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.keys import read_key

_POSITION = re.compile(r"\[[0-9*]*\]")
_REMEMBERED_COLUMNS = 10_000


@dataclass(frozen=True, slots=True)
class SpanColumn:
    """A column of annotations, and the column that they point into, if the user named it."""

    name: str
    text: str = ""

    @classmethod
    def parse(cls, option: str) -> "SpanColumn":
        """Read "answers" or "answers=context"."""
        name, equals, text = map(without_positions, option.partition("="))
        if not name or (equals and not text) or name == text:
            raise FairveilError(
                "A span column is given as SPANS or SPANS=TEXT, such as answers=context."
            )
        return cls(name, text)


class SpanColumns:
    """Finds the span column above a value. Its name may leave out the keys that lead to it."""

    def __init__(self, options: Sequence[str]) -> None:
        self.all = [SpanColumn.parse(option) for option in options]
        self.is_text_left_out = False
        """Whether the options have left out a column into which offsets usually point."""
        self._wrappers: set[str] = set()
        self._found: dict[str, tuple[SpanColumn, int] | None] = {}

    def __bool__(self) -> bool:
        return bool(self.all)

    def note_wrapper(self, key: str) -> None:
        """Note that records stand under ``key``, which the options may have and columns lack."""
        names = (name for span in self.all for name in (span.name, span.text))
        if key not in self._wrappers and any(name.startswith(key + ".") for name in names):
            self._wrappers.add(key)
            self._found.clear()

    def find(self, column: str) -> tuple[SpanColumn, int] | None:
        """Return the span column that covers ``column``, and how many keys lead to it."""
        column = without_positions(column)
        if column not in self._found:
            if len(self._found) >= _REMEMBERED_COLUMNS:
                self._found.clear()
            self._found[column] = self._search(column.split("."))
        return self._found[column]

    def is_text_of(self, span: SpanColumn, column: str) -> bool:
        """Tell whether ``column`` is the one that the user gave as the text of ``span``."""
        keys = without_positions(column).split(".")
        return any(keys[-len(wanted) :] == wanted for wanted in self._spellings(span.text))

    def _search(self, keys: list[str]) -> tuple[SpanColumn, int] | None:
        for depth in range(1, len(keys) + 1):
            for span in self.all:
                for *above, last in self._spellings(span.name):
                    is_below = keys[: depth - 1][max(0, depth - 1 - len(above)) :] == above
                    if is_below and _is_or_partners(last, keys[depth - 1]):
                        return span, depth
        return None

    def _spellings(self, name: str) -> list[list[str]]:
        keys = name.split(".")
        return [keys, keys[1:]] if len(keys) > 1 and keys[0] in self._wrappers else [keys]


def without_positions(column: str) -> str:
    """Turn "messages[0].content" into "messages.content"."""
    return _POSITION.sub("", column).strip()


def _is_or_partners(named: str, key: str) -> bool:
    """A start that moved without its end would be worse than neither."""
    first, second = read_key(named), read_key(key)
    is_pair = {first.bound, second.bound} in ({"start", "end"}, {"offset", "length"})
    # A mailbox has "from" and "to".
    is_partner = is_pair and first.stem == second.stem and key.lower() not in ("from", "to")
    return named == key or is_partner
