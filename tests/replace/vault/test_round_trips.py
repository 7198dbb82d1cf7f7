import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fairveil import FairveilError

BITS = ["Zoé", "Okafor", "+33 6 12", "=Ann", "hi", "None", "007", *" ,;\t\"'\\-=\n\r", "\r\n", "😀"]
texts = st.lists(st.sampled_from(BITS), max_size=6).map("".join)
json_texts = st.lists(st.sampled_from([*BITS, "\ud83d", "\ude00"]), max_size=6).map("".join)
stand_ins = st.sampled_from(["", "ENTNAME", "Lee, Éva", "a\tb;\nc", "+44 1", '"', "42", " "])
tables = st.lists(st.tuples(texts, texts), min_size=1, max_size=4)


def as_csv(rows, **dialect):
    # With any other ending, the csv module leaves a lone CR unquoted.
    csv.writer(out := io.StringIO(newline=""), lineterminator="\r\n", **dialect).writerows(rows)
    return out.getvalue()


def cells(data, **dialect):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect))


@settings(max_examples=40)
@given(
    tables, stand_ins, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
)
def test_tables_come_back_as_bytes_or_saved_again_as_values(hidden, rows, stand_in, mark, quoting):
    table = [["id", "subject", "body"], *([f"row {n}", *row] for n, row in enumerate(rows))]
    run = hidden("a.csv", as_csv(table, delimiter=mark, quoting=quoting), stand_in)
    assert run.restore() == run.original
    mirrored = [row[::-1] for row in cells(run.safe.read_bytes(), delimiter=mark)]
    again = "\ufeff" + as_csv(mirrored, delimiter="|", quoting=csv.QUOTE_ALL)
    assert [row[::-1] for row in cells(run.restore(again), delimiter="|")] == table


@settings(max_examples=40)
@given(st.lists(texts, min_size=1, max_size=4), stand_ins)
def test_a_table_of_one_column_keeps_its_emptied_rows(hidden, column, stand_in):
    run = hidden("a.csv", as_csv([["text"], *zip(column)]), stand_in)
    assert run.restore() == run.original


@settings(max_examples=40)
@given(
    st.lists(st.tuples(json_texts, json_texts), min_size=1, max_size=4), stand_ins, st.booleans()
)
@example([("\ud83dOkafor\ude00", "Zoé")], "", True)
def test_json_comes_back_as_bytes_or_saved_again_as_values(hidden, rows, stand_in, is_array):
    records = [{"turns": [{"text": a}, b], "body": b, "n": 1.5} for a, b in rows]
    records = [{**record, "id": f"row {n}"} for n, record in enumerate(records)]
    content = json.dumps(records) if is_array else "\n".join(map(json.dumps, records))
    run = hidden("a.json" if is_array else "a.jsonl", content, stand_in)
    assert run.restore() == run.original
    safe = json.loads(run.text) if is_array else [json.loads(x) for x in run.text.split("\n") if x]
    again = json.dumps(safe, indent=1, sort_keys=True)
    assert json.loads(run.restore(again, "a.json")) == json.loads(json.dumps(records))


@settings(max_examples=40)
@given(st.lists(texts, max_size=6), st.sampled_from(["\n", "\n\n", "\r\n \r\n"]), stand_ins)
@example(["Zoé", "hi\nOkafor\nhi", "007", "Zoé"], "\n\n\n", "")
def test_plain_text_comes_back_though_paragraphs_vanish_or_split(hidden, parts, gap, stand_in):
    run = hidden("a.txt", gap.join(parts), stand_in)
    assert run.restore() == run.original


@settings(max_examples=40)
@given(tables, stand_ins)
def test_parquet_comes_back_as_values(hidden, rows, stand_in):
    table = pa.Table.from_pylist([{"body": a, "turns": [b, None, a]} for a, b in rows])
    pq.write_table(table, stream := io.BytesIO())
    run = hidden("a.parquet", stream.getvalue(), stand_in)
    assert pq.read_table(io.BytesIO(run.restore())).to_pylist() == table.to_pylist()


@pytest.mark.parametrize("stand_in", ["", "Lee,\tEva"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text,text\n1,Zoé,Okafor\n2,hi,Zoé\n"),
        ("a.csv", "Report for Zoé Okafor\n\nid,text,label\n1,hi Zoé,ham\n"),
        ("a.csv", "Zoé Okafor,12,hi\nOkafor,13,there\n"),
        ("a.tsv", 'id\ttext\n1\t"Hi" said Zoé\n2\tZoé - "so\n3\t+33 6 12\n'),
        ("a.jsonl", '{"a": "Zoé", "a": "hi Okafor", "b.c": "Zoé", "b": {"c": "Okafor"}}\n'),
        ("a.txt", "Zoé\n\nDear Zoé\nOkafor\nBye\n\n42\n\nOkafor\n\nOkafor\n"),
    ],
)
def test_awkward_files(hidden, name, content, stand_in):
    run = hidden(name, content, stand_in)
    assert "Okafor" not in run.text
    assert run.restore() == run.original


def test_a_blank_twin_column_is_told_apart_or_else_refused(hidden):
    run = hidden("a.csv", "id,text,text\n1,,Zoé\n2,Zoé,\n")
    assert (run.restore(), run.notices) == (run.original, ())
    with pytest.raises(FairveilError, match="blank twin"):
        run.restore(run.text.replace(",", ";"))


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("stand_in", ["Eva", "Łucja"])
def test_an_old_encoding_comes_back_though_it_cannot_spell_the_stand_in(hidden, name, stand_in):
    run = hidden(name, "id,text\n1,Chez Zoé\n".encode("cp1252"), stand_in)
    assert run.safe.read_bytes().isascii()
    assert run.restore() == run.original
    assert run.restore(run.text.replace("\n", "\r\n")) == run.original.replace(b"\n", b"\r\n")
