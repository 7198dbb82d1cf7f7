"""People are planted in every part, and python-docx and python-pptx read the output."""

# ruff: noqa: E501
import io
import re
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from fairveil.errors import FairveilError

W = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
)
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMES = re.compile(rb"Maria|Okafor|Daniel|Whitlock|okafor")
PLANTED = {
    "insertion": '<w:ins w:id="1" w:author="Hope Stone"><w:r><w:t>Maria Okafor</w:t></w:r></w:ins>',
    "deletion": '<w:r><w:t>by</w:t></w:r><w:del w:id="2" w:author="Hope Stone"><w:r><w:delText>Maria '
    "Oka</w:delText></w:r><w:r><w:delText>for</w:delText></w:r></w:del><w:r><w:t>us</w:t></w:r>",
    "hidden": "<w:r><w:t>Seen</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>Maria Okafor</w:t></w:r>",
    "field": '<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>HYPERLINK "mailto:m.ok'
    '</w:instrText></w:r><w:r><w:instrText>afor@bank.fr"</w:instrText></w:r>'
    '<w:r><w:fldChar w:fldCharType="end"/></w:r>',
    "simple field": '<w:fldSimple w:instr="AUTHOR &quot;Maria Okafor&quot;"/>',
    "text box": '<w:r><w:pict><v:shape alt="Maria Okafor" o:gfxdata="Okafor"><v:textpath string='
    '"For Maria Okafor"/><v:textbox><w:txbxContent><w:p><w:r><w:t>Maria Okafor</w:t></w:r></w:p>'
    "</w:txbxContent></v:textbox></v:shape></w:pict></w:r>",
    "control": '<w:sdt><w:sdtPr><w:alias w:val="Maria Okafor"/><w:dropDownList><w:listItem '
    'w:displayText="Daniel Whitlock" w:value="Daniel Whitlock"/></w:dropDownList></w:sdtPr></w:sdt>',
    "bookmark": '<w:bookmarkStart w:id="7" w:name="Okafor"/><w:bookmarkEnd w:id="7"/>',
    "tab": "<w:r><w:t>Maria</w:t><w:tab/><w:t>Okafor</w:t><w:br/><w:t>Sales</w:t></w:r>",
}
# An EMF picture, which no extra reads.
PICTURE = b"\x01\0\0\0" + bytes(36) + b" EMF Maria Okafor"


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def report():
    document = docx.Document()
    paragraph = document.add_paragraph("Ask Ma")
    paragraph.add_run("ria Oka").bold = True
    paragraph.add_run("for today.")
    document.add_comment(
        paragraph.runs, "Or Maria Okafor?", author="Daniel Whitlock", initials="DW"
    )
    for xml in PLANTED.values():
        document.element.body.insert(1, parse_xml(f"<w:p {W}>{xml}</w:p>"))
    section = document.sections[0]
    section.header.paragraphs[0].text = section.footer.paragraphs[0].text = "By Maria Okafor"
    document.part.relate_to("mailto:m.okafor@bank.fr", "http://x/hyperlink", is_external=True)
    document.core_properties.author, document.core_properties.title = (
        "Hope Stone",
        "On Maria Okafor",
    )
    return document


