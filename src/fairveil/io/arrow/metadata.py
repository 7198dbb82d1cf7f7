"""Strip a schema of metadata, where names can hide, but for what describes its structure."""

import json
from typing import Any

import pyarrow as pa

from fairveil.io.arrow.types import map_fields

_FIELD_ID = b"PARQUET:field_id"
_PANDAS_COLUMN = ("name", "field_name", "pandas_type", "numpy_type")
_PANDAS_DETAILS = ("encoding", "num_categories", "ordered", "precision", "scale", "timezone")


def without_free_text(
    schema: pa.Schema, metadata: dict[bytes, bytes] | None, notices: list[str]
) -> pa.Schema:
    """Return ``schema`` with the structural part of ``metadata``, and report what was dropped."""
    entries = {**(schema.metadata or {}), **(metadata or {})}
    entries.pop(b"ARROW:schema", None)
    pandas, has_attributes = _pandas_structure(entries.get(b"pandas"), schema.names)
    dropped = len(entries) - bool(pandas and not has_attributes)

    def strip(field: pa.Field) -> pa.Field:
        nonlocal dropped
        old = field.metadata or {}
        kept = {_FIELD_ID: old[_FIELD_ID]} if old.get(_FIELD_ID, b"").isdigit() else {}
        dropped += len(old) - len(kept)
        return field.with_metadata(kept) if kept else field.remove_metadata()

    fields = [map_fields(field, strip) for field in schema]
    if dropped:
        count = "1 metadata entry was" if dropped == 1 else f"{dropped:,} metadata entries were"
        notices.append(f"{count} dropped, because metadata can hold names.")
    return pa.schema(fields, {b"pandas": pandas} if pandas else None)


def axis_names(schema: pa.Schema) -> list[str]:
    """Return the names of pandas' index and columns, which `without_free_text` keeps."""
    pandas, _ = _pandas_structure((schema.metadata or {}).get(b"pandas"), schema.names)
    kept = json.loads(pandas or "{}")
    axes = [*kept.get("index_columns", ()), *kept.get("column_indexes", ())]
    return [str(axis["name"]) for axis in axes if isinstance(axis, dict) and axis.get("name")]


def _pandas_structure(raw: bytes | None, names: list[str]) -> tuple[str | None, bool]:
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
        return None, False
    return json.dumps(new), bool(old.get("attributes"))


def _column(old: dict[str, Any]) -> dict[str, Any]:
    details = old.get("metadata")
    return {**_pick(old, _PANDAS_COLUMN), "metadata": details and _pick(details, _PANDAS_DETAILS)}


def _pick(entries: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: entries[key] for key in keys if key in entries}
