"""The rows of an Arrow record batch, as records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from fairveil.io.arrow.arrays import MAP_KEY, Strings, Unpacking, unpack
from fairveil.io.arrow.metadata import axis_names
from fairveil.io.arrow.types import depth_of, is_number, leaves, map_fields
from fairveil.io.columns.selection import (
    Columns,
    KeyPath,
    is_short_number,
    offset_field,
    unannounced,
)
from fairveil.limits import check_nesting
from fairveil.text.document import UNSCANNED_BYTES, Document, Segment, notify, number_like, text_in


@dataclass(slots=True)
class BatchRow(Document):
    """A row of ``batch``. ``places`` tell where each field's value is kept."""

    batch: "UnpackedBatch"
    places: list[tuple[list[Any], int]]
    is_last: bool

    def fill(self, texts: Sequence[str]) -> None:
        """Put one new text per field into the batch."""
        for (values, index), text in zip(self.places, texts, strict=True):
            old = values[index]
            if isinstance(old, str | bytes):
                values[index] = text.encode() if isinstance(old, bytes) else text
            elif text != str(old):
                values[index] = number_like(old, text)


class UnpackedBatch:
    """A record batch, taken apart. Read all of its rows and fill them before building it."""

    def __init__(self, batch: pa.RecordBatch, columns: Columns) -> None:
        self._length = batch.num_rows
        self._names = batch.schema.names
        self._columns = columns
        self.dictionaries: list[list[Strings]] = [[] for _ in self._names]
        for name, array in zip(self._names, batch.columns, strict=True):
            _note_copied(array, (name,), columns)
        self._groups = [
            values
            for name, array in zip(self._names, batch.columns, strict=True)
            for values in _group_values(array, (name,), columns)
        ]
        has_numbers = [_visits_numbers(field, columns) for field in batch.schema]
        self._nodes = list(
            map(unpack, batch.columns, map(Unpacking, has_numbers, self.dictionaries))
        )

    def rows(self) -> Iterator[BatchRow]:
        """Yield each row once."""
        segments: list[Segment] = []
        places: list[tuple[list[Any], int]] = []
        group: list[object] = []
        is_group_nested = bool(self._columns.selection.group) and not self._groups

        def collect(values: list[Any], index: int, path: KeyPath, column: str) -> None:
            if is_group_nested and column is not MAP_KEY and self._columns.is_group(path):
                group.append(values[index])
            if field := self._field(values[index], path, column):
                segments.append(field)
                places.append((values, index))

        nodes = [(node, (name,), name) for node, name in zip(self._nodes, self._names, strict=True)]
        for index in range(self._length):
            segments, places, group = [], [], [values[index] for values in self._groups]
            for node, path, name in nodes:
                node.visit(index, path, name, collect)
            if numbers := [at for at, field in enumerate(segments) if self._is_doubtful(field)]:
                for at in sorted(unannounced(segments, numbers), reverse=True):
                    del segments[at], places[at]
            key = self._columns.group_of(group) if group else None
            yield BatchRow(segments, self, places, index == self._length - 1, group=key)

    def _is_doubtful(self, field: Segment) -> bool:
        """Tell a short number that is scanned only if another field announces it."""
        text = field.text
        return is_short_number(text) and not self._columns.is_wanted(text, field.role, field.column)

    def _field(self, value: object, path: KeyPath, column: str) -> Segment | None:
        columns = self._columns
        if column is MAP_KEY:
            key = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
            columns.note_label("map keys", key)
            return None
        role = columns.choose(path)
        if role is False or value is None:
            return None
        if not isinstance(value, str | bytes):
            if columns.holds_offsets(path):
                return offset_field(column, str(value))
            columns.note_number(path, value)
            return None
        text = text_in(value) if isinstance(value, bytes) else value
        if text is None:
            notify(columns.notices, UNSCANNED_BYTES)
            return None
        is_kept = columns.is_wanted(text, role, column) or is_short_number(text)
        return Segment(column, text, role) if is_kept else None

    def build(self, schema: pa.Schema) -> pa.RecordBatch:
        """Return the batch with its new texts."""
        arrays = [node.build(field.type) for node, field in zip(self._nodes, schema, strict=True)]
        return pa.RecordBatch.from_arrays(arrays, schema=schema)


class DictionaryCounter:
    """Counts the values of small dictionaries over all batches, to see which outgrow their type."""

    def __init__(self) -> None:
        self.outgrown: set[int] = set()
        """The positions of the columns that need wider indices."""
        self._values: dict[tuple[int, int], set[str | bytes | None]] = {}
        self._changed: set[int] = set()

    def add(self, batch: UnpackedBatch) -> None:
        """Count in a batch whose rows have been filled."""
        for column, dictionaries in enumerate(batch.dictionaries):
            for number, strings in enumerate(dictionaries):
                bits = strings.kind.index_type.bit_width
                if bits >= 32 or column in self.outgrown:
                    continue
                values = self._values.setdefault((column, number), set())
                is_full = len(values) >= 2 ** (bits - 1)
                if not is_full:
                    values.update(value for value in strings.new if value is not None)
                if strings.new != strings.old:
                    self._changed.add(column)
                if column in self._changed and len(values) >= 2 ** (bits - 1):
                    self.outgrown.add(column)


def declare_schema(schema: pa.Schema, columns: Columns) -> None:
    """Tell ``columns`` what ``schema`` holds, and check the options if that settles them."""

    def note(field: pa.Field) -> pa.Field:
        columns.note_label("column headings", field.name)
        return field

    for name in axis_names(schema):
        columns.note_label("column headings", name)
    has_maps = False
    for field in schema:
        check_nesting(depth_of(field.type), "A column")
        map_fields(field, note)
        for path, kind in leaves(field.type, (field.name,)):
            if pa.types.is_map(kind):
                has_maps = True
                columns.note_empty(path)
            elif columns.choose(path) is not False and pa.types.is_fixed_size_binary(kind):
                notify(columns.notices, UNSCANNED_BYTES)
    if not has_maps:
        columns.check()


def _group_values(array: pa.Array, path: KeyPath, columns: Columns) -> Iterator[list[object]]:
    """Yield the group's column, of whatever type, unless it lies in a list or a map."""
    if pa.types.is_struct(array.type) and columns.selection.group:
        for field, child in zip(array.type, array.flatten(), strict=True):
            yield from _group_values(child, (*path, field.name), columns)
    elif columns.is_group(path):
        yield array.to_pylist()


def _note_copied(array: pa.Array, path: KeyPath, columns: Columns) -> None:
    """Look at whole arrays of numbers and dates, which never pass through Python."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        _note_copied(array.storage, path, columns)
    elif pa.types.is_dictionary(kind):
        _note_copied(array.dictionary, path, columns)
    elif pa.types.is_struct(kind):
        for field, child in zip(kind, array.flatten(), strict=True):
            _note_copied(child, (*path, field.name), columns)
    elif hasattr(kind, "value_field") and not pa.types.is_map(kind):
        _note_copied(array.flatten(), path, columns)
    elif pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        columns.note_date(path)
    elif is_number(kind) and not columns.holds_offsets(path):
        numbers = array.cast(pa.float64()) if pa.types.is_decimal(kind) else array
        columns.note_numbers(path, numbers.to_numpy(zero_copy_only=False))


def _visits_numbers(field: pa.Field, columns: Columns) -> bool:
    """A map's numbers are met one by one, since each has a heading of its own."""
    return any(
        pa.types.is_map(kind) or (is_number(kind) and columns.holds_offsets(path))
        for path, kind in leaves(field.type, (field.name,))
    )
