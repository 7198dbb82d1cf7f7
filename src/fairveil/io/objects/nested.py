"""Walk the strings of nested Python values."""

import copy
import datetime
import math
import numbers
import sys
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.columns.rows import under_row_label
from fairveil.io.columns.selection import (
    Columns,
    KeyPath,
    is_short_number,
    offset_field,
    unannounced,
)
from fairveil.limits import check_nesting, nested_too_deeply
from fairveil.text.document import UNSCANNED_BYTES, Document, Segment, notify, number_like, text_in

_TEXTLESS = (numbers.Number, datetime.date, datetime.time, datetime.timedelta, uuid.UUID, range)
_PANDAS_SCALARS = frozenset(["NAType", "NaTType", "Period", "Interval"])


@dataclass(slots=True)
class ObjectRecord(Document):
    """``ordinals`` tells for each field how many strings the walk of ``row`` meets before it."""

    row: object
    ordinals: list[int]


class Walker:
    """Reads rows and rewrites them by the same walk, so that both meet the same strings."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._depth = 0
        self._group: list[object] = []

    def record(self, row: object, label: object = None) -> ObjectRecord:
        """Return the record for a string, a mapping, a list or `Cells`, under ``label``."""
        met: list[Segment] = []

        def collect(field: Segment) -> str:
            met.append(field)
            return field.text

        self._row(row, collect)
        is_wanted = self._columns.is_wanted
        numbers = [
            at
            for at, field in enumerate(met)
            if is_short_number(field.text) and not is_wanted(field.text, field.role, field.column)
        ]
        if isinstance(label, str):
            met = under_row_label(label, met)
        dropped = unannounced(met, numbers) if numbers else ()
        ordinals = [at for at in range(len(met)) if at not in dropped]
        group = self._columns.group_of(self._group)
        return ObjectRecord([met[at] for at in ordinals], row, ordinals, group=group)

    def note_headings(self, headings: Iterable[str]) -> None:
        """Note the headings of a table, which are copied as they are."""
        for heading in headings:
            self._columns.note_label("column headings", heading)

    def rewritten(self, record: ObjectRecord, texts: Sequence[str]) -> Any:
        """Return a copy of the record's row, with one new text per field."""
        new, ordinals = dict(zip(record.ordinals, texts, strict=True)), count()
        return self._row(record.row, lambda field: new.get(next(ordinals), field.text))

    def _row(self, row: object, change: Callable[[Segment], str]) -> Any:
        self._depth, self._group = 0, []
        try:
            if isinstance(row, Cells):
                return [self._walk(value, (name,), name, change) for name, value in row.pairs]
            if isinstance(row, str | bytes):
                return self._walk(row, ("text",), "text", change)
            return self._walk(row, (), "", change)
        except RecursionError:
            raise nested_too_deeply("A record") from None

    def _walk(
        self, value: Any, path: KeyPath, column: str, change: Callable[[Segment], str]
    ) -> Any:
        if self._columns.is_group(path):
            self._columns.choose(path)
            self._group.append(value)
            return value
        if isinstance(value, str | bytes | bytearray):
            return self._string(value, path, column, change)
        is_mapping = isinstance(value, Mapping) or hasattr(value, "_asdict")
        if is_mapping or self._is_collection(value, path):
            self._depth += 1
            check_nesting(self._depth, "A record")
            new = (self._mapping if is_mapping else self._collection)(value, path, column, change)
            self._depth -= 1
            return new
        is_number = isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)
        if is_number and self._columns.holds_offsets(path):
            field = offset_field(column, str(value))
            if field and (digits := change(field)) != field.text:
                return number_like(value, digits)
        elif is_number:
            self._columns.note_number(path, value)
        elif isinstance(value, datetime.date) or _numpy_kind(value) == "M":
            self._columns.note_date(path)
        elif _is_numpy(value, "ndarray"):
            self._columns.note_numbers(path, value)
        if value is None:
            self._columns.note_empty(path or ("text",))
        elif self._columns.choose(path) is not False and not _is_textless(value):
            raise FairveilError(
                f"A value of type {type(value).__name__} cannot be scanned: "
                "turn it into strings, lists or dicts, or skip its column."
            )
        return value

    def _is_collection(self, value: Any, path: KeyPath) -> bool:
        if _is_numpy(value, "ndarray") and value.ndim > 0:
            kind = value.dtype.kind
            return kind in "OSTUV" or (kind in "iuf" and self._columns.holds_offsets(path))
        return isinstance(value, list | tuple | set | frozenset)

    def _collection(
        self, value: Any, path: KeyPath, column: str, change: Callable[[Segment], str]
    ) -> Any:
        # A set's own order differs from one process to the next.
        old = sorted(value, key=repr) if isinstance(value, set | frozenset) else list(value)
        if not old:
            self._columns.note_empty(path)
        new = [self._walk(item, path, f"{column}[{i}]", change) for i, item in enumerate(old)]
        return sequence_like(value, new)

    def _string(
        self, value: Any, path: KeyPath, column: str, change: Callable[[Segment], str]
    ) -> Any:
        role = self._columns.choose(path)
        if role is False:
            return value
        text = str.__str__(value) if isinstance(value, str) else text_in(bytes(value))
        if text is None:
            notify(self._columns.notices, UNSCANNED_BYTES)
            return value
        if not (self._columns.is_wanted(text, role, column) or is_short_number(text)):
            return value
        if (new := change(Segment(column, text, role))) == text:
            return value
        return new if isinstance(value, str) else type(value)(new.encode())

    def _mapping(
        self, value: Any, path: KeyPath, column: str, change: Callable[[Segment], str]
    ) -> Any:
        old = value if isinstance(value, Mapping) else value._asdict()
        if not old:
            self._columns.note_empty(path)
        for key in old:
            self._columns.note_label("keys", str(key))
        prefix = column and column + "."
        new = {
            key: self._walk(item, (*path, str(key)), f"{prefix}{key}", change)
            for key, item in old.items()
        }
        return mapping_like(value, new) if old is value else value._replace(**new)


