"""Write rows straight into a new workbook, with no temporary file and no time of day."""

import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import IO, Any, BinaryIO
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils.cell import get_column_letter
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import SHEET_MAIN_NS

from fairveil.errors import FairveilError
from fairveil.io.archive import ArchiveWriter
from fairveil.io.xlsx.book import Book, SheetRow
from fairveil.io.xlsx.cells import SheetCell, Style, escape_controls, escape_text, with_text
from fairveil.text.document import Document, Edits, notify
from fairveil.text.formulas import becomes_formula

LONGEST_CELL = 32_767
# Past this a sheet needs Zip64, which has to be chosen before its size is known.
LARGEST_SHEET = 2_000_000_000
_UNFIT_IN_TITLE = str.maketrans("\\*?:/[]", "_______")
_EMPTY = SheetCell("text", "", "", Style())


class WorkbookWriter:
    """Writes each sheet as its rows come, and then the other parts of an empty workbook."""

    def __init__(
        self, book: Book, headers: Sequence[SheetRow | None], stream: BinaryIO, notices: list[str]
    ):
        self._book, self._headers, self._notices = book, list(headers), notices
        self._archive = ArchiveWriter(stream)
        self._empty = Workbook()
        self._empty.remove(self._empty.worksheets[0])
        self._empty.epoch = book.epoch
        self._empty.properties.created = self._empty.properties.modified = datetime(1980, 1, 1)
        for sheet in book.sheets:
            title = escape_controls(sheet.name).translate(_UNFIT_IN_TITLE)
            self._empty.create_sheet(title).sheet_state = sheet.state
        self._styles: dict[tuple[Style, bool], int] = {}
        self._index, self._size = -1, 0
        self._sheet: IO[bytes] | None = None

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, SheetRow)
        self._advance_to(document.index)
        self._write_header(before=document.number)
        cells = dict(document.cells)
        for position, text in zip(document.positions, document.texts(edits), strict=True):
            if text or position in cells:
                cells[position] = with_text(cells.get(position, _EMPTY), text, self._book.epoch)
        self._write_row(replace(document, cells=cells))

    def close(self, *, complete: bool) -> None:
        if complete:
            self._advance_to(len(self._headers))
            parts = ZipFile(io.BytesIO(), "w")
            ExcelWriter(self._empty, parts).write_data()
            for name in parts.namelist():
                if not name.startswith("xl/worksheets/"):
                    self._archive.begin(name).write(parts.read(name))
        self._archive.close(complete=complete)

    def _advance_to(self, index: int) -> None:
        while self._index < index:
            if self._sheet:
                self._write_header(before=float("inf"))
                self._put("</sheetData></worksheet>")
            self._index, self._size = self._index + 1, 0
            for sheet in self._book.sheets[self._index : self._index + 1]:
                self._sheet = self._archive.begin(f"xl/worksheets/sheet{self._index + 1}.xml")
                widths = f"<cols>{''.join(sheet.widths.values())}</cols>" * bool(sheet.widths)
                self._put(f'<worksheet xmlns="{SHEET_MAIN_NS}">{widths}<sheetData>')

    def _write_header(self, before: float) -> None:
        if (header := self._headers[self._index]) and header.number < before:
            self._write_row(header)
            self._headers[self._index] = None

    def _write_row(self, row: SheetRow) -> None:
        cells = "".join(
            self._cell_xml(cell, f"{get_column_letter(position)}{row.number}")
            for position, cell in sorted(row.cells.items())
        )
        hidden = ' hidden="1"' * row.is_hidden
        self._put(f'<row r="{row.number}"{hidden}>{cells}</row>')

    def _cell_xml(self, cell: SheetCell, reference: str) -> str:
        # A string is never run. The mark keeps it a string when someone edits the cell.
        key = cell.style, cell.kind == "text" and becomes_formula("", cell.text)
        if key not in self._styles:
            self._styles[key] = self._new_style(*key)
        opening = f'<c r="{reference}" s="{self._styles[key]}"'
        if cell.kind != "text":
            return f'{opening} t="{cell.kind}"><v>{cell.value}</v></c>'
        if len(cell.text) > LONGEST_CELL:
            notify(
                self._notices,
                f"Some cells hold more than the {LONGEST_CELL:,} characters that Excel opens: "
                "shorten them with another program.",
            )
        text = f'<t xml:space="preserve">{escape_text(cell.text)}</t>'
        return f'{opening} t="inlineStr"><is>{text}</is></c>'

    def _new_style(self, style: Style, is_guarded: bool) -> int:
        cell: Any = WriteOnlyCell(self._empty.worksheets[0])
        cell.quotePrefix, cell.number_format = is_guarded, escape_controls(style.code)
        if isinstance(style.number_format, int):
            cell._style.numFmtId = style.number_format
        if style.was_typed:
            cell.alignment = Alignment(horizontal="right", shrinkToFit=True)
        return int(cell.style_id)

    def _put(self, xml: str) -> None:
        assert self._sheet is not None
        self._size += self._sheet.write(xml.encode())
        if self._size > LARGEST_SHEET:
            raise FairveilError(
                f"Sheet {self._index + 1} would pass the limit of {LARGEST_SHEET:,} bytes: "
                "split it, or save it as CSV."
            )
