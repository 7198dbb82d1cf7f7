"""What formats share that are taken apart into strings and files, and built again, as mail is.

Such a format is a function that gives its strings and inner files to a `Collector`, and returns a
`Build`. That is called once the edits are known.
"""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, BinaryIO

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns, KeyPath, Selection
from fairveil.io.registry import open_reader
from fairveil.io.storage.inputs import Input
from fairveil.text.document import Document, Edits, Layout, NameRole, Reader, Segment, Writer
from fairveil.text.spans import Edit, apply_edits

Build = Callable[[], bytes]

_OLD_TABLES_TRIED = 4


class Value:
    """A decoded string of a file. The writer gives it its ``edits``."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.edits: list[Edit] = []

    @property
    def new(self) -> str:
        return apply_edits(self.text, self.edits)


@dataclass
class Collector:
    """Collects the values of one document, and the segments of those that are scanned.

    No two segments share a column: the second "received" is "received[1]".
    """

    columns: Columns
    removed: Counter[str]
    """Counts for the summary, each under its sentence."""
    stored: Iterator[Any] = field(default_factory=lambda: iter(()))
    """When restoring, the `guesses` that were made in reading the original."""
    old_headers: Iterator[bool] | None = None
    """When restoring with a vault of release 0.2 or before, which tables to read with a header."""
    guesses: list[Any] = field(default_factory=list)
    within: KeyPath = ()
    values: list[Value] = field(default_factory=list)
    segments: dict[Value, Segment] = field(default_factory=dict)
    _counts: Counter[KeyPath] = field(default_factory=Counter)

    def add(
        self, column: str, text: str, role: NameRole | None = None, *, is_inert: bool = False
    ) -> Value:
        """Add ``text`` under ``column``. Inert text, such as a date, cannot identify anyone."""
        is_wanted = False if is_inert else None
        return self.add_segment(Segment(column, text, role), is_wanted=is_wanted)

    def add_segment(self, segment: Segment, *, is_wanted: bool | None = True) -> Value:
        """Add a segment, unless its column is skipped. If ``is_wanted`` is None, its text tells."""
        self.values.append(value := Value(segment.text))
        path = tuple(segment.column.split("."))
        choice = self.columns.choose(path, self.within)
        count = self._counts[self.within + path]
        self._counts[self.within + path] += 1
        # The headings "sender.name" and "attachment.name" say less than the text does.
        is_forced = not {path[0], segment.column}.isdisjoint(self.columns.selection.names)
        role = segment.role or (choice if choice and (path[-1] != "name" or is_forced) else None)
        if is_wanted is None:
            is_wanted = self.columns.is_wanted(segment.text, role, segment.column)
        if choice is not False and (is_wanted or self.columns.selection.every_value):
            column = ".".join(
                [*self.within, f"{path[0]}[{count}]" if count else path[0], *path[1:]]
            )
            self.segments[value] = replace(segment, column=column, role=role)
        return value

    def add_file(self, column: str, data: bytes, format: str) -> Build | None:
        """Read UTF-8 ``data`` as a file in ``format``. Return None if it is none.

        Its columns stand under ``column``, and those that only have a number are called "table".
        """
        layout: Layout | None = next(self.stored, {})
        if layout is None:
            return None
        try:
            reader = self._open(data, format, layout)
            documents = list(reader.documents())
        except FairveilError:
            self.guesses.append(None)
            return None
        self.guesses.append(reader.layout())

        def add(segment: Segment) -> Value:
            own = "table" if segment.column.isdigit() else segment.column
            return self.add_segment(replace(segment, column=f"{column}.{own}"))

        values = [list(map(add, document.segments)) for document in documents]

        def build() -> bytes:
            writer = reader.writer(stream := io.BytesIO())
            for document, own in zip(documents, values, strict=True):
                writer.write(document, [value.edits for value in own])
            writer.close(complete=True)
            return stream.getvalue()

        return build

    def _open(self, data: bytes, format: str, layout: Layout) -> Reader:
        source = Input(io.BytesIO(data), "an attached file", ExitStack())
        source.encoding = "utf-8"
        columns = Columns(Selection(every_value=self.columns.selection.every_value), layout)
        columns.names = self.columns.names
        return open_reader(source, format, columns)


class Compound(Document):
    """What ``read`` makes of a file or a message of ``size`` bytes."""

    def __init__(self, read: Callable[[Collector], Build], collector: Collector, size: int) -> None:
        self._read, self._collector, self._size = read, collector, size
        self._build = read(collector)
        super().__init__(list(collector.segments.values()))

    def size(self) -> int:
        return self._size

    def layout(self) -> Layout:
        return {"guesses": self._collector.guesses} if self._collector.guesses else {}

    def as_stored(self, layout: Layout, columns: Iterable[str]) -> Document:
        if layout:
            return self._read_again(stored=iter(layout["guesses"]))
        # Older vaults show only by their columns which attached tables had a header.
        choices = product((True, False), repeat=_OLD_TABLES_TRIED) if self.layout() else ()
        readings = (self._read_again(old_headers=iter(each)) for each in choices)
        wanted = set(columns)
        return next((r for r in readings if wanted <= {s.column for s in r.segments}), self)

    def build(self, edits: Edits) -> bytes:
        for value, own in zip(self._collector.segments, edits, strict=True):
            value.edits = list(own)
        return self._build()

    def _read_again(self, **recalled: Any) -> "Compound":
        collector = Collector(self._collector.columns, Counter(), **recalled)
        return Compound(self._read, collector, self._size)


class CompoundReader(Reader):
    """A reader whose `pieces` each become one document."""

    def __init__(self, source: Input, columns: Columns) -> None:
        self.source, self.columns = source, columns

    def pieces(self) -> Iterator[tuple[Callable[[Collector], Build], int]]:
        """Yield the function that reads each document, with the size of its bytes."""
        raise NotImplementedError

    def documents(self) -> Iterator[Document]:
        removed: Counter[str] = Counter()
        yield from self.columns.checked(
            Compound(read, Collector(self.columns, removed), size) for read, size in self.pieces()
        )
        self.columns.notices += [f"{what}: {n:,}." for what, n in sorted((+removed).items())]

    def progress(self) -> float | None:
        return self.source.progress()

    def writer(self, stream: BinaryIO) -> Writer:
        return _CompoundWriter(stream)


@dataclass
class _CompoundWriter:
    stream: BinaryIO

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, Compound)
        self.stream.write(document.build(edits))

    def close(self, *, complete: bool) -> None:
        """Each document is whole when it is written."""
