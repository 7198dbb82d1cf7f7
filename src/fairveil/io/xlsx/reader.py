"""Read a workbook sheet by sheet. A record is a row."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from fairveil.io.columns.selection import Columns
from fairveil.io.storage.inputs import Input
from fairveil.io.xlsx.archive import Archive
from fairveil.io.xlsx.book import Book
from fairveil.io.xlsx.rows import read_rows
from fairveil.io.xlsx.tables import SheetTable
from fairveil.io.xlsx.writer import SheetRecord, WorkbookWriter
from fairveil.limits import check_record_size, check_unpacked_size
from fairveil.text.document import Document, Layout, Reader, Writer

_LITERAL = re.compile(r'"([^"]*)"|((?:\\.)+)|\[\$([^]-]*)')


class WorkbookReader(Reader):
    """Reads every worksheet, hidden ones too, each under its own header."""

    formats = frozenset(["xlsx"])

    def __init__(self, source: Input, columns: Columns) -> None:
        self._book = book = Book(Archive(source))
        self._notices = columns.notices
        self._tables = [SheetTable(book, index, columns) for index in range(len(book.sheets))]
        self._sizes = [book.archive.parts[sheet.part].file_size for sheet in book.sheets]
        self._bytes_read = 0
        if any(table.header for table in self._tables):
            columns.check()
        columns.check("No header was found, so columns are numbered from 1 and there is")
        for sheet in book.sheets:
            columns.note_label("sheet names", sheet.name)
        for style in dict.fromkeys(book.styles):
            words = " ".join(map("".join, _LITERAL.findall(style.code))).replace("\\", "")
            if re.search(r"\w", words):
                columns.note_label("number formats", words.strip())

    def layout(self) -> Layout:
        return {
            "header_rows": [table.header_row for table in self._tables],
            "used_columns": [table.used for table in self._tables],
        }

    def documents(self) -> Iterator[Document]:
        archive, characters = self._book.archive, 0
        for index, table in enumerate(self._tables):
            before = sum(self._sizes[:index])
            for row in read_rows(self._book, table.sheet, self._book.dropped, []):
                self._bytes_read = before + archive.position
                if row.number == table.header_row:
                    continue
                found = table.segments(row)
                record = SheetRecord(list(found.values()), index, row, list(found))
                record.group = table.group(row)
                # Cells that share one long string unpack to far more than the archive shows.
                characters += (size := record.size())
                check_record_size(
                    size, f"Row {row.number:,} of sheet {index + 1} of {archive.name}"
                )
                check_unpacked_size(characters, archive.stored, archive.name)
                yield record
        self._bytes_read = sum(self._sizes)
        dropped = "; ".join(f"{kind}: {n:,}" for kind, n in sorted((+self._book.dropped).items()))
        self._notices.append(
            "The workbook was rebuilt from its cells' values, without fonts, colours or borders"
            + (f". Also dropped ({dropped})." if dropped else ".")
        )

    def progress(self) -> float | None:
        return self._bytes_read / max(1, sum(self._sizes))

    def writer(self, stream: BinaryIO) -> Writer:
        return WorkbookWriter(self._book, self._tables, stream, self._notices)
