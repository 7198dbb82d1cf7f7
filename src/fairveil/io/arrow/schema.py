"""Look into Arrow's nested types, and copy a schema without the metadata that may hold names."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from fairveil.io.columns.selection import Columns, KeyPath
from fairveil.limits import check_nesting

_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())
_LISTS = {
    pa.ListType: pa.list_,
    pa.LargeListType: pa.large_list,
    pa.ListViewType: pa.list_view,
    pa.LargeListViewType: pa.large_list_view,
}
_FIELD_ID = b"PARQUET:field_id"
_PANDAS_COLUMN = ("name", "field_name", "pandas_type", "numpy_type")
_PANDAS_DETAILS = ("encoding", "num_categories", "ordered", "precision", "scale", "timezone")


def declare_schema(schema: pa.Schema, columns: Columns) -> None:
    """Tell ``columns`` what ``schema`` holds, and check the options if that settles them."""
    has_maps = False
    for keys, kind in (each for field in schema for each in _leaves(field.type, (field.name,))):
        path = tuple(map(columns.names.read, keys))
        if pa.types.is_map(kind):
            has_maps = True
            columns.note_empty(path)
        else:
            columns.choose(path)
    if not has_maps:
        columns.check()


def is_text(kind: pa.DataType) -> bool:
    """Tell whether each value of this type is a string, or bytes that may spell one."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return kind in _STRINGS or kind in _BINARIES


def is_number(kind: pa.DataType) -> bool:
    """Tell whether this type can hold an offset or an identifier."""
    is_float = kind in (pa.float32(), pa.float64())
    return bool(is_float or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def contains(kind: pa.DataType, test: Callable[[pa.DataType], bool]) -> bool:
    """Tell whether ``kind``, or any type nested in it, passes ``test``."""
    kind = getattr(kind, "storage_type", kind)
    inner = [kind.field(index).type for index in range(kind.num_fields)]
    inner += [kind.value_type] if pa.types.is_dictionary(kind) else []
    return test(kind) or any(contains(each, test) for each in inner)


def _leaves(kind: pa.DataType, path: KeyPath, depth: int = 0) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the columns under ``path``. A map is one, since only its values show its keys."""
    check_nesting(depth, "A column")
    kind = getattr(kind, "storage_type", kind)
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(field.type, (*path, field.name), depth + 1)
    elif hasattr(kind, "value_field"):
        yield from _leaves(kind.value_type, path, depth + 1)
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


def without_free_text(
    schema: pa.Schema, metadata: dict[bytes, bytes] | None, columns: Columns
) -> pa.Schema:
    """Return ``schema`` with its new names and the structural part of ``metadata``."""
    entries = {**(schema.metadata or {}), **(metadata or {})}
    entries.pop(b"ARROW:schema", None)
    pandas, has_attributes = _pandas_structure(entries.get(b"pandas"), schema.names)
    dropped = len(entries) - bool(pandas and not has_attributes)

    def strip(field: pa.Field) -> pa.Field:
        nonlocal dropped
        old = field.metadata or {}
        kept = {_FIELD_ID: old[_FIELD_ID]} if old.get(_FIELD_ID, b"").isdigit() else {}
        dropped += len(old) - len(kept)
        field = field.with_name(columns.names.written(field.name))
        return field.with_metadata(kept) if kept else field.remove_metadata()

    fields = [map_fields(field, strip) for field in schema]
    if dropped:
        count = "1 metadata entry was" if dropped == 1 else f"{dropped:,} metadata entries were"
        columns.notices.append(f"{count} dropped, because metadata can hold names.")
    for key in ("index_columns", "column_indexes", "columns") if pandas else ():
        pandas[key] = [_renamed(each, columns.names.written) for each in pandas[key]]
    return pa.schema(fields, {b"pandas": json.dumps(pandas)} if pandas else None)


def _pandas_structure(raw: bytes | None, names: list[str]) -> tuple[dict[str, Any], bool]:
    """Return what pandas needs to restore index and dtypes, and whether ``attrs`` were there."""
    try:
        old = json.loads(raw or b"")
        new = {
            "index_columns": [
                _pick(index, ("kind", "name", "start", "stop", "step"))
                if isinstance(index, dict)
                else index
                for index in old["index_columns"]
                if isinstance(index, dict) or index in names
            ],
            "column_indexes": [_column(level) for level in old.get("column_indexes", [])],
            "columns": [
                _column(column)
                for column in old["columns"]
                if column.get("field_name", column["name"]) in names
            ],
            **_pick(old, ("pandas_version",)),
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}, False
    return new, bool(old.get("attributes"))


def _renamed(entry: Any, rename: Callable[[str], str]) -> Any:
    if isinstance(entry, str):
        return rename(entry)
    names = _pick(entry, ("name", "field_name"))
    return entry | {key: rename(name) for key, name in names.items() if isinstance(name, str)}


def _column(old: dict[str, Any]) -> dict[str, Any]:
    details = old.get("metadata")
    return {**_pick(old, _PANDAS_COLUMN), "metadata": details and _pick(details, _PANDAS_DETAILS)}


def _pick(entries: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: entries[key] for key in keys if key in entries}
