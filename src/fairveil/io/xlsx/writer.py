"""Write rows straight into a new workbook, with no temporary file and no time of day."""

import io
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils.cell import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import SHEET_MAIN_NS

from fairveil.errors import FairveilError
from fairveil.io.archive import ArchiveWriter
from fairveil.io.columns.names import NameTable
from fairveil.io.xlsx.book import Book, Sheet, SheetRow
from fairveil.io.xlsx.cells import (
    LITERAL,
    SheetCell,
    Style,
    escape_controls,
    escape_text,
    with_text,
)
from fairveil.text.document import Edits
from fairveil.text.formulas import becomes_formula

_LONGEST_TITLE = 31
# Past this a sheet needs Zip64, which has to be chosen before its size is known.
LARGEST_SHEET = 2_000_000_000
_UNFIT_IN_TITLE = str.maketrans("\\*?:/[]", "_______")
_EMPTY = SheetCell("text", "", "", Style())


class WorkbookWriter:
    """Writes each sheet as its rows come, and then the other parts of an empty workbook."""

    def __init__(
        self, book: Book, headers: list[SheetRow | None], archive: ArchiveWriter, names: NameTable
    ):
        self._book, self._headers, self._archive, self._names = book, headers, archive, names
        self._empty = Workbook()
        self._empty.remove(self._empty.worksheets[0])
        self._empty.epoch = book.epoch
        self._empty.properties.created = self._empty.properties.modified = datetime(1980, 1, 1)
        self._titles = {sheet.name.lower(): self._add_sheet(sheet) for sheet in book.sheets}
        self._ranges = {
            name.lower(): names.written(name, lambda new: re.sub(r"[^\w.]", "_", new))
            for name, _, _ in book.ranges
        }
        for name, sheet, formula in book.ranges:
            scope: Any = self._empty[self._titles[sheet.name.lower()]] if sheet else self._empty
            cells = formula.spelled(self._titles, {}, iter(()))
            scope.defined_names.add(DefinedName(self._ranges[name.lower()], attr_text=cells))
        self._styles: dict[tuple[Style, bool], int] = {}
        self._index, self._size = -1, 0
        self._sheet: IO[bytes] | None = None

    def write(self, document: SheetRow, edits: Edits) -> None:
        self._advance_to(document.index)
        self._write_header(before=document.number)
        cells, literals = dict(document.cells), defaultdict(list)
        for position, text in zip(document.positions, document.texts(edits), strict=True):
            if cells.get(position, _EMPTY).kind == "f":
                literals[position].append(text)
            elif text or position in cells:
                cells[position] = with_text(cells.get(position, _EMPTY), text, self._book.epoch)
        self._write_row(replace(document, cells=cells), literals)

    def finish(self) -> None:
        self._advance_to(len(self._headers))
        parts = ZipFile(io.BytesIO(), "w")
        ExcelWriter(self._empty, parts).write_data()
        for name in parts.namelist():
            if not name.startswith("xl/worksheets/"):
                self._archive.begin(name).write(parts.read(name))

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

    def _add_sheet(self, sheet: Sheet) -> str:
        """Add an empty sheet, and return its new title."""

        def fit(title: str) -> str:
            title = title.translate(_UNFIT_IN_TITLE).strip("'")[:_LONGEST_TITLE]
            # A number is added to a title that is taken.
            is_taken = title.lower() in map(str.lower, self._empty.sheetnames)
            return f"{title[:-4]} {len(self._empty.sheetnames) + 1}" if is_taken else title

        title = escape_controls(self._names.written(sheet.name, fit)).translate(_UNFIT_IN_TITLE)
        added = self._empty.create_sheet(title)
        added.sheet_state = sheet.state
        return str(added.title)

    def _write_header(self, before: float) -> None:
        if (header := self._headers[self._index]) and header.number < before:
            cells = {}
            for at, cell in header.cells.items():
                text = cell.text.replace(cell.text.strip(), self._names.written(cell.text.strip()))
                cells[at] = with_text(cell, text, self._book.epoch)
            literals = {
                at: list(map(self._names.written, cell.formula.literals()))
                for at, cell in cells.items()
                if cell.formula
            }
            self._write_row(replace(header, cells=cells), literals)
            self._headers[self._index] = None

    def _write_row(self, row: SheetRow, literals: Mapping[int, list[str]]) -> None:
        cells = "".join(
            self._cell_xml(cell, f"{get_column_letter(at)}{row.number}", literals.get(at, []))
            for at, cell in sorted(row.cells.items())
        )
        hidden = ' hidden="1"' * row.is_hidden
        self._put(f'<row r="{row.number}"{hidden}>{cells}</row>')

    def _cell_xml(self, cell: SheetCell, reference: str, literals: list[str]) -> str:
        # A string is never run. The mark keeps it a string when someone edits the cell.
        key = (
            cell.style,
            cell.kind == "text" and not cell.formula and becomes_formula("", cell.text),
        )
        if key not in self._styles:
            self._styles[key] = self._new_style(*key)
        opening, value = f'<c r="{reference}" s="{self._styles[key]}"', escape_text(cell.value)
        if formula := cell.formula:
            text = escape_text(formula.spelled(self._titles, self._ranges, iter(literals)))
            array = f' t="array" ref="{formula.array}"' if formula.array else ""
            kind = {"text": "str", "f": "n"}.get(cell.kind, cell.kind)
            return f'{opening} t="{kind}"><f{array}>{text}</f><v>{value}</v></c>'
        if cell.kind != "text":
            return f'{opening} t="{cell.kind}"><v>{value}</v></c>'
        return f'{opening} t="inlineStr"><is><t xml:space="preserve">{value}</t></is></c>'

    def _new_style(self, style: Style, is_guarded: bool) -> int:
        cell: Any = WriteOnlyCell(self._empty.worksheets[0])
        has_name = self._names.written(style.words()) != style.words()
        code = LITERAL.sub("", style.code) if has_name else style.code
        cell.quotePrefix, cell.number_format = is_guarded, escape_controls(code)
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
