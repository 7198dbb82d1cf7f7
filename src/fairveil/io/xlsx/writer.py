"""Write rows straight into a new workbook, with no temporary file and no time of day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.styles.stylesheet import write_stylesheet
from openpyxl.utils.cell import get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.xml import constants as names
from openpyxl.xml.functions import tostring

from fairveil.errors import FairveilError
from fairveil.io.archive import ArchiveWriter
from fairveil.io.xlsx.book import Book, SheetRow
from fairveil.io.xlsx.cells import SheetCell, Style, escape_controls, escape_text, with_text
from fairveil.text.document import Document, Edits, notify
from fairveil.text.formulas import becomes_formula

LONGEST_CELL = 32_767
# Past this a sheet needs Zip64, which has to be chosen before its size is known.
LARGEST_SHEET = 2_000_000_000
_EMPTY = SheetCell("text", "", "", Style())
_RELATIONSHIPS = "application/vnd.openxmlformats-package.relationships+xml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


@dataclass(slots=True)
class SheetRecord(Document):
    """A row of the sheet at ``index``. Its segments lie in the columns ``positions``."""

    index: int
    row: SheetRow
    positions: list[int]

    def size(self) -> int:
        return sum(len(cell.text) + 1 for cell in self.row.cells.values())


class WorkbookWriter:
    """Writes each sheet as its rows come, and the styles that they used at the end."""

    def __init__(
        self, book: Book, headers: Sequence[SheetRow | None], stream: BinaryIO, notices: list[str]
    ):
        self._book, self._headers, self._notices = book, list(headers), notices
        self._archive = ArchiveWriter(stream)
        self._stylebook = Workbook()
        self._styles: dict[tuple[Style, bool], int] = {}
        self._index, self._size = -1, 0
        self._sheet: IO[bytes] | None = None
        for name, xml in _opening_parts(book):
            self._archive.begin(name).write((_DECLARATION + xml).encode())

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, SheetRecord)
        self._advance_to(document.index)
        self._write_header(before=document.row.number)
        cells = dict(document.row.cells)
        for position, text in zip(document.positions, document.texts(edits), strict=True):
            if text or position in cells:
                cells[position] = with_text(cells.get(position, _EMPTY), text, self._book.epoch)
        self._write_row(replace(document.row, cells=cells))

    def close(self, *, complete: bool) -> None:
        if complete:
            self._advance_to(len(self._headers))
            self._archive.begin(names.ARC_STYLE).write(tostring(write_stylesheet(self._stylebook)))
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
                self._put(f'{_DECLARATION}<worksheet xmlns="{names.SHEET_MAIN_NS}">{widths}')
                self._put("<sheetData>")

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
        cell: Any = WriteOnlyCell(self._stylebook.worksheets[0])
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


def _opening_parts(book: Book) -> Iterator[tuple[str, str]]:
    """Yield the name and the XML of each part that is known before the first row."""
    sheets = [f"worksheets/sheet{at + 1}.xml" for at in range(len(book.sheets))]
    types = {"workbook.xml": names.XLSX, "styles.xml": names.STYLES_TYPE}
    types |= dict.fromkeys(sheets, names.WORKSHEET_TYPE)
    entries = "".join(f'<Override PartName="/xl/{p}" ContentType="{t}"/>' for p, t in types.items())
    entries = f'<Default Extension="rels" ContentType="{_RELATIONSHIPS}"/>{entries}'
    yield names.ARC_CONTENT_TYPES, f'<Types xmlns="{names.CONTYPES_NS}">{entries}</Types>'
    yield names.ARC_ROOT_RELS, _links({names.ARC_WORKBOOK: "officeDocument"})
    kinds = dict.fromkeys(sheets, "worksheet") | {"styles.xml": "styles"}
    yield names.ARC_WORKBOOK_RELS, _links(kinds)
    # Excel needs a visible sheet, and the only one may have been a chart.
    active = next((at for at, sheet in enumerate(book.sheets) if sheet.state == "visible"), 0)
    entries = "".join(
        f'<sheet name="{escape_text(sheet.name)}" sheetId="{at + 1}" '
        f'state="{"visible" if at == active else sheet.state}" r:id="rId{at + 1}"/>'
        for at, sheet in enumerate(book.sheets)
    )
    workbook = (
        f'<workbook xmlns="{names.SHEET_MAIN_NS}" xmlns:r="{names.REL_NS}">'
        f'<workbookPr date1904="{int(book.epoch == MAC_EPOCH)}"/>'
        f'<bookViews><workbookView activeTab="{active}"/></bookViews>'
        f"<sheets>{entries}</sheets></workbook>"
    )
    yield names.ARC_WORKBOOK, workbook


def _links(kinds: dict[str, str]) -> str:
    entries = "".join(
        f'<Relationship Id="rId{number}" Type="{names.REL_NS}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{names.PKG_REL_NS}">{entries}</Relationships>'
