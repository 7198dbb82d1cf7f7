"""Match the names in column options to an input's columns, and catch the ones mistyped."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from fairveil.errors import FairveilError, UnknownColumnError
from fairveil.io.columns.annotations.keys import read_key

# Where keys are really data, such as IDs, there is no end to the columns.
REMEMBERED_COLUMNS = 10_000
_POSITION = re.compile(r"\[[0-9*]*\]")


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
        self._found = lru_cache(maxsize=REMEMBERED_COLUMNS)(self._search)

    def __bool__(self) -> bool:
        return bool(self.all)

    def note_wrapper(self, key: str) -> None:
        """Note that records stand under ``key``, which the options may have and columns lack."""
        names = (name for span in self.all for name in (span.name, span.text))
        if key not in self._wrappers and any(name.startswith(key + ".") for name in names):
            self._wrappers.add(key)
            self._found.cache_clear()

    def find(self, column: str) -> tuple[SpanColumn, int] | None:
        """Return the span column that covers ``column``, and how many keys lead to it."""
        return self._found(without_positions(column))

    def is_text_of(self, span: SpanColumn, column: str) -> bool:
        """Tell whether ``column`` is the one that the user gave as the text of ``span``."""
        keys = without_positions(column).split(".")
        return any(keys[-len(wanted) :] == wanted for wanted in self._spellings(span.text))

    def _search(self, column: str) -> tuple[SpanColumn, int] | None:
        keys = column.split(".")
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
    are_ends = {first.bound, second.bound} in ({"start", "end"}, {"offset", "length"})
    # A mailbox has "from" and "to".
    is_partner = are_ends and first.stem == second.stem and key.lower() not in ("from", "to")
    return named == key or is_partner


class MentionedNames:
    """``unmatched`` has the names that fit no column met so far."""

    def __init__(self, names: Iterable[str], spans: SpanColumns) -> None:
        self.unmatched = list(names)
        self._at_any_depth = {name for span in spans.all for name in (span.name, span.text)}
        self._filled: set[str] = set()
        self._empty: set[str] = set()

    def note(self, spellings: set[str], *, is_empty: bool) -> None:
        """Note a column. An empty one does not show what is nested there."""
        self.unmatched = [name for name in self.unmatched if not self._fits(name, spellings)]
        known = self._empty if is_empty else self._filled
        if self.unmatched and len(known) < REMEMBERED_COLUMNS:
            known.update(spellings)

    def check(self, where: str, *, is_whole: bool) -> None:
        for name in self.unmatched:
            if not (is_whole and self._may_be_nested(without_positions(name))):
                nearest = self._nearest(without_positions(name))
                cure = f"did you mean {nearest!r}?" if nearest else "check its spelling."
                if "," in name and all(covers(n.strip(), self._filled) for n in name.split(",")):
                    cure = "give the flag once for each column."
                raise UnknownColumnError(f"{where} no column {name!r}: {cure}")

    def _fits(self, name: str, spellings: set[str]) -> bool:
        if name in self._at_any_depth:
            return any(f".{name}." in f".{column}." for column in spellings)
        return covers(name, spellings)

    def _may_be_nested(self, name: str) -> bool:
        parents = [column for column in self._empty if name.startswith(column + ".")]
        return bool(parents) and not covers(max(parents, key=len), self._filled)

    def _nearest(self, name: str) -> str | None:
        columns = [column.split(".") for column in sorted(self._filled | self._empty)]
        names = [".".join(keys[:depth]) for keys in columns for depth in range(1, len(keys) + 1)]
        # A last key stands for its column only if no other has it: the rest would go unscanned.
        last_keys = Counter(keys[-1].lower() for keys in columns)
        spellings = {k[-1].lower(): ".".join(k) for k in columns if last_keys[k[-1].lower()] == 1}
        spellings |= {each.lower(): each for each in names}
        close = get_close_matches(name.lower(), spellings, n=1)
        return spellings[close[0]] if close else None


def covers(name: str, columns: set[str]) -> bool:
    """Tell whether ``name`` is one of ``columns``, or stands above one."""
    name = without_positions(name)
    return any(column == name or column.startswith(name + ".") for column in columns)
