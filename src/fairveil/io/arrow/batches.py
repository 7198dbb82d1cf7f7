"""Take Arrow's batches and tables apart into rows, and build them again around new values.

A number or a date is read as text, and stays exact unless it is replaced. String buffers are
always built afresh: old ones may hold values that no row shows.
"""

import re
from collections import UserString
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, compress, pairwise
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fairveil.errors import FairveilError
from fairveil.io.arrow.schema import (
    contains,
    declare_schema,
    is_number,
    is_text,
    widened,
    without_free_text,
)
from fairveil.io.columns.places import place_of
from fairveil.io.columns.selection import Columns, KeyPath
from fairveil.io.typed import (
    DATA_URL,
    TOO_NARROW,
    DateText,
    Digits,
    bytes_of,
    text_of_bytes,
    without_midnight,
    wrapped,
)
from fairveil.io.values import ValueDocument, Walker
from fairveil.text.document import Edits
from fairveil.text.spans import Edit

_WORDS = re.compile(rb"(?=.*[A-Z][a-z]{2}|.*@)[A-Za-z0-9 .,@'_-]{6,}\0*")


class UnpackedArray:
    """An array, whose ``children`` are a struct's fields or a list's items, with their names.

    An innermost array that ``is_read`` has its values in ``old`` and ``new``. ``path`` is None
    inside a map, where each value has a heading of its own. The key of a list ends in "[0]".
    """

    def __init__(
        self, array: pa.Array, path: KeyPath | None, columns: Columns, is_nullable: bool = True
    ) -> None:
        self._is_nullable = is_nullable
        self.array = array = getattr(array, "storage", array)
        kind, self._columns = array.type, columns
        self.children: list[tuple[str, UnpackedArray]] = []
        self.old: list[Any] = []
        if pa.types.is_struct(kind):
            self.children = [
                (
                    name,
                    UnpackedArray(array.field(at), path and (*path, name), columns, each.nullable),
                )
                for at, each in enumerate(kind)
                for name in [columns.names.read(each.name)]
            ]
        elif pa.types.is_map(kind) or hasattr(kind, "value_field"):
            self._sizes, items = _items_of(array)
            self._offsets = [0, *accumulate(self._sizes)]
            inner = (*path[:-1], f"{path[-1]}[0]") if path and not pa.types.is_map(kind) else None
            self.children = [("", UnpackedArray(items, inner, columns, kind.field(0).nullable))]
            self._keys = items.field(0).to_pylist() if pa.types.is_map(kind) else None
        else:
            self.old = _values_of(array, path, columns)
        self.is_read: bool = bool(self.old) or any(child.is_read for _, child in self.children)
        self._valid = array.is_valid().to_pylist() if self.children and self.is_read else []
        # A string that is never visited lies under a null parent, and stays empty.
        self.new = [each and each[:0] for each in self.old] if is_text(kind) else self.old.copy()

    def visit(self, index: int, path: KeyPath, column: str, add: Callable[..., None]) -> None:
        """Give `Walker.add` the values of one element. A slot is an array and an index."""
        if self.old:
            self.new[index] = self.old[index]
            add(self.old[index], path, column, (self, index))
        elif not (self.is_read and self._valid[index]):
            return
        elif pa.types.is_struct(self.array.type):
            for name, child in self.children:
                child.visit(index, (*path, name), f"{column}.{name}", add)
        else:
            [(_, items)] = self.children
            for position, item in enumerate(range(*self._offsets[index : index + 2])):
                if self._keys is None:
                    items.visit(item, path, f"{column}[{position}]", add)
                    continue
                (_, keys), (_, values) = items.children
                key = self._keys[item]
                keys.visit(item, path, column, lambda *_: None)
                name = self._columns.names.read(_key_text(key))
                values.visit(item, (*path, name), f"{column}.{name}", add)

    def put(self, index: int, text: str) -> None:
        is_bytes = isinstance(self.old[index], bytes)
        self.new[index] = bytes_of(text) if is_bytes else self.fitted(text)

    def fitted(self, text: str) -> str:
        """Return ``text`` as this array would store it. A null is ""."""
        kind = _without_zone(_plain(self.array.type))
        if is_text(kind):
            is_bytes = "binary" in str(kind) and text.startswith(DATA_URL)
            return text_of_bytes(bytes_of(text)) or "" if is_bytes else text
        if pa.types.is_integer(kind) and text.isdecimal():
            text = str(wrapped(int(text), kind.bit_width + pa.types.is_unsigned_integer(kind)))
        with suppress(pa.ArrowException):
            stored = pa.array([text]).cast(kind).cast(pa.string())[0].as_py()
            return without_midnight(stored)
        return "" if self._is_nullable else "0" if is_number(kind) else "1970-01-01"

    def dictionaries(self) -> Iterator["UnpackedArray"]:
        """Yield the dictionary-encoded strings in this array."""
        if pa.types.is_dictionary(self.array.type) and is_text(self.array.type):
            yield self
        for _, child in self.children:
            yield from child.dictionaries()

    def build(self, kind: pa.DataType) -> pa.Array:
        """Return the array as ``kind``: its old type, perhaps with wider dictionaries."""
        if isinstance(kind, pa.BaseExtensionType):
            return pa.ExtensionArray.from_storage(kind, self.build(kind.storage_type))
        if not contains(kind, is_text) and not (self.new != self.old or self._valid):
            # Nested fields may have lost their metadata.
            return self.array.view(kind) if kind.num_fields else self.array
        if pa.types.is_map(kind) and self._columns.names.has_changes():
            keys = self.children[0][1].children[0][1]
            for index, key in enumerate(map(_key_text, keys.old)):
                if keys.new[index] and (name := self._columns.names.written(key)) != key:
                    keys.put(index, name)
        if self.children:
            children = [
                each.build(kind.field(at).type) for at, (_, each) in enumerate(self.children)
            ]
            valid = self.array.is_valid()
            validity = pa.array(valid.to_pylist()).buffers()[1] if valid.false_count else None
            buffers = [validity, *self._list_buffers(kind)]
            return pa.Array.from_buffers(kind, len(valid), buffers, children=children)
        if is_text(kind):
            return (
                self._dictionary(kind) if pa.types.is_dictionary(kind) else pa.array(self.new, kind)
            )
        changes = [new is not old for new, old in zip(self.new, self.old, strict=True)]
        texts = pa.array([new or None for new in compress(self.new, changes)], pa.string())
        values = texts.cast(_without_zone(plain := _plain(kind))).cast(plain)
        array = pc.replace_with_mask(self.array.cast(plain), pa.array(changes), values)
        return array if kind == plain else array.dictionary_encode().cast(kind)

    def _dictionary(self, kind: pa.DataType) -> pa.Array:
        # Sorting by the old codes keeps the order of categories.
        pairs = zip(self.array.indices.to_pylist(), self.new, strict=True)
        values = list(dict.fromkeys(v for _, v in sorted({p for p in pairs if p[1] is not None})))
        codes = {value: code for code, value in enumerate(values)}
        indices = pa.array([codes.get(value) for value in self.new], kind.index_type)
        dictionary = pa.array(values, kind.value_type)
        return pa.DictionaryArray.from_arrays(indices, dictionary, ordered=kind.ordered)

    def _list_buffers(self, kind: pa.DataType) -> list[pa.Buffer]:
        if pa.types.is_struct(kind) or pa.types.is_fixed_size_list(kind):
            return []
        is_view = isinstance(kind, pa.ListViewType | pa.LargeListViewType)
        is_large = isinstance(kind, pa.LargeListType | pa.LargeListViewType)
        layout = [self._offsets, self._sizes] if is_view else [self._offsets]
        return [
            pa.array(each, pa.int64() if is_large else pa.int32()).buffers()[1] for each in layout
        ]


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


