"""A sheet as a table: its header, found as in CSV, and its columns."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from fairveil.io.columns.rows import RowLabels
from fairveil.io.columns.selection import Choice, Columns
from fairveil.io.csv.dialect import SAMPLE_LINES
from fairveil.io.csv.header import find_header, is_doubtful
from fairveil.io.csv.rows import Row
from fairveil.io.xlsx.book import Book, Sheet
from fairveil.io.xlsx.rows import ColumnRange, SheetRow, read_rows
from fairveil.text.document import Segment, notify

_WIDEST_SAMPLE = 1000


class SheetTable:
    """The sheet at ``index``. Columns without a heading are called "1", "2" and so on."""

    def __init__(self, book: Book, index: int, columns: Columns) -> None:
        self.sheet: Sheet = book.sheets[index]
        self.ranges: list[ColumnRange] = []
        self._columns = columns
        sample = list(islice(read_rows(book, self.sheet, Counter(), self.ranges), SAMPLE_LINES))
        rows = _as_csv(sample)
        self.is_empty = not rows
        known = columns.layout.get("header_rows", ())
        if index < len(known):
            line = known[index]
        else:
            found = rows and find_header(rows, len(rows[0].cells), columns.selection.mentioned)
            line = found.line if found else 0
        self.header = next((row for row in sample if row.number == line), None)
        self.header_row = self.header.number if self.header else 0
        cells = self.header.cells if self.header else {}
        self.headings = {at: cell.text.strip() for at, cell in cells.items() if cell.text.strip()}
        for heading in self.headings.values():
            columns.note_label("column headings", heading)
        earlier = columns.layout.get("used_columns", ())
        used = {at for row in sample for at in row.cells}
        self.used = sorted(used.union(*earlier[index : index + 1]))
        names = [self.column(at) for at in self.used]
        self._labels, self._form = RowLabels(names if self.header else ()), RowLabels(())
        self._group = [at for at in self.used if columns.is_group((self.column(at),))]
        is_skipped = [columns.choose((name,)) is False for name in names]
        if rows:
            self._report(f"sheet {index + 1}", rows, is_skipped=all(is_skipped))

    def column(self, position: int) -> str:
        """Return the name of the column at ``position``."""
        return self.headings.get(position) or str(position)

    def segments(self, row: SheetRow) -> dict[int, Segment]:
        """Return the fields of ``row`` by the numbers of their columns."""
        is_title = row.number < self.header_row
        positions = list(row.cells)
        if self._columns.selection.every_value:
            # A spreadsheet that saves the file again leaves out the cells that were emptied.
            positions = sorted({*positions, *self.used})
        cells: list[tuple[str, str, Choice]] = []
        for position in positions:
            cell = row.cells.get(position)
            column = "title" if is_title else self.column(position)
            choice = None if is_title else self._columns.choose((column,))
            is_value = cell is None or cell.kind in ("text", "number")
            cells.append((column, cell.text if cell else "", choice if is_value else False))
        labels = self._form if is_title else self._labels
        return {positions[at]: field for at, field in labels.segments(self._columns, cells)}

    def group(self, row: SheetRow) -> str | None:
        """Return `Document.group` for ``row``."""
        positions = self._group if row.number > self.header_row else ()
        return self._columns.group_of(row.cells[at].text for at in positions if at in row.cells)

    def _report(self, sheet: str, rows: Sequence[Row], *, is_skipped: bool) -> None:
        notices = self._columns.notices
        if self._columns.selection.columns and is_skipped:
            notify(notices, f"No selected column is on {sheet}, so its rows were not scanned.")
        header = next((row for row in rows if row.line == self.header_row), None)
        if header is None:
            notify(notices, f"No header was found on {sheet}, so its first row was scanned too.")
            return
        if header is not rows[0]:
            notify(notices, "The rows above the header were scanned as rows of their own.")
        if is_doubtful(header):
            notify(
                notices,
                f"Row {header.line} of {sheet} was taken as the header, which is not rewritten: "
                "check that it holds no names.",
            )


def _as_csv(sample: list[SheetRow]) -> list[Row]:
    """Return the rows that hold something, without the empty columns around a table."""
    used = {at for row in sample for at, cell in row.cells.items() if cell.text.strip()}
    positions = sorted(used)[:_WIDEST_SAMPLE]
    rows = []
    for row in sample:
        values = [row.cells[at].text if at in row.cells else "" for at in positions]
        rows.append(Row(row.number, values[0] if values else "", values, values))
    return [row for row in rows if not row.is_blank()]
