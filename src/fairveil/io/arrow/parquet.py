"""Parquet. The output is written from the values alone, so its statistics hold no old text."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from fairveil.io.arrow.batches import DictionaryCounter, UnpackedBatch
from fairveil.io.arrow.parquet_batches import ParquetBatches
from fairveil.io.arrow.schema import contains, declare_schema, widened, without_free_text
from fairveil.io.columns.selection import Columns
from fairveil.io.reader import Reader, Write
from fairveil.io.storage.inputs import Input
from fairveil.io.values import ValueDocument
from fairveil.limits import RECORD_SIZE, record_too_large
from fairveil.text.document import Document, Edits

# Arrow reads Hadoop's kind of LZ4, but has no name for it.
_CODECS = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4", "LZO": "SNAPPY"}


class ParquetReader(Reader):
    """Reads a file in batches, each of which becomes a row group of the output."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self._rows_read = 0
        self._batches = ParquetBatches(opened)
        self._metadata = self._batches.file.metadata
        declare_schema(self._batches.schema, columns)

    def records(self) -> Iterator[Document]:
        for batch in self._batches:
            is_huge = batch.get_total_buffer_size() > RECORD_SIZE
            for row in UnpackedBatch(batch, self.columns).rows():
                self._rows_read += 1
                if is_huge and row.size() > RECORD_SIZE:
                    raise record_too_large(f"Row {self._rows_read:,} of {self.input.name}")
                yield row

    def progress(self) -> float | None:
        total = self._metadata.num_rows
        return self._rows_read / total if total else 1.0

    @contextmanager
    def writing(self, stream: IO[bytes]) -> Iterator[Write]:
        """Write with wide dictionaries, and settle their declared types last, in the footer."""
        schema = without_free_text(self._batches.schema, self._metadata.metadata, self.columns)
        wide, counter = pa.schema(map(widened, schema)), DictionaryCounter()
        # Arrow writes a footer even after a failure. Held here, it never reaches the output.
        pending, options = io.BytesIO(), _write_options(self._metadata)

        def write(row: ValueDocument, edits: Edits) -> None:
            batch: UnpackedBatch = row.value
            batch.fill(row, edits)
            if not batch.unfilled:
                counter.add(batch)
                writer.write_batch(batch.build(wide))
                stream.write(pending.getvalue())
                pending.seek(0)
                pending.truncate()

        with pq.ParquetWriter(pending, wide, store_schema=False, **options) as writer:
            yield write
            fitting = counter.fitting(schema)
            stored = {b"ARROW:schema": base64.b64encode(fitting.serialize().to_pybytes())}
            writer.add_key_value_metadata({**(fitting.metadata or {}), **stored})
        stream.write(pending.getvalue())
        if counter.batches > 1 and any(contains(field.type, _is_ordered) for field in schema):
            self.notices.append("Ordered categories were rebuilt in parts: check their order.")
        if fitting != schema:
            self.notices.append("A dictionary column got wider indices, to fit its new values.")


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
