"""Make segments of nested values, whether JSON, Python or Arrow holds them."""

import copy
import datetime
import math
import numbers
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.columns.labels import classify_column, labelled
from fairveil.io.columns.selection import Columns, KeyPath, is_short_number
from fairveil.limits import NESTING, check_text_size
from fairveil.text.document import Annotation, Document, Edits, Segment, notify

UNSCANNED_BYTES = "Binary values that are not UTF-8 text were copied without being scanned."
TOO_NARROW = "A moved offset does not fit its column's type: store offsets as 32-bit integers."

_TEXTLESS = (numbers.Number, datetime.date, datetime.time, datetime.timedelta, uuid.UUID, range)
_PANDAS_SCALARS = frozenset(["NAType", "NaTType", "Period", "Interval"])

Relabel = Callable[[list[Segment]], list[Segment]]
_VALUES_BETWEEN_CHECKS = 1 << 20


class Members(tuple[tuple[str, Any], ...]):
    """The keys of a JSON object with their values. Unlike a dict's, the keys may repeat."""


class Cells(Members):
    """The headings of a table with the values of one row."""


class Digits(str):
    """A number as JSON spells it."""


@dataclass(slots=True)
class ValueDocument(Document):
    """``slots`` tells for each segment where in ``value`` it stands."""

    value: Any
    slots: list[Any]

    def changes(self, edits: Edits) -> dict[Any, str]:
        """Return the new text for each slot that has edits."""
        return {self.slots[number]: text for number, text in self.new_texts(edits).items()}


class Walker:
    """Gathers the segments of one document at a time.

    ``keys`` is what a notice calls the keys, and ``within`` leads to where the documents stand.
    In `read` and `rebuilt`, a value's slot is the number of keys and scalars before it.
    """

    def __init__(self, columns: Columns, keys: str = "keys", within: KeyPath = ()) -> None:
        self.columns, self._keys, self._within = columns, keys, within
        self._found: dict[Any, Segment] = {}
        self._short_numbers: list[int] = []
        self._group: list[object] = []

    def read(self, value: object, relabel: Relabel = list) -> ValueDocument:
        """Return the document for ``value``. Raise `RecursionError` past the limit on nesting."""
        path = _root(value)
        self._visit(value, path, "".join(path), count(), 0)
        return self.finish(value, relabel)

    def rebuilt(self, document: ValueDocument, edits: Edits) -> Any:
        """Return a copy of a document's value, with the edits made."""
        return self._copy(document.value, (), document.changes(edits), count())

    def add(self, value: object, path: KeyPath, column: str, slot: object) -> None:
        """Take one scalar, which becomes a segment if it is worth scanning."""
        columns, within = self.columns, self._within
        if columns.selection.group and columns.is_group(path, within):
            self._group.append(value)
        if value is None:
            return columns.note_empty(path or ("text",), within)
        if (role := columns.choose(path, within)) is False:
            return None
        if _is_number(value) and columns.holds_offsets(path, within):
            # NaN and infinity are no offsets.
            if str(value)[-1].isdigit():
                self._found[slot] = Segment(column, str(value), annotation=Annotation())
        elif (text := self._text_of(value, path)) is not None:
            if not columns.is_wanted(text, role, column):
                if not is_short_number(text):
                    return None
                self._short_numbers.append(len(self._found))
            self._found[slot] = columns.segment(column, text, role)
            # Refused before its segments fill the memory.
            if len(self._found) % _VALUES_BETWEEN_CHECKS == 0:
                check_text_size([""] * len(self._found))
        return None

    def finish(self, value: object, relabel: Relabel = list) -> ValueDocument:
        """Return the document of all that was added since the last call."""
        segments, slots = relabel([*self._found.values()]), [*self._found]
        labels = [each.label for each in labelled(segments)] if self._short_numbers else []
        # A short number is scanned only if a pair or a question announces it.
        for at in reversed(self._short_numbers):
            if not labels[at].is_identifier or labels[at] == classify_column(segments[at].column):
                del segments[at], slots[at]
        group = self.columns.group_of(self._group) if self._group else None
        self._found, self._short_numbers, self._group = {}, [], []
        return ValueDocument(segments, value, slots, group=group)

    def _text_of(self, value: Any, path: KeyPath) -> str | None:
        columns = self.columns
        if _is_number(value):
            # A table that is saved again as JSON has numbers where it had strings of digits.
            if columns.selection.every_value:
                return str(value)
            columns.note_number(path, value, self._within)
        elif isinstance(value, str):
            return str.__str__(value)
        elif isinstance(value, bytes | bytearray):
            text = value.decode(errors="replace")
            if "\0" not in text and text.encode() == value:
                return text
            notify(columns.notices, UNSCANNED_BYTES)
        elif isinstance(value, datetime.date) or _numpy_kind(value) == "M":
            columns.note_date(path)
        elif not _is_textless(value):
            raise FairveilError(
                f"A value of type {type(value).__name__} cannot be scanned: "
                "turn it into strings, lists or dicts, or skip its column."
            )
        elif is_instance(value, "numpy", "ndarray"):
            columns.note_numbers(path, value)
        return None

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
            for index, item in enumerate(children):
                self._visit(item, path, f"{column}[{index}]", slots, depth + 1)
            return None
        for key, item in children:
            next(slots)
            if not isinstance(children, Cells):
                self.columns.note_label(self._keys, key)
            self._visit(item, (*path, key), f"{column}.{key}" if column else key, slots, depth + 1)
        return None

    def _copy(self, value: Any, path: KeyPath, new: Mapping[int, str], slots: Iterator[int]) -> Any:
        if (children := self._children(value, path)) is None:
            text = new.get(next(slots))
            return value if text is None else value_like(value, text)
        if not isinstance(children, Members):
            return container_like(value, [self._copy(each, path, new, slots) for each in children])
        items = []
        for key, item in children:
            next(slots)
            items.append(self._copy(item, (*path, key), new, slots))
        return container_like(value, items)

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
        kind = _numpy_kind(value) if getattr(value, "ndim", 0) else "b"
        is_offsets = kind in "iuf" and self.columns.holds_offsets(path)
        is_array = bool(kind) and (kind in "OSTUV" or is_offsets)
        return list(value) if is_array or isinstance(value, tuple) else None


