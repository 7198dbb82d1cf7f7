"""Make segments of nested values, whether JSON, Python or Arrow holds them."""

import copy
import datetime
import math
import numbers
import re
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.columns.labels import (
    classify_column,
    column_content,
    is_unnamed,
    labelled,
    names_class,
)
from fairveil.io.columns.names import PersonKey
from fairveil.io.columns.places import place_of
from fairveil.io.columns.selection import Columns, KeyPath, is_short_number
from fairveil.io.typed import Digits, is_instance, numpy_kind, text_of_bytes, typed_text, value_like
from fairveil.limits import NESTING, check_text_size
from fairveil.text.document import Document, Edits, Label, Segment, ValueType
from fairveil.text.spans import PERSON_KEY

_FEW = 16
_DATE = re.compile(r"(?:19|20)\d\d(?:\Z|-)")
_TEXTLESS = (numbers.Number, datetime.time, datetime.timedelta, uuid.UUID, range)
_PANDAS_SCALARS = frozenset(["NAType", "NaTType", "Period", "Interval"])

Relabel = Callable[[list[Segment]], list[Segment]]
_VALUES_BETWEEN_CHECKS = 1 << 20


class Members(tuple[tuple[str, Any], ...]):
    """The keys of a JSON object, or a table's headings, with their values. They may repeat."""


@dataclass(slots=True)
class ValueDocument(Document):
    """``slots`` tells for each segment where in ``value`` it stands."""

    value: Any
    slots: list[Any]

    def has_offsets(self) -> bool:
        return any(each.annotation and each.type == "number" for each in self.segments)

    def changes(self, edits: Edits) -> dict[Any, str]:
        """Return the new text for each slot that has edits."""
        return {self.slots[number]: text for number, text in self.new_texts(edits).items()}


class Walker:
    """Gathers the segments of one document at a time.

    ``within`` leads to where the documents stand. In `read` and `rebuilt`, a value's slot is the
    number of keys and scalars before it.
    """

    def __init__(self, columns: Columns, within: KeyPath = ()) -> None:
        self.columns, self._within = columns, within
        self._found: dict[Any, Segment] = {}
        self._short_numbers: list[int] = []
        self._group: list[object] = []
        self._has_offsets = False

    def read(self, value: object, relabel: Relabel = list) -> ValueDocument:
        """Return the document for ``value``. Raise `RecursionError` past the limit on nesting."""
        path = ("text",) if isinstance(value, str | bytes) and type(value) is not Digits else ()
        self._visit(value, path, "".join(path), count(), 0)
        return self.finish(value, relabel)

    def rebuilt(self, document: ValueDocument, edits: Edits) -> Any:
        """Return a copy of a document's value, with the edits made."""
        self._has_offsets = document.has_offsets()
        return self._copy(document.value, (), document.changes(edits), count())

    def add(self, value: Any, path: KeyPath, column: str, slot: object) -> None:
        """Take one scalar, which becomes a segment if it is worth scanning."""
        columns, within = self.columns, self._within
        if is_group := columns.selection.group and columns.is_group(path, within):
            self._group.append(value)
        if value is None:
            return columns.note_empty(path or ("text",), within)
        if (role := columns.choose(path, within)) is False:
            return None
        kind: ValueType
        text, kind = (value, "text") if type(value) is str else _spelled(value, bool(is_group))
        if text is not None:
            role = role if kind == "text" else None
            if not columns.is_wanted(text, role, column):
                if not (is_short_number(text) and (kind == "text" or _may_be_paired(column))):
                    return None
                self._short_numbers.append(len(self._found))
            segment = columns.segment(column, text, role)
            self._found[slot] = segment if kind == "text" else replace(segment, type=kind)
            # Refused before its segments fill the memory.
            if len(self._found) % _VALUES_BETWEEN_CHECKS == 0:
                check_text_size([""] * len(self._found))
        return None

    def finish(self, value: object, relabel: Relabel = list) -> ValueDocument:
        """Return the document of all that was added since the last call."""
        segments, slots = relabel([*self._found.values()]), [*self._found]
        if is_unnamed((above := ".".join([*self._within, ""])) + "value"):
            segments = labelled(segments, above)
        labels = [each.label for each in labelled(segments)] if self._short_numbers else []
        # A short number is scanned only if a pair or a question announces it.
        for at in reversed(self._short_numbers):
            if not labels[at].is_identifier or labels[at] == classify_column(segments[at].column):
                del segments[at], slots[at]
        group = self.columns.group_of(self._group) if self._group else None
        self._found, self._short_numbers, self._group = {}, [], []
        return ValueDocument(segments, value, slots, group=group)

    def _visit(
        self, value: Any, path: KeyPath, column: str, slots: Iterator[int], depth: int
    ) -> None:
        if type(value) is str or (children := self._children(value, path)) is None:
            return self.add(value, path, column, next(slots))
        if depth >= NESTING:
            raise RecursionError
        if not children:
            self.columns.note_empty(path, self._within)
        if not isinstance(children, Members):
            if len(children) > _FEW and self._is_vector(children, path, column + "[9]"):
                next(islice(slots, len(children) - 1, None))
                return None
            for index, item in enumerate(children):
                self._visit(item, path, f"{column}[{index}]", slots, depth + 1)
            return None
        for name, item in children:
            slot = next(slots) + 1
            is_person = (
                isinstance(item, Members | Mapping) and path and _is_person_key(path[-1], name)
            )
            key = self.columns.names.read(PersonKey(name) if is_person else name)
            self._visit(item, (*path, key), f"{column}.{key}" if column else key, slots, depth + 1)
            if name == "id" and slot in self._found and self.columns.selection.table is not None:
                self._found[slot] = _as_id_of(children, self._found[slot])
        return None

    def _copy(self, value: Any, path: KeyPath, new: Mapping[int, str], slots: Iterator[int]) -> Any:
        if (children := self._children(value, path)) is None:
            text = new.get(next(slots))
            if text is None or type(value) is str:
                return value if text is None else text
            return value_like(value, text, is_offset=self._has_offsets)
        if not isinstance(children, Members):
            return container_like(value, [self._copy(each, path, new, slots) for each in children])
        items = []
        for key, item in children:
            next(slots)
            items.append(self._copy(item, (*path, key), new, slots))
        return container_like(value, items, self.columns.names.written)

    def _is_vector(self, items: list[Any], path: KeyPath, column: str) -> bool:
        """Tell a list of numbers of which none is worth a look."""
        if not {Digits, int, float}.issuperset(map(type, items)):
            return False
        self.columns.choose(path, self._within)
        with suppress(OverflowError):
            return not self.columns.wants_numbers(column, max(map(abs, map(float, items))))
        return False

    def _children(self, value: Any, path: KeyPath) -> Members | list[Any] | None:
        """Return what a container holds, or None for a scalar."""
        if isinstance(value, Members | list):
            return value
        if isinstance(value, str | int | float | None):
            return None
        if isinstance(value, Mapping) or hasattr(value, "_asdict"):
            mapping = value if isinstance(value, Mapping) else value._asdict()
            return Members((str(key), item) for key, item in mapping.items())
        if isinstance(value, set | frozenset):
            # A set's own order differs from one process to the next.
            return sorted(value, key=repr)
        if not (numpy_kind(value) and value.ndim):
            return list(value) if isinstance(value, tuple) else None
        if value.dtype.kind in "iuf" and value.size:
            largest = float(abs(value[value == value]).max(initial=0))
            return (
                list(value)
                if self.columns.wants_numbers(".".join(path) + "[0]" * value.ndim, largest)
                else None
            )
        return list(value) if value.dtype.kind in "OSTUVM" else None


