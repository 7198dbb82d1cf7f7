import gzip
import io
import json

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from fairveil.errors import FairveilError
from fairveil.models.datasets.tables import read_table


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stored := io.BytesIO())
    return stored.getvalue()


ROWS = [{"text": 'Say "hi",\nAda', "label": "1"}, {"text": "Zoë; ok", "label": "0"}]
COLUMNS = {name: [row[name] for row in ROWS] for name in ROWS[0]}
CSV = 'text,label\n"Say ""hi"",\nAda",1\nZoë; ok,0\n'
SHEET = [["text", "label"], *([row["text"], int(row["label"])] for row in ROWS)]
FILES = {
    "plain.xlsx": workbook(SHEET),
    "titled.xlsx": workbook([["Read me"]], [["Export of May"], [], *SHEET, [" "], SHEET[0]]),
    "joined.csv": f"{CSV}\ufefftext,label\n".encode(),
    "plain.csv": CSV.encode(),
    "titled.csv": f"Export of May,\n,\n{CSV},\ntext,label\n".encode("utf-16"),
    "excel.csv": '\ufeffsep=;\r\ntext;label\r\n"Say ""hi"",\nAda";1\r\n"Zoë; ok";0\r\n'.encode(),
    "zipped.csv.gz": gzip.compress(CSV.encode()),
    "lines.json": "\r\n".join(map(json.dumps, ROWS)).encode(),
    "array.json": json.dumps(ROWS, indent=2).encode(),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}).encode(),
    "lists.json": json.dumps(COLUMNS).encode(),
    "pandas.json": json.dumps({k: dict(enumerate(v)) for k, v in COLUMNS.items()}).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_spelling_gives_the_same_rows(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert list(read_table(tmp_path / name, ["label"])) == ROWS


def test_parquet_keeps_numbers_and_nulls_and_is_flattened(tmp_path):
    rows = [{"meta": {"stars": 4}}, {"meta": {"stars": None}}]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "rows.parquet")
    assert list(read_table(tmp_path / "rows.parquet")) == [{"meta.stars": 4}, {"meta.stars": None}]


def test_json_longer_than_a_chunk_is_read_whole_and_its_faults_are_placed(tmp_path):
    rows = [{"text": "word " * 200, "label": n} for n in range(1000)]
    lines = "\n".join(map(json.dumps, rows))
    for content in (lines, json.dumps(rows)):
        (tmp_path / "rows.json").write_text(content)
        assert list(read_table(tmp_path / "rows.json")) == rows
    (tmp_path / "rows.json").write_text(lines + '\n{"text": Ada}\n')
    with pytest.raises(FairveilError, match="line 1,001 of"):
        list(read_table(tmp_path / "rows.json"))


def test_a_row_whose_cells_have_shifted_is_refused(tmp_path):
    (tmp_path / "rows.csv").write_text("text,label\nfine,1\nHello, Ada,0\ngood,1\n")
    with pytest.raises(FairveilError, match=r"line 3 .* has 3 cells"):
        list(read_table(tmp_path / "rows.csv", ["label"]))


def test_a_workbook_gives_one_sheet_and_says_which(tmp_path):
    scores = [[None, "task", "score"], [None, "a", 0.5, "late"], [None, "b", "#DIV/0!"]]
    (path := tmp_path / "rows.xlsx").write_bytes(workbook(SHEET, scores))
    assert list(read_table(path, ["Score"], notices := [])) == [
        {"task": "a", "score": "0.5", "4": "late"},
        {"task": "b", "score": None},
    ]
    assert notices == [f"Of the sheets in {path}, only sheet 3 was read."]
