"""Stream the rows of a workbook's sheets. The size that a sheet states is ignored."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601

from fairveil.io.archive import Archive, Element, is_true, name_of_tag
from fairveil.io.xlsx.cells import NUMBER, SheetCell, Style, number_cell, read_text, stored_date
from fairveil.io.xlsx.formulas import Formula
from fairveil.limits import RECORD_SIZE
from fairveil.text.document import Document, Edits
from fairveil.text.spans import Edit, apply_edits

LAST_ROW, LAST_COLUMN, LONGEST_CELL = 1_048_576, 16_384, 32_767
_VALUE_KEPT = "formulas that could hold or look up an identifier, whose last results were kept"
LOST = "formulas that were never calculated and cannot be kept, whose cells are now empty"
# Real strings pack less than 20 times. They are held in memory, unlike the rows.
_STRINGS_RATIO = 50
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
    positions: list[int] = field(default_factory=list)

    def size(self) -> int:
        return sum(len(cell.text) + 1 for cell in self.cells.values())

    def fitted(self, edits: Edits) -> Edits:
        """In a cell that would outgrow Excel's limit, cut each stand-in to the old length."""
        return [
            [Edit(e.start, e.end, e.replacement[: e.end - e.start]) for e in own]
            if own
            and len(apply_edits(segment.text, own).encode("utf-16-le", "replace"))
            > 2 * LONGEST_CELL
            else own
            for segment, own in zip(self.segments, edits, strict=True)
        ]


class Book:
    """An open workbook. ``dropped`` counts what it holds besides values."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.epoch = WINDOWS_EPOCH
        self.sheets: list[Sheet] = []
        self.ranges: list[tuple[str, Sheet | None, Formula]] = []
        """Each defined name that only refers to cells, with the sheet that it is local to."""
        self._shared: dict[str, Translator] = {}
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
            stored = archive.parts[parts["sharedStrings"]]
            if stored.file_size > max(RECORD_SIZE, _STRINGS_RATIO * stored.compress_size):
                raise archive.error(
                    f"has strings that decompress past the limit of {RECORD_SIZE:,} bytes and "
                    f"{_STRINGS_RATIO} times their size: if you trust it, save it as CSV"
                )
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
        defined: list[tuple[str, int, Formula]] = []
        listed: list[Sheet | None] = []
        for element in self.archive.elements(main, ["workbookPr", "sheet", "definedName"]):
            name = read_text(element.get("name", ""))
            if name_of_tag(element) == "definedName":
                scope = _whole_number(element.get("localSheetId", ""))
                defined.append((name, scope, Formula.parse(element.text or "")))
            elif name_of_tag(element) == "sheet":
                link = next((value for key, value in element.items() if key.endswith("}id")), "")
                kind, part = links.get(link, ("", ""))
                state = element.get("state", "")
                state = state if state in ("hidden", "veryHidden") else "visible"
                listed.append(Sheet(name, state, part) if kind == "worksheet" else None)
            elif is_true(element.get("date1904")):
                self.epoch = MAC_EPOCH
        self.sheets = list(filter(None, listed))
        self._titles = {sheet.name.lower() for sheet in self.sheets}
        self.ranges = [
            (name, dict(enumerate(listed)).get(scope), formula)
            for name, scope, formula in defined
            if re.fullmatch(r"(?!_xl)[\w.]+", name) and formula.only_calculates()
            if formula.needs_only(self._titles, ())
        ]
        self._names = {name.lower() for name, _, _ in self.ranges}
        self.dropped["defined names"] += len(defined) - len(self.ranges)
        self.dropped["sheets without cells"] += listed.count(None)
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
            cell = self._cell(element, children)
            if "f" in children:
                # A program that does not calculate saves no result, or an empty one.
                cell = self._with_formula(
                    cell if cell and cell.text else None, element, children["f"]
                )
            if cell:
                yield column, cell

    def _with_formula(
        self, cell: SheetCell | None, element: Element, f: Element
    ) -> SheetCell | None:
        text, kind, origin = f.text or "", f.get("t"), element.get("r", "")
        # Of a run of like formulas, only the first is spelled out.
        with suppress(TokenizerError, TranslatorError, LookupError, ValueError):
            if kind == "shared" and text:
                self._shared[f.get("si", "")] = Translator(f"={text}", origin)
            elif kind == "shared":
                text = self._shared[f.get("si", "")].translate_formula(origin)[1:]
        array = re.fullmatch("[A-Z0-9:]+", f.get("ref", "")) if kind == "array" else None
        formula = Formula.parse(text, array[0] if array else "")
        if text and formula.needs_only(self._titles, self._names):
            if not cell:
                return SheetCell("f", "", "", self._style(element), formula)
            if formula.only_calculates():
                return replace(cell, formula=formula)
        self.dropped[_VALUE_KEPT if cell else LOST] += 1
        return cell

    def _style(self, element: Element) -> Style:
        index = _whole_number(element.get("s", "0"))
        return self.styles[index] if 0 <= index < len(self.styles) else Style()

    def _cell(self, element: Element, children: dict[str, Element]) -> SheetCell | None:
        kind, style = element.get("t", "n"), self._style(element)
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
