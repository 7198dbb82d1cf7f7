"""Treat the rows of a group as one record, wherever they stand in their file.

The rows are read twice. The first pass sorts them into groups, in a temporary database that also
takes their outcomes. The second gives each row its outcome, in the order of the file.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby
from typing import Any

from fairveil.detect.finder import Finder
from fairveil.io.storage.scratch import Scratch, open_scratch
from fairveil.run.chunks import RECORD_CHARACTERS, Chunk, chunks, digest_of, input_changed
from fairveil.run.steps import Group, Outcome, detect_chunk
from fairveil.text.document import Document, Label, Segment
from fairveil.text.spans import PERSON

PART_CHARACTERS = 1 << 18
"""A longer group is cut into parts, which bounds the memory that one record needs."""
KNOWN_VALUES = 50_000
"""How many of a long group's identifiers are carried from one part to the others."""

Map = Callable[[Callable[[Chunk, Finder], Any] | None, Iterable[Chunk]], Iterator[tuple[Any, Any]]]
"""Yields each chunk with its result under a step, which is the task's own if None."""
KnownValues = list[Segment]

_SCHEMA = """
CREATE TABLE rows (number INTEGER PRIMARY KEY, key BLOB, size INTEGER, body BLOB);
CREATE TABLE groups (first INTEGER PRIMARY KEY, key BLOB, size INTEGER);
CREATE TABLE known (first INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE outcomes (number INTEGER, body BLOB);
"""
_SORT = """
CREATE INDEX rows_by_key ON rows (key);
INSERT INTO groups SELECT min(number), key, sum(size) FROM rows GROUP BY key;
"""
_ROWS_BY_GROUP = """
SELECT first, groups.size, number, rows.size, body FROM groups CROSS JOIN rows USING (key)
WHERE groups.size > ? ORDER BY first, number
"""
_WORD = re.compile(r"\w\w+")


@dataclass(frozen=True, slots=True)
class Grouping:
    """Rows are grouped by their value in a column, or else all together.

    Stand-ins are drawn for the group, or with ``is_file_scope`` for all the rows. Other files may
    have rows of the same groups if this one ``is_one_of_many``.
    """

    is_by_column: bool
    is_file_scope: bool
    is_one_of_many: bool = False


def outcomes_by_group(
    first_pass: Iterable[Document],
    second_pass: Iterable[Document],
    grouping: Grouping,
    map: Map,
    report: Callable[[int, float | None], None],
) -> Iterator[tuple[Chunk, list[Outcome]]]:
    """Yield each chunk of ``second_pass`` with its outcomes. ``report`` takes the rows done."""
    with open_scratch(_SCHEMA) as scratch:
        store = _GroupStore(scratch, grouping, first_pass)
        store.learn(map(find_values, chunks(store.groups(longer_than=PART_CHARACTERS))))
        done = 0
        for groups, outcomes in map(None, chunks(store.groups())):
            for group, outcome in zip(groups, outcomes, strict=True):
                store.keep(group, outcome)
                done += len(group.rows)
            report(done, done / store.rows)
        yield from store.in_order(second_pass)


def find_values(chunk: Chunk, finder: Finder) -> list[KnownValues]:
    """Return the identifiers of each record, as fields that a finder is sure to find again."""
    return [
        [
            _known_value(field.text[span.start : span.end], span.kind)
            for field, spans in zip(record.segments, outcome.spans, strict=True)
            for span in spans
        ]
        for record, outcome in zip(chunk, detect_chunk(chunk, finder), strict=True)
    ]


def _known_value(text: str, kind: str) -> Segment:
    if kind == PERSON:
        return Segment("known", text, "full", label=Label((kind,)))
    return Segment("known", text, label=Label((kind,), is_partial=len(text) < 6))


