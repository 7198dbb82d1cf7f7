"""Arrow's Table and RecordBatch."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from fairveil.io.arrow.batches import DictionaryCounter, UnpackedBatch, declare_schema
from fairveil.io.arrow.metadata import without_free_text
from fairveil.io.arrow.types import widened
from fairveil.io.columns.selection import Columns
from fairveil.text.document import Document


class ArrowContent:
    """The rows of a Table or a RecordBatch."""

    def __init__(self, data: Any, columns: Columns) -> None:
        declare_schema(data.schema, columns)
        self._is_table = isinstance(data, pa.Table)
        self._schema = without_free_text(data.schema, None, columns.notices)
        batches = data.to_batches() if self._is_table else [data]
        self._batches = [UnpackedBatch(batch, columns) for batch in batches]
        self._rows = [row for batch in self._batches for row in batch.rows()]
        self.records: Sequence[Document] = self._rows

    def rebuild(self, texts: Sequence[Sequence[str]]) -> Any:
        for row, new in zip(self._rows, texts, strict=True):
            row.fill(new)
        counter, schema = DictionaryCounter(), self._schema
        for batch in self._batches:
            counter.add(batch)
        for column in counter.outgrown:
            schema = schema.set(column, widened(schema.field(column)))
        batches = [batch.build(schema) for batch in self._batches]
        return pa.Table.from_batches(batches, schema) if self._is_table else batches[0]
