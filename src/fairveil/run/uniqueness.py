"""Count the rows of an output that its quasi-identifiers single out, such as age, sex and town."""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from tempfile import TemporaryFile, gettempdir
from typing import IO

from fairveil.detect.profile import ColumnDecision
from fairveil.detect.tagged_text import listed
from fairveil.io.columns.label_words import label_words
from fairveil.io.columns.matching import without_positions
from fairveil.io.columns.selection import Selection
from fairveil.io.reader import Reader
from fairveil.io.source import open_source
from fairveil.io.storage.atomic import write_errors
from fairveil.text.document import Layout

SMALL_GROUP = 5
MOST_COMBINATIONS = 3_000_000
_HEADINGS, _FILLERS = listed("quasi_identifiers"), listed("quasi_identifier_fillers")
Values = tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Uniqueness:
    """Of a table's ``rows``, those that are ``unique`` on its ``columns``, and those in groups of
    ``under_five``. ``unique_without`` has, for each column, the unique rows if it were dropped.

    ``cause`` is the column whose removal leaves the fewest.
    """

    columns: tuple[str, ...]
    rows: int
    unique: int
    under_five: int
    unique_without: dict[str, int]
    cause: str

    def __str__(self) -> str:
        unique, small = self.unique / self.rows, self.under_five / self.rows
        text = (
            f"On {', '.join(self.columns)}: {unique:.1%} of rows are unique ({self.unique:,} of "
            f"{self.rows:,}), and {small:.1%} are in groups of under five."
        )
        left = self.unique_without[self.cause] / self.rows
        return f"{text} Without {self.cause}, {left:.1%} would be unique." if self.unique else text


@dataclass
class Combinations:
    """The rows with each combination of values. Files with the same columns are one table."""

    tables: dict[tuple[str, ...], Counter[Values]] = field(default_factory=dict)
    is_too_large: bool = False

    def add_file(self, output: IO[bytes], layout: Layout, columns: tuple[str, ...]) -> None:
        @cache
        def position(column: str) -> int | None:
            dotted = f".{without_positions(column)}."
            fitting = (at for at, name in enumerate(columns) if f".{name}." in dotted)
            return max(fitting, key=lambda at: len(columns[at]), default=None)

        rows = self.tables.setdefault(columns, Counter())
        # In other formats, a document without the columns is a heading or another table's row.
        counts_empty = layout.get("format") in ("jsonl", "json", "parquet")
        selection = Selection(columns=columns, quasi=columns, every_value=True)
        with open_source(output, selection, layout=layout) as source:
            for document in source.documents():
                values = [""] * len(columns)
                for segment in document.segments:
                    if (at := position(segment.column)) is not None and segment.text:
                        values[at] += f"{segment.text}\0"
                if document.segments or counts_empty:
                    rows[tuple(map(sys.intern, values))] += 1
                if self._give_up_if(len(rows) > MOST_COMBINATIONS):
                    return

    def merge(self, other: "Combinations") -> None:
        for columns, rows in other.tables.items():
            self.tables.setdefault(columns, Counter()).update(rows)
        size = max(map(len, self.tables.values()), default=0)
        self._give_up_if(other.is_too_large or size > MOST_COMBINATIONS)

    @cached_property
    def measured(self) -> tuple[Uniqueness, ...]:
        """Read it only once all files are counted."""
        return tuple(_measure(*table) for table in self.tables.items() if table[1])

    def notices(self) -> list[str]:
        reason = f"a table has over {MOST_COMBINATIONS:,} combinations of its quasi-identifiers"
        return [f"The unique rows were not counted, because {reason}."] * self.is_too_large

    def _give_up_if(self, is_too_large: bool) -> bool:
        self.is_too_large |= is_too_large
        if self.is_too_large:
            self.tables.clear()
        return self.is_too_large


class OutputCopy:
    """Keeps a file's output while it is written, if the file may have quasi-identifiers.

    The output itself may be a pipe, and holds the numbers and dates that no segment does.
    """

    def __init__(self, source: Reader, named: Sequence[str]) -> None:
        self._source, self._named = source, named
        self._file: IO[bytes] | None = None
        self._is_first = True

    def write(self, data: bytes) -> None:
        is_first, self._is_first = self._is_first, False
        if self._file or (is_first and self._columns(())):
            with write_errors(gettempdir()):
                self._file = self._file or TemporaryFile()  # noqa: SIM115
                self._file.write(data)
                self._file.flush()

    def count(
        self, found: Combinations, decisions: Iterable[ColumnDecision], generalised: Collection[str]
    ) -> None:
        changed = (each for each in decisions if each.action in ("replace", "drop"))
        gone = {each.column for each in changed if each.kind not in generalised}
        if self._file and (columns := self._columns(gone)):
            self._file.seek(0)
            written = (".".join(map(self._source.names.written, c.split("."))) for c in columns)
            found.add_file(self._file, self._source.layout, tuple(written))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _columns(self, gone: Collection[str]) -> tuple[str, ...]:
        if self._named:
            absent = self._source.columns.optional_names.unmatched
            return tuple(name for name in self._named if name not in absent)
        left = tuple(name for name in self._source.columns.outermost if name not in gone)
        left = tuple(filter(_is_quasi_identifier, left))
        return left if len(left) > 1 else ()


@lru_cache(maxsize=4096)
def _is_quasi_identifier(column: str) -> bool:
    """Tell "home_city", "ZIP code" and "Year of birth" from "city_tax"."""
    words = [word for word in label_words(column) if word not in _FILLERS]
    return bool(words) and not _HEADINGS.isdisjoint((words[-1], "".join(words[-2:])))


def _measure(columns: tuple[str, ...], rows: Mapping[Values, int]) -> Uniqueness:
    without = {}
    for at, name in enumerate(columns):
        rest: Counter[Values] = Counter()
        for values, count in rows.items():
            rest[values[:at] + values[at + 1 :]] += count
        without[name] = _in_groups_under(2, rest.values())
    return Uniqueness(
        columns=columns,
        rows=sum(rows.values()),
        unique=_in_groups_under(2, rows.values()),
        under_five=_in_groups_under(SMALL_GROUP, rows.values()),
        unique_without=without,
        cause=min(without, key=without.__getitem__),
    )


def _in_groups_under(size: int, counts: Iterable[int]) -> int:
    return sum(count for count in counts if count < size)
