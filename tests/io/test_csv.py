import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil.errors import FairveilError

CELLS = st.text('ab é,;|\t"\r\n\u2028', max_size=8).map(lambda text: text + "x")


@settings(deadline=None, max_examples=100)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=5),
    new=CELLS,
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_the_csv_module_reads_back_any_rewrite(rewrite, rows, new, separator, quoting):
    header = ["title", "text", "note"]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, quoting=quoting).writerows([header, *rows])
    same = rewrite("a.csv", buffer.getvalue())
    assert same.text == buffer.getvalue()
    assert same.cells == [dict(zip(header, row, strict=True)) for row in rows]
    changed = rewrite("a.csv", buffer.getvalue(), lambda _: new, columns=("text",))
    parsed = list(csv.reader(io.StringIO(changed.text, newline=""), delimiter=separator))
    assert parsed == [header, *([first, new, last] for first, _, last in rows)]


@settings(deadline=None, max_examples=200)
@given(
    pieces=st.lists(st.sampled_from(["Maria", " ", ",", "\t", ";", '"', "\n", "\r\n", "\r", "7"])),
    header=st.sampled_from(["id,text\n", "id\ttext\n", "text\n"]),
    name=st.sampled_from(["a.csv", "a.tsv"]),
)
def test_any_body_is_refused_or_wholly_scanned(rewrite, pieces, header, name):
    content = header + "".join(pieces)
    try:
        result = rewrite(name, content, lambda text: text.replace("Maria", "Zelda"))
    except FairveilError:
        return
    assert result.text == content.replace("Maria", "Zelda")


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffid,text\r\n007,"Maria"\n\n1.50,Maria\r\n,\r\nNaN,"a ""Maria""\nb"',
        "id;text\n1;Hi, Maria, hi\n2;Bye, Maria, bye\n",
        "sep=;\nid;text\n1;Maria\n",
        'id, text\n1, "Hi, Maria"\n',
        'id,text\n1,"Hello" said Maria\n2,Maria is 5" tall\n',
        "id,text\r1,Maria\r",
        "id,text\n1,Maria,,\n",
        "id,text\n",
        "",
    ],
)
def test_only_the_name_changes(rewrite, hide, content):
    result = rewrite("a.csv", content, hide, columns=("text",) if content else ())
    assert result.text == content.replace("Maria", "X")


def test_quotes_are_plain_characters_in_glue_style_files(rewrite):
    rows = [['" Go , Maria', "a"], ['home "', '"b"'], ['"Hi" she said', "c"]]
    content = "text\tlabel\n" + "".join("\t".join(row) + "\n" for row in rows)
    result = rewrite("a.tsv", content, lambda text: text + "\t.")
    assert [list(row.values()) for row in result.cells] == rows
    assert [line.count("\t") for line in result.text.splitlines()] == [1, 1, 1, 1]


def test_an_open_quote_late_in_a_tsv_file_swallows_no_rows(rewrite):
    content = "id\ttext\n" + "1\tfine\n" * 600 + '2\t"Maria said\n3\tBob\n'
    assert rewrite("a.tsv", content).cells[-2:] == [{"text": '"Maria said'}, {"text": "Bob"}]


@pytest.mark.parametrize(
    "content",
    [
        "1,Maria called\n2,Bob left\n",
        "Maria Okafor,London\nBob Lee,Paris\n",
        "Maria,London\n",
        "maria,london\nbob,paris\n",
        "Maria Okafor,Customer\nBob Lee,Staff\n",
        "Maria\nBob\n",
        "question,Did Maria call you back today?\nanswer,No\n",
        "spam,maria\nspam,bob\n",
        "Maria,ann@example.org\nBob,bob@example.org\n",
        "Maria Okafor,customer,email\nBob Lee,staff,phone\n",
        "1,Maria Okafor,customer,email,question\n2,Bob Lee,staff,phone,praise\n",
        "Maria called about her order,question,ticket\nBob left,complaint,billing\n",
        "Maria Okafor,N/A\nBob Lee,33\n",
        "Patient name,Maria Okafor\nAge,33\nCity,Lagos\n",
        "name,maria\ncity,New York\n",
    ],
)
def test_a_first_line_that_may_be_data_is_scanned(rewrite, content):
    result = rewrite("a.csv", content, str.upper)
    assert "MARIA" in result.text
    assert "No header" in result.notices[0]


