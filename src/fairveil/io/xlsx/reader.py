"""Read each sheet of a workbook as a table, whose header is found as in CSV. A record is a row."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO

from fairveil.io.archive import Archive, ArchiveWriter
from fairveil.io.columns.labels import announces_number
from fairveil.io.columns.rows import Cell, RowLabels
from fairveil.io.columns.selection import Columns
from fairveil.io.csv.dialect import SAMPLE_LINES
from fairveil.io.csv.header import filled_rows, find_header
from fairveil.io.csv.rows import Row
from fairveil.io.reader import Reader, Write
from fairveil.io.storage.inputs import Input
from fairveil.io.xlsx.book import LOST, Book, SheetRow
from fairveil.io.xlsx.writer import WorkbookWriter
from fairveil.limits import check_record_size, check_unpacked_size
from fairveil.text.document import Document, Segment, notify

_WIDEST_SAMPLE = 1000


class WorkbookReader(Reader):
    """Reads every worksheet, hidden ones too, each under its own header."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self._book = book = Book(Archive(opened, "an .xlsx workbook"))
        dropped = book.dropped.copy()
        self._tables = [SheetTable(book, index, columns) for index in range(len(book.sheets))]
        # The rows that were sampled will be read, and counted, again.
        book.dropped = dropped
        self._sizes = [book.archive.parts[sheet.part].file_size for sheet in book.sheets]
        self._bytes_read = 0
        if any(table.header for table in self._tables):
            columns.check()
        columns.check("No header was found, so columns are numbered from 1 and there is")
        self.layout["header_rows"] = [table.header_row for table in self._tables]
        self.layout["used_columns"] = [table.used for table in self._tables]

    def records(self) -> Iterator[Document]:
        archive, characters = self._book.archive, 0
        for index, table in enumerate(self._tables):
            before = sum(self._sizes[:index])
            for row in self._book.rows(table.sheet):
                self._bytes_read = before + archive.position
                if row.number != table.header_row:
                    record = table.record(row)
                    # Cells that share one long string unpack to far more than the archive shows.
                    characters += (size := record.size())
                    where = f"Row {row.number:,} of sheet {index + 1} of {archive.name}"
                    check_record_size(size, where)
                    check_unpacked_size(characters, archive.stored, archive.name)
                    yield record
        self._bytes_read = sum(self._sizes)
        dropped = "; ".join(f"{kind}: {n:,}" for kind, n in sorted((+self._book.dropped).items()))
        self.notices.append(
            "The workbook was rebuilt from its cells, without fonts, colours or borders"
            + (f". Also dropped ({dropped})." if dropped else ".")
        )

    def progress(self) -> float | None:
        return self._bytes_read / max(1, sum(self._sizes))

    @contextmanager
    def writing(self, stream: IO[bytes]) -> Iterator[Write]:
        headers = [table.header for table in self._tables]
        with ArchiveWriter(stream) as archive:
            writer = WorkbookWriter(self._book, headers, archive, self.names)
            yield writer.write
            writer.finish()


class SheetTable:
    """The sheet at ``index``. Columns without a heading are called "1", "2" and so on."""

    def __init__(self, book: Book, index: int, columns: Columns) -> None:
        self.sheet, self._index, self._columns = book.sheets[index], index, columns
        self._book = book
        sample = list(islice(book.rows(self.sheet), SAMPLE_LINES))
        rows = _as_csv(sample)
        self.is_empty = not rows
        found = rows and find_header(rows, len(rows[0].cells), columns.selection.mentioned)
        known = columns.layout.get("header_rows", ())
        line = known[index] if index < len(known) else found.line if found else 0
        self.header = next((row for row in sample if row.number == line), None)
        self.header_row = self.header.number if self.header else 0
        cells = self.header.cells if self.header else {}
        texts = {at: cell.text.strip() for at, cell in cells.items()}
        self.headings = {at: columns.names.read(text) for at, text in texts.items() if text}
        earlier = columns.layout.get("used_columns", ())[index : index + 1]
        self.used = sorted({at for row in sample for at in row.cells}.union(*earlier))
        names = list(map(self.column, self.used))
        self._labels, self._form = RowLabels(names if self.header else ()), RowLabels(())
        self._group = [at for at in self.used if columns.is_group((self.column(at),))]
        is_skipped = [columns.choose((name,)) is False for name in names]
        if rows:
            self._report(f"sheet {index + 1}", rows, is_skipped=all(is_skipped))

    def record(self, row: SheetRow) -> SheetRow:
        is_title, columns = row.number < self.header_row, self._columns
        # A spreadsheet that saves the file again leaves out the cells that were emptied.
        positions = sorted({*row.cells, *(self.used if columns.selection.every_value else ())})
        cells: list[Cell] = []
        for position in positions:
            cell = row.cells.get(position)
            column = "title" if is_title else self.column(position)
            choice = None if is_title else columns.choose((column,))
            is_value = cell is None or cell.kind in ("text", "n") or columns.selection.has_booleans
            cells.append((column, cell.text if cell else "", choice if is_value else False))
        found = dict((self._form if is_title else self._labels).segments(columns, cells))
        keys = (row.cells[at].text for at in self._group if at in row.cells and not is_title)
        row.segments, row.group = list(found.values()), columns.group_of(keys)
        row.index, row.positions = self._index, [positions[at] for at in found]
        for position, (column, _, _) in zip(positions, cells, strict=True):
            cell = row.cells.get(position)
            formula = cell.formula if cell and cell.kind == "f" else None
            if not formula or columns.choose((column,)) is False:
                continue
            # Under "dob", DATE(1984,3,12) is a value and no calculation.
            if formula.is_constant() and announces_number((column,)):
                self._book.dropped[LOST] += 1
                del row.cells[position]
            else:
                row.segments += [Segment(column, text) for text in formula.literals()]
                row.positions += [position] * len(formula.literals())
        return row

    def column(self, position: int) -> str:
        return self.headings.get(position) or str(position)

    def _report(self, sheet: str, rows: Sequence[Row], *, is_skipped: bool) -> None:
        notices = self._columns.notices
        if self._columns.selection.columns and is_skipped:
            notify(notices, f"No selected column is on {sheet}, so its rows were not scanned.")
        header = next((row for row in rows if row.line == self.header_row), None)
        if header is None:
            notify(notices, f"No header was found on {sheet}, so its first row was scanned too.")
        elif header is not rows[0]:
            notify(notices, "The rows above the header were scanned as rows of their own.")


def _as_csv(sample: list[SheetRow]) -> list[Row]:
    """Return the rows that hold something, without the empty columns around a table."""
    used = {at for row in sample for at, cell in row.cells.items() if cell.text.strip()}
    positions = sorted(used)[:_WIDEST_SAMPLE]
    return filled_rows(
        (row.number, [row.cells[at].text if at in row.cells else "" for at in positions])
        for row in sample
    )
