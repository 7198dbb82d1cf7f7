"""Treat the rows of a group as one record, wherever they stand in their file.

The rows are read twice. The first pass sorts them into groups, in a temporary database that also
takes their outcomes. The second gives each row its outcome, in the order of the file.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from itertools import chain, groupby, islice
from typing import Any

from fairveil.detect.finder import Finder
from fairveil.detect.resolver import KnownValues
from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.storage.scratch import Scratch, open_scratch
from fairveil.run.chunks import RECORD_CHARACTERS, Chunk, chunks, digest_of
from fairveil.run.steps import Group, Outcome, detect_chunk
from fairveil.text.document import Document

PART_CHARACTERS = 1 << 18
"""A longer group is cut into parts, which bounds the memory that one record needs."""
KNOWN_VALUES = 50_000
"""How many of a long group's identifiers are carried from one part to the others."""

Map = Callable[[Callable[[Chunk, Finder], Any] | None, Iterable[Chunk]], Iterator[tuple[Any, Any]]]
"""Yields each chunk with its result under a step, which is the task's own if None."""

_SCHEMA = """
CREATE TABLE rows (number INTEGER PRIMARY KEY, key BLOB, size INTEGER, body BLOB);
CREATE TABLE groups (first INTEGER PRIMARY KEY, key BLOB, size INTEGER);
CREATE TABLE known (first INTEGER, digest BLOB, body BLOB, UNIQUE (first, digest));
CREATE TABLE outcomes (number INTEGER PRIMARY KEY, body BLOB);
"""
_SORT = """
CREATE INDEX rows_by_key ON rows (key);
INSERT INTO groups SELECT min(number), key, sum(size) FROM rows GROUP BY key;
"""
_ROWS_BY_GROUP = """
SELECT first, groups.size, number, rows.size, body FROM groups CROSS JOIN rows USING (key)
WHERE groups.size > ? ORDER BY first, number
"""


def outcomes_by_group(
    first_pass: Iterable[Document],
    second_pass: Iterable[Document],
    selection: Selection,
    is_file_scope: bool,
    map: Map,
    report: Callable[[int, float | None], None],
) -> Iterator[tuple[Chunk, list[Outcome]]]:
    """Yield each chunk of ``second_pass`` with its outcomes. ``report`` takes the rows done.

    Rows are grouped by the selection's column, or else all together. Stand-ins are drawn for the
    group, or with ``is_file_scope`` for all the rows.
    """
    with open_scratch(_SCHEMA) as scratch:
        store, done = _GroupStore(scratch, selection, is_file_scope, first_pass), 0
        for parts, found in map(find_values, chunks(store.groups(PART_CHARACTERS))):
            for part, values in zip(parts, found, strict=True):
                rows = [(part.first_row, scratch.digest(v), scratch.encrypt(v)) for v in values]
                scratch.sql.executemany("INSERT OR IGNORE INTO known VALUES (?, ?, ?)", rows)
        for groups, outcomes in map(None, chunks(store.groups())):
            for group, outcome in zip(groups, outcomes, strict=True):
                kept = [(number, scratch.encrypt(own)) for number, own in group.split(outcome)]
                scratch.sql.executemany("INSERT INTO outcomes VALUES (?, ?)", kept)
                done += len(group.rows)
            report(done, done / store.rows)
        digests = iter(store.digests)
        bodies = scratch.sql.execute("SELECT body FROM outcomes ORDER BY number")
        for chunk in chunks(second_pass):
            if digest_of(chunk) != next(digests, None):
                raise FairveilError("The input changed during the run: run again once it is whole.")
            yield chunk, [scratch.decrypt(body) for [body] in islice(bodies, len(chunk))]