def table_of(rows):
    document = docx.Document()
    for row, texts in zip(document.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return saved(document)


def cells(path):
    return [[cell.text for cell in row.cells] for row in docx.Document(path).tables[0].rows]


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
def test_nobody_is_left_in_a_word_file_and_the_vault_restores_it(treat, strategy):
    data = saved(report())
    result = treat("a.docx", data, strategy=strategy)
    assert not NAMES.findall(result.everything())
    assert b"Hope Stone" not in result.everything()
    new, old, back = map(docx.Document, (result.path, io.BytesIO(data), result.restored()))
    assert re.fullmatch(r"Ask .*today\.", new.paragraphs[0].text)
    assert [run.bold for run in new.paragraphs[0].runs][:3] == [None, True, None]
    assert re.search("HYPERLINK .*Sales|Sales.*HYPERLINK ", new.element.xml, re.DOTALL)
    assert [re.sub(r"\s", "", p.text) for p in back.paragraphs] == [
        re.sub(r"\s", "", p.text) for p in old.paragraphs
    ]
    assert back.core_properties.author == "Hope Stone"
    assert [(each.author, each.initials) for each in back.comments] == [("Daniel Whitlock", "DW")]


def test_one_person_has_one_stand_in_in_all_parts(treat):
    new = docx.Document(treat("a.docx", saved(report())).path)
    name = new.paragraphs[0].text.removeprefix("Ask ").removesuffix(" today.")
    [comment] = new.comments
    assert new.sections[0].header.paragraphs[0].text == f"By {name}"
    assert (comment.text, new.core_properties.title) == (f"Or {name}?", f"On {name}")
    assert comment.initials == "".join(word[0] for word in comment.author.split())


@pytest.mark.parametrize("is_form", [False, True])
def test_a_tables_headings_label_its_cells(treat, is_form):
    rows = [
        ["Surname", "Date of birth", "Account number", "Order number"],
        ["Stone", "12/03/1984", "44712", "55812345"],
    ]
    turned = (lambda rows: [*map(list, zip(*rows, strict=True))]) if is_form else list
    result = treat("a.docx", table_of(turned(rows)))
    headings, values = turned(cells(result.path))
    assert headings == rows[0]
    assert set(values) & set(rows[1]) == {"55812345"}
    assert turned(cells(result.restored())) == rows


def test_a_forms_name_and_key_go_and_its_printed_labels_stay(treat):
    rows = [["Name", "Will Power"], ["Employee ID", "E-44821"], ["Department", "Finance"]]
    new = cells(treat("a.docx", table_of(rows)).path)
    assert [label for label, _ in new] == [label for label, _ in rows]
    assert [row for row in new if row in rows] == rows[2:]
    blank = [["First Name\n ", "Last Name\n ", "Age\n "], ["Address\n ", "City\n ", "Telephone\n "]]
    assert cells(treat("a.docx", table_of(blank)).path) == blank


def test_what_spans_paragraphs_is_replaced_and_they_stay_apart(treat):
    document = docx.Document()
    for line in (lines := ["Write to", "secret", "line two", "soon."]):
        document.add_paragraph(line)
    result = treat(
        "a.docx", saved(document), patterns={"code": "secret\nline two"}, strategy="token"
    )
    assert [p.text for p in docx.Document(result.path).paragraphs] == [
        "Write to",
        "ENTCODE",
        "",
        "soon.",
    ]
    assert [p.text for p in docx.Document(result.restored()).paragraphs] == lines


def test_what_cannot_be_read_is_removed_and_counted(treat, zipped, letter):
    old = parts(letter)
    links = "".join(
        f'<Relationship Id="x{at}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for at, (kind, target) in enumerate(
            [("image", "a.emf"), ("vbaProject", "b.bin"), ("oleObject", "c.bin")]
        )
    )
    used = '<w:p><w:r><w:object><v:shape><v:imagedata r:id="x0"/></v:shape>'
    used += '<o:OLEObject r:id="x2"/></w:object></w:r></w:p><w:sectPr'
    new = dict.fromkeys(["word/a.emf", "word/b.bin", "word/c.bin", "stray.txt"], PICTURE)
    new["word/document.xml"] = old["word/document.xml"].replace(b"<w:sectPr", used.encode())
    path = "word/_rels/document.xml.rels"
    new[path] = old[path].replace(b"</Relationships>", f"{links}</Relationships>".encode())
    result = treat("a.docx", zipped(old | new))
    assert not re.search(rb'Okafor|"x[12]"|thumbnail|a\.emf', result.everything())
    assert "invoice" in docx.Document(result.path).paragraphs[0].text
    assert docx.Document(result.path).part.related_parts["x0"].image.px_width == 1
    assert "Okafor" in docx.Document(result.restored()).paragraphs[0].text
    assert re.findall(r"removed \((.*?)\): 1\.", str(result.summary.notices)) == [
        *("embedded objects", "macros", "other", "pictures", "thumbnails")
    ]


def test_a_replaced_value_that_is_still_in_the_output_fails_the_run(treat, letter, tmp_path):
    document = docx.Document(io.BytesIO(letter))
    document.styles.add_style("Maria Okafor heading", 1)
    with pytest.raises(FairveilError, match="still in the output") as refusal:
        treat("a.docx", saved(document))
    assert "Okafor" not in str(refusal.value)
    assert [path.name for path in tmp_path.rglob("*.*")] == ["a.docx"]


def test_a_skipped_column_may_keep_a_replaced_value(treat):
    new = docx.Document(treat("a.docx", saved(report()), skip_columns=["header"]).path)
    assert new.sections[0].header.paragraphs[0].text == "By Maria Okafor"
    assert "Okafor" not in new.sections[0].footer.paragraphs[0].text


def test_nobody_is_left_in_slides_notes_charts_or_their_workbooks(treat):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Review of Maria Okafor"
    slide.shapes.title._element.nvSpPr.cNvPr.set("descr", "Photo of Daniel Whitlock")
    slide.notes_slide.notes_text_frame.text = "Thank Maria Okafor"
    table = slide.shapes.add_table(2, 2, 0, 0, 9999, 9999).table
    for cell, text in zip(table.iter_cells(), ["Surname", "Score", "Stone", "7"], strict=True):
        cell.text = text
    data = CategoryChartData()
    data.categories = ["Daniel Whitlock", "Others"]
    data.add_series("Maria Okafor", (3, 4))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9999, 9999, data)
    result = treat("a.pptx", saved(deck))
    assert not NAMES.findall(result.everything())
    new, back = (pptx.Presentation(path).slides[0] for path in (result.path, result.restored()))
    name, chart = new.shapes.title.text.removeprefix("Review of "), new.shapes[-1].chart
    assert new.notes_slide.notes_text_frame.text == f"Thank {name}"
    assert [c.text == "Stone" for c in new.shapes[-2].table.iter_cells()] == [False] * 4
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert chart.series[0].name == sheet["B1"].value == name
    assert (chart.series[0].values, sheet["A3"].value) == ((3, 4), "Others")
    assert back.shapes[-1].chart.series[0].name == "Maria Okafor"


def test_the_bytes_do_not_depend_on_the_name_or_the_time(treat, letter):
    assert treat("a.docx", letter).path.read_bytes() == treat("b", letter).path.read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (b'<!DOCTYPE d [<!ENTITY e SYSTEM "secret.txt">]><document>&e;</document>', "damaged"),
        (b"<document>" + b"<a>" * 300, "nested too deeply"),
        (b"<document>" + b"<a/>" * 2_000_001 + b"</document>", "2,000,000 XML elements"),
        (b"<workbook/>", "no .docx file"),
    ],
    ids=["entity", "depth", "size", "other"],
)
def test_refusals_name_the_cause(treat, zipped, letter, change, cause):
    with pytest.raises(FairveilError, match=cause):
        treat("a.docx", zipped(parts(letter) | {"word/document.xml": change}))


def test_an_encrypted_file_is_refused(treat):
    with pytest.raises(FairveilError, match=r"a\.docx, is encrypted"):
        treat("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600))
