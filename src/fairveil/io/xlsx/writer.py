"""Write rows straight into a new zip archive, with no temporary file and no time of day."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, BinaryIO, cast

from openpyxl.utils.cell import get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.xml.constants import SHEET_MAIN_NS

from fairveil.errors import FairveilError
from fairveil.io.xlsx.book import Book
from fairveil.io.xlsx.cells import SheetCell, Style, escape_text, with_text
from fairveil.io.xlsx.fixed_parts import DECLARATION, opening_parts, sheet_part, styles_part
from fairveil.io.xlsx.rows import ColumnRange, SheetRow
from fairveil.io.xlsx.tables import SheetTable
from fairveil.text.document import Document, Edits, notify
from fairveil.text.formulas import becomes_formula

LONGEST_CELL = 32_767
# Past this a sheet needs Zip64, which has to be chosen before its size is known.
LARGEST_SHEET = 2_000_000_000
_EMPTY = SheetCell("text", "", "", Style())
_TYPES = {"number": "n", "boolean": "b", "error": "e"}


@dataclass(slots=True)
class SheetRecord(Document):
    """A row of the sheet at ``index``. Its fields lie in the columns ``positions``."""

    index: int
    row: SheetRow
    positions: list[int]

    def size(self) -> int:
        return sum(len(cell.text) + 1 for cell in self.row.cells.values())


class WorkbookWriter:
    """Writes each sheet as its rows come, and the styles that they used at the end."""

    def __init__(
        self, book: Book, tables: Sequence[SheetTable], stream: BinaryIO, notices: list[str]
    ):
        self._book, self._tables, self._notices = book, tables, notices
        self._output = _Output(stream)
        self._zip = zipfile.ZipFile(cast(IO[bytes], self._output), "w")
        self._styles = {(Style(), False): 0}
        self._index = -1
        self._sheet: IO[bytes] | None = None
        self._header: SheetRow | None = None
        self._size = 0
        for name, xml in opening_parts(book.sheets, is_1904=book.epoch == MAC_EPOCH):
            self._zip.writestr(_member(name), DECLARATION + xml)

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, SheetRecord)
        self._advance_to(document.index)
        if self._header and self._header.number < document.row.number:
            self._write_header()
        cells = dict(document.row.cells)
        for position, text in zip(document.positions, document.texts(edits), strict=True):
            if text or position in cells:
                cells[position] = with_text(cells.get(position, _EMPTY), text, self._book.epoch)
        self._write_row(replace(document.row, cells=cells))

    def close(self, *, complete: bool) -> None:
        if complete:
            self._advance_to(len(self._tables))
            name, xml = styles_part(list(self._styles))
            self._zip.writestr(_member(name), DECLARATION + xml)
            self._zip.close()
            return
        # Without its directory, half a workbook cannot be taken for a whole one.
        self._output.is_abandoned = True
        with suppress(RuntimeError):
            if self._sheet:
                self._sheet.close()
            self._zip.close()

    def _advance_to(self, index: int) -> None:
        while self._index < index:
            if self._sheet:
                self._write_header()
                self._put("</sheetData></worksheet>")
                self._sheet.close()
            self._index, self._sheet, self._size = self._index + 1, None, 0
            if self._index < len(self._tables):
                self._sheet = self._zip.open(_member(sheet_part(self._index)), "w")
                self._header = self._tables[self._index].header
                columns = _columns_xml(self._tables[self._index].ranges)
                self._put(f'{DECLARATION}<worksheet xmlns="{SHEET_MAIN_NS}">{columns}<sheetData>')

    def _write_header(self) -> None:
        if self._header:
            self._write_row(self._header)
        self._header = None

    def _write_row(self, row: SheetRow) -> None:
        cells = "".join(
            self._cell_xml(cell, f"{get_column_letter(position)}{row.number}")
            for position, cell in sorted(row.cells.items())
        )
        hidden = ' hidden="1"' * row.is_hidden
        self._put(f'<row r="{row.number}"{hidden}>{cells}</row>')

    def _cell_xml(self, cell: SheetCell, reference: str) -> str:
        # A string is never run. The mark keeps it a string when someone edits the cell.
        is_guarded = cell.kind == "text" and becomes_formula("", cell.text)
        style = self._styles.setdefault((cell.style, is_guarded), len(self._styles))
        opening = f'<c r="{reference}" s="{style}"'
        if cell.kind != "text":
            return f'{opening} t="{_TYPES[cell.kind]}"><v>{cell.value}</v></c>'
        if len(cell.text) > LONGEST_CELL:
            notify(
                self._notices,
                f"Some cells hold more than the {LONGEST_CELL:,} characters that Excel opens: "
                "shorten them with another program.",
            )
        text = f'<t xml:space="preserve">{escape_text(cell.text)}</t>'
        return f'{opening} t="inlineStr"><is>{text}</is></c>'

    def _put(self, xml: str) -> None:
        assert self._sheet is not None
        self._size += self._sheet.write(xml.encode())
        if self._size > LARGEST_SHEET:
            raise FairveilError(
                f"Sheet {self._index + 1} would pass the limit of {LARGEST_SHEET:,} bytes: "
                "split it, or save it as CSV."
            )


class _Output:
    """Hides whether the stream can seek, so that a file and a pipe get the same bytes."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.is_abandoned = False

    def write(self, data: bytes) -> int:
        return len(data) if self.is_abandoned else self._stream.write(data)

    def flush(self) -> None:
        """Whoever opened the stream flushes it."""


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.compress_type, member.create_system = zipfile.ZIP_DEFLATED, 0
    return member


def _columns_xml(ranges: Sequence[ColumnRange]) -> str:
    entries = "".join(
        f'<col min="{each.first}" max="{each.last}"'
        + (f' width="{each.width}" customWidth="1"' if each.width is not None else "")
        + ' hidden="1"' * each.is_hidden
        + "/>"
        for each in ranges
    )
    return f"<cols>{entries}</cols>" if entries else ""
