"""Read the records of a Python object, and make a copy of it with new texts."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.linking import linked
from fairveil.io.columns.selection import Columns, Selection
from fairveil.io.objects.nested import Cells, Walker, is_missing, mapping_like, sequence_like
from fairveil.text.document import Document, Edits


class _Content(Protocol):
    @property
    def records(self) -> Sequence[Document]: ...

    def rebuild(self, texts: Sequence[Sequence[str]]) -> Any: ...


class ObjectSource:
    """The records of an object. ``notices`` and ``name_columns`` are as for a file."""

    def __init__(self, data: object, selection: Selection, *, batched: bool) -> None:
        columns = Columns(selection)
        self.notices = columns.notices
        self.name_columns = columns.name_columns
        self._labels = columns.labels
        self._content = _content_of(data, columns, batched)
        if self._content.records and not is_missing(data):
            columns.check()
        self._records = self._content.records
        if columns.spans and not selection.every_value:
            self._records = list(linked(self._records, columns))

    def documents(self) -> Iterator[Document]:
        """Yield the records in order."""
        return iter(self._records)

    def take_labels(self) -> list[tuple[str, str]]:
        """Return the keys and headings that no earlier call gave, as for a file."""
        return self._labels.take(self.notices)

    def rebuild(self, edits: Sequence[Edits]) -> Any:
        """Return an object like the input, given the edits of each document."""
        pairs = zip(self._records, edits, strict=True)
        return self._content.rebuild([document.texts(own) for document, own in pairs])


def open_object(data: object, selection: Selection, *, batched: bool = False) -> ObjectSource:
    """Read a string, a record, a list of either, or a table. It stays untouched.

    With ``batched``, a mapping holds one list per column, as in ``datasets.Dataset.map``.
    Raises `FairveilError` for an unknown column or a value that cannot be scanned.
    """
    return ObjectSource(data, selection, batched=batched)


class _Rows:
    """A list or tuple of rows, or a single row."""

    def __init__(self, data: object, walker: Walker) -> None:
        self._walker = walker
        is_many = isinstance(data, list | tuple) and not hasattr(data, "_asdict")
        self._container = (list if isinstance(data, list) else tuple) if is_many else None
        rows = data if is_many and isinstance(data, Sequence) else [data]
        self.records = list(map(walker.record, rows))

    def rebuild(self, texts: Sequence[Sequence[str]]) -> Any:
        rows = list(map(self._walker.rewritten, self.records, texts))
        return self._container(rows) if self._container else rows[0]


class _ColumnBatch:
    """A mapping from each column to its values."""

    def __init__(self, data: Mapping[Any, Any], walker: Walker) -> None:
        self._data = data
        self._walker = walker
        self._columns = dict(data.items())
        values = self._columns.values()
        are_lists = all(
            hasattr(column, "__len__") and not isinstance(column, str | bytes | Mapping)
            for column in values
        )
        if not are_lists or len(set(map(len, values))) > 1:
            raise FairveilError("A batch must map each column to a list, all of one length.")
        names = list(map(str, self._columns))
        walker.note_headings(names)
        self.records = [walker.record(Cells(names, row)) for row in zip(*values, strict=True)]

    def rebuild(self, texts: Sequence[Sequence[str]]) -> Any:
        rows = list(map(self._walker.rewritten, self.records, texts))
        new = {
            name: sequence_like(old, [row[position] for row in rows])
            for position, (name, old) in enumerate(self._columns.items())
        }
        return mapping_like(self._data, new)


def _content_of(data: object, columns: Columns, batched: bool) -> _Content:
    if isinstance(data, Mapping) and (batched or _is_lazy_batch(data)):
        return _ColumnBatch(data, Walker(columns))
    if isinstance(data, str | Mapping | list | tuple) or is_missing(data):
        return _Rows(data, Walker(columns))
    # Whoever made such an object has already paid for importing its library.
    if _is_instance(data, "pandas", "DataFrame", "Series"):
        from fairveil.io.objects.frames import FrameContent

        return FrameContent(data, columns)
    if _is_instance(data, "pyarrow", "Table", "RecordBatch"):
        from fairveil.io.arrow.tables import ArrowContent

        return ArrowContent(data, columns)
    if _is_instance(data, "polars", "DataFrame", "Series"):
        from fairveil.io.objects.polars_frames import PolarsContent

        return PolarsContent(data, columns)
    if _is_instance(data, "polars", "LazyFrame"):
        raise FairveilError("A LazyFrame cannot be read: call its collect() first.")
    raise FairveilError(
        f"A {type(data).__name__} cannot be read: pass a string, a dict, a list of either, "
        "or a pandas, Polars or Arrow table."
    )


def _is_lazy_batch(data: object) -> bool:
    return _is_instance(data, "datasets.formatting.formatting", "LazyBatch")


def _is_instance(data: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(data, tuple(getattr(loaded, c) for c in classes))
