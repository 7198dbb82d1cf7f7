"""Parquet. The output is written from the values alone, so its statistics hold no old text."""

import base64
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from fairveil.io.arrow.batches import DictionaryCounter, UnpackedBatch
from fairveil.io.arrow.parquet_batches import ParquetBatches
from fairveil.io.arrow.schema import contains, declare_schema, widened, without_free_text
from fairveil.io.columns.selection import Columns
from fairveil.io.storage.inputs import Input
from fairveil.io.values import ValueDocument
from fairveil.limits import RECORD_SIZE, record_too_large
from fairveil.text.document import Document, Edits, Reader, Writer, notify

# Arrow reads Hadoop's kind of LZ4, but has no name for it.
_CODECS = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4", "LZO": "SNAPPY"}


class ParquetReader(Reader):
    """Reads a file in batches, each of which becomes a row group of the output."""

    formats = frozenset(["parquet"])

    def __init__(self, source: Input, columns: Columns) -> None:
        self._name = source.name
        self._columns = columns
        self._rows_read = 0
        self._batches = ParquetBatches(source)
        self._file = self._batches.file
        declare_schema(self._batches.schema, columns)

    def documents(self) -> Iterator[Document]:
        return self._columns.checked(self._rows())

    def progress(self) -> float | None:
        total = self._file.metadata.num_rows
        return self._rows_read / total if total else 1.0

    def writer(self, stream: BinaryIO) -> Writer:
        metadata, notices = self._file.metadata, self._columns.notices
        schema = without_free_text(self._batches.schema, metadata.metadata, self._columns)
        return _ParquetWriter(stream, schema, _write_options(metadata), notices)

    def _rows(self) -> Iterator[Document]:
        for batch in self._batches:
            is_huge = batch.get_total_buffer_size() > RECORD_SIZE
            for row in UnpackedBatch(batch, self._columns).rows():
                self._rows_read += 1
                if is_huge and row.size() > RECORD_SIZE:
                    raise record_too_large(f"Row {self._rows_read:,} of {self._name}")
                yield row


class _ParquetWriter:
    """Writes with wide dictionaries, and settles their declared types last, in the footer."""

    def __init__(
        self, stream: BinaryIO, schema: pa.Schema, options: dict[str, Any], notices: list[str]
    ) -> None:
        self._stream = stream
        self._schema = schema
        self._notices = notices
        self._wide = pa.schema(map(widened, schema))
        self._counter = DictionaryCounter()
        self._has_written = False
        # Arrow writes a footer even after a failure. Held here, it never reaches the output.
        self._pending = io.BytesIO()
        self._writer = pq.ParquetWriter(self._pending, self._wide, store_schema=False, **options)

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, ValueDocument)
        batch: UnpackedBatch = document.value
        batch.fill(document, edits)
        if batch.unfilled:
            return
        self._counter.add(batch)
        self._writer.write_batch(batch.build(self._wide))
        self._pass_on()
        if self._has_written and any(contains(field.type, _is_ordered) for field in self._schema):
            notify(self._notices, "Ordered categories were rebuilt in parts: check their order.")
        self._has_written = True

    def close(self, *, complete: bool) -> None:
        schema = self._counter.fitting(self._schema)
        if schema != self._schema:
            notify(self._notices, "A dictionary column got wider indices, to fit its new values.")
        stored = {b"ARROW:schema": base64.b64encode(schema.serialize().to_pybytes())}
        self._writer.add_key_value_metadata({**(schema.metadata or {}), **stored})
        self._writer.close()
        if complete:
            self._pass_on()

    def _pass_on(self) -> None:
        self._stream.write(self._pending.getvalue())
        self._pending.seek(0)
        self._pending.truncate()


def _is_ordered(kind: pa.DataType) -> bool:
    return bool(pa.types.is_dictionary(kind) and kind.ordered)


def _write_options(metadata: pq.FileMetaData) -> dict[str, Any]:
    if not metadata.num_row_groups:
        return {}
    group = metadata.row_group(0)
    chunks = [group.column(index) for index in range(group.num_columns)]
    codecs = {c.path_in_schema: _CODECS.get(c.compression, c.compression) for c in chunks}
    distinct = set(codecs.values())
    return {
        "compression": distinct.pop() if len(distinct) == 1 else codecs,
        "use_deprecated_int96_timestamps": any(chunk.physical_type == "INT96" for chunk in chunks),
        "use_compliant_nested_type": not any(".list.item" in path for path in codecs),
    }