def _key_text(key: object) -> str:
    return key.decode(errors="replace") if isinstance(key, bytes) else str(key)


def _items_of(array: pa.Array) -> tuple[list[int], pa.Array]:
    """Return the size of each list, and all of their items. A map is a list of entries."""
    kind = array.type
    if pa.types.is_fixed_size_list(kind):
        size = kind.list_size
        return [size] * len(array), array.values.slice(array.offset * size, len(array) * size)
    if pa.types.is_map(kind):
        offsets = array.offsets.to_pylist() if len(array) else [0]
        sizes = [end - start for start, end in pairwise(offsets)]
        return sizes, array.values.slice(offsets[0], sum(sizes))
    return array.value_lengths().fill_null(0).to_pylist(), array.flatten()


def _values_of(array: pa.Array, path: KeyPath | None, columns: Columns) -> list[Any]:
    """Return nothing for the numbers that cannot matter, which never pass through Python."""
    column = ".".join(path or ())
    path = path and tuple(key.partition("[0]")[0] for key in path)
    kind = _plain(array.type)
    if is_text(kind):
        return list(array.to_pylist())
    if contains(kind, is_text):
        raise FairveilError(
            "Text in Arrow unions, run-end encodings or dictionaries of nested values cannot be "
            "scanned: cast that column to strings, lists or structs."
        )
    is_group = bool(path and columns.is_group(path))
    is_date = pa.types.is_date(kind) or pa.types.is_timestamp(kind)
    is_fixed = pa.types.is_fixed_size_binary(kind) and path and columns.choose(path) is not False
    if is_fixed and any(_WORDS.fullmatch(each or b"") for each in array.to_pylist()):
        raise FairveilError(
            "A binary column of fixed size holds text, whose stand-ins would not fit: "
            "cast it to strings, or skip it."
        )
    if not (is_date or is_number(kind)):
        if columns.selection.has_booleans:
            return [each and Digits(each) for each in array.to_pylist()]
        # Such a value ties rows together, but is no text that could take a stand-in.
        return [each and UserString(each) for each in array.to_pylist()] if is_group else []
    if path and not is_group:
        if columns.choose(path) is False:
            return []
        if not (is_date or place_of(path[-1]).is_value):
            largest = pc.max(pc.abs(array.cast(kind).cast(pa.float64(), safe=False))).as_py() or 0
            is_emptied = columns.selection.every_value and array.null_count
            if not (is_emptied or columns.wants_numbers(column, largest)):
                return []
    # A restore must find the values that became nulls.
    null, spell = (
        Digits() if columns.selection.every_value else None,
        DateText if is_date else Digits,
    )
    texts = array.cast(_without_zone(kind)).cast(pa.string()).to_pylist()
    return [null if text is None else spell(text) for text in texts]


def _plain(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _without_zone(kind: pa.DataType) -> pa.DataType:
    return pa.timestamp(kind.unit) if pa.types.is_timestamp(kind) else kind
