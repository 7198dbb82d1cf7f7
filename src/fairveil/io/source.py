"""Read a file's records, and write them back with new texts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fairveil.io.columns.names import Rename
from fairveil.io.columns.selection import Columns, KeyColumns, Selection
from fairveil.io.reader import Reader, Write
from fairveil.io.registry import format_by_signature, open_reader, refuse_conversion
from fairveil.io.storage.atomic import packed_output, refuse_overwriting
from fairveil.io.storage.inputs import open_input
from fairveil.io.storage.paths import Place
from fairveil.text.document import Document, Edits, Layout


@contextmanager
def open_source(
    path: Place,
    selection: Selection,
    *,
    format: str | None = None,
    layout: Layout | None = None,
    encoding: str | None = None,
    rename: Rename | None = None,
) -> Iterator[Reader]:
    """Open the dataset at ``path``, or on stdin for "-".

    Its format is ``format``, or else told by its extension, or else by its content.
    ``layout`` is `Reader.layout` of the file that this one was made from.
    """
    layout = layout or {}
    with open_input(path, encoding=encoding) as opened:
        # A table that was saved again as Parquet or a workbook shows it.
        if format is None and format_by_signature(opened.head) not in ("parquet", "xlsx"):
            format = layout.get("format")
        yield open_reader(opened, format, Columns(selection, layout, opened.notices, rename))


@contextmanager
def open_output(source: Reader, path: Place, **options: Any) -> Iterator[Write]:
    """Open ``path``, or stdout for "-", to take records in the format of ``source``.

    A file appears only if the block ends without an exception. It is gzipped if named ``*.gz``.
    The ``options`` are those of `atomic_output`.
    """
    refuse_overwriting(source.input.identity, path)
    refuse_conversion(source, path)
    with packed_output(path, **options) as stream, source.writing(stream) as write:
        yield write


@contextmanager
def open_sink(
    source: Reader, path: Place, **options: Any
) -> Iterator[Callable[[Document, Edits], Edits]]:
    """Like `open_output`, for all records. Writing one returns its edits as they were stored."""
    keys, count = KeyColumns(source.columns), 0

    def write_fitted(document: Document, edits: Edits) -> Edits:
        nonlocal count
        write(document, edits := keys.fitted(document, edits))
        count += 1
        return edits

    with open_output(source, path, **options) as write:
        yield write_fitted
        if count != source.count:
            raise RuntimeError("Every record must be read and written once.")