def value_like(old: Any, text: str) -> Any:
    """Return ``text`` as a value of ``old``'s type."""
    if isinstance(old, str):
        return text
    if isinstance(old, bytes | bytearray):
        return type(old)(text.encode())
    try:
        return type(old)(int(text.partition(".")[0]))
    except OverflowError:
        raise FairveilError(TOO_NARROW) from None


def container_like(old: Any, items: list[Any]) -> Any:
    """Return ``items`` in ``old``'s kind of container, or else in a list or a dict."""
    if isinstance(old, Mapping):
        # Other mappings, such as lazy rows, become dicts.
        new = copy.copy(old) if isinstance(old, dict) else {}
        for key, item in zip(old, items, strict=True):
            new[key] = item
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
    array = old.copy()
    for index, item in enumerate(items):
        array[index] = item
    return array


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Like `isinstance`, without importing: whoever made the value has imported its library."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def is_missing(value: object) -> bool:
    """Tell whether ``value`` is None, or one of pandas' marks for a missing value."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _root(value: object) -> KeyPath:
    return ("text",) if isinstance(value, str | bytes) and not _is_number(value) else ()


def _is_number(value: object) -> bool:
    return type(value) not in (str, bool) and isinstance(value, Digits | numbers.Real | Decimal)


def _numpy_kind(value: Any) -> str:
    return value.dtype.kind if is_instance(value, "numpy", "ndarray", "generic") else ""


def _is_textless(value: Any) -> bool:
    if isinstance(value, _TEXTLESS) or type(value).__name__ in _PANDAS_SCALARS:
        return True
    if kind := _numpy_kind(value):
        return kind in "biufcmM"
    # Tensors, which hold only numbers.
    return hasattr(value, "__dlpack__") and hasattr(value, "device")
