"""Tables as people save them, and reading our output as the input was read."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.json.reader import MEMBERS_IN_A_RECORD
from fairveil.io.source import open_source

HEADER = "id;surname;text\n"
BODY = "1;Lee;Hi, Maria\n2;Roy;Bye\n"
CLEAN = [{"surname": "Lee", "text": "Hi, Maria"}, {"surname": "Roy", "text": "Bye"}]


def read_again(result, path=None):
    selection = Selection(every_value=True)
    layout = json.loads(json.dumps(result.layout))
    with open_source(path or result.path, selection, layout=layout) as source:
        return [[(f.column, f.text) for f in record.segments] for record in source.documents()]


@pytest.mark.parametrize("name", ["a.csv", "unknown"])
@pytest.mark.parametrize(
    "content",
    [
        "sep=;\r\n" + (HEADER + BODY).replace("\n", "\r\n"),
        "\ufeffSEP=;\n" + HEADER + BODY,
        "\n" * 30 + HEADER + "\n;;\n" + BODY + ";;\n\n",
        "# Exported by Maria, on Monday, at noon\n" * 25 + HEADER + BODY,
        "# Maria\n#\n" + HEADER + BODY + "# Checked; by; Maria; twice\n",
        "Calls of Maria;;\n;;\n" + HEADER + BODY + "\nPrinted by Maria\n",
        HEADER + BODY.replace("\n", "\n\ufeff" + HEADER, 1),
    ],
    ids=["hint", "marked hint", "blanks", "comments", "late comment", "title and footer", "joined"],
)
def test_a_cluttered_table_gives_the_clean_rows(rewrite, hide, name, content):
    result = rewrite(name, content, hide)
    assert [row for row in result.cells if row.keys() == CLEAN[0].keys()] == CLEAN
    assert result.text == hide(content)


@pytest.mark.parametrize("header", ["#,surname", "# id,surname", "#id,surname"])
def test_a_header_may_begin_like_a_comment(rewrite, header):
    assert rewrite("a.csv", f"# By Ann\n{header}\n1,Lee\n").name_columns == ["surname"]


def test_a_footer_is_no_name(rewrite):
    rows = rewrite("a.csv", "surname,id\nLee,1\nRoy\nTotal: 2\n").rows
    assert [field.role for [field] in rows] == ["family", "family", None]


def test_a_single_column_may_have_a_title(rewrite):
    result = rewrite("a.csv", "Calls of Maria\n\nsurname\nLee\nRoy\n")
    assert result.cells == [{"title": "Calls of Maria"}, {"surname": "Lee"}, {"surname": "Roy"}]


@pytest.mark.parametrize(
    ("text", "is_field"),
    [
        *((text, True) for text in ["0612345678", "+33612345678", "06.12.34.56.78", "6123456.0"]),
        *((text, False) for text in ["123456", "0.123456789", "1234567.89", "1e10", " ", "null"]),
    ],
)
def test_digits_are_a_field_if_they_could_identify_someone(rewrite, text, is_field):
    assert bool(rewrite("a.jsonl", json.dumps({"a": text})).rows[0]) == is_field


CELLS = st.sampled_from(["Maria", "Maria=1", "Hi, Maria", "a;Maria", "text", "7", "", 'a "Maria"'])


@settings(deadline=None, derandomize=True, max_examples=250)
@given(
    title=st.sampled_from(["", "Maria\n", "By Maria,Maria\n\n", "# Maria, Maria, Maria, Maria\n"]),
    has_header=st.booleans(),
    width=st.integers(1, 3),
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    is_quoted=st.booleans(),
    new=st.sampled_from(["", "name", "Zoé", "[A, B]"]),
)
def test_the_output_is_read_as_the_input_was(
    rewrite, title, has_header, width, rows, separator, is_quoted, new
):
    table = [row[:width] for row in [["id", "text", "note"]] * has_header + rows]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(table)
    body = buffer.getvalue() if is_quoted else "\n".join(map(separator.join, table))
    try:
        result = rewrite("a.csv", title + body, lambda text: text.replace("Maria", new))
    except FairveilError:
        return
    assert "Maria" not in json.dumps(result.layout)
    for fields, found in zip(result.rows, read_again(result), strict=True):
        # The writer may add a guard, or put a space for a separator.
        loose = [(column, text.removeprefix("'").replace(",", " ")) for column, text in found]
        for field in fields:
            assert (field.column, field.text.replace("Maria", new).replace(",", " ")) in loose


def test_an_emptied_row_stays_a_row_where_quotes_are_characters(rewrite):
    result = rewrite("a.tsv", 'text\nMaria\n"Hi" she said\n', lambda t: t.replace("Maria", ""))
    assert read_again(result) == [[("text", "")], [("text", '"Hi" she said')]]


def test_a_table_saved_again_keeps_its_records(rewrite, tmp_path):
    content = "Zoé, Maria;1\nMaria;2\n"
    result = rewrite("a.csv", content.encode("cp1252"), lambda text: "name")
    path = tmp_path / "saved"
    path.write_text('"name"\t"1"\r\n"name"\t"2"\r\n', "utf-16")
    expected = [[("1", "name"), ("2", "1")], [("1", "name"), ("2", "2")]]
    assert read_again(result) == read_again(result, path) == expected


def test_the_format_and_the_legacy_encoding_are_taken_over(rewrite):
    result = rewrite("unknown", "Hélène a déjà écrit".encode("cp850"), lambda _: '["é"]')
    assert read_again(result) == [[("text", '["é"]')]]


def test_an_object_of_many_members_streams(rewrite, hide):
    content = json.dumps({f"k{n}": "Maria" for n in range(2 * MEMBERS_IN_A_RECORD + 1)})
    result = rewrite("a.json", content, hide)
    assert list(map(len, result.rows)) == [MEMBERS_IN_A_RECORD, MEMBERS_IN_A_RECORD, 1]
    assert result.text == hide(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('// note\n{"a": 1}', "a comment"),
        ('{"a": 1,}\n{"a": 2}', "trailing comma"),
        ("{'a': 1}", "wrong kind of quotes"),
        ('{"a": None}', "a Python constant"),
        ('```json\n{"a": 1}\n```', "a Markdown fence"),
    ],
)
def test_json_as_people_type_it_is_refused_with_the_cause(rewrite, content, cause):
    with pytest.raises(FairveilError, match=cause):
        rewrite("a.jsonl", content)


@settings(deadline=None, derandomize=True, max_examples=200)
@given(
    pieces=st.lists(st.sampled_from(["Maria", *'=+-@" ,\t', "x"]), min_size=1, max_size=6),
    header=st.sampled_from(["text\n", "text,note\n", "text\tnote\n"]),
    new=st.sampled_from(["", "=1", "@x"]),
)
def test_no_cell_becomes_a_formula(rewrite, pieces, header, new):
    def formulas(text):
        rows = csv.reader(io.StringIO(text), delimiter="\t" if "\t" in header else ",")
        return [cell.strip()[0] for row in rows for cell in row if cell.strip()[:1] in list("=+-@")]

    content = header + "".join(pieces) + "\n"
    try:
        result = rewrite("a.csv", content, lambda text: text.replace("Maria", new))
    except FairveilError:
        return
    assert set(formulas(result.text)) <= set(formulas(content))
