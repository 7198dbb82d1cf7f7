"""Match the names in column options to an input's columns, and catch the ones mistyped."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

from fairveil.errors import UnknownColumnError
from fairveil.io.columns.annotations.keys import SpanColumns, without_positions

# Where keys are really data, such as IDs, there is no end to the columns.
REMEMBERED_COLUMNS = 10_000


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
