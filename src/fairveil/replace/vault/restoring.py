"""Undo a vault's edits in the records of a file.

An untouched text file comes back byte for byte. Otherwise values are found by their columns' names.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from fairveil.errors import FairveilError
from fairveil.io.reader import TextRecord
from fairveil.io.storage.scratch import Scratch
from fairveil.replace.vault.contents import RunningDigest, VaultEntry, original_spelling
from fairveil.replace.vault.values import (
    LINE_END,
    StoredValue,
    fingerprints,
    is_edited,
    is_null,
    is_number_or_null,
    original_of,
    stored_fingerprint,
)
from fairveil.text.document import Document, Edits, Segment, holds_text, notify
from fairveil.text.spans import Edit, apply_edits

SCHEMA = """
CREATE TABLE entries (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, body BLOB);
CREATE TABLE marks (mark BLOB, entry INTEGER);
CREATE TABLE restored (written BLOB, original BLOB);
"""
# A row that fits an entry has all of its values, so the rarest of them is enough to find it by.
_INDEX = """
CREATE TABLE rarest AS SELECT mark, entry, min(uses)
FROM (SELECT mark, entry, count(*) OVER (PARTITION BY mark) AS uses FROM marks) GROUP BY entry;
CREATE INDEX by_mark ON rarest (mark);
"""
_CANDIDATES = "SELECT body FROM rarest JOIN entries ON id = entry WHERE mark = ?"
_ALIKE_ROWS = "SELECT 1 FROM restored GROUP BY written HAVING min(original) < max(original)"
_MOST_COLUMNS = 100_000
_MOST_BLANK_LINES = 5
_POSITION = re.compile(r"\[[0-9]+\]")
# No message names a column, since JSON keys can be people's names.
_ALTERED = "does not match the vault, so it was altered, moved or added"
_ALIKE = "Some rows are alike in every scanned value, but had different originals"
_TWINS = "An emptied value has a blank twin under the same heading or key"


class _Match(NamedTuple):
    """The original of each segment of a row, and the segments for which the vault has no value.

    It is not whole if a value that was emptied has become a null, which cannot take its original.
    """

    texts: tuple[str, ...]
    others: list[Segment]
    is_whole: bool
    is_changed: bool


class Restorer:
    """Restores all the records of a vault, in their order. ``format`` is that of the file."""

    def __init__(self, scratch: Scratch, entries: Iterable[VaultEntry], format: str | None) -> None:
        self.rows = 0
        self.rows_changed = 0
        self.notices: list[str] = []
        self._scratch, self._entries, self._format = scratch, iter(entries), format
        self._text = RunningDigest()
        self._has_text_digests = self._has_twins = False
        self._scanned_columns: set[str] = set()
        self._first_unknown_text: dict[str, int] = {}

    def restore(self, record: Document) -> tuple[Document, Edits]:
        """Return what a sink takes to write the next record as it was."""
        if (entry := self._next_entry()) is None:
            raise self._beyond_the_end()
        values = entry["values"]
        digest = entry.get("text_so_far")
        self._has_text_digests = digest is not None
        if isinstance(record, TextRecord) and self._text.add(record.lead, record.raw) == digest:
            return TextRecord((), record.lead, original_spelling(entry, record.raw)), ()
        record = record.as_stored(entry.get("layout", {}), (value["column"] for value in values))
        texts, others, is_whole, _ = self._match(values, record.segments)
        if not is_whole:
            raise self._missing_value()
        emptied = {(v["column"], v["new"]) for v in values if "new" in v and is_edited(v)}
        if any((segment.column, segment.text) in emptied for segment in others):
            self._has_twins = True
            notify(self.notices, f"{_TWINS}, and went to the first.")
        # Other formats leave some text unscanned in a scanned column, as mail does a sound date.
        if isinstance(record, TextRecord) and len(self._first_unknown_text) < _MOST_COLUMNS:
            for column in _columns_with_prose(others):
                self._first_unknown_text.setdefault(column, self.rows)
        # The same row may be saved with its keys in another order, or its numbers respelled.
        written = sorted((v["column"], stored_fingerprint(v)) for v in values if not is_null(v))
        edited = [value for value in values if is_edited(value)]
        digests = self._scratch.digest(written), self._scratch.digest(edited)
        self._scratch.sql.execute("INSERT INTO restored VALUES (?, ?)", digests)
        return record, _undoing(record, texts, values)

    def finish(self, hashes: Mapping[str, str], sha256: str) -> None:
        """Check what only the whole vault can tell, given its ``hashes`` and that of the file."""
        if self._next_entry():
            raise self._missing_rows()
        if hashes.get("output") == sha256:
            return
        # A column may be added, but no text to one that was scanned.
        if added := self._scanned_columns & self._first_unknown_text.keys():
            raise self._refusal(min(map(self._first_unknown_text.__getitem__, added)), _ALTERED)
        are_alike = self._scratch.sql.execute(_ALIKE_ROWS).fetchone()
        if (are_alike or self._has_twins) and (hashes or self._has_text_digests):
            raise FairveilError(
                f"{_ALIKE if are_alike else _TWINS}, and the file has been saved again, so they "
                "cannot be told apart: restore the file as it was written."
            )
        if are_alike:
            self.notices.append(f"{_ALIKE}. This old vault cannot show if the file was sorted.")

    def restore_lines(self, lines: Iterator[str]) -> Iterator[str]:
        """Yield a plain text's original. Edits can empty or split a paragraph, so lines count."""
        ahead: deque[str] = deque()

        def peek(count: int) -> list[str]:
            ahead.extend(islice(lines, max(0, count - len(ahead))))
            return list(islice(ahead, count))

        while entry := self._next_entry():
            [value], count = entry["values"], entry["lines"]
            while (original := _original_paragraph(value, "".join(found := peek(count)))) is None:
                if not found:
                    raise self._missing_rows()
                if not found[0].isspace():
                    raise self._refusal(self.rows, _ALTERED)
                yield ahead.popleft()
            for _ in found:
                ahead.popleft()
            yield original
        while peek(1):
            if not ahead[0].isspace():
                raise self._beyond_the_end()
            yield ahead.popleft()

    def _next_entry(self) -> VaultEntry | None:
        if entry := next(self._entries, None):
            self.rows += 1
            self.rows_changed += any(map(is_edited, entry["values"]))
            self._note_columns(entry["values"])
        return entry

    def _note_columns(self, values: Sequence[StoredValue]) -> None:
        if len(self._scanned_columns) < _MOST_COLUMNS:
            self._scanned_columns.update(_POSITION.sub("", value["column"]) for value in values)

    def _match(self, values: Sequence[StoredValue], segments: Sequence[Segment]) -> _Match:
        """Find each of ``values`` among ``segments``, or raise `FairveilError`."""
        texts = [segment.text for segment in segments]
        unclaimed: dict[str, deque[int]] = defaultdict(deque)
        for number, segment in enumerate(segments):
            unclaimed[segment.column].append(number)
        others, is_whole = dict(enumerate(segments)), True
        for value in values:
            # Headings and keys can repeat, and the vault has no values for the blank ones.
            candidates = unclaimed[value["column"]]
            if not candidates:
                if not is_null(value):
                    raise self._missing_value()
                is_whole &= not is_edited(value)
                continue
            while (original := original_of(value, texts[number := candidates.popleft()])) is None:
                if not candidates:
                    raise self._refusal(self.rows, _ALTERED)
            texts[number] = original
            del others[number]
        return _Match(tuple(texts), [*others.values()], is_whole, any(map(is_edited, values)))

    def _refusal(self, number: int, fault: str) -> FairveilError:
        return FairveilError(
            f"{'Paragraph' if self._format == 'text' else 'Row'} {number:,} {fault}: "
            "give the file that was written with this vault, with its text unchanged, "
            "and add --partial if its rows were filtered or moved."
        )

    def _beyond_the_end(self) -> FairveilError:
        return self._refusal(self.rows + 1, f"is beyond the {self.rows:,} in the vault")

    def _missing_rows(self) -> FairveilError:
        known = self.rows + sum(1 for _ in self._entries)
        return self._refusal(self.rows, f"of the {known:,} in the vault is missing")

    def _missing_value(self) -> FairveilError:
        return FairveilError(
            f"Row {self.rows:,} lacks a value that the vault holds: keep every row in its place "
            "and every scanned column under its name, and save their values as strings, never as "
            "nulls (in pandas, read with dtype=str and keep_default_na=False)."
        )


