"""Stream a sheet's rows. The size that a sheet states for itself is often wrong, and is ignored."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import from_ISO8601

from fairveil.io.xlsx.archive import is_true
from fairveil.io.xlsx.book import Book, Sheet
from fairveil.io.xlsx.cells import (
    NUMBER,
    SheetCell,
    Style,
    number_cell,
    read_string,
    read_text,
    stored_date,
)

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
UNCALCULATED = "formulas that were never calculated, whose cells are now empty"

_DROPPED_ELEMENTS = {
    "hyperlink": "hyperlinks",
    "headerFooter": "page headers and footers",
    "dataValidation": "validation rules",
    "conditionalFormatting": "conditional formats",
    "autoFilter": "filters",
    "scenario": "scenarios",
    "mergeCell": "merges of cells",
}
_ERROR = re.compile(r"#(?:NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|N/A|SPILL!|CALC!|GETTING_DATA)")
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?[0-9]+")
_ISO_STYLE = Style("yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd hh:mm:ss")
_ISO_DATE = re.compile(r"(?a)\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|T?\d\d:[\d:.]+Z?")


@dataclass(frozen=True, slots=True)
class SheetRow:
    """A row that holds something, with its cells by column. Both are counted from 1."""

    number: int
    cells: dict[int, SheetCell]
    is_hidden: bool


@dataclass(frozen=True, slots=True)
class ColumnRange:
    """The width of some columns, without which dates show as ####."""

    first: int
    last: int
    width: float | None
    is_hidden: bool


def read_rows(
    book: Book, sheet: Sheet, dropped: Counter[str], ranges: list[ColumnRange]
) -> Iterator[SheetRow]:
    """Yield the rows of ``sheet``, and add what else it holds to ``dropped`` and ``ranges``."""
    number = 0
    for element in book.archive.elements(sheet.part, {"row", "col", *_DROPPED_ELEMENTS}):
        if element.tag == "col":
            # A chart's anchor has a "col" and a "row" too, with text in place of attributes.
            with suppress(ValueError):
                if len(ranges) < LAST_COLUMN:
                    ranges.append(_column_range(element))
        elif element.tag != "row":
            is_empty = element.tag == "headerFooter" and not "".join(element.itertext()).strip()
            dropped[_DROPPED_ELEMENTS[element.tag]] += not is_empty
        elif not (element.text or "").strip():
            previous, number = number, _whole_number(element.get("r", str(number + 1)))
            if not previous < number <= LAST_ROW:
                raise book.archive.damaged(f"has rows out of order or past row {LAST_ROW:,}")
            if cells := _read_cells(book, element, dropped):
                yield SheetRow(number, cells, is_true(element.get("hidden")))


def _column_range(element: Element) -> ColumnRange:
    first, last = int(element.get("min", "")), int(element.get("max", ""))
    width = float(element.get("width", "nan"))
    if not 1 <= first <= min(last, LAST_COLUMN):
        raise ValueError
    width_if_any = width if 0 <= width <= 256 else None
    return ColumnRange(first, min(last, LAST_COLUMN), width_if_any, is_true(element.get("hidden")))


def _read_cells(book: Book, row: Element, dropped: Counter[str]) -> dict[int, SheetCell]:
    cells, column = {}, 0
    for element in row.findall("c"):
        previous, column = column, column + 1
        if reference := element.get("r"):
            letters = _REFERENCE.fullmatch(reference)
            column = column_index_from_string(letters[1].upper()) if letters else 0
        if not previous < column <= LAST_COLUMN:
            raise book.archive.damaged(f"has cells out of order or past column {LAST_COLUMN:,}")
        cell = _read_cell(book, element)
        if element.find("f") is not None:
            dropped["formulas, whose last results were kept" if cell else UNCALCULATED] += 1
        if cell:
            cells[column] = cell
    return cells


def _read_cell(book: Book, element: Element) -> SheetCell | None:
    kind, value = element.get("t", "n"), element.findtext("v") or ""
    index = _whole_number(element.get("s", "0"))
    style = book.styles[index] if 0 <= index < len(book.styles) else Style()
    if (inline := element.find("is")) is not None:
        text = read_string(inline)
    elif not value and kind not in ("str", "inlineStr"):
        return None
    elif kind == "s":
        if not 0 <= (index := _whole_number(value)) < len(book.strings):
            raise book.archive.damaged()
        text = book.strings[index]
    elif typed := _typed_cell(book, kind, value.strip(), style):
        return typed
    else:
        # Whatever is not what its type promises is scanned as text.
        text = read_text(value)
    return SheetCell("text", text, text, style)


def _typed_cell(book: Book, kind: str, value: str, style: Style) -> SheetCell | None:
    if kind == "n" and NUMBER.fullmatch(value):
        return number_cell(value, style, book.epoch)
    if kind == "b" and value in ("0", "1", "false", "true"):
        return SheetCell("boolean", str(int(is_true(value))), str(is_true(value)).upper(), style)
    if kind == "e" and _ERROR.fullmatch(value):
        return SheetCell("error", value, "#N/A", style)
    if kind == "d" and _ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            serial = stored_date(from_ISO8601(value), book.epoch)
            style = style if is_date_format(style.code) else _ISO_STYLE
            return number_cell(serial, style, book.epoch)
    return None


def _whole_number(text: str) -> int:
    whole = text.strip().removesuffix(".0")
    return int(whole) if whole.isascii() and whole.isdigit() and len(whole) < 12 else -1
