"""Read a file's records, and write them back with new texts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fairveil.io.columns.annotations.linking import linked
from fairveil.io.columns.names import Rename
from fairveil.io.columns.selection import Columns, KeyColumns, Selection
from fairveil.io.registry import format_by_signature, open_reader, refuse_conversion
from fairveil.io.storage.atomic import packed_output, refuse_overwriting
from fairveil.io.storage.inputs import Input, open_input
from fairveil.io.storage.paths import Place
from fairveil.text.document import Document, Edits, Layout, Writer


class Source:
    """An open dataset.

    ``notices`` are sentences for the summary, and ``name_columns`` the columns treated as names.
    Both grow as records are read and written, and neither quotes a cell. ``layout`` holds the
    guesses made in reading it: given to `open_source`, it makes the output read in the same way.
    """

    def __init__(self, opened: Input, columns: Columns, format: str | None) -> None:
        self._columns = columns
        self.notices = columns.notices
        self.name_columns, self.outermost = columns.name_columns, columns.outermost
        self._input, self.left_out = opened, opened.left_out
        self.sha256 = opened.sha256
        self._reader = open_reader(opened, format, columns)
        self.layout = dict(self._reader.layout())
        self.encoding = self._reader.encoding
        self.progress, self.group, self.names = (
            self._reader.progress,
            self._reader.group,
            columns.names,
        )
        is_guarded = self._reader.has_formula_guard
        documents = linked(self._reader.documents(), columns, has_formula_guard=is_guarded)
        self._records = self._counted(documents)
        self._total: int | None = None

    def documents(self) -> Iterator[Document]:
        """Return the one pass over the records. A broken one raises `FairveilError`."""
        return self._records

    @property
    def conversation_column(self) -> str:
        """A column such as "conversation_id", if one has been read."""
        return self._columns.conversation_column

    def absent_skips(self) -> list[str]:
        """Return the skipped columns that a file which is one of many has not shown."""
        return self._columns.optional_names.unmatched

    def refuse_conversion(self, path: Place) -> None:
        """Raise `FairveilError` if ``path``'s extension promises another format."""
        refuse_conversion(self._reader, self._input.name, path)

    def refuse_overwriting(self, path: Place) -> None:
        """Raise `FairveilError` if writing to ``path``, or stdout for "-", would hit the input."""
        refuse_overwriting(self._input.identity, path)

    def _counted(self, records: Iterator[Document]) -> Iterator[Document]:
        count = 0
        for record in records:
            count += 1
            yield record
        self._total = count


class Output:
    """The output of one source, in that source's format."""

    def __init__(self, sink: Writer, columns: Columns) -> None:
        self._sink, self._keys = sink, KeyColumns(columns)
        self.count = 0

    def write(self, document: Document, edits: Edits) -> Edits:
        """Write the next document, and return its edits as they could be stored."""
        edits = self._keys.fitted(document, edits)
        self._sink.write(document, edits)
        self.count += 1
        return edits


@contextmanager
def open_source(
    path: Place,
    selection: Selection,
    *,
    format: str | None = None,
    layout: Layout | None = None,
    encoding: str | None = None,
    rename: Rename | None = None,
) -> Iterator[Source]:
    """Open the dataset at ``path``, or on stdin for "-".

    Its format is ``format``, or else told by its extension, or else by its content.
    ``layout`` is `Source.layout` of the file that this one was made from.
    """
    layout = layout or {}
    with open_input(path, layout.get("legacy_encoding"), encoding=encoding) as opened:
        # A table that was saved again as Parquet or a workbook shows it.
        if format is None and format_by_signature(opened.head) not in ("parquet", "xlsx"):
            format = layout.get("format")
        yield Source(opened, Columns(selection, layout, opened.notices, rename), format)


@contextmanager
def open_sink(source: Source, path: Place, **options: Any) -> Iterator[Output]:
    """Open ``path``, or stdout for "-", to take every record of ``source`` in its format.

    A file appears only if the block ends without an exception. It is gzipped if named ``*.gz``.
    The ``options`` are those of `atomic_output`.
    """
    source.refuse_overwriting(path)
    source.refuse_conversion(path)
    with packed_output(path, **options) as stream:
        writer = source._reader.writer(stream)
        sink = Output(writer, source._columns)
        try:
            yield sink
            if sink.count != source._total:
                raise RuntimeError("Every record must be read and written once.")
        except BaseException:
            writer.close(complete=False)
            raise
        writer.close(complete=True)
