"""What a workbook's sheets share: their list, the styles and the strings."""

import re
from collections import Counter
from dataclasses import dataclass

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from fairveil.errors import FairveilError
from fairveil.io.xlsx.archive import Archive, is_true
from fairveil.io.xlsx.cells import Style, read_string, read_text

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


@dataclass(frozen=True, slots=True)
class Sheet:
    """A worksheet. ``state`` is "visible", "hidden" or "veryHidden"."""

    name: str
    state: str
    part: str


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
        if not any(kind == "worksheet" for kind, _ in links.values()):
            raise FairveilError(
                f"The input, {archive.name}, is a zip archive or an Office file, but no .xlsx "
                "workbook with a worksheet: unpack it, or save it as .xlsx or CSV."
            )
        self._read_sheets(main, links)
        parts = dict(links.values())
        self.styles = self._read_styles(parts["styles"]) if "styles" in parts else []
        self.strings: list[str] = []
        if parts.get("sharedStrings") in archive.parts:
            for item in archive.elements(parts["sharedStrings"], ["si"]):
                self.strings.append(read_string(item))
                self.dropped["phonetic guides"] += item.find("rPh") is not None

    def _read_sheets(self, main: str, links: dict[str, tuple[str, str]]) -> None:
        for element in self.archive.elements(main, ["workbookPr", "sheet", "definedName"]):
            if element.tag == "definedName":
                self.dropped["defined names"] += 1
            elif element.tag == "sheet":
                link = next((v for key, v in element.items() if key.endswith("}id")), "")
                kind, part = links.get(link, ("", ""))
                state = element.get("state", "")
                state = state if state in ("hidden", "veryHidden") else "visible"
                if kind == "worksheet":
                    self.sheets.append(Sheet(read_text(element.get("name", "")), state, part))
                else:
                    self.dropped["sheets without cells"] += 1
            elif is_true(element.get("date1904")):
                self.epoch = MAC_EPOCH
        # One part under many names would multiply the unpacked size.
        parts = {sheet.part for sheet in self.sheets} & self.archive.parts.keys()
        if not parts or len(parts) < len(self.sheets):
            raise self.archive.damaged()

    def _read_styles(self, part: str) -> list[Style]:
        if part not in self.archive.parts:
            return []
        codes: dict[str | None, str] = {}
        styles = []
        for group in self.archive.elements(part, ["numFmts", "cellXfs"]):
            for each in group.findall("numFmt"):
                code = read_text(each.get("formatCode", ""))
                codes[each.get("numFmtId")] = code if len(code) <= _LONGEST_FORMAT else "General"
            for each in group.findall("xf"):
                aligned = each.find("alignment[@horizontal='right']")
                was_typed = aligned is not None and is_true(aligned.get("shrinkToFit"))
                styles.append(_style(each.get("numFmtId", "0"), codes, was_typed))
        return styles


def _style(format_id: str, codes: dict[str | None, str], was_typed: bool) -> Style:
    if code := codes.get(format_id):
        return Style(code, code, was_typed)
    number = int(format_id) if re.fullmatch(r"[0-9]{1,2}", format_id) else 0
    code = "yyyy-mm-dd" if number in _LOCAL_DATES else BUILTIN_FORMATS.get(number, "General")
    return Style(number, code, was_typed)
