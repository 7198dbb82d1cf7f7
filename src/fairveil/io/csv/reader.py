"""CSV and TSV."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain

from fairveil.errors import FairveilError
from fairveil.io.columns.rows import Cell, RowLabels
from fairveil.io.columns.selection import Columns
from fairveil.io.csv.dialect import (
    SAMPLE_LINES,
    first_lines,
    guess_table,
    is_hint,
    recall_table,
    sample_rows,
    sniff_dialect,
)
from fairveil.io.csv.header import below_comments, find_header, is_doubtful
from fairveil.io.csv.rows import Row, RowReader
from fairveil.io.reader import TextReader, TextRecord
from fairveil.io.storage.decoding import split_lines
from fairveil.io.storage.inputs import Input
from fairveil.text.document import Document, Segment, notify
from fairveil.text.formulas import GUARD, becomes_formula, count_formulas

_FOOTER = re.compile(r"[0-9:]")
_RAGGED = "Some rows have too few or too many cells, so all of their cells were scanned."


def table_format(sample: str, mentioned: Sequence[str]) -> str | None:
    """Return "csv" or "tsv" if ``sample`` is plainly a table, rather than prose with commas."""
    lines = split_lines(sample)[:SAMPLE_LINES]
    dialect = sniff_dialect(lines, ",")
    rows: Sequence[Row] = sample_rows(lines, dialect)
    if rows and is_hint(rows[0]):
        return "tsv" if dialect.separator == "\t" else "csv"
    rows = below_comments(rows, dialect.width)
    header = find_header(rows, dialect.width, mentioned)
    if dialect.width < 2 or sum(len(row.cells) == dialect.width for row in rows) < len(rows) / 2:
        return None
    if header is None or len(header.cells) < 2:
        has_tabs = all(len(row.cells) == dialect.width and row.cells[0] for row in rows[:-1])
        return "tsv" if dialect.separator == "\t" and len(rows) > 1 and has_tabs else None
    # "Name, Ann Lee" could open a letter, and as a header it would go unscanned.
    is_named = any(value.strip() in mentioned for value in header.values)
    may_be_prose = (
        is_doubtful(header)
        and (
            not header.values[-1]
            or any(cell.startswith(" ") for row in rows for cell in row.cells[1:])
            # The sample may end in the middle of its last row.
            or any(len(row.cells) != len(header.cells) for row in rows[1:-1])
        )
    )
    if is_named or (len(rows) > 1 and not may_be_prose):
        return "tsv" if dialect.separator == "\t" else "csv"
    return None


@dataclass(slots=True)
class RowRecord(TextRecord):
    """``positions`` tells for each field which cell of ``row`` it is."""

    row: Row
    positions: list[int]
    reader: "CsvReader"

    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        starts = [0, *accumulate(len(cell) + 1 for cell in self.row.cells)]
        for number, text in changes.items():
            position = self.positions[number]
            yield starts[position], starts[position + 1] - 1, self._spell(text, position)

    def _spell(self, text: str, position: int) -> str:
        cell, old = self.row.cells[position], self.row.values[position]
        if self.reader.has_formula_guard and becomes_formula(old, text):
            text = GUARD + text
        quoted = '"' + text.replace('"', '""') + '"'
        if cell != old:
            return cell[: cell.index('"')] + quoted + cell[cell.rindex('"') + 1 :]
        # Readers skip a blank line, and the row would be lost.
        if len(self.row.cells) == 1 and not text.strip():
            return quoted
        separator = self.reader.table.dialect.separator
        if separator in old and _can_stay_unquoted(old, text, separator):
            return text
        breaks = separator + "\r\n"
        if self.row.has_literal_quotes and separator not in old:
            return text.translate(dict.fromkeys(map(ord, breaks), " "))
        needs_quotes = text.startswith('"') or any(mark in text for mark in breaks)
        return quoted if needs_quotes else text


class CsvReader(TextReader):
    """Reads rows. Without a header, the columns are called "1", "2" and so on."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        # A restored cell must be as it was.
        self.has_formula_guard = not columns.selection.every_value
        lines = self.text.lines()
        sample = first_lines(lines)
        self._lines = chain(sample, lines)
        if "separator" in columns.layout:
            self.table = recall_table(sample, columns.layout)
        else:
            usual = "\t" if format == "tsv" else ","
            self.table = guess_table(sample, usual, columns.selection.mentioned, columns.notices)
        self._dialect, header = self.table.dialect, self.table.header
        self.layout |= self.table.layout()
        self.formats.add(self.layout["format"])
        self._header_line = header.line if header else 0
        self._headings = list(map(columns.names.read, self.table.columns()))
        self._choices = [columns.choose((heading,)) for heading in self._headings]
        self._labels, self._form = RowLabels(self._headings if header else ()), RowLabels(())
        self._group = [at for at, name in enumerate(self._headings) if columns.is_group((name,))]
        if header:
            columns.check()
        elif self._headings:
            columns.check("No header was found, so columns are numbered from 1 and there is")

    def records(self) -> Iterator[Document]:
        passed: list[str] = []
        for row in RowReader(self._lines, self._dialect, self.text.name):
            if row.is_blank_line() or self.table.is_header(row) or is_hint(row):
                passed.append(row.raw)
                continue
            if len(self._headings) == 1 and 0 < self._header_line < row.line:
                row = _as_one_cell(row, self._dialect.separator)
            is_title = row.line < self._header_line
            labels = self._form if is_title else self._labels
            segments = dict(labels.segments(self.columns, list(self._cells(row))))
            record = self._record(row, segments, "".join(passed))
            if self._group and not is_title:
                values = (row.values[at] for at in self._group if at < len(row.values))
                record.group = self.columns.group_of(values)
            yield record
            passed.clear()
        self.tail = "".join(passed)

    def renamed(self, between: str) -> str:
        names, pieces = self.names, []
        if not (between and names.has_changes()):
            return between
        for row in RowReader(split_lines(between), self._dialect, ""):
            cells = [each.strip().lstrip("\ufeff").strip('"') for each in row.values]
            header = self._record(row, {at: Segment("", old) for at, old in enumerate(row.values)})
            new = map(str.replace, row.values, cells, map(names.written, cells))
            pieces.append(header.spelled(header.edits_to(new), self.encoding))
        return "".join(pieces)

    def _record(self, row: Row, segments: dict[int, Segment], lead: str = "") -> RowRecord:
        return RowRecord([*segments.values()], lead, row.raw, row, [*segments], self)

    def _cells(self, row: Row) -> Iterator[Cell]:
        values, width = row.values, len(self._headings)
        if row.line < self._header_line:
            return (("title", value, None) for value in values)
        if len(values) == width:
            return zip(self._headings, values, self._choices, strict=True)
        is_padded = len(values) > width and not "".join(values[width:]).strip()
        # A cell past the last column may have been emptied, unless a header ruled such cells out.
        may_be_emptied = self.columns.selection.every_value and (
            not self._header_line or _is_comment(row)
        )
        if is_padded and not may_be_emptied:
            return zip(self._headings, values, self._choices, strict=False)
        if len(values) > width and self._header_line and not _is_comment(row):
            raise FairveilError(
                f"The row on line {row.line:,} of {self.text.name} has {len(values)} cells, but "
                f"the header has {width}: quote the cells that hold the separator."
            )
        if False in self._choices and not row.is_blank():
            notify(self.notices, _RAGGED)
        columns = [*self._headings, *map(str, range(width + 1, len(values) + 1))]
        # The words of a comment or of "Total: 12" are no names, whatever heading is above them.
        is_remark = _is_comment(row) or (len(values) == 1 and _FOOTER.search(values[0]))
        return (
            (column, value, None if is_remark else self.columns.choose((column,)) or None)
            for value, column in zip(values, columns, strict=False)
        )


def _is_comment(row: Row) -> bool:
    """Tell "# Checked by Ann" from an order number such as "#12" in a row that is broken."""
    return row.may_be_comment() and not row.raw[1:2].isdigit()


def _as_one_cell(row: Row, separator: str) -> Row:
    """With one column there is nothing to separate, so people leave "Hi, Ann" unquoted."""
    if not "".join(row.values[1:]).strip():
        return row
    cells = [separator.join(row.cells)]
    return replace(row, cells=cells, values=cells)


def _can_stay_unquoted(old: str, text: str, separator: str) -> bool:
    """Judge "Hi, Ann" under a single heading, which a spreadsheet splits into two cells."""
    cells = text.split(separator)
    has_new_formula = count_formulas(cells) > count_formulas(old.split(separator))
    is_one_line = "\n" not in text and "\r" not in text
    return is_one_line and bool("".join(cells[1:]).strip()) and not has_new_formula
