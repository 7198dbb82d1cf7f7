"""Numbers, dates and binary values get a stand-in of their own type, or are removed."""

import base64
import datetime
import json
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fairveil
from fairveil import languages
from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns, Selection
from fairveil.text.spans import ACCOUNT, ADDRESS, BIRTH_DATE, CARD, NATIONAL_ID, PHONE

KEY = "k" * 32
PERSONAL = {
    "phone": 2125550187,
    "ssn": 536904399.0,
    "card_number": Decimal("4532015112830366"),
    "zip": 94110,
    "dob": datetime.date(1984, 3, 12),
    "birth_date": datetime.datetime(1990, 7, 1, 9, 30),
}
OTHER = {
    "amount": 4152748132,
    "weight": 0.412738596,
    "is_open": True,
    "created_at": datetime.datetime(2020, 1, 2, 3, 4, 5, 6),
}
PICTURE = b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(300)
VECTOR = np.random.default_rng(0).normal(0, 0.1, 96).astype("<f4").tobytes()


def deidentify(data, **options):
    return fairveil.deidentify(data, key=KEY, detector="fast", **options)


def polars_frame(rows):
    return pytest.importorskip("polars").DataFrame(rows)


TABLES = {
    "list": (list, list, lambda rows: [list(map(type, row.values())) for row in rows]),
    "pandas": (pd.DataFrame, lambda frame: frame.to_dict("records"), lambda f: list(f.dtypes)),
    "arrow": (pa.Table.from_pylist, pa.Table.to_pylist, lambda table: table.schema),
    "polars": (polars_frame, lambda frame: frame.to_dicts(), lambda frame: frame.schema),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_stand_in_has_the_type_of_its_value(kind):
    make, rows_of, schema_of = TABLES[kind]
    old = make([PERSONAL | OTHER])
    new = deidentify(old)
    [row] = rows_of(new)
    assert schema_of(new) == schema_of(old)
    assert [key for key in PERSONAL if row[key] in (PERSONAL[key], None)] == []
    assert {key: row[key] for key in OTHER} == OTHER
    assert row["birth_date"].time() == datetime.time(9, 30)


@pytest.mark.parametrize("kind", ["arrow", "polars"])
def test_a_typed_column_gets_a_null_for_a_placeholder(kind):
    make, rows_of, schema_of = TABLES[kind]
    new = deidentify(old := make([PERSONAL | OTHER]), strategy="token")
    assert schema_of(new) == schema_of(old)
    assert rows_of(new) == [dict.fromkeys(PERSONAL) | OTHER]


def test_a_frame_gets_a_nullable_dtype_for_a_placeholder():
    new = deidentify(pd.DataFrame({"phone": [2125550187], "n": [3]}), strategy="token")
    assert list(map(str, new.dtypes)) == ["Int64", "int64"]
    assert new["phone"].isna().all()


def test_a_column_that_allows_no_null_gets_a_zero():
    schema = pa.schema([pa.field("phone", pa.int64(), nullable=False)])
    new = deidentify(pa.table({"phone": [2125550187]}, schema), strategy="token")
    assert (new.schema, new.to_pylist()) == (schema, [{"phone": 0}])


@pytest.mark.parametrize(
    "column",
    [
        pa.array([2125550187, None], pa.int32()),
        pa.array([2125550187, None], pa.dictionary(pa.int8(), pa.int64())),
        pa.array([[2125550187], None]),
        pa.array([{"home": 2125550187}, None]),
        pa.array([[("mobile", 2125550187)], None], pa.map_(pa.string(), pa.int64())),
    ],
    ids=lambda column: str(column.type),
)
def test_a_number_is_replaced_however_arrow_stores_it(column):
    new = deidentify(pa.table({"phone": column}))["phone"]
    first, second = new.to_pylist()
    assert (new.type, second) == (column.type, None)
    assert "2125550187" not in str(first)
    assert "None" not in str(first)


def test_a_narrow_dtype_holds_its_stand_in():
    frame = pd.DataFrame({"phone": np.arange(2125550100, 2125550120, dtype="int32")})
    new = deidentify(frame)
    assert new["phone"].dtype == "int32"
    assert not set(new["phone"]) & set(frame["phone"])


@pytest.mark.parametrize(("strategy", "dtype"), [("pseudonym", int), ("token", object)])
def test_an_array_of_numbers(strategy, dtype):
    row = {"zip": np.array([94110, 10027]), "vector": np.full(40, 0.5)}
    new = deidentify(row, strategy=strategy)
    assert new["zip"].dtype == dtype
    assert not {94110, 10027} & set(new["zip"])
    assert new["vector"].tolist() == row["vector"].tolist()


def test_polars_objects_and_wide_integers():
    pl = pytest.importorskip("polars")
    notes = pl.Series(["Ask Maria Okafor today.", 3], dtype=pl.Object)
    frame = pl.DataFrame({"note": notes, "phone": pl.Series([2125550187, None], dtype=pl.Int128)})
    new = deidentify(frame, strategy=["pseudonym", "person=token"])
    assert new.schema == frame.schema
    assert new["note"].to_list() == ["Ask ENTNAME today.", 3]
    assert new["phone"][0] not in (2125550187, None)


@pytest.mark.parametrize(
    ("strategy", "kind"), [("pseudonym", int), ("token", str), ("remove", type(None))]
)
def test_json_keeps_a_number_a_number_where_it_can(tmp_path, strategy, kind):
    rows = [{"zip": 10000 + 977 * number, "count": 94110} for number in range(60)]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = {"key": KEY, "detector": "fast", "strategy": strategy}
    fairveil.Deidentifier(**options).file(tmp_path / "a.jsonl", tmp_path / "b.jsonl", workers=1)
    new = list(map(json.loads, (tmp_path / "b.jsonl").read_text().splitlines()))
    assert {(type(row["zip"]), row["count"]) for row in new} == {(kind, 94110)}


@pytest.mark.parametrize("number", ["2.125550187E+09", "2.125550187e9", "2125550187.00"])
def test_a_whole_number_keeps_its_notation(number):
    new = deidentify({"phone": number})["phone"]
    assert len(str(int(Decimal(new)))) == 10
    assert Decimal(new) != Decimal(number)
    assert list(filter(str.isalpha, new)) == list(filter(str.isalpha, number))


def test_short_numbers_are_replaced_under_a_telling_heading():
    row = {"Post Code": "75001", "policy_no": "123456", "dob": "30753", "to": "+1.4155552671"}
    kept = {"quantity": "75001", "has_address": "1"}
    assert deidentify(row | kept, strategy="token") == kept | {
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


@pytest.mark.parametrize(
    ("key", "data"), [("embedding", random.Random(1).randbytes(384)), ("x", VECTOR)]
)
def test_an_embedding_in_base64_stays(key, data):
    row = {key: base64.b64encode(data).decode()}
    assert deidentify(row) == row


def test_opaque_bytes_are_removed_counted_and_restored(tmp_path):
    point = b"\1\1\0\0\0" + np.array([-122.415734, 37.748812]).tobytes()
    kept = {"hash": random.Random(2).randbytes(32), "features": VECTOR}
    row = {"image": PICTURE, "geometry": point, "note": "Ask Zoé Okafor.".encode("cp1252"), **kept}
    paths = [tmp_path / name for name in ("a.parquet", "b.parquet", "vault", "c.parquet")]
    pq.write_table(pa.Table.from_pylist([row]), paths[0])
    deidentifier = fairveil.Deidentifier(key=KEY, detector="fast", strategy="token")
    summary = deidentifier.file(*paths[:2], vault=paths[2], workers=1)
    new = kept | {"image": b"", "geometry": b"", "note": b"Ask ENTNAME."}
    assert pq.read_table(paths[1]).to_pylist() == [new]
    assert any(notice.endswith("were removed: 2.") for notice in summary.notices)
    fairveil.restore_file(paths[1], paths[3], vault=paths[2], key=KEY)
    assert pq.read_table(paths[3]).to_pylist() == [row]


def test_text_of_a_fixed_size_is_refused():
    table = pa.table({"who": pa.array([b"Maria Okafor"], pa.binary(12))})
    with pytest.raises(FairveilError, match="cast it to strings"):
        deidentify(table)
    assert deidentify(table, skip_columns=["who"]) == table
