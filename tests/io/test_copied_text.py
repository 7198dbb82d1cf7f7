"""What is copied without being rewritten is handed over or reported."""

import io
import json
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fairveil
from fairveil import languages
from fairveil.io.columns import copied_text as labels
from fairveil.io.columns.selection import Columns, Selection
from fairveil.io.objects.memory import open_object
from fairveil.io.source import open_source
from fairveil.text.spans import ACCOUNT, ADDRESS, BIRTH_DATE, CARD, NATIONAL_ID, PHONE


def labels_in(path):
    with open_source(path, Selection()) as source:
        return [label for _ in source.documents() for label in source.take_labels()]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.csv", "date,amount,Maria Okafor\n2024-01-01,1,2\n", "column headings"),
        ("a.jsonl", '{"a": {"Maria Okafor": 1}}\n' * 3, "JSON keys"),
        ("a.json", '{"Maria Okafor": [{"a": 1}]}', "JSON keys"),
        ("a.json", '{"Maria Okafor": []}', "JSON keys"),
    ],
)
def test_a_heading_or_key_is_handed_over_once(tmp_path, name, content, place):
    (path := tmp_path / name).write_text(content)
    assert labels_in(path).count((place, "Maria Okafor")) == 1


def test_parquet_gives_its_nested_headings_and_map_keys(tmp_path):
    counts = pa.array([[("Bob Lee", 1)]], pa.map_(pa.string(), pa.int8()))
    pq.write_table(pa.table({"a": [[{"Maria": 1}]], "b": counts}), path := tmp_path / "a.parquet")
    assert {("column headings", "Maria"), ("map keys", "Bob Lee")} <= set(labels_in(path))


def test_parquet_gives_the_names_of_pandas_axes(tmp_path):
    frame = pd.DataFrame({"a": [1]}).rename_axis(index="Maria", columns="Bob")
    frame.to_parquet(path := tmp_path / "a.parquet")
    assert {"Maria", "Bob"} <= {text for _, text in labels_in(path)}


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pa.table])
@pytest.mark.parametrize("batched", [False, True])
def test_an_object_gives_its_keys(make, batched):
    source = open_object(make({"Maria": [1]}), Selection(), batched=batched)
    assert "Maria" in [text for _, text in source.take_labels()]
    assert source.take_labels() == []


def test_labels_that_cannot_be_kept_are_reported(monkeypatch):
    monkeypatch.setattr(labels, "_WAITING", 2)
    source = open_object({"a": 1, "b": 1, "Maria": 1}, Selection())
    assert len(source.take_labels()) == 2
    assert "too many keys" in source.notices[0]


def notices_of_each_typed_format(rewrite, data, **selection):
    table = pa.table(data)
    pq.write_table(table, stored := io.BytesIO())
    objects = data, {k: np.array(v) for k, v in data.items()}, pd.DataFrame(data), table
    return [
        *(open_object(each, Selection(**selection)).notices for each in objects),
        rewrite("a.parquet", stored.getvalue(), **selection).notices,
    ]


@pytest.mark.parametrize(
    ("column", "number", "is_reported"),
    [
        ("mobilePhone", 33612345678, True),
        ("card_number", 4111111111111111.0, True),
        ("caller", 33612345678, True),
        ("col_7", [4111111111111111], True),
        ("x", {"y": 4111111111111111}, True),
        ("zip", 75001, True),
        ("birth_date", -315619200000, True),
        ("phone", 12, False),
        ("caller", 75001, False),
        ("weight", 33612345678.5, False),
        ("timestamp", 1700000000, False),
        ("account_balance", 1700000000, False),
    ],
)
def test_a_number_that_may_identify_someone_is_reported(rewrite, column, number, is_reported):
    data = {column: [number]}
    notices = notices_of_each_typed_format(rewrite, data)
    notices.append(rewrite("a.jsonl", json.dumps(data)).notices)
    assert {any("stored as numbers" in n for n in own) for own in notices} == {is_reported}
    assert not any(notices_of_each_typed_format(rewrite, data, skip=(column,)))


@pytest.mark.parametrize("kind", [pa.decimal128(20), pa.dictionary(pa.int8(), pa.int64())])
def test_a_number_is_reported_however_arrow_stores_it(kind):
    numbers = pa.array([None, 33612345678], kind)
    in_map = pa.array([[("caller", 33612345678)]] * 2, pa.map_(pa.string(), pa.int64()))
    for column in (numbers, in_map):
        assert "stored as numbers" in open_object(pa.table({"a": column}), Selection()).notices[0]


@pytest.mark.parametrize("moment", [date(1984, 3, 12), datetime(1984, 3, 12, tzinfo=UTC)])
@pytest.mark.parametrize(("column", "is_reported"), [("dateOfBirth", True), ("opened", False)])
def test_a_birth_date_stored_as_a_date_is_reported(rewrite, moment, column, is_reported):
    notices = notices_of_each_typed_format(rewrite, {column: [moment]})
    assert {any("stored as dates" in n for n in own) for own in notices} == {is_reported}


def test_short_numbers_are_replaced_under_a_telling_heading():
    row = {"Post Code": "75001", "policy_no": "123456", "dob": "30753", "to": "+1.4155552671"}
    kept = {"quantity": "75001", "has_address": "1", "latitude": "+48.8566140"}
    assert fairveil.deidentify(row | kept, detector="fast", strategy="token") == kept | {
        "Post Code": "ENTADDRESS",
        "policy_no": "ENTACCOUNT",
        "dob": "ENTBIRTHDATE",
        "to": "ENTPHONE",
    }


@pytest.mark.parametrize("kind", [BIRTH_DATE, NATIONAL_ID, PHONE, CARD, ACCOUNT, ADDRESS])
def test_no_heading_that_the_detector_knows_hides_a_short_number_from_it(kind):
    columns = Columns(Selection())
    lists = [topic["kinds"].get(kind, "") for topic in languages.topic("labels").values()]
    assert [h for h in " ".join(lists).split() if not columns.is_wanted("123", None, h)] == []
