"""Restore rows that were filtered, shuffled or split, by looking each up in the whole vault."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from fairveil.errors import FairveilError
from fairveil.io.storage.scratch import Scratch
from fairveil.replace.vault.contents import Vault
from fairveil.replace.vault.rows import Match, as_written, column_of, is_prose, match, missing_value
from fairveil.replace.vault.values import (
    StoredValue,
    fingerprints,
    is_edited,
    is_null,
    stored_fingerprint,
)
from fairveil.text.document import Document, Edits, Segment, holds_text

SCHEMA = """
CREATE TABLE entries (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, body BLOB);
CREATE TABLE marks (mark BLOB, entry INTEGER);
"""
# A row that fits an entry has all of its values, so the rarest of them is enough to find it by.
_INDEX = """
CREATE TABLE rarest AS SELECT mark, entry, min(uses)
FROM (SELECT mark, entry, count(*) OVER (PARTITION BY mark) AS uses FROM marks) GROUP BY entry;
CREATE INDEX by_mark ON rarest (mark);
"""
_CANDIDATES = "SELECT body FROM rarest JOIN entries ON id = entry WHERE mark = ?"
_MOST_COLUMNS = 100_000
_MOST_BLANK_LINES = 5


class PartialRestorer:
    """Restores any rows of some vaults. A row must have one possible original."""

    def __init__(self, scratch: Scratch, vaults: Iterable[Vault], *, is_mail: bool) -> None:
        self.rows = 0
        self.rows_changed = 0
        self.notices: list[str] = []
        self._scratch, self._is_mail = scratch, is_mail
        self._scanned_columns: set[str] = set()
        for vault in vaults:
            self._is_plain_text = vault.is_plain_text
            for entry in vault.entries:
                self._add(entry["values"])
        scratch.sql.executescript(_INDEX)

    def restore(self, record: Document) -> tuple[Document, Edits]:
        """Return what a sink takes to write ``record`` as it was."""
        self.rows += 1
        find = self._paragraphs if self._is_plain_text and record.segments else self._matches
        # The vault does not say which values a row lacked, so the fullest fit is the right one.
        best: dict[tuple[tuple[str, ...], bool], bool] = {}
        fewest = len(record.segments)
        for (texts, others, is_whole), is_changed in find(record.segments):
            unexplained = sum(holds_text(field.text, field.role) for field in others)
            if unexplained < fewest:
                best, fewest = {}, unexplained
            if unexplained == fewest:
                best[tuple(texts), is_whole] = is_changed
        if not best:
            raise FairveilError(
                f"Row {self.rows:,} matches no row of the vault: give only rows that were written "
                "with it, with every scanned column and its text unchanged."
            )
        if len(best) > 1:
            raise FairveilError(
                f"Row {self.rows:,} fits {len(best):,} different originals, so it cannot be "
                "restored alone: leave it out, or restore the whole file without --partial."
            )
        [((original, is_whole), is_changed)] = best.items()
        if not is_whole:
            raise missing_value(self.rows)
        self.rows_changed += is_changed
        return as_written(record, original)

    def finish(self) -> None:
        """Any row may be missing."""

    def _add(self, values: Sequence[StoredValue]) -> None:
        scratch = self._scratch
        added = scratch.sql.execute(
            "INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?)",
            (scratch.digest(values), scratch.encrypt(values)),
        )
        if not added.rowcount:
            return
        # A null may have lost its field, so it cannot be looked for.
        marks = {(v["column"], stored_fingerprint(v)) for v in values if not is_null(v)}
        scratch.sql.executemany(
            "INSERT INTO marks VALUES (?, ?)",
            [(scratch.digest(mark), added.lastrowid) for mark in marks or [()]],
        )
        if len(self._scanned_columns) < _MOST_COLUMNS:
            self._scanned_columns.update(column_of(value["column"]) for value in values)

    def _matches(self, segments: Sequence[Segment]) -> Iterator[tuple[Match, bool]]:
        """Yield the match with each entry that fits, and whether that entry has edits."""
        scratch = self._scratch
        marks = {(field.column, mark) for field in segments for mark in fingerprints(field.text)}
        for mark in (*marks, ()):
            for (body,) in scratch.sql.execute(_CANDIDATES, [scratch.digest(mark)]):
                values = scratch.decrypt(body)
                with suppress(FairveilError):
                    found = match(values, segments, self.rows)
                    # Mail leaves some text unscanned in a scanned column, such as a sound date.
                    is_lenient = self._is_mail and values
                    if is_lenient or not any(map(self._is_added_text, found.others)):
                        yield found, any(map(is_edited, values))

    def _paragraphs(self, segments: Sequence[Segment]) -> Iterator[tuple[Match, bool]]:
        """A paragraph is stored with the blank lines before it and its last line end."""
        [field] = segments
        for blank_lines in range(_MOST_BLANK_LINES + 1):
            for end in ("\n", ""):
                padded = Segment(field.column, "\n" * blank_lines + field.text + end)
                for found, is_changed in self._matches([padded]):
                    yield found._replace(texts=[found.texts[0].strip("\r\n")]), is_changed

    def _is_added_text(self, field: Segment) -> bool:
        return is_prose(field) and column_of(field.column) in self._scanned_columns
