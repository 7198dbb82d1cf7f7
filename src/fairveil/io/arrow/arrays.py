"""Take the strings out of a nested Arrow array, and build the array again around new ones.

Only strings and offsets pass through Python, so timestamps and the like stay exact. String
buffers are always built afresh: old ones may hold values that no row shows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Protocol

import pyarrow as pa

from fairveil.errors import FairveilError
from fairveil.io.arrow.types import contains, is_number, is_text
from fairveil.io.columns.selection import KeyPath
from fairveil.text.document import TOO_NARROW

Visitor = Callable[[list[Any], int, KeyPath, str], None]
"""Takes a list of values, an index into it that it may overwrite later, a path and a column."""
MAP_KEY = "\0"
"""Given to a `Visitor` in place of a column, for a key that must stay as it is."""


class Node(Protocol):
    """An array whose strings are held in Python lists."""

    def visit(self, index: int, path: KeyPath, column: str, visitor: Visitor) -> None:
        """Show ``visitor`` each string of the element at ``index``, in order."""
        ...

    def build(self, kind: pa.DataType) -> pa.Array:
        """Return the array as ``kind``: its old type, perhaps with wider dictionaries."""
        ...


@dataclass(frozen=True)
class Unpacking:
    """Whether a column's numbers are visited, and its dictionary-encoded parts as they are met."""

    has_numbers: bool
    dictionaries: list["Strings"]


def unpack(array: pa.Array, unpacking: Unpacking) -> Node:
    """Return the node for ``array``."""
    kind = array.type
    if not contains(
        kind, lambda inner: is_text(inner) or (unpacking.has_numbers and is_number(inner))
    ):
        return _Textless(array)
    if is_number(kind.value_type if pa.types.is_dictionary(kind) else kind):
        return _Numbers(array)
    if isinstance(kind, pa.BaseExtensionType):
        return _Extension(unpack(array.storage, unpacking))
    if is_text(kind):
        strings = Strings(array)
        if pa.types.is_dictionary(kind):
            unpacking.dictionaries.append(strings)
        return strings
    if pa.types.is_struct(kind):
        return _Struct(array, unpacking)
    if pa.types.is_map(kind) or hasattr(kind, "value_field"):
        return _List(array, unpacking)
    raise FairveilError(
        "Text in Arrow unions, run-end encodings or dictionaries of nested values cannot be "
        "scanned: cast that column to strings, lists or structs."
    )


class Strings:
    """Strings or bytes, plain or dictionary-encoded."""

    def __init__(self, array: pa.Array) -> None:
        self.kind = array.type
        self._codes = None
        if pa.types.is_dictionary(self.kind):
            self._codes = array.indices.to_pylist()
            used = {code: array.dictionary[code].as_py() for code in set(self._codes) - {None}}
            self.old = [used.get(code) for code in self._codes]
        else:
            self.old = array.to_pylist()
        # What is never visited lies under a null parent, and stays empty.
        self.new = [value and value[:0] for value in self.old]

    def visit(self, index: int, path: KeyPath, column: str, visitor: Visitor) -> None:
        self.new[index] = self.old[index]
        visitor(self.new, index, path, column)

    def build(self, kind: pa.DataType) -> pa.Array:
        if self._codes is None:
            return pa.array(self.new, kind)
        # Sorting by the old codes keeps the order of categories.
        used = {pair for pair in zip(self._codes, self.new, strict=True) if pair[1] is not None}
        values = list(dict.fromkeys(value for _, value in sorted(used)))
        codes = {value: code for code, value in enumerate(values)}
        indices = pa.array([codes.get(value) for value in self.new], kind.index_type)
        dictionary = pa.array(values, kind.value_type)
        return pa.DictionaryArray.from_arrays(indices, dictionary, ordered=kind.ordered)


class _Numbers:
    def __init__(self, array: pa.Array) -> None:
        self._values = array.to_pylist()

    def visit(self, index: int, path: KeyPath, column: str, visitor: Visitor) -> None:
        visitor(self._values, index, path, column)

    def build(self, kind: pa.DataType) -> pa.Array:
        try:
            return pa.array(self._values, kind)
        except (pa.ArrowInvalid, OverflowError):
            raise FairveilError(TOO_NARROW) from None