def outcomes_of_document(
    records: Iterator[Document], group: str, is_shared: Callable[[], bool], map: Map
) -> Iterator[tuple[Chunk, list[Outcome]]]:
    """Treat a file that is one document as one record, or else as parts that share stand-ins.

    ``is_shared`` tells whether its headings and keys, which are parts too, hold any. The group ""
    is that of the names of files.
    """
    head, size = [], 0
    for record in records:
        head.append(record)
        if (size := size + record.size() + RECORD_CHARACTERS) > PART_CHARACTERS:
            break
    is_long = size > PART_CHARACTERS
    waiting: deque[Document] = deque()

    def parts() -> Iterator[Group]:
        for rows in ([each] for each in chain(head, records)) if is_long else filter(None, [head]):
            part = Group([], first_row=0, is_part=is_long or not group or is_shared(), group=group)
            for row in rows:
                part.add(0, row.segments)
            waiting.extend(rows)
            yield part

    for chunk, outcomes in map(None, chunks(parts())):
        pairs = zip(chunk, outcomes, strict=True)
        split = [own for part, outcome in pairs for _, own in part.split(outcome)]
        yield [waiting.popleft() for _ in split], split


def find_values(chunk: Chunk, finder: Finder) -> list[list[tuple[str, str]]]:
    """Return the text and the kind of each record's identifiers."""
    return [
        [
            (segment.text[span.start : span.end], span.kind)
            for segment, spans in zip(record.segments, outcome.spans, strict=True)
            for span in spans
        ]
        for record, outcome in zip(chunk, detect_chunk(chunk, finder), strict=True)
    ]


class _GroupStore:
    """``digests`` has one for each chunk of the first pass."""

    def __init__(
        self,
        scratch: Scratch,
        selection: Selection,
        is_file_scope: bool,
        records: Iterable[Document],
    ) -> None:
        self._scratch, self._sql = scratch, scratch.sql
        self._selection, self._is_file_scope = selection, is_file_scope
        self.digests: list[bytes] = []
        self.rows = 0
        for chunk in chunks(records):
            rows = [self._row(*each) for each in enumerate(chunk, self.rows)]
            self._sql.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", rows)
            self.digests.append(digest_of(chunk))
            self.rows += len(chunk)
        self._sql.executescript(_SORT)
        self._file_digest = sha256(b"".join(self.digests)).hexdigest()

    def _row(self, number: int, record: Document) -> tuple[int, bytes, int, bytes]:
        # A row without a value in the column is a group of its own.
        key = (record.group or number) if self._selection.group else None
        size = Document.size(record) + RECORD_CHARACTERS
        body = self._scratch.encrypt((record.group, record.segments))
        return number, self._scratch.digest(key), size, body

    def groups(self, longer_than: int = 0) -> Iterator[Group]:
        """Yield the groups in the order of their first rows, and a long one in parts.

        A part ends with the values from the rest of its group that it may mention.
        """
        found = self._sql.execute(_ROWS_BY_GROUP, [longer_than])
        for (first, size), rows in groupby(found, lambda row: row[:2]):
            is_long = size > PART_CHARACTERS
            query = "SELECT body FROM known WHERE first = ? ORDER BY rowid LIMIT ?"
            bodies = self._sql.execute(query, (first, KNOWN_VALUES)) if is_long else ()
            known = KnownValues(self._scratch.decrypt(body) for [body] in bodies)
            for part in self._parts(first, is_long, rows):
                if known.kinds:
                    part.add(None, known.context_for(" ".join(s.text for s in part.segments)))
                yield part

    def _parts(self, first: int, is_long: bool, rows: Iterable[Any]) -> Iterator[Group]:
        part, previous, room = None, (), 0
        for *_, number, size, body in rows:
            value, segments = self._scratch.decrypt(body)
            if part is None or size > room:
                if part:
                    yield part
                part, room = self._new_group(first, value, is_long), PART_CHARACTERS
                # The question may be in one part, and its answer in the next.
                part.add(None, previous)
            part.add(number, segments)
            previous, room = segments if size < PART_CHARACTERS else (), room - size
        assert part is not None
        yield part

    def _new_group(self, first: int, value: str | None, is_long: bool) -> Group:
        if self._is_file_scope:
            value, is_part = self._file_digest, is_long or bool(self._selection.group)
        else:
            # Other files may have rows of the same group.
            is_part = is_long or self._selection.is_one_of_many
        return Group([], first_row=first, is_part=is_part and value is not None, group=value)
