"""Look into Arrow's nested types, and make changed copies of them."""

from collections.abc import Callable, Iterator

import pyarrow as pa

from fairveil.io.columns.selection import KeyPath

_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())
_LISTS = {
    pa.ListType: pa.list_,
    pa.LargeListType: pa.large_list,
    pa.ListViewType: pa.list_view,
    pa.LargeListViewType: pa.large_list_view,
}


def is_text(kind: pa.DataType) -> bool:
    """Tell whether each value of this type is a string, or bytes that may spell one."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return kind in _STRINGS or kind in _BINARIES


def is_number(kind: pa.DataType) -> bool:
    """Tell whether this type can hold an offset or a long identifier."""
    is_float = kind in (pa.float32(), pa.float64())
    return bool(is_float or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def contains(kind: pa.DataType, test: Callable[[pa.DataType], bool]) -> bool:
    """Tell whether ``kind``, or any type nested in it, passes ``test``."""
    if test(kind):
        return True
    if isinstance(kind, pa.BaseExtensionType):
        return contains(kind.storage_type, test)
    if pa.types.is_dictionary(kind):
        return contains(kind.value_type, test)
    return any(contains(kind.field(index).type, test) for index in range(kind.num_fields))


def depth_of(kind: pa.DataType) -> int:
    """Count the levels of lists and structs in ``kind``."""
    depth, kinds = 0, [kind]
    while kinds := [each.field(i).type for each in kinds for i in range(each.num_fields)]:
        depth += 1
    return depth


def leaves(kind: pa.DataType, path: KeyPath) -> Iterator[tuple[KeyPath, pa.DataType]]:
    """Yield the columns under ``path``. A map is one, since only its values show its keys."""
    if isinstance(kind, pa.BaseExtensionType):
        yield from leaves(kind.storage_type, path)
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from leaves(field.type, (*path, field.name))
    elif hasattr(kind, "value_field"):
        yield from leaves(kind.value_type, path)
    else:
        yield path, kind


def map_fields(field: pa.Field, change: Callable[[pa.Field], pa.Field]) -> pa.Field:
    """Apply ``change`` to ``field`` and to each field nested in it."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct([map_fields(child, change) for child in kind])
    elif pa.types.is_map(kind):
        key, item = map_fields(kind.key_field, change), map_fields(kind.item_field, change)
        kind = pa.map_(key, item, kind.keys_sorted)
    elif pa.types.is_fixed_size_list(kind):
        kind = pa.list_(map_fields(kind.value_field, change), kind.list_size)
    elif make := _LISTS.get(type(kind)):
        kind = make(map_fields(kind.value_field, change))
    return change(field.with_type(kind))


def widened(field: pa.Field) -> pa.Field:
    """Give room to the dictionaries of ``field``: one name may get many stand-ins."""

    def widen(inner: pa.Field) -> pa.Field:
        kind = inner.type
        if pa.types.is_dictionary(kind) and is_text(kind) and kind.index_type.bit_width < 32:
            return inner.with_type(pa.dictionary(pa.int32(), kind.value_type, kind.ordered))
        return inner

    return map_fields(field, widen)