class Cells:
    """A table's row as pairs of column and value. Unlike a dict's keys, columns may repeat."""

    def __init__(self, columns: Sequence[str], values: Sequence[object]) -> None:
        self.pairs = list(zip(columns, values, strict=True))


def mapping_like(old: Mapping[Any, Any], new: dict[Any, Any]) -> Mapping[Any, Any]:
    """Return ``new`` as ``old``'s kind of dict. Other mappings, such as lazy rows, become dicts."""
    if type(old) is dict or not isinstance(old, dict):
        return new
    result = copy.copy(old)
    for key, value in new.items():
        result[key] = value
    return result


def sequence_like(old: Any, items: list[Any]) -> Any:
    """Return ``items`` as ``old``'s kind of collection, or else as a list."""
    if isinstance(old, list | tuple | set | frozenset):
        return type(old)(items)
    if not _is_numpy(old, "ndarray"):
        return items
    if old.dtype.kind in "SU" and items:
        # The old width would cut longer texts short.
        return sys.modules["numpy"].array(items, dtype=old.dtype.kind)
    new = old.copy()
    for index, item in enumerate(items):
        new[index] = item
    return new


def _is_numpy(value: object, name: str) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, getattr(numpy, name))


def _numpy_kind(value: Any) -> str:
    return value.dtype.kind if _is_numpy(value, "ndarray") or _is_numpy(value, "generic") else ""


def is_missing(value: object) -> bool:
    """Tell whether ``value`` is None, or one of pandas' marks for a missing value."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _is_textless(value: Any) -> bool:
    if isinstance(value, _TEXTLESS) or type(value).__name__ in _PANDAS_SCALARS:
        return True
    if kind := _numpy_kind(value):
        return kind in "biufcmM"
    # Tensors, which hold only numbers.
    return hasattr(value, "__dlpack__") and hasattr(value, "device")
