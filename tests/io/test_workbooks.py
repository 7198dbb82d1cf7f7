import csv
import gzip
import io
import random
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.workbook.defined_name import DefinedName

from fairveil import limits
from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.source import open_sink, open_source
from fairveil.text.spans import Edit

SHEET = "xl/worksheets/sheet1.xml"
TABLE = [["id", "first_name", "text"], [1, "Maria", "Ask Maria."], [2, "Tom", "Thanks."]]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return stream.getvalue()


def with_rows(xml, opening=""):
    """Return a workbook whose sheet is spelled as no library would spell it."""
    sheet = f'{opening}<worksheet><dimension ref="A1"/><sheetData>{xml}</sheetData></worksheet>'
    return packed(unpacked(saved(workbook([]))) | {SHEET: sheet})


def with_strings(xml):
    parts, links = unpacked(saved(workbook(TABLE))), "xl/_rels/workbook.xml.rels"
    parts[links] = parts[links].replace(b'/theme"', b'/sharedStrings"')
    return packed(parts | {"xl/theme/theme1.xml": b"<sst>%s</sst>" % xml})


def values(result):
    return [[list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(result.path)]


@pytest.mark.parametrize(
    "rows",
    [
        TABLE,
        TABLE[1:],
        [["Sent by Maria", None, None], *TABLE],
        [["text"], ["Ask Maria."], ["Thanks."]],
    ],
)
def test_a_sheet_is_read_like_its_csv(rewrite, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    assert rewrite("a.xlsx", saved(workbook(rows))).rows == rewrite("a.csv", text.getvalue()).rows


def test_blank_rows_and_a_margin_change_nothing(rewrite, hide):
    spaced = [[], [], *([None, None, *row] if row else [] for row in [TABLE[0], [], *TABLE[1:]])]
    result = rewrite("a.xlsx", saved(workbook(spaced)), hide)
    assert result.rows == rewrite("a.xlsx", saved(workbook(TABLE))).rows
    assert values(result)[0][4] == [None, None, 1, "X", "Ask X."]


def test_each_sheet_has_its_own_header_and_what_is_hidden_is_scanned(rewrite, hide):
    book = workbook(TABLE, [], [["note", "surname"], ["Hi", "Maria"]], [TABLE[0]])
    hidden = book.worksheets[2]
    hidden.sheet_state = "veryHidden"
    hidden.row_dimensions[2].hidden = hidden.column_dimensions["B"].hidden = True
    result = rewrite("a.xlsx", saved(book), hide)
    assert result.name_columns == ["first_name", "surname"]
    assert values(result)[1:] == [[], [["note", "surname"], ["Hi", "X"]], [TABLE[0]]]
    again = openpyxl.load_workbook(result.path)
    assert again.sheetnames == book.sheetnames
    assert again.worksheets[2].sheet_state == "veryHidden"
    assert again.worksheets[2].row_dimensions[2].hidden


def test_a_column_may_be_on_any_sheet(rewrite):
    content = saved(workbook(TABLE, [["note", "city"], ["Hi", "Metz"]]))
    result = rewrite("a.xlsx", content, columns=("note",))
    assert result.cells == [{}, {}, {"note": "Hi"}]
    assert "No selected column is on sheet 1, so its rows were not scanned." in result.notices
    with pytest.raises(FairveilError, match="did you mean 'note'"):
        rewrite("a.xlsx", content, columns=("notes",))


@pytest.mark.parametrize("is_1904", [False, True])
def test_types_and_formats_are_kept(rewrite, is_1904):
    row = [7, 0.25, True, "#DIV/0!", "007", datetime(2024, 1, 5, 9), time(9), timedelta(days=2)]
    book = workbook([row])
    book.epoch = MAC_EPOCH if is_1904 else book.epoch
    book.active["B1"].number_format = '0.0% "a<b"'
    result = rewrite("a.xlsx", saved(book))
    assert values(result) == [[row]]
    assert result.cells == [{"6": "2024-01-05 09:00:00"}]
    new = openpyxl.load_workbook(result.path).active
    assert [cell.number_format for cell in new[1]] == [c.number_format for c in book.active[1]]


@pytest.mark.parametrize(
    ("value", "code", "text", "new_text", "new_value"),
    [
        (4111111111111111, "General", "4111111111111111", "4000000000000002", 4000000000000002),
        (4111111111111111, "0", "4111111111111111", "9999999999999995", "9999999999999995"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78", "06 39 98 00 01", 639980001),
        (612345678, "General", "612345678", "0639980001", "0639980001"),
        (78051120, "000\\-00\\-0000", "078-05-1120", "[ID]", "[ID]"),
        (2025550143, "[<=9999999]###-####;(###) ###-####", "(202) 555-0143", "555-0100", 5550100),
        (12345678, "# ##0", "12345678", "87654321", 87654321),
        (date(1984, 3, 12), "dd/mm/yyyy", "1984-03-12", "1979-11-02", datetime(1979, 11, 2)),
        (date(1984, 3, 12), "dd/mm/yyyy", "1984-03-12", "ENTDATE", "ENTDATE"),
        ("4111111111111111", "General", "4111111111111111", "4000000000000002", "4000000000000002"),
    ],
)
def test_a_number_is_scanned_as_it_is_shown(rewrite, value, code, text, new_text, new_value):
    book = workbook([["value"], [value]])
    book.active["A2"].number_format = code
    result = rewrite("a.xlsx", saved(book), lambda _: new_text)
    assert result.cells == [{"value": text}]
    assert values(result)[0][1] == [new_value]
    resaved = saved(openpyxl.load_workbook(result.path))
    restored = rewrite("a.xlsx", resaved, lambda _: text, every_value=True)
    assert values(restored) == values(rewrite("a.xlsx", saved(book)))


def test_a_birth_date_without_its_format_is_scanned(rewrite):
    result = rewrite("a.xlsx", saved(workbook([["id", "dob"], [30753, 30753]])))
    assert result.cells == [{"dob": "30753"}]
    assert len(rewrite("a.xlsx", saved(workbook([["id", "total"], [1, 30753]]))).notices) == 1


def test_an_emptied_cell_is_found_after_a_spreadsheet_left_it_out(rewrite):
    first = rewrite("a.xlsx", saved(workbook([*TABLE, [3, None, None, "Maria"]])))
    path = rewrite("a.xlsx", saved(workbook([*TABLE, [3]]))).path
    with open_source(path, Selection(every_value=True), layout=first.layout) as source:
        last = list(source.documents())[-1]
    assert [(field.column, field.text) for field in last.segments][-1] == ("4", "")


def test_all_but_values_is_dropped_and_reported(rewrite, hide):
    book = workbook([*TABLE, [3, '="Maria"', CellRichText("Ma", TextBlock(InlineFont(), "ria"))]])
    sheet = book.active
    sheet["C2"].comment = Comment("Maria", "Maria")
    sheet["C3"].hyperlink = "mailto:Maria@example.org"
    sheet.oddHeader.center.text = book.properties.creator = "Maria"
    book.defined_names["Maria"] = DefinedName("Maria", attr_text='"Maria"')
    extras = dict.fromkeys(["xl/media/a.png", "xl/vbaProject.bin", "xl/pivotCache/a.xml"], "Maria")
    result = rewrite("a.xlsx", packed(unpacked(saved(book)) | extras), hide)
    assert values(result)[0][3] == [3, '="X"', "X"]
    assert "Maria" not in str(unpacked(result.data))
    kinds = "comment properties hyperlinks footers defined images macros pivot".split()
    assert [kind for kind in kinds if kind not in result.notices[-1]] == []


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<c><f>SUM(A:A,$B$1:C2)*1.5E+3</f><v>4</v></c>", "=SUM(A:A,$B$1:C2)*1.5E+3"),
        ('<c><f>IF(B1="Maria",1234567,"a""b")</f></c>', '=IF(B1="X",1234567,"a""b")'),
        ('<c><f>COUNTIF(B:B,"Maria")</f><v>4</v></c>', 4),
        ("<c><f>VLOOKUP(B1,C:D,2)</f><v>4</v></c>", 4),
        ('<c t="str"><f>CHAR(77)&amp;B1</f><v>Maria</v></c>', "X"),
        ("<c><f>'[1]Maria'!A1</f><v>4</v></c>", 4),
        ("<c><f>Table1[Maria]</f></c>", None),
        ("<c><f>Maria+1</f></c>", None),
    ],
)
def test_a_formula_stays_if_it_is_safe_and_still_works(rewrite, hide, cell, expected):
    result = rewrite("a.xlsx", with_rows(f"<row>{cell}<c><v>1</v></c></row>"), hide)
    assert values(result) == [[[expected, 1]]]
    assert "Maria" not in str(unpacked(result.data))


def test_a_formula_that_only_spells_a_birth_date_goes(rewrite):
    rows = [["id", "dob"], ["=1+2", "=DATE(1984,3,12)"], [2, "=A2+1"]]
    assert values(rewrite("a.xlsx", saved(workbook(rows))))[0][1:] == [["=1+2", None], rows[2]]


def test_a_shared_formula_is_spelled_out(rewrite):
    first = '<row><c r="A1"><f t="shared" si="0" ref="A1:A2">B1*2</f></c></row>'
    result = rewrite("a.xlsx", with_rows(first + '<row><c r="A2"><f t="shared" si="0"/></c></row>'))
    assert values(result) == [[["=B1*2"], ["=B2*2"]]]


def test_cells_are_found_however_they_are_spelled(rewrite, hide):
    content = with_rows(
        '<row><c t="inlineStr"><is><r><t>Ma</t></r><r><t>ria</t></r>'
        "<rPh><t>Maria</t></rPh></is></c>"
        '<c t="str"><f>"Maria"</f><v>_x004D_aria</v></c><c><v>Maria</v></c></row>'
        '<row r="9"><c r="B9" t="e"><v>Maria</v></c><c t="d"><v>1984-03-12</v></c>'
        "<c><v>4.111111111111111E+15</v></c><c><v>0.30000000000000004</v></c></row>"
    )
    result = rewrite("a.xlsx", content, hide)
    assert [list(cells.values()) for cells in result.cells] == [
        ["Maria"] * 3,
        ["Maria", "1984-03-12", "4111111111111111"],
    ]
    assert values(result)[0][8][2:] == [datetime(1984, 3, 12), 4111111111111111, 0.1 + 0.2]
    assert "aria" not in str(unpacked(result.data))


@pytest.mark.parametrize("text", ["=1+1", "+1", "@A1", "#N/A", "</t></is><f>1</f>"])
def test_new_text_stays_text(rewrite, text):
    result = rewrite("a.xlsx", saved(workbook(TABLE)), lambda _: text)
    cell = openpyxl.load_workbook(result.path).active["C2"]
    assert (cell.value, cell.data_type, cell.quotePrefix) == (text, "s", text[0] in "=+@")


def test_the_bytes_depend_on_the_values_alone(rewrite):
    content = saved(workbook(TABLE))
    result = rewrite("a.xlsx", content)
    assert rewrite("unnamed", gzip.compress(content)).data == result.data
    assert gzip.decompress(rewrite("a.xlsx", content, output="a.xlsx.gz").data) == result.data
    with zipfile.ZipFile(result.path) as archive:
        assert {member.date_time for member in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_a_failed_run_leaves_no_file(rewrite, tmp_path):
    (tmp_path / "a.xlsx").write_bytes(saved(workbook(TABLE)))

    def fail():
        with (
            open_source(tmp_path / "a.xlsx", Selection()) as source,
            open_sink(source, tmp_path / "b.xlsx") as sink,
        ):
            sink(next(source.documents()), [[Edit(0, 1, "X")]] * 2)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [path.name for path in tmp_path.iterdir()] == ["a.xlsx"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0 Maria", "encrypted or an old .xls"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0 Maria", "encrypted or an old .xls"),
        ("a.xlsx", b"name\nMaria\n", "not an .xlsx workbook"),
        ("a.xlsx", saved(workbook(TABLE))[:-30], "damaged"),
        ("a.ods", packed({"content.xml": "Maria"}), "document that we cannot read"),
        ("a.xlsm", saved(workbook(TABLE)), "cannot end in .xlsm"),
        ("a.xlsx", with_rows("&a;", '<!DOCTYPE w [<!ENTITY a "Maria">]>'), "damaged"),
        ("a.xlsx", with_rows('<row r="2"/><row r="1"/>'), "rows out of order"),
        ("a.xlsx", with_rows('<row r="999999999"/>'), "past row 1,048,576"),
        ("a.xlsx", with_rows('<row><c r="ZZZ1"/></row>'), "past column 16,384"),
        ("a.xlsx", with_rows('<row><c t="s"><v>Maria</v></c></row>'), "damaged"),
        ("a.xlsx", with_strings(b"<si><t>" + b"a" * 70_000_000 + b"</t></si>"), "50 times"),
        ("a.xlsx", with_rows("<a>" * 300), "nested too deeply"),
        ("a.xlsx", with_rows("<a/>" * 2_100_000), "20 XML elements for each"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(rewrite, name, content, cause):
    with pytest.raises(FairveilError, match=cause) as refusal:
        rewrite(name, content)
    assert "Maria" not in str(refusal.value)


def test_a_zip_bomb_is_refused_by_its_stated_size(rewrite):
    content = bytearray(saved(workbook(TABLE)))
    size = content.rindex(b"PK\x01\x02") + 24
    content[size : size + 4] = (limits.UNPACKED_SIZE + 1).to_bytes(4, "little")
    with pytest.raises(FairveilError, match="decompresses past the limit"):
        rewrite("a.xlsx", bytes(content))


PIECES = [*" \t\n\r\0\x0b<&\"'=é😀\uffff", "\r\n", "_x0041_", "_x0041", "text", "12", "1984-03-12"]


@pytest.mark.parametrize("seed", range(40))
def test_the_output_reads_back_as_it_was_written(tmp_path, seed):
    rng = random.Random(seed)
    cells = [None, None, "Maria", "name", "a b", " ", 7, 12345678, 0.5, True, date(1990, 1, 2)]

    def rows():
        header = rng.choice([[], [["Title"], TABLE[0]], [["text", None, "text"]]])
        return header + [rng.choices(cells, k=rng.randrange(5)) for _ in range(rng.randrange(6))]

    workbook(*(rows() for _ in range(rng.randrange(1, 4)))).save(tmp_path / "a.xlsx")
    written = []
    with (
        open_source(tmp_path / "a.xlsx", Selection(every_value=True)) as source,
        open_sink(source, tmp_path / "b.xlsx") as sink,
    ):
        for record in source.documents():
            texts = ["".join(rng.choices(PIECES, k=rng.randrange(4))) for _ in record.segments]
            sink(record, record.edits_to(texts))
            written.append([(f.column, t) for f, t in zip(record.segments, texts, strict=True)])
    with open_source(tmp_path / "b.xlsx", Selection(every_value=True), layout=source.layout) as new:
        assert [
            [(f.column, f.text) for f in record.segments] for record in new.documents()
        ] == written
    openpyxl.load_workbook(tmp_path / "b.xlsx")


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_workbook_is_refused_or_rewritten(rewrite, hide, seed):
    rng = random.Random(seed)
    parts = unpacked(saved(workbook([*TABLE, [date(1990, 1, 2), True, 0.5]])))
    for _ in range(25):
        name = rng.choice([SHEET, SHEET, "xl/styles.xml", "xl/_rels/workbook.xml.rels"])
        pieces = parts[name].split(b'"')
        junk = [b"", b"-1", b"1e999", b"s", b"d", b"n", b"Maria", b"<", b"9" * 30, b"\xff"]
        pieces[rng.randrange(1, len(pieces), 2)] = rng.choice(junk)
        try:
            result = rewrite("a.xlsx", packed(parts | {name: b'"'.join(pieces)}), hide)
        except FairveilError:
            continue
        assert "Maria" not in str(unpacked(result.data))
        assert len(values(result)[0]) == 4


def test_rows_have_their_group_on_every_sheet(tmp_path):
    first = [["Export"], ["chat_id", "text"], [7, "Hi"], [None, "Ho"]]
    workbook(first, [["text", "chat_id"], ["Bye", "7"]]).save(tmp_path / "a.xlsx")
    with open_source(tmp_path / "a.xlsx", Selection(group="chat_id")) as source:
        rows = [(row.group, [field.text for field in row.segments]) for row in source.documents()]
    assert rows == [(None, ["Export"]), ("7", ["Hi"]), (None, ["Ho"]), ("7", ["Bye"])]
