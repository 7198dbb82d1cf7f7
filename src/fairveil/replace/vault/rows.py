"""Undo the edits in a table's records, whose values are found by their columns' names."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fairveil.errors import FairveilError
from fairveil.io.splicing import TextRecord
from fairveil.replace.vault.contents import RowEntry
from fairveil.replace.vault.raw_text import (
    RawRecord,
    RunningDigest,
    serialise_exactly,
    undo_difference,
)
from fairveil.replace.vault.values import (
    StoredValue,
    is_edited,
    is_null,
    is_number_or_null,
    original_of,
)
from fairveil.text.document import Document, Edits, Segment, holds_text, notify

_REMEMBERED = 100_000
_POSITION = re.compile(r"\[[0-9]+\]")
# No message names a column, since JSON keys can be people's names.
_CURE = (
    "give the file that was written with this vault, with its text unchanged, "
    "and add --partial if its rows were filtered or moved."
)
_ALIKE = (
    "Some rows are alike in every scanned value, so a change in their order would go unnoticed: "
    "check that the file was not sorted."
)
_TWIN_COLUMNS = (
    "An emptied value had a blank twin under the same heading or key, and went to the first."
)


def altered(number: int, noun: str = "Row") -> FairveilError:
    return FairveilError(
        f"{noun} {number:,} does not match the vault, so it was altered, moved or added: {_CURE}"
    )


def extra_rows(known: int, noun: str = "Row") -> FairveilError:
    return FairveilError(f"{noun} {known + 1:,} is beyond the {known:,} in the vault: {_CURE}")


def missing_rows(found: int, known: int, noun: str = "Row") -> FairveilError:
    return FairveilError(f"{noun} {found + 1:,} of the {known:,} in the vault is missing: {_CURE}")


def missing_value(number: int) -> FairveilError:
    return FairveilError(
        f"Row {number:,} lacks a value that the vault holds: keep every row in its place and every "
        "scanned column under its name, and save their values as strings, never as nulls "
        "(in pandas, read with dtype=str and keep_default_na=False)."
    )


class Match(NamedTuple):
    """The original of each field of a row, and the fields for which the vault has no value.

    It is not whole if a value that was emptied has become a null, which cannot take its original.
    """

    texts: list[str]
    others: list[Segment]
    is_whole: bool


def match(values: Sequence[StoredValue], segments: Sequence[Segment], row: int) -> Match:
    """Find each of ``values`` among ``segments``, or raise `FairveilError`."""
    texts = [field.text for field in segments]
    unclaimed: dict[str, deque[int]] = defaultdict(deque)
    for number, field in enumerate(segments):
        unclaimed[field.column].append(number)
    others, is_whole = dict(enumerate(segments)), True
    for value in values:
        # Headings and keys can repeat, and the vault has no values for the blank ones.
        candidates = unclaimed[value["column"]]
        if not candidates:
            if not is_null(value):
                raise missing_value(row)
            is_whole &= not is_edited(value)
            continue
        while (original := original_of(value, texts[number := candidates.popleft()])) is None:
            if not candidates:
                raise altered(row)
        texts[number] = original
        del others[number]
    return Match(texts, list(others.values()), is_whole)


def column_of(path: str) -> str:
    return _POSITION.sub("", path)


def is_prose(field: Segment) -> bool:
    return holds_text(field.text, field.role) and not is_number_or_null(field.text)


def as_written(record: Document, texts: Sequence[str]) -> tuple[Document, Edits]:
    """Return what a sink takes to write exactly ``texts``, even those that are formulas."""
    if isinstance(record, TextRecord):
        return RawRecord((), record.lead, serialise_exactly(record, texts)), ()
    return record, record.edits_to(texts)


class RowRestorer:
    """Restores all the rows of a vault, in their order."""

    def __init__(self, entries: Iterator[RowEntry]) -> None:
        self.rows = 0
        self.rows_changed = 0
        self.notices: list[str] = []
        self._entries = entries
        self._text = RunningDigest()
        self._scanned_columns: set[str] = set()
        self._first_unknown_text: dict[str, int] = {}
        self._originals: dict[int, int] = {}

    def restore(self, record: Document) -> tuple[Document, Edits]:
        """Return what a sink takes to write the next record as it was."""
        self.rows += 1
        if (entry := next(self._entries, None)) is None:
            raise extra_rows(self.rows - 1)
        values = entry["values"]
        self.rows_changed += any(map(is_edited, values))
        self._note_scanned(values)
        if isinstance(record, TextRecord):
            raw = record.raw
            if self._text.add(record.lead, raw) == entry.get("text_so_far"):
                raw = undo_difference(entry["spelling"], raw) if "spelling" in entry else raw
                return RawRecord((), record.lead, raw), ()
        record = record.with_columns(value["column"] for value in values)
        texts, others, is_whole = match(values, record.segments, self.rows)
        if not is_whole:
            raise missing_value(self.rows)
        emptied = {(v["column"], v["new"]) for v in values if "new" in v and is_edited(v)}
        if any((field.column, field.text) in emptied for field in others):
            notify(self.notices, _TWIN_COLUMNS)
        # Other formats leave some text unscanned in a scanned column, as mail does a sound date.
        if isinstance(record, TextRecord):
            self._refuse_added_text(others)
        self._note_likeness(values)
        return as_written(record, texts)

    def finish(self) -> None:
        if left := sum(1 for _ in self._entries):
            raise missing_rows(self.rows, self.rows + left)

    def _refuse_added_text(self, others: Sequence[Segment]) -> None:
        """A column may be added. Text may not be added to one that was scanned, in any row."""
        for field in filter(is_prose, others):
            column = column_of(field.column)
            if column in self._scanned_columns:
                raise altered(self.rows)
            if len(self._first_unknown_text) < _REMEMBERED:
                self._first_unknown_text.setdefault(column, self.rows)

    def _note_scanned(self, values: Sequence[StoredValue]) -> None:
        for value in values:
            column = column_of(value["column"])
            if column in self._first_unknown_text:
                raise altered(self._first_unknown_text[column])
            if len(self._scanned_columns) < _REMEMBERED:
                self._scanned_columns.add(column)

    def _note_likeness(self, values: Sequence[StoredValue]) -> None:
        looks = hash(tuple(value.get("digest") or value["new"].strip() for value in values))
        original = hash(repr(values))
        if self._originals.get(looks, original) != original:
            notify(self.notices, _ALIKE)
        if len(self._originals) < _REMEMBERED:
            self._originals[looks] = original