class PartialRestorer(Restorer):
    """Restores any records in any order, by looking each up. It must have one possible original."""

    def __init__(self, scratch: Scratch, entries: Iterable[VaultEntry], format: str | None) -> None:
        super().__init__(scratch, (), format)
        for values in (entry["values"] for entry in entries):
            added = scratch.sql.execute(
                "INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?)",
                (scratch.digest(values), scratch.encrypt(values)),
            )
            if added.rowcount:
                # A null may have lost its segment, so it cannot be looked for.
                marks = {(v["column"], stored_fingerprint(v)) for v in values if not is_null(v)}
                rows = [(scratch.digest(mark), added.lastrowid) for mark in marks or [()]]
                scratch.sql.executemany("INSERT INTO marks VALUES (?, ?)", rows)
                self._note_columns(values)
        scratch.sql.executescript(_INDEX)

    def restore(self, record: Document) -> tuple[Document, Edits]:
        self.rows += 1
        find = self._paragraphs if self._format == "text" else self._matches
        # The vault does not say which values a row lacked, so the fullest fit is the right one.
        fits: dict[int, dict[object, _Match]] = defaultdict(dict)
        for found in find(record.segments):
            unexplained = sum(holds_text(each.text, each.role) for each in found.others)
            fits[unexplained][found.texts, found.is_whole] = found
        if not fits:
            raise FairveilError(
                f"Row {self.rows:,} matches no row of the vault: give only rows that were written "
                "with it, with every scanned column and its text unchanged."
            )
        best, *rivals = fits[min(fits)].values()
        if rivals:
            raise FairveilError(
                f"Row {self.rows:,} fits {len(rivals) + 1:,} different originals, so it cannot be "
                "restored alone: leave it out, or restore the whole file without --partial."
            )
        if not best.is_whole:
            raise self._missing_value()
        self.rows_changed += best.is_changed
        return record, record.edits_to(best.texts)

    def _matches(self, segments: Sequence[Segment]) -> Iterator[_Match]:
        scratch = self._scratch
        marks = {(each.column, mark) for each in segments for mark in fingerprints(each.text)}
        for mark in (*marks, ()):
            for (body,) in scratch.sql.execute(_CANDIDATES, [scratch.digest(mark)]):
                with suppress(FairveilError):
                    found = self._match(values := scratch.decrypt(body), segments)
                    # Mail leaves some text unscanned in a scanned column, such as a sound date.
                    is_mail = self._format in ("eml", "mbox") and values
                    if is_mail or not self._scanned_columns & _columns_with_prose(found.others):
                        yield found

    def _paragraphs(self, segments: Sequence[Segment]) -> Iterator[_Match]:
        """A paragraph is stored with the blank lines before it and its last line end."""
        if not segments:
            yield _Match((), [], is_whole=True, is_changed=False)
        for each, blanks, end in product(segments, range(_MOST_BLANK_LINES + 1), ("\n", "")):
            for found in self._matches([Segment(each.column, "\n" * blanks + each.text + end)]):
                yield found._replace(texts=(found.texts[0].strip("\r\n"),))


