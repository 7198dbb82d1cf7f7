"""A sheet as a table: its header, found as in CSV, and its columns."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from fairveil.columns.selection import Choice, Columns
from fairveil.formats.csv.dialect import SAMPLE_LINES
from fairveil.formats.csv.header import find_header, is_doubtful
from fairveil.formats.csv.rows import Row
from fairveil.formats.xlsx.book import Book, Sheet
from fairveil.formats.xlsx.rows import ColumnRange, SheetRow, read_rows
from fairveil.records import Field, notify

_WIDEST_SAMPLE = 1000


class SheetTable:
    """The sheet at ``index``. Columns without a heading are called "1", "2" and so on."""

    def __init__(self, book: Book, index: int, columns: Columns) -> None:
        self.sheet: Sheet = book.sheets[index]
        self.ranges: list[ColumnRange] = []
        self._columns = columns
        sample = list(islice(read_rows(book, self.sheet, Counter(), self.ranges), SAMPLE_LINES))
        rows = as_csv(sample)
        known = columns.layout.get("header_rows", ())
        if index < len(known):
            line = known[index]
        else:
            found = (
                find_header(rows, len(rows[0].cells), columns.selection.mentioned) if rows else None
            )
            line = found.line if found else 0
        self.header = next((row for row in sample if row.number == line), None)
        self.header_row = self.header.number if self.header else 0
        headings = (
            {at: c.text.strip() for at, c in self.header.cells.items()} if self.header else {}
        )
        self._headings = {at: heading for at, heading in headings.items() if heading}
        for heading in headings.values():
            columns.note_label("column headings", heading)
        earlier = columns.layout.get("used_columns", ())
        used = {at for row in sample for at in row.cells}
        self.used = sorted(used.union(*earlier[index : index + 1]))
        choices = [self._column(at)[1] for at in self.used]

        sheet, notices = f"sheet {index + 1}", columns.notices
        if not rows:
            return
        if columns.selection.columns and all(choice is False for choice in choices):
            notify(notices, f"No selected column is on {sheet}, so its rows were not scanned.")
        header = next((row for row in rows if row.line == line), None)
        if header is None:
            notify(notices, f"No header was found on {sheet}, so its first row was scanned too.")
            return
        if header is not rows[0]:
            notify(notices, "The rows above the header were scanned as rows of their own.")
        if is_doubtful(header):
            notify(
                notices,
                f"Row {line} of {sheet} was taken as the header, which is not rewritten: "
                "check that it holds no names.",
            )

    def fields(self, row: SheetRow) -> Iterator[tuple[int, Field]]:
        """Yield each field of ``row`` with the number of its column."""
        is_title = row.number < self.header_row
        positions = list(row.cells)
        if self._columns.selection.every_value:
            # A spreadsheet that saves the file again leaves out the cells that were emptied.
            positions = sorted({*positions, *self.used})
        for position in positions:
            cell = row.cells.get(position)
            column, role = ("title", None) if is_title else self._column(position)
            text = cell.text if cell else ""
            is_value = cell is None or cell.kind in ("text", "number")
            if role is not False and is_value and self._columns.is_wanted(text, role, column):
                yield position, Field(column, text, role)

    def _column(self, position: int) -> tuple[str, Choice]:
        heading = self._headings.get(position) or str(position)
        return heading, self._columns.choose((heading,))


def as_csv(sample: list[SheetRow]) -> list[Row]:
    """Return the rows that hold something, without the empty columns around a table."""
    used = {at for row in sample for at, cell in row.cells.items() if cell.text.strip()}
    positions = sorted(used)[:_WIDEST_SAMPLE]
    rows = []
    for row in sample:
        values = [row.cells[at].text if at in row.cells else "" for at in positions]
        rows.append(Row(row.number, values[0] if values else "", values, values))
    return [row for row in rows if not row.is_blank()]