def container_like(old: Any, items: list[Any], rename: Callable[[str], str] = str) -> Any:
    """Return ``items`` in ``old``'s kind of container, or else in a list or a dict."""
    if isinstance(old, Mapping):
        # Other mappings, such as lazy rows, become dicts.
        new = copy.copy(old) if isinstance(old, dict) else {}
        new.clear()
        for key, item in zip(old, items, strict=True):
            name = rename(str(key))
            new[key if name == str(key) else value_like(key, name)] = item
        return new
    if hasattr(old, "_asdict"):
        return old._make(items)
    if isinstance(old, list | tuple | set | frozenset) and not isinstance(old, Members):
        return type(old)(items)
    if not is_instance(old, "numpy", "ndarray"):
        return items
    if old.dtype.kind in "SU" and items:
        # The old width would cut longer texts short.
        return sys.modules["numpy"].array(items, dtype=old.dtype.kind)
    # A placeholder fits no array of numbers.
    is_lost = old.dtype.kind in "iufM" and any(isinstance(item, str | None) for item in items)
    array = old.astype(
        object if is_lost or any(numpy_kind(item) == "O" for item in items) else old.dtype
    )
    for index, item in enumerate(items):
        array[index] = item
    return array


def is_missing(value: object) -> bool:
    """Tell whether ``value`` is None, or one of pandas' marks for a missing value."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _spelled(value: Any, is_group: bool) -> tuple[Any, ValueType]:
    """Return the text of a scalar, or None if it holds none, and its type."""
    if is_missing(value):
        return None, "text"
    if typed := typed_text(value):
        return typed
    if isinstance(value, str | bytes | bytearray):
        return str.__str__(value) if isinstance(value, str) else text_of_bytes(bytes(value)), "text"
    if not (is_group or _is_textless(value)):
        raise FairveilError(
            f"A value of type {type(value).__name__} cannot be scanned: "
            "turn it into strings, lists or dicts, or skip its column."
        )
    return None, "text"


def _is_person_key(above: str, key: str) -> bool:
    has_digit = any(map(str.isdecimal, key)) and not _DATE.match(key)
    return has_digit and above.endswith("s") and column_content(f"{above}.id") == PERSON_KEY


def _as_id_of(members: Members, segment: Segment) -> Segment:
    """The id of an object that calls itself a patient or a user is a person's key."""
    classes = (value for key, value in members if type(value) is str and names_class(key))
    is_key = column_content(f"{next(classes, '')}.id") == PERSON_KEY and not segment.option
    # Links to it are found only in this shape, and must still lead to it.
    is_key &= re.fullmatch(r"(?=\D*\d)[\w-]{3,}", segment.text) is not None
    return replace(segment, label=Label((PERSON_KEY,), is_whole=True)) if is_key else segment


def _may_be_paired(column: str) -> bool:
    place = place_of(column)
    return place.is_value or place.cell is not None


def _is_textless(value: Any) -> bool:
    if isinstance(value, _TEXTLESS) or type(value).__name__ in _PANDAS_SCALARS:
        return True
    if kind := numpy_kind(value):
        return kind in "biufcmM"
    # Tensors, which hold only numbers.
    return hasattr(value, "__dlpack__") and hasattr(value, "device")
