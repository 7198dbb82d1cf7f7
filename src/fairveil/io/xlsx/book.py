"""Stream the rows of a workbook's sheets. The size that a sheet states is ignored."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601

from fairveil.io.archive import Archive, Element, is_true, name_of_tag
from fairveil.io.xlsx.cells import NUMBER, SheetCell, Style, number_cell, read_text, stored_date
from fairveil.text.document import Document

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
CALCULATED = "formulas, whose last results were kept"
UNCALCULATED = "formulas that were never calculated, whose cells are now empty"

_LONGEST_FORMAT = 255
# Dates in East Asian calendars, whose codes depend on the locale.
_LOCAL_DATES = frozenset([*range(27, 32), *range(34, 37), *range(50, 59)])
_DROPPED_PARTS = {
    "comment lists": r"/(?:threaded)?comments?\d*\.xml$",
    "document properties": r"^docprops/|^customxml/item\d",
    "images": r"/media/",
    "charts": r"/charts/chart",
    "drawings and text boxes": r"/drawings/drawing",
    "pivot tables and their caches": r"/pivot(?:cache|tables)/",
    "macros": r"vbaproject|/macrosheets/|/activex/",
    "links to other data": r"/externallinks/|/connections\.xml|/querytables/|/model/",
    "embedded files": r"/embeddings/",
    "table definitions": r"/tables/",
    "tracked changes": r"/revisions/",
}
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
class Sheet:
    """A worksheet. ``state`` is "visible", "hidden" or "veryHidden"."""

    name: str
    state: str
    part: str
    widths: dict[int, str] = field(default_factory=dict)
    """The XML of each range of columns that was read, without which dates show as ####."""


@dataclass(slots=True)
class SheetRow(Document):
    """A row that holds something, with its cells by column. Both are counted from 1.

    Its table adds the ``index`` of the sheet, and the segments with their columns' ``positions``.
    """

    number: int
    cells: dict[int, SheetCell]
    is_hidden: bool
    index: int = 0
    positions: Sequence[int] = ()

    def size(self) -> int:
        return sum(len(cell.text) + 1 for cell in self.cells.values())


