import gzip
import io
from functools import partial

import pandas as pd
import pytest

from fairveil.errors import FairveilError

TABLE = """id,owner,body,score
007,Zoé,"Dear Zoé,
call +33 6 12",1.50
008,=Ann,Nothing here,
009,None,Okafor-ish,2
010,,+33 6 12,3
"""
TEXT = "Dear Zoé,\nOkafor\nis out.\n\nNothing here.\n\nZoé\n\nBye, Okafor\n"


def frame(data, **options):
    return pd.read_csv(io.BytesIO(data), dtype=str, keep_default_na=False, **options)


@pytest.mark.parametrize("stand_in", ["", "Eva", "0612345678"])
def test_a_table_that_went_through_pandas_with_a_new_column(hidden, stand_in):
    run = hidden("a.csv", TABLE, stand_in)
    saved = pd.read_csv(run.safe).assign(verdict="spam").to_csv(lineterminator="\r\n")
    restored = frame(run.restore(saved))
    assert restored[["owner", "body"]].equals(frame(run.original)[["owner", "body"]])
    assert list(restored.verdict) == ["spam"] * 4


@pytest.mark.parametrize("stand_in", ["", "Eva"])
def test_another_format_with_the_same_columns(hidden, stand_in):
    run = hidden("a.csv", TABLE, stand_in)
    safe, original = frame(run.safe.read_bytes()), frame(run.original)
    lines = run.restore(safe.to_json(orient="records", lines=True), "b.jsonl")
    assert pd.read_json(io.BytesIO(lines), lines=True, dtype=False).equals(original)
    assert pd.read_parquet(io.BytesIO(run.restore(safe.to_parquet(), "b.parquet"))).equals(original)
    tabs = gzip.compress(safe.to_csv(sep="\t", index=False).encode("utf-16"))
    restored = gzip.decompress(run.restore(tabs, "b.tsv.gz"))
    assert frame(restored, sep="\t", encoding="utf-16").equals(original)


def test_line_ends_converted_inside_cells_come_back_as_they_were(hidden):
    run = hidden("a.csv", TABLE, "Eva")
    assert frame(run.restore(run.text.replace("\n", "\r\n"))).equals(frame(run.original))
    run = hidden("a.csv", TABLE.replace("\n", "\r\n"), "Eva")
    assert frame(run.restore(run.text.replace("\r\n", "\n"))).equals(frame(run.original))


@pytest.mark.parametrize("stand_in", ["", "Eva"])
def test_plain_text_follows_its_new_line_ends(hidden, stand_in):
    run = hidden("a.txt", TEXT, stand_in)
    assert run.restore(run.text.replace("\n", "\r\n")).decode() == TEXT.replace("\n", "\r\n")
    assert run.restore(run.text.removesuffix("\n")).decode() == TEXT
    zipped = run.restore(gzip.compress(run.text.encode("utf-16")), "b.txt.gz")
    assert gzip.decompress(zipped).decode("utf-16") == TEXT


def test_columns_that_changed_places_keep_their_own_names(hidden):
    run = hidden("a.csv", "sender,recipient\nZoé,Okafor\n", "X")
    assert run.restore("recipient,sender\nX,X\n").decode() == "recipient,sender\nOkafor,Zoé\n"


ROWS = ["1,Hi Zoé,", "2,Nothing here,late", "3,Bye Okafor,"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1,Hi Eva,", "2,Nothing here,late", "3,Bye Eve,"], "Row 3 does not match"),
        (["1,Hi Eva,", "2,Nothing there,late", "3,Bye Eva,"], "Row 2 does not match"),
        (["1,Hi Eva,", "2,Nothing here,", "3,Bye Eva,"], "Row 2 does not match"),
        (["1,Hi Eva,new", "2,Nothing here,late", "3,Bye Eva,"], "Row 1 does not match"),
        (["1,Hi Eva,", "2,Nothing here,late", "3,Bye Eva,new"], "Row 3 does not match"),
        (["1,Hi Eva,", "3,Bye Eva,", "2,Nothing here,late"], "Row 2 does not match"),
        (["1,Hi Eva,", "3,Bye Eva,"], "Row 2 does not match"),
        (["1,Hi Eva,", "2,Nothing here,late"], "Row 3 of the 3 in the vault is missing"),
        (["1,Hi Eva,", "2,Nothing here,late", "3,Bye Eva,", "4,,"], "Row 4 is beyond the 3"),
    ],
)
def test_a_table_that_differs_is_refused_with_the_row(hidden, rows, message):
    run = hidden("a.csv", "\n".join(["id,body,note", *ROWS]), "Eva")
    with pytest.raises(FairveilError, match=message):
        run.restore("\n".join(["id,body,note", *rows]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Nothing", "nothing", "Paragraph 2 does not match"),
        ("Nothing here.\n\n", "", "Paragraph 2 does not match"),
        ("\nBye, Eva\n", "", "Paragraph 4 of the 4 in the vault is missing"),
        ("Bye, Eva\n", "Bye, Eva\n\nPS\n", "Paragraph 5 is beyond the 4"),
    ],
)
def test_a_text_that_differs_is_refused_with_the_paragraph(hidden, old, new, message):
    run = hidden("a.txt", TEXT, "Eva")
    with pytest.raises(FairveilError, match=message):
        run.restore(run.text.replace(old, new))


def test_a_null_in_the_place_of_an_emptied_string_is_refused_with_the_cure(hidden):
    run = hidden("a.jsonl", '{"body": "Zoé"}\n')
    with pytest.raises(FairveilError, match=r"Row 1 lacks a value.*keep_default_na"):
        run.restore('{"body": null}\n')


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.xlsx"])
def test_rows_that_cannot_be_told_apart_come_back_untouched_and_are_refused_sorted(hidden, name):
    def saved(table):
        save = {"csv": table.to_csv, "parquet": table.to_parquet, "xlsx": table.to_excel}
        save["jsonl"] = partial(table.to_json, orient="records", lines=True)
        save[name[2:]](stream := io.BytesIO(), index=False)
        return stream.getvalue()

    load = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": pd.read_excel}
    load["jsonl"] = partial(pd.read_json, lines=True)
    table = pd.DataFrame({"id": [1, 2], "owner": ["Zoé", "Okafor"]})
    run = hidden(name, saved(table), "ENTNAME")
    assert load[name[2:]](io.BytesIO(run.restore())).equals(table)
    assert not run.notices
    with pytest.raises(FairveilError, match="cannot be told apart"):
        run.restore(saved(table.assign(owner="ENTNAME").iloc[::-1]))


def test_a_skipped_column_may_change(hidden):
    run = hidden("a.csv", "body,label\nHi Zoé,ham\n", "Eva", skip=("label",))
    assert run.restore(run.text.replace("ham", "spam")).decode() == "body,label\nHi Zoé,spam\n"
