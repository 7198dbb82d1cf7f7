"""Undo the edits in a table's records, whose values are found by their columns' names."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from fairveil.formats.splicing import TextRecord
from fairveil.records import Field, Record, holds_text, notify
from fairveil.vault.contents import Entry
from fairveil.vault.refusals import altered, extra_rows, missing_rows, missing_value
from fairveil.vault.spelling import Spelled, TextSoFar, spelled_exactly, undo_difference
from fairveil.vault.values import Value, is_edited, is_fragile, recall

_REMEMBERED = 100_000
_POSITION = re.compile(r"\[[0-9]+\]")
_ALIKE = (
    "Some rows are alike in every scanned value, so a change in their order would go unnoticed: "
    "check that the file was not sorted."
)
_TWIN_COLUMNS = (
    "An emptied value had a blank twin under the same heading or key, and went to the first."
)


class RowRestorer:
    def __init__(self, entries: Iterator[Entry]) -> None:
        self.rows = 0
        self.rows_changed = 0
        self.notices: list[str] = []
        self._entries = entries
        self._text = TextSoFar()
        self._scanned_columns: set[str] = set()
        self._first_unknown_text: dict[str, int] = {}
        self._originals: dict[int, int] = {}

    def restore(self, record: Record) -> tuple[Record, Sequence[str]]:
        """Return what a sink takes to write the next record as it was."""
        self.rows += 1
        if (entry := next(self._entries, None)) is None:
            raise extra_rows(self.rows - 1)
        values = entry["values"]
        self.rows_changed += any(map(is_edited, values))
        self._note_scanned(values)
        if not isinstance(record, TextRecord):
            return record, self._original_texts(values, record)
        raw = record.raw
        if self._text.add(record.lead, raw) != entry.get("text_so_far"):
            raw = spelled_exactly(record, self._original_texts(values, record))
        elif "spelling" in entry:
            raw = undo_difference(entry["spelling"], raw)
        return Spelled((), record.lead, raw), ()

    def finish(self) -> None:
        if left := sum(1 for _ in self._entries):
            raise missing_rows(self.rows, self.rows + left)

    def _original_texts(self, values: Sequence[Value], record: Record) -> list[str]:
        fields = record.fields
        texts = [field.text for field in fields]
        unclaimed: dict[str, deque[int]] = defaultdict(deque)
        for number, field in enumerate(fields):
            unclaimed[field.column].append(number)
        unknown = set(range(len(fields)))
        for value in values:
            # Headings and keys can repeat, and the vault has no values for the blank ones.
            candidates = unclaimed[value["column"]]
            if not candidates:
                raise missing_value(self.rows)
            while (original := recall(value, texts[number := candidates.popleft()])) is None:
                if not candidates:
                    raise altered(self.rows)
            texts[number] = original
            unknown.remove(number)
        others = [fields[number] for number in unknown]
        emptied = {(v["column"], v["new"]) for v in values if "new" in v and is_edited(v)}
        if any((field.column, field.text) in emptied for field in others):
            notify(self.notices, _TWIN_COLUMNS)
        # Other formats leave some text unscanned in a scanned column, as mail does a sound date.
        if isinstance(record, TextRecord):
            self._refuse_added_text(others)
        self._note_likeness(values)
        return texts

    def _refuse_added_text(self, unknown: Sequence[Field]) -> None:
        """A column may be added. Text may not be added to one that was scanned, in any row."""
        for field in unknown:
            if holds_text(field.text, field.role) and not is_fragile(field.text):
                column = _POSITION.sub("", field.column)
                if column in self._scanned_columns:
                    raise altered(self.rows)
                if len(self._first_unknown_text) < _REMEMBERED:
                    self._first_unknown_text.setdefault(column, self.rows)

    def _note_scanned(self, values: Sequence[Value]) -> None:
        for value in values:
            column = _POSITION.sub("", value["column"])
            if column in self._first_unknown_text:
                raise altered(self._first_unknown_text[column])
            if len(self._scanned_columns) < _REMEMBERED:
                self._scanned_columns.add(column)

    def _note_likeness(self, values: Sequence[Value]) -> None:
        looks = hash(tuple(value.get("digest") or value["new"].strip() for value in values))
        original = hash(repr(values))
        if self._originals.get(looks, original) != original:
            notify(self.notices, _ALIKE)
        if len(self._originals) < _REMEMBERED:
            self._originals[looks] = original
