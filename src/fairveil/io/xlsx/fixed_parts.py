"""The parts of a new workbook other than its sheets."""

from collections.abc import Iterator, Sequence

from openpyxl.xml import constants as names

from fairveil.io.xlsx.book import Sheet
from fairveil.io.xlsx.cells import Style, escape_text

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_FIRST_CUSTOM_FORMAT = 164
_DEFAULT_TYPES = (
    '<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
)
_PLAIN_LOOK = (
    '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
)


def sheet_part(index: int) -> str:
    """Return the name in the archive of the sheet at ``index``."""
    return f"xl/worksheets/sheet{index + 1}.xml"


def opening_parts(sheets: Sequence[Sheet], *, is_1904: bool) -> Iterator[tuple[str, str]]:
    """Yield the name and the XML of each part that is known before the first row."""
    worksheets = [sheet_part(index) for index in range(len(sheets))]
    types = {names.ARC_WORKBOOK: names.XLSX, names.ARC_STYLE: names.STYLES_TYPE}
    types |= dict.fromkeys(worksheets, names.WORKSHEET_TYPE)
    overrides = "".join(f'<Override PartName="/{p}" ContentType="{t}"/>' for p, t in types.items())
    entries = _DEFAULT_TYPES + overrides
    yield names.ARC_CONTENT_TYPES, f'<Types xmlns="{names.CONTYPES_NS}">{entries}</Types>'
    yield names.ARC_ROOT_RELS, _links([("officeDocument", names.ARC_WORKBOOK)])
    yield names.ARC_WORKBOOK, _workbook(sheets, is_1904)
    targets = [("worksheet", part.removeprefix("xl/")) for part in worksheets]
    yield names.ARC_WORKBOOK_RELS, _links([*targets, ("styles", "styles.xml")])


def styles_part(styles: Sequence[tuple[Style, bool]]) -> tuple[str, str]:
    """Return the name and the XML of the styles, each with whether it marks a cell as text."""
    formats = (style.number_format for style, _ in styles)
    codes = dict.fromkeys(code for code in formats if isinstance(code, str))
    ids: dict[str | int, int] = {c: n for n, c in enumerate(codes, _FIRST_CUSTOM_FORMAT)}
    custom = "".join(f'<numFmt numFmtId="{ids[c]}" formatCode="{escape_text(c)}"/>' for c in codes)
    entries = "".join(
        f'<xf numFmtId="{ids.get(style.number_format, style.number_format)}" fontId="0" '
        'fillId="0" borderId="0" xfId="0" applyNumberFormat="1"'
        + ' quotePrefix="1"' * is_guarded
        + (
            ' applyAlignment="1"><alignment horizontal="right" shrinkToFit="1"/></xf>'
            if style.was_typed
            else "/>"
        )
        for style, is_guarded in styles
    )
    return names.ARC_STYLE, (
        f'<styleSheet xmlns="{names.SHEET_MAIN_NS}">'
        + (f'<numFmts count="{len(codes)}">{custom}</numFmts>' if codes else "")
        + f'{_PLAIN_LOOK}<cellXfs count="{len(styles)}">{entries}</cellXfs><cellStyles count="1">'
        '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _workbook(sheets: Sequence[Sheet], is_1904: bool) -> str:
    # Excel needs a visible sheet, and the only one may have been a chart.
    active = next((at for at, sheet in enumerate(sheets) if sheet.state == "visible"), 0)
    entries = "".join(
        f'<sheet name="{escape_text(sheet.name)}" sheetId="{at + 1}" '
        f'state="{"visible" if at == active else sheet.state}" r:id="rId{at + 1}"/>'
        for at, sheet in enumerate(sheets)
    )
    return (
        f'<workbook xmlns="{names.SHEET_MAIN_NS}" xmlns:r="{names.REL_NS}">'
        f'<workbookPr date1904="{int(is_1904)}"/>'
        f'<bookViews><workbookView activeTab="{active}"/></bookViews>'
        f"<sheets>{entries}</sheets></workbook>"
    )


def _links(targets: Sequence[tuple[str, str]]) -> str:
    entries = "".join(
        f'<Relationship Id="rId{number}" Type="{names.REL_NS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{names.PKG_REL_NS}">{entries}</Relationships>'
