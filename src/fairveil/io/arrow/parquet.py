"""Parquet. The output is written from the values alone, so its statistics hold no old text."""

import base64
import io
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fairveil.errors import FairveilError
from fairveil.io.arrow.batches import DictionaryCounter, UnpackedBatch
from fairveil.io.arrow.schema import contains, declare_schema, is_text, widened, without_free_text
from fairveil.io.columns.selection import Columns
from fairveil.io.reader import Reader, Write
from fairveil.io.storage.inputs import Input
from fairveil.io.values import ValueDocument
from fairveil.limits import RECORD_SIZE, check_unpacked_size, is_past_limit, record_too_large
from fairveil.text.document import Document, Edits

# Arrow reads Hadoop's kind of LZ4, but has no name for it.
_CODECS = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4", "LZO": "SNAPPY"}

BATCH_ROWS = 16_384
_BATCH_BYTES = 8 << 20
# Allowed to a batch in which every row has the longest value of each dictionary, as few do.
_WORST_BATCH_BYTES = 64 << 20
_VALUE_BYTES = 4
_PREFIXED = "DELTA_BYTE_ARRAY"
_DELTAS = frozenset([_PREFIXED, "DELTA_LENGTH_BYTE_ARRAY"])
_FAILURES = (pa.ArrowException, OSError, UnicodeDecodeError)
_MOST_SECONDS_IN_NANOSECONDS = 2**63 // 10**9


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


class ParquetBatches:
    """Batches of a bounded size, however well the values are packed.

    Whatever is wrong with the file raises `FairveilError`.
    """

    def __init__(self, source: Input) -> None:
        self._name = source.name
        self._content = source.random_access()
        self._size = self._content.seek(0, io.SEEK_END) if source.size is None else source.size
        with suppress(*_FAILURES):
            metadata = self._open().metadata
            self._groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
            check_unpacked_size(sum(map(_declared_size, self._groups)), self._size, self._name)
            unit = self._int96_unit(metadata)
            self.file = self._open(metadata=metadata, coerce_int96_timestamp_unit=unit)
            self.schema = self.file.schema_arrow
            return
        raise FairveilError(
            f"The input, {self._name}, is not a whole, unencrypted Parquet file: "
            "fetch it again, or pass its real format with --format."
        )

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        rows = 0
        with suppress(*_FAILURES):
            # Unpacking is far quicker than scanning, so a file that may be a bomb is tried first.
            if is_past_limit(sum(map(self._worst_size, range(len(self._groups)))), self._size):
                deque(self._read(), maxlen=0)
            for batch in self._read():
                # Reading does not check that strings are UTF-8.
                for array in _stored_columns(batch.columns):
                    if is_text(array.type):
                        array.validate(full=True)
                yield batch
                rows += batch.num_rows
            return
        # Raised out here so that Arrow's error, which may quote a value, is not chained.
        raise FairveilError(
            f"The Parquet data of {self._name} is damaged at or after row {rows + 1:,}: "
            "export it again."
        )

    def _int96_unit(self, metadata: pq.FileMetaData) -> str:
        """In nanoseconds, Spark's 9999-12-31 would overflow into 1816 without a word."""
        columns = map(metadata.schema.column, range(metadata.num_columns))
        paths = [column.path for column in columns if column.physical_type == "INT96"]
        file = self._open(metadata=metadata, coerce_int96_timestamp_unit="s")
        for batch in file.iter_batches(columns=paths, use_threads=False) if paths else ():
            for array in _stored_columns(batch.columns):
                seconds = pc.max(pc.abs(array.cast(pa.int64()))).as_py() or 0
                if seconds >= _MOST_SECONDS_IN_NANOSECONDS:
                    return "us"
        return "ns"

    def _read(self) -> Iterator[pa.RecordBatch]:
        unpacked = rows = 0
        for index, group in enumerate(self._groups):
            if _declared_size(group) > RECORD_SIZE * group.num_rows > 0:
                raise record_too_large(f"A row after row {rows:,} of {self._name}")
            usual = _rows_within(_BATCH_BYTES, _declared_size(group), group)
            size = min(usual, _rows_within(_WORST_BATCH_BYTES, self._worst_size(index), group))
            pieces = self.file.iter_batches(size, row_groups=[index], use_threads=False)
            for batch in pieces if size == usual else _joined(pieces, usual):
                # `nbytes` fails on string views in pyarrow 21.
                unpacked += batch.get_total_buffer_size()
                rows += batch.num_rows
                # Values that repeat are stored once, so the file's own figures do not show them.
                check_unpacked_size(unpacked, self._size, self._name)
                yield batch

    def _worst_size(self, index: int) -> int:
        """Return the size of a row group's strings if each were the longest that it may be."""
        group = self._groups[index]
        chunks = [group.column(number) for number in range(group.num_columns)]
        coded = [
            number
            for number, chunk in enumerate(chunks)
            # Arrow cannot read the delta encodings as dictionaries.
            if chunk.physical_type == "BYTE_ARRAY" and _DELTAS.isdisjoint(chunk.encodings)
        ]
        file = self._open(metadata=self.file.metadata, read_dictionary=coded)
        first = next(file.iter_batches(1, row_groups=[index], use_threads=False), None)
        arrays = _stored_columns(first.columns if first else ())
        return sum(
            # A value may be stored as all of the one before it, and so take no room.
            chunk.num_values
            * (chunk.total_uncompressed_size if _PREFIXED in chunk.encodings else _longest(array))
            for chunk, array in zip(chunks, arrays, strict=False)
        )

    def _open(self, **options: Any) -> pq.ParquetFile:
        return pq.ParquetFile(self._content, buffer_size=1 << 20, pre_buffer=False, **options)


def _declared_size(group: pq.RowGroupMetaData) -> int:
    chunks = map(group.column, range(group.num_columns))
    return sum(max(c.total_uncompressed_size, _VALUE_BYTES * c.num_values) for c in chunks)


def _rows_within(budget: int, total: int, group: pq.RowGroupMetaData) -> int:
    return int(max(1, min(BATCH_ROWS, budget * group.num_rows // max(1, total))))


def _joined(pieces: Iterator[pa.RecordBatch], most_rows: int) -> Iterator[pa.RecordBatch]:
    """Join pieces that turned out small, since each batch becomes a row group of the output."""
    held: list[pa.RecordBatch] = []
    rows = size = 0
    for piece in pieces:
        rows, size = rows + piece.num_rows, size + piece.get_total_buffer_size()
        if held and (rows > most_rows or size > _BATCH_BYTES):
            yield pa.concat_batches(held)
            held, rows, size = [], piece.num_rows, piece.get_total_buffer_size()
        held.append(piece)
    if held:
        yield pa.concat_batches(held)


def _stored_columns(arrays: Iterable[pa.Array]) -> Iterator[pa.Array]:
    """Yield the innermost arrays, one for each column as Parquet counts them."""
    for array in arrays:
        kind = array.type
        if isinstance(kind, pa.BaseExtensionType):
            yield from _stored_columns([array.storage])
        elif pa.types.is_struct(kind):
            yield from _stored_columns(map(array.field, range(kind.num_fields)))
        elif kind.num_fields:
            yield from _stored_columns([array.values])
        else:
            yield array


def _longest(array: pa.Array) -> int:
    """Return the length of the longest value in the dictionary of ``array``, if it has one."""
    if not (pa.types.is_dictionary(array.type) and is_text(array.type)):
        return 0
    return pc.max(pc.binary_length(array.dictionary)).as_py() or 0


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
