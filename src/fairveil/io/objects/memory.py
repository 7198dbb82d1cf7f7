"""Read the documents of a Python object, and make a copy of it with their edits."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.linking import linked
from fairveil.io.columns.names import Rename
from fairveil.io.columns.selection import Columns, KeyColumns, Selection
from fairveil.io.typed import is_instance
from fairveil.io.values import Members, Walker, container_like, is_missing
from fairveil.limits import nested_too_deeply
from fairveil.text.document import Document, Edits

_FORMATTING = "datasets.formatting.formatting"

Content = tuple[Sequence[Document], Callable[[Sequence[Edits]], Any]]
"""An object's documents, and the function that copies it, given the edits of each."""


class ObjectSource:
    """The documents of an object. ``columns`` and ``notices`` are as for a file."""

    def __init__(self, content: Content, columns: Columns) -> None:
        self.columns, self.notices = columns, columns.notices
        documents, self._rebuild = content
        self._keys = KeyColumns(columns)
        # Plain strings have no annotations.
        are_plain = all(isinstance(getattr(each, "value", None), str) for each in documents)
        self._documents = list(documents if are_plain else linked(documents, columns))

    def documents(self) -> Iterator[Document]:
        return iter(self._documents)

    def rebuild(self, edits: Sequence[Edits]) -> Any:
        """Return an object like the input, given the edits of each document."""
        pairs = zip(self._documents, edits, strict=True)
        return self._rebuild([self._keys.fitted(*pair) for pair in pairs])


def open_object(
    data: object, selection: Selection, *, batched: bool = False, rename: Rename | None = None
) -> ObjectSource:
    """Read a string, a record, a list of either, or a table. It stays untouched.

    With ``batched``, a mapping holds one list per column, as in ``datasets.Dataset.map``.
    Raises `FairveilError` for an unknown column or a value that cannot be scanned.
    """
    columns = Columns(selection, rename=rename)
    try:
        content = _content_of(data, Walker(columns), batched)
    except RecursionError:
        raise nested_too_deeply("A record") from None
    if content[0] and not is_missing(data):
        columns.check()
    return ObjectSource(content, columns)


def _content_of(data: Any, walker: Walker, batched: bool) -> Content:
    if isinstance(data, Mapping) and (batched or is_instance(data, _FORMATTING, "LazyBatch")):
        return _batch_content(data, walker)
    if isinstance(data, list | tuple) and not hasattr(data, "_asdict"):
        rows = list(map(walker.read, data))
        container = list if isinstance(data, list) else tuple
        return rows, lambda edits: container(map(walker.rebuilt, rows, edits))
    if isinstance(data, str | Mapping | tuple) or is_missing(data):
        row = walker.read(data)
        return [row], lambda edits: walker.rebuilt(row, *edits)
    if is_instance(data, "pandas", "DataFrame", "Series"):
        from fairveil.io.objects.frames import FrameContent

        frame = FrameContent(data, walker)
        return frame.documents, frame.rebuild
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        from fairveil.io.arrow.batches import table_content

        return table_content(data, walker.columns)
    if is_instance(data, "polars", "DataFrame", "Series"):
        return _polars_content(data, walker)
    if is_instance(data, "polars", "LazyFrame"):
        raise FairveilError("A LazyFrame cannot be read: call its collect() first.")
    raise FairveilError(
        f"A {type(data).__name__} cannot be read: pass a string, a dict, a list of either, "
        "or a pandas, Polars or Arrow table."
    )


def _batch_content(data: Mapping[Any, Any], walker: Walker) -> Content:
    """Read a mapping from each column to its values."""
    names, values = list(map(str, data)), list(data.values())
    are_lists = all(
        hasattr(column, "__len__") and not isinstance(column, str | bytes | Mapping)
        for column in values
    )
    if not are_lists or len(set(map(len, values))) > 1:
        raise FairveilError("A batch must map each column to a list, all of one length.")
    rows = [walker.read(Members(zip(names, row, strict=True))) for row in zip(*values, strict=True)]

    def rebuild(edits: Sequence[Edits]) -> Any:
        new = list(map(walker.rebuilt, rows, edits))
        columns = [container_like(old, [row[at] for row in new]) for at, old in enumerate(values)]
        return container_like(data, columns, walker.columns.names.written)

    return rows, rebuild


def _polars_content(data: Any, walker: Walker) -> Content:
    """Read it as an Arrow table, if it is one. A Series without a name is the column "text"."""
    import polars as pl

    is_series, columns = isinstance(data, pl.Series), walker.columns
    frame = data.to_frame(data.name or "text") if is_series else data
    is_arrow = not any(re.search("Object|Int128", str(kind)) for kind in frame.dtypes)
    values = frame.to_arrow() if is_arrow else frame.to_dict(as_series=False)
    rows, rebuild_values = _content_of(values, walker, batched=True)

    def column_like(old: Any, name: str, new: Any) -> Any:
        # An Enum's categories are part of its type, and those of a scanned column may be names.
        is_enum = old.dtype == pl.Enum
        if is_enum and columns.choose((old.name,)) is False:
            return old.alias(name)
        if is_arrow:
            return new
        if new == values[old.name]:
            return old.alias(name)
        return pl.Series(name, new, pl.Categorical if is_enum else old.dtype, strict=False)

    def rebuild(edits: Sequence[Edits]) -> Any:
        new = rebuild_values(edits)
        named = (pl.DataFrame(new).to_dict() if is_arrow else new).items()
        series = [column_like(old, *each) for old, each in zip(frame, named, strict=True)]
        return series[0].alias(data.name and series[0].name) if is_series else pl.DataFrame(series)

    return rows, rebuild