class Book:
    """An open workbook. ``dropped`` counts what it holds besides values."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.epoch = WINDOWS_EPOCH
        self.sheets: list[Sheet] = []
        self.dropped = Counter(
            kind
            for part in archive.parts
            for kind, pattern in _DROPPED_PARTS.items()
            if re.search(pattern, part) and not part.endswith(".rels")
        )
        main = dict(archive.links("").values()).get("officeDocument", "")
        links = archive.links(main) if main.endswith(".xml") else {}
        if "worksheet" not in dict(links.values()):
            raise archive.error(
                "is a zip archive or an Office file, but no .xlsx workbook with a worksheet: "
                "unpack it, or save it as .xlsx or CSV"
            )
        self._read_sheets(main, links)
        parts = {kind: part for kind, part in links.values() if part in archive.parts}
        self.styles = list(self._read_styles(parts["styles"])) if "styles" in parts else []
        self.strings: list[str] = []
        if "sharedStrings" in parts:
            self.strings += map(self._string, archive.elements(parts["sharedStrings"], ["si"]))

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        number = 0
        for element in self.archive.elements(sheet.part, {"row", "col", *_DROPPED_ELEMENTS}):
            if (tag := name_of_tag(element)) == "col":
                _note_width(element, sheet)
            elif tag != "row":
                is_empty = tag == "headerFooter" and not "".join(element.itertext()).strip()
                self.dropped[_DROPPED_ELEMENTS[tag]] += not is_empty
            # A chart's anchor has a "col" and a "row" too, with text in place of attributes.
            elif not (element.text or "").strip():
                previous, number = number, _whole_number(element.get("r", str(number + 1)))
                if not previous < number <= LAST_ROW:
                    raise self.archive.damaged(f"has rows out of order or past row {LAST_ROW:,}")
                if cells := dict(self._cells(element)):
                    yield SheetRow((), number, cells, is_true(element.get("hidden")))

    def _read_sheets(self, main: str, links: dict[str, tuple[str, str]]) -> None:
        for element in self.archive.elements(main, ["workbookPr", "sheet", "definedName"]):
            link = next((value for key, value in element.items() if key.endswith("}id")), "")
            kind, part = links.get(link, ("", ""))
            if kind == "worksheet":
                state = element.get("state", "")
                state = state if state in ("hidden", "veryHidden") else "visible"
                self.sheets.append(Sheet(read_text(element.get("name", "")), state, part))
            elif is_true(element.get("date1904")):
                self.epoch = MAC_EPOCH
            self.dropped["defined names"] += name_of_tag(element) == "definedName"
            self.dropped["sheets without cells"] += bool(link) and kind != "worksheet"
        # One part under many names would multiply the unpacked size.
        parts = {sheet.part for sheet in self.sheets} & self.archive.parts.keys()
        if not parts or len(parts) < len(self.sheets):
            raise self.archive.damaged()
        # Excel needs a visible sheet, and the only one may have been a chart.
        if all(sheet.state != "visible" for sheet in self.sheets):
            self.sheets[0] = replace(self.sheets[0], state="visible")

    def _read_styles(self, part: str) -> Iterator[Style]:
        codes = {}
        for group in self.archive.elements(part, ["numFmts", "cellXfs"]):
            for each in group.iterchildren("{*}numFmt"):
                code = read_text(each.get("formatCode", ""))
                codes[each.get("numFmtId")] = code if len(code) <= _LONGEST_FORMAT else "General"
            for each in group.iterchildren("{*}xf"):
                aligned = each.find("{*}alignment[@horizontal='right']")
                was_typed = aligned is not None and is_true(aligned.get("shrinkToFit"))
                number = _whole_number(each.get("numFmtId", "0"))
                usual = "yyyy-mm-dd" if number in _LOCAL_DATES else BUILTIN_FORMATS.get(number)
                if code := codes.get(each.get("numFmtId"), ""):
                    yield Style(code, code, was_typed)
                else:
                    yield Style(number * (0 < number < 100), usual or "General", was_typed)

    def _string(self, item: Element) -> str:
        """Return a string's text, with its formatted runs joined and without its phonetic guide."""
        for guide in list(item.iterchildren("{*}rPh")):
            self.dropped["phonetic guides"] += 1
            item.remove(guide)
        return read_text("".join(piece.text or "" for piece in item.iter("{*}t")))

    def _cells(self, row: Element) -> Iterator[tuple[int, SheetCell]]:
        column = 0
        for element in row.iterchildren("{*}c"):
            previous, column = column, column + 1
            if reference := element.get("r"):
                letters = _REFERENCE.fullmatch(reference)
                column = column_index_from_string(letters[1].upper()) if letters else 0
            if not previous < column <= LAST_COLUMN:
                raise self.archive.damaged(f"has cells out of order or past column {LAST_COLUMN:,}")
            children = {name_of_tag(child): child for child in element}
            if cell := self._cell(element, children):
                yield column, cell
            if "f" in children:
                self.dropped[CALCULATED if cell else UNCALCULATED] += 1

    def _cell(self, element: Element, children: dict[str, Element]) -> SheetCell | None:
        kind, index = element.get("t", "n"), _whole_number(element.get("s", "0"))
        style = self.styles[index] if 0 <= index < len(self.styles) else Style()
        value = children["v"].text or "" if "v" in children else ""
        # Whatever is not what its type promises is scanned as text.
        text, bare = read_text(value), value.strip()
        if "is" in children:
            text = self._string(children["is"])
        elif not value and kind not in ("str", "inlineStr"):
            return None
        elif kind == "s":
            if not 0 <= (index := _whole_number(value)) < len(self.strings):
                raise self.archive.damaged()
            text = self.strings[index]
        elif kind == "n" and NUMBER.fullmatch(bare):
            return number_cell(bare, style, self.epoch)
        elif kind == "b" and bare in ("0", "1", "false", "true"):
            return SheetCell("b", str(int(is_true(bare))), str(is_true(bare)).upper(), style)
        elif kind == "e" and _ERROR.fullmatch(bare):
            return SheetCell("e", bare, "#N/A", style)
        elif kind == "d" and _ISO_DATE.fullmatch(bare):
            with suppress(ValueError):
                serial = stored_date(from_ISO8601(bare), self.epoch)
                style = style if is_date_format(style.code) else _ISO_STYLE
                return number_cell(serial, style, self.epoch)
        return SheetCell("text", text, text, style)


def _note_width(element: Element, sheet: Sheet) -> None:
    first, last = (_whole_number(element.get(key, "")) for key in ("min", "max"))
    if 1 <= first <= (last := min(last, LAST_COLUMN)):
        width = re.fullmatch(r"[0-9]{1,3}(?:\.[0-9]{1,20})?", element.get("width", ""))
        sized = f' width="{width[0]}" customWidth="1"' if width else ""
        hidden = ' hidden="1"' * is_true(element.get("hidden"))
        sheet.widths[first] = f'<col min="{first}" max="{last}"{sized}{hidden}/>'


def _whole_number(text: str) -> int:
    whole = text.strip().removesuffix(".0")
    return int(whole) if whole.isascii() and whole.isdigit() and len(whole) < 12 else -1