def test_columns_without_a_header_are_numbered(rewrite):
    result = rewrite("a.tsv", "gj04\t1\t\tMaria ran.\ngj04\t0\t*\tRan Bob.\n", columns=("4",))
    assert result.cells == [{"4": "Maria ran."}, {"4": "Ran Bob."}]


def test_naming_a_column_settles_a_doubtful_header(rewrite):
    result = rewrite("a.csv", "Vraag,Antwoord\nWie?,Maria\n", columns=("Antwoord",))
    assert result.cells == [{"Antwoord": "Maria"}]


@pytest.mark.parametrize(
    "title", ["Calls of Maria\n\n", "Calls of Maria;;\n;;\n", "Owner;Maria;2024\n", "Maria, Q1\n"]
)
def test_a_title_is_scanned_and_the_header_is_found_below_it(rewrite, hide, title):
    result = rewrite("a.csv", title + "id;surname;text\n1;Lee;Hi\n2;Roy;Bye\n", hide)
    assert "Maria" not in result.text
    assert result.cells[-1] == {"surname": "Roy", "text": "Bye"}
    assert result.name_columns == ["surname"]


@pytest.mark.parametrize(
    "content",
    ["surname,kind,x y\nLee,kind,z\n", "id,narrative\n1,Maria\nuser,comment\n3,Bob\n"],
)
def test_data_that_resembles_headings_does_not_unseat_the_header(rewrite, content):
    result = rewrite("a.csv", content, str.upper)
    header, body = content.split("\n", 1)
    assert result.text == f"{header}\n{body.upper()}"


def test_a_short_row_is_scanned_in_every_column(rewrite, hide):
    result = rewrite("a.csv", "id,text\n1,Hello\nMaria\n2,Bye\n", hide, columns=("text",))
    assert "Maria" not in result.text
    assert result.notices


@pytest.mark.parametrize("row", ["2,Hi, Maria", '2,"Maria\n3,Bob', '2,"Maria, "hi" she said"'])
def test_a_broken_row_gives_its_line_and_no_text(rewrite, row):
    with pytest.raises(FairveilError, match="line 4 ") as caught:
        rewrite("a.csv", f'id,text\n1,"two\nlines"\n{row}\n')
    assert "Maria" not in str(caught.value)


def test_a_replacement_makes_no_formula_and_no_blank_line(rewrite):
    content = 'text\nMaria=1+1\n"Maria@x"\n-Maria\nMaria\n'
    result = rewrite("a.csv", content, lambda text: text.replace("Maria", ""))
    assert result.text == 'text\n\'=1+1\n"\'@x"\n-\n""\n'


@pytest.mark.parametrize(
    "cell", ["Maria " * 900_000, '"' + 'Maria, ""a""\n' * 200_000 + '"'], ids=len
)
def test_a_huge_cell(rewrite, hide, cell):
    content = f"id,text\n1,{cell}\n2,Maria\n"
    result = rewrite("a.csv", content, hide)
    assert len(result.rows) == 2
    assert result.text == hide(content)


@pytest.mark.parametrize(
    "content",
    [
        "a,b\nMaria,Bob\n",
        "Ticket ID,Status,Assigned Analyst\n1,Open,Maria Okafor\n",
        "Subject,Body,Assigned Analyst\nLate again,Please call me,Maria Okafor\n",
        "speaker,utt\nuser,Hi Maria\nuser,Bye\n",
    ],
)
def test_a_short_table_keeps_its_header(rewrite, content):
    assert len(rewrite("a.csv", content).rows) == content.count("\n") - 1


def test_headings_of_one_letter_raise_no_doubt(rewrite):
    assert rewrite("a.csv", "a,b\nMaria,Bob\n").notices == []


def test_a_single_column_needs_no_quotes(rewrite, hide):
    content = 'text\nHi, Maria, hi\n"Bye, Maria"\n"Go", said Maria\n'
    result = rewrite("a.csv", content, hide)
    assert result.text == hide(content)
    assert [row["text"] for row in result.cells] == ["Hi, Maria, hi", "Bye, Maria", content[32:-1]]


@pytest.mark.parametrize(
    "content",
    ["maria,\nBob called, twice\n", "hi,maria\nBob called, twice\n", "hi,maria\nOk\nA,B\nC,D\n"],
)
def test_a_letter_without_an_extension_is_no_table(rewrite, content):
    assert rewrite("letter", content, str.upper).text == content.upper()