class _GroupStore:
    def __init__(self, scratch: Scratch, grouping: Grouping, records: Iterable[Document]) -> None:
        self._scratch, self._sql, self._grouping = scratch, scratch.sql, grouping
        self._digests: list[bytes] = []
        self.rows = 0
        for chunk in chunks(records):
            rows = [self._row(*each) for each in enumerate(chunk, self.rows)]
            self._sql.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", rows)
            self._digests.append(digest_of(chunk))
            self.rows += len(chunk)
        self._sql.executescript(_SORT)
        self._file_digest = sha256(b"".join(self._digests)).hexdigest()

    def _row(self, number: int, record: Document) -> tuple[int, bytes, int, bytes]:
        # A row without a value in the column is a group of its own.
        key = (record.group or number) if self._grouping.is_by_column else None
        size = Document.size(record) + RECORD_CHARACTERS
        body = self._scratch.encrypt((record.group, record.segments))
        return number, self._scratch.digest(key), size, body

    def groups(self, longer_than: int = 0) -> Iterator[Group]:
        """Yield the groups in the order of their first rows, and a long one in parts."""
        found = self._sql.execute(_ROWS_BY_GROUP, [longer_than])
        for (first, size), rows in groupby(found, lambda row: row[:2]):
            is_long = size > PART_CHARACTERS
            known = self._known(first) if is_long else []
            group, previous, room = None, (), 0
            for *_, number, row_size, body in rows:
                value, segments = self._scratch.decrypt(body)
                if group is None or row_size > room:
                    if group:
                        yield _with_known(group, known)
                    group, room = self._new_group(first, value, is_long), PART_CHARACTERS
                    # The question may be in one part, and its answer in the next.
                    group.add(None, previous)
                group.add(number, segments)
                previous, room = segments if row_size < PART_CHARACTERS else (), room - row_size
            assert group is not None
            yield _with_known(group, known)

    def _new_group(self, first: int, value: str | None, is_long: bool) -> Group:
        grouping = self._grouping
        if grouping.is_file_scope:
            value, is_part = self._file_digest, is_long or grouping.is_by_column
        else:
            is_part = is_long or grouping.is_one_of_many
        return Group([], first_row=first, is_part=is_part and value is not None, group=value)

    def learn(self, found: Iterable[tuple[Sequence[Group], Sequence[KnownValues]]]) -> None:
        """Keep the identifiers that were found in the parts of each long group."""
        parts = (pair for chunk, values in found for pair in zip(chunk, values, strict=True))
        for first, pairs in groupby(parts, lambda pair: pair[0].first_row):
            known: dict[Segment, None] = {}
            for _, values in pairs:
                if len(known) < KNOWN_VALUES:
                    known |= dict.fromkeys(values)
            body = self._scratch.encrypt(list(known))
            self._sql.execute("INSERT INTO known VALUES (?, ?)", (first, body))

    def _known(self, first: int) -> KnownValues:
        row = self._sql.execute("SELECT body FROM known WHERE first = ?", [first]).fetchone()
        return self._scratch.decrypt(row[0]) if row else []

    def keep(self, group: Group, outcome: Outcome) -> None:
        rows = [
            (number, self._scratch.encrypt(own))
            for number, own in group.split(outcome)
            if any(own.spans) or any(own.edits) or own.counts
        ]
        self._sql.executemany("INSERT INTO outcomes VALUES (?, ?)", rows)

    def in_order(self, records: Iterable[Document]) -> Iterator[tuple[Chunk, list[Outcome]]]:
        self._sql.execute("CREATE INDEX outcomes_by_number ON outcomes (number)")
        digests, start = iter(self._digests), 0
        for chunk in chunks(records):
            if digest_of(chunk) != next(digests, None):
                raise input_changed()
            query = "SELECT number, body FROM outcomes WHERE number BETWEEN ? AND ?"
            kept = dict(self._sql.execute(query, (start, start + len(chunk) - 1)))
            yield (
                chunk,
                [
                    self._scratch.decrypt(kept[number]) if number in kept else Outcome.empty(record)
                    for number, record in enumerate(chunk, start)
                ],
            )
            start += len(chunk)


def _with_known(part: Group, known: KnownValues) -> Group:
    """Add the values from the whole group that share a word with this part, as far as they fit."""
    if known:
        words = set(_WORD.findall(" ".join(field.text for field in part.segments).casefold()))
        chosen, room = [], PART_CHARACTERS
        for field in known:
            if not words.isdisjoint(_WORD.findall(field.text.casefold())) and room > 0:
                chosen.append(field)
                room -= len(field.text) + RECORD_CHARACTERS
        part.add(None, chosen)
    return part
