"""Take the values out of a nested Arrow array, and build the array again around new ones.

Only the values that are read pass through Python, so timestamps and the like stay exact. String
buffers are always built afresh: old ones may hold values that no row shows.
"""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import pyarrow as pa

from fairveil.errors import FairveilError
from fairveil.io.arrow.schema import contains, is_number, is_text
from fairveil.io.columns.selection import Columns, KeyPath
from fairveil.io.values import TOO_NARROW, value_like


class UnpackedArray:
    """An array, whose ``children`` are a struct's fields or a list's items, with their names.

    An innermost array that ``is_read`` has its values in ``old`` and ``new``. ``path`` is None
    inside a map, where each value has a heading of its own.
    """

    def __init__(self, array: pa.Array, path: KeyPath | None, columns: Columns) -> None:
        self.array = array = getattr(array, "storage", array)
        kind, self._columns = array.type, columns
        self.children: list[tuple[str, UnpackedArray]] = []
        self.old: list[Any] = []
        if pa.types.is_struct(kind):
            self.children = [
                (each.name, UnpackedArray(array.field(at), path and (*path, each.name), columns))
                for at, each in enumerate(kind)
            ]
        elif pa.types.is_map(kind) or hasattr(kind, "value_field"):
            self._sizes, items = _items_of(array)
            self._offsets = [0, *accumulate(self._sizes)]
            inner = None if pa.types.is_map(kind) else path
            self.children = [("", UnpackedArray(items, inner, columns))]
            self._keys = items.field(0).to_pylist() if pa.types.is_map(kind) else None
        elif _is_read(array, path, columns):
            self.old = array.to_pylist()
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
                name = key.decode(errors="replace") if isinstance(key, bytes) else str(key)
                self._columns.note_label("map keys", name)
                values.visit(item, (*path, name), f"{column}.{name}", add)

    def put(self, index: int, text: str) -> None:
        self.new[index] = value_like(self.old[index], text)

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
        if self.children:
            children = [
                each.build(kind.field(at).type) for at, (_, each) in enumerate(self.children)
            ]
            valid = self.array.is_valid()
            validity = pa.array(valid.to_pylist()).buffers()[1] if valid.false_count else None
            buffers = [validity, *self._list_buffers(kind)]
            return pa.Array.from_buffers(kind, len(valid), buffers, children=children)
        try:
            is_coded = pa.types.is_dictionary(kind) and is_text(kind)
            return self._dictionary(kind) if is_coded else pa.array(self.new, kind)
        except (pa.ArrowInvalid, OverflowError):
            raise FairveilError(TOO_NARROW) from None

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


def _is_read(array: pa.Array, path: KeyPath | None, columns: Columns) -> bool:
    """Numbers and dates are judged as whole arrays, and most never pass through Python."""
    if is_text(array.type) or (path and columns.is_group(path)):
        return True
    if contains(array.type, is_text):
        raise FairveilError(
            "Text in Arrow unions, run-end encodings or dictionaries of nested values cannot be "
            "scanned: cast that column to strings, lists or structs."
        )
    values = array.dictionary if pa.types.is_dictionary(array.type) else array
    if not is_number(values.type):
        if path and (pa.types.is_date(values.type) or pa.types.is_timestamp(values.type)):
            columns.note_date(path)
        return False
    if path is None or columns.holds_offsets(path):
        return True
    columns.note_numbers(path, values.cast(pa.float64(), safe=False).to_numpy(False))
    return False