def _columns_with_prose(segments: Iterable[Segment]) -> set[str]:
    return {
        _POSITION.sub("", segment.column)
        for segment in segments
        if holds_text(segment.text, segment.role) and not is_number_or_null(segment.text)
    }


def _original_paragraph(value: StoredValue, found: str) -> str | None:
    """Line ends belong to the file: if they were converted, the original follows suit."""
    ends = LINE_END.findall(found)
    last = ends[-1] if ends and found.endswith(ends[-1]) else ""
    # An editor may have added the file's last line end, or dropped it.
    for text, kept in (found, ""), (found + "\n", ""), (found.removesuffix(last), last):
        if (original := original_of(value, text)) is not None:
            written = LINE_END.findall(value["new"]) if "new" in value else value.get("line_ends")
            is_converted = ends and not set(ends) & set(written or "\n")
            return (LINE_END.sub(ends[0], original) if is_converted else original) + kept
    return None


def _undoing(record: Document, texts: Sequence[str], values: Sequence[StoredValue]) -> Edits:
    """Undo each edit by itself where that gives ``texts``, so that words stay in their runs."""
    stored, edits = {value["column"]: value for value in values}, record.edits_to(texts)
    for number, segment in enumerate(record.segments):
        own = stored[segment.column].get("edits", ()) if segment.column in stored else ()
        undoing = [Edit(start, start + len(new), old) for start, new, old in own]
        fits = undoing and undoing[-1].end <= len(segment.text)
        if fits and apply_edits(segment.text, undoing) == texts[number]:
            edits[number] = undoing
    return edits
