"""The rows of Arrow's record batches and tables, as documents."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from fairveil.errors import FairveilError
from fairveil.io.arrow.arrays import UnpackedArray
from fairveil.io.arrow.schema import declare_schema, widened, without_free_text
from fairveil.io.columns.selection import Columns
from fairveil.io.typed import TOO_NARROW
from fairveil.io.values import ValueDocument, Walker
from fairveil.text.document import Edits
from fairveil.text.spans import Edit


class _Row(ValueDocument):
    def fitted(self, edits: Edits) -> Edits:
        fitting = list(edits)
        for number, text in self.new_texts(edits).items():
            segment, (array, _) = self.segments[number], self.slots[number]
            if (stored := array.fitted(text)) != text:
                if segment.annotation:
                    raise FairveilError(TOO_NARROW)
                fitting[number] = [Edit(0, len(segment.text), stored)]
        return fitting


class UnpackedBatch:
    """A record batch, taken apart. Read all of its rows and `fill` them before building it."""

    def __init__(self, batch: pa.RecordBatch, columns: Columns) -> None:
        self.unfilled = batch.num_rows
        self._walker = Walker(columns)
        self.arrays = [
            (name, UnpackedArray(array, (name,), columns, field.nullable))
            for field, array in zip(batch.schema, batch.columns, strict=True)
            for name in [columns.names.read(field.name)]
        ]

    def rows(self) -> Iterator[ValueDocument]:
        """Yield each row once. Its ``value`` is this batch."""
        arrays = [(name, array) for name, array in self.arrays if array.is_read]
        for index in range(self.unfilled):
            for name, array in arrays:
                array.visit(index, (name,), name, self._walker.add)
            row = self._walker.finish(self)
            yield _Row(row.segments, self, row.slots, group=row.group)

    def fill(self, row: ValueDocument, edits: Edits) -> None:
        for (array, index), text in row.changes(edits).items():
            array.put(index, text)
        self.unfilled -= 1

    def build(self, schema: pa.Schema) -> pa.RecordBatch:
        """Return the batch with its new values."""
        pairs = zip(self.arrays, schema.types, strict=True)
        return pa.record_batch([array.build(kind) for (_, array), kind in pairs], schema=schema)


class DictionaryCounter:
    """Counts the values of small dictionaries over all batches, to see which outgrow their type."""

    def __init__(self) -> None:
        self.batches = 0
        self._outgrown: set[int] = set()
        self._values: dict[tuple[int, int], set[str | bytes | None]] = {}
        self._changed: set[int] = set()

    def add(self, batch: UnpackedBatch) -> None:
        """Count in a batch whose rows have been filled."""
        self.batches += 1
        for column, (_, array) in enumerate(batch.arrays):
            for number, strings in enumerate(array.dictionaries()):
                bits = strings.array.type.index_type.bit_width
                if bits >= 32 or column in self._outgrown:
                    continue
                values = self._values.setdefault((column, number), set())
                if len(values) < 2 ** (bits - 1):
                    values.update(value for value in strings.new if value is not None)
                if strings.new != strings.old:
                    self._changed.add(column)
                if column in self._changed and len(values) >= 2 ** (bits - 1):
                    self._outgrown.add(column)

    def fitting(self, schema: pa.Schema) -> pa.Schema:
        """Return ``schema`` with wider indices in the columns that need them."""
        for column in self._outgrown:
            schema = schema.set(column, widened(schema.field(column)))
        return schema


def table_content(
    data: Any, columns: Columns
) -> tuple[list[ValueDocument], Callable[[Sequence[Edits]], Any]]:
    """Return the rows of a Table or a RecordBatch, and the function that copies it with edits."""
    declare_schema(data.schema, columns)
    schema = without_free_text(data.schema, None, columns)
    is_table = isinstance(data, pa.Table)
    batches = [UnpackedBatch(each, columns) for each in (data.to_batches() if is_table else [data])]
    rows = [row for batch in batches for row in batch.rows()]

    def rebuild(edits: Sequence[Edits]) -> Any:
        for row, own in zip(rows, edits, strict=True):
            row.value.fill(row, own)
        counter = DictionaryCounter()
        for batch in batches:
            counter.add(batch)
        built = [batch.build(counter.fitting(schema)) for batch in batches]
        return pa.Table.from_batches(built, counter.fitting(schema)) if is_table else built[0]

    return rows, rebuild