class _Textless:
    def __init__(self, array: pa.Array) -> None:
        self._array = array

    def visit(self, index: int, path: KeyPath, column: str, visitor: Visitor) -> None:
        pass

    def build(self, kind: pa.DataType) -> pa.Array:
        # Nested fields may have lost their metadata.
        return self._array.view(kind) if kind.num_fields else self._array


class _Extension:
    def __init__(self, storage: Node) -> None:
        self._storage = storage

    def visit(self, index: int, path: KeyPath, column: str, visitor: Visitor) -> None:
        self._storage.visit(index, path, column, visitor)

    def build(self, kind: pa.DataType) -> pa.Array:
        return pa.ExtensionArray.from_storage(kind, self._storage.build(kind.storage_type))


class _Struct:
    def __init__(self, array: pa.Array, unpacking: Unpacking) -> None:
        self._valid = array.is_valid().to_pylist()
        self.children = [
            (field.name, unpack(array.field(index), unpacking))
            for index, field in enumerate(array.type)
        ]

    def visit(self, index: int, path: KeyPath, column: str, visitor: Visitor) -> None:
        if self._valid[index]:
            for name, child in self.children:
                child.visit(index, (*path, name), f"{column}.{name}", visitor)

    def build(self, kind: pa.DataType) -> pa.Array:
        pairs = zip(self.children, kind, strict=True)
        return _assemble(kind, self._valid, [], [node.build(f.type) for (_, node), f in pairs])


class _List:
    """Any kind of list. A map is a list of entries, whose keys are kept as JSON's are."""

    def __init__(self, array: pa.Array, unpacking: Unpacking) -> None:
        kind = array.type
        self._valid = array.is_valid().to_pylist()
        if pa.types.is_fixed_size_list(kind):
            self._sizes = [kind.list_size] * len(array)
            items = array.values.slice(array.offset * kind.list_size, sum(self._sizes))
        elif pa.types.is_map(kind):
            offsets = array.offsets.to_pylist() if len(array) else [0]
            self._sizes = [end - start for start, end in pairwise(offsets)]
            items = array.values.slice(offsets[0], sum(self._sizes))
        else:
            self._sizes = array.value_lengths().fill_null(0).to_pylist()
            items = array.flatten()
        self._offsets = [0, *accumulate(self._sizes)]
        self._items = unpack(items, unpacking)
        self._keys = items.field(0).to_pylist() if pa.types.is_map(kind) else None

    def visit(self, index: int, path: KeyPath, column: str, visitor: Visitor) -> None:
        if not self._valid[index]:
            return
        for position, item in enumerate(range(self._offsets[index], self._offsets[index + 1])):
            if self._keys is None:
                self._items.visit(item, path, f"{column}[{position}]", visitor)
            else:
                assert isinstance(self._items, _Struct)
                (_, keys), (_, values) = self._items.children
                key = str(self._keys[item])
                keys.visit(item, path, MAP_KEY, visitor)
                values.visit(item, (*path, key), f"{column}.{key}", visitor)

    def build(self, kind: pa.DataType) -> pa.Array:
        if pa.types.is_fixed_size_list(kind):
            layout = []
        elif isinstance(kind, pa.ListViewType | pa.LargeListViewType):
            layout = [self._offsets, self._sizes]
        else:
            layout = [self._offsets]
        is_large = isinstance(kind, pa.LargeListType | pa.LargeListViewType)
        integers = pa.int64() if is_large else pa.int32()
        buffers = [pa.array(numbers, integers).buffers()[1] for numbers in layout]
        return _assemble(kind, self._valid, buffers, [self._items.build(kind.field(0).type)])


def _assemble(
    kind: pa.DataType, valid: list[bool], buffers: list[pa.Buffer], children: list[pa.Array]
) -> pa.Array:
    validity = None if all(valid) else pa.array(valid, pa.bool_()).buffers()[1]
    return pa.Array.from_buffers(kind, len(valid), [validity, *buffers], children=children)
