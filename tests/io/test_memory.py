import copy
import json
from collections import OrderedDict, namedtuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.objects.memory import open_object
from fairveil.text.document import Segment

Pair = namedtuple("Pair", ["id", "text"])


def hidden(data, *, batched=False, **selection):
    source = open_object(data, Selection(**selection), batched=batched)
    records = source.documents()
    return source.rebuild(
        [r.edits_to(f.text.replace("Maria", "Xiomara") for f in r.segments) for r in records]
    )


def fields(data, **options):
    return [
        list(record.segments) for record in open_object(data, Selection(), **options).documents()
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda name: name,
        lambda name: [name, None, "", 3],
        lambda name: (name,),
        lambda name: [{"a": {"b": [name, (name, 1)]}, "c": {name}, "d": name.encode()}],
        lambda name: OrderedDict(a=frozenset([name]), b=Pair(1, name)),
    ],
)
def test_a_copy_of_the_same_type_comes_back(make):
    data = make("Maria")
    result = hidden(data)
    assert (result, type(result)) == (make("Xiomara"), type(data))
    assert data == make("Maria")


@pytest.mark.parametrize("dtype", ["U", object, "T"])
def test_numpy_strings_are_scanned_and_not_cut_short(dtype):
    row = {"names": np.array([["Maria"]], dtype=dtype), "vector": np.ones(2), "n": np.bool_(True)}
    assert hidden(row)["names"].tolist() == [["Xiomara"]]
    assert row["names"].tolist() == [["Maria"]]


def test_a_row_gives_the_same_fields_everywhere(rewrite):
    row = {"id": 7, "surname": "Lee", "note": None, "ok": True, "text": "Hi"}
    batch = {key: [value] for key, value in row.items()}
    expected = [[Segment("surname", "Lee", "family"), Segment("text", "Hi")]]
    for data in (row, [row], pd.DataFrame([row]), pa.table(batch), pa.record_batch(batch)):
        assert fields(data) == expected
    assert fields(batch, batched=True) == expected
    assert rewrite("a.jsonl", json.dumps(row)).rows == expected
    assert rewrite("a.csv", pd.DataFrame([row]).to_csv(index=False)).rows == expected


def test_a_nested_row_gives_the_same_fields_everywhere(rewrite):
    row = {"m": [{"role": "a", "content": "b"}, {"role": "c", "content": "d"}], "u": {"x": "e"}}
    table = pa.Table.from_pylist([row])
    expected = rewrite("a.jsonl", json.dumps(row)).rows
    assert fields(row) == fields(table) == fields(table.to_pandas()) == expected


@pytest.mark.parametrize("batched", [False, True])
def test_datasets_map(batched):
    datasets = pytest.importorskip("datasets")
    data = datasets.Dataset.from_dict({"m": [[], [{"content": "Maria"}]], "n": [1, 2]})
    result = data.map(lambda rows: hidden(rows, columns=("m.content",)), batched=batched)
    assert result.to_dict() == {"m": [[], [{"content": "Xiomara"}]], "n": [1, 2]}


def frame_of(name):
    frame = pd.DataFrame(
        {
            "object": pd.Series([name, None, 3], dtype=object),
            "default": [name, None, "b"],
            "string": pd.array([name, pd.NA, ""], "string"),
            "arrow": pd.array([[name], None, []], pd.ArrowDtype(pa.list_(pa.string()))),
            "category": pd.Categorical(["z", name, None], ["z", name], ordered=True),
            "bins": pd.cut([1, 1, 1], [0, 2, 4]),
            "count": pd.array([1, None, 3], "Int64"),
            "day": pd.to_datetime(["2020-01-01", None, "2020-01-03"]),
            "month": pd.period_range("2020-01", periods=3, freq="M"),
        }
    )
    return frame.set_axis(["r", "r", "s"]).rename(columns={"default": "object"})


def test_a_frame_keeps_index_dtypes_and_missing_values():
    frame = frame_of("Maria")
    before = copy.deepcopy(frame)
    pd.testing.assert_frame_equal(hidden(frame), frame_of("Xiomara"))
    pd.testing.assert_frame_equal(frame, before)


def test_an_unnamed_index_is_scanned_unless_skipped():
    frame = pd.DataFrame({"n": [1]}, index=["Maria"])
    pd.testing.assert_frame_equal(hidden(frame), frame.set_axis(["Xiomara"]))
    pd.testing.assert_frame_equal(hidden(frame, skip=("index",)), frame)


@pytest.mark.parametrize("name", [None, "who", 0])
def test_a_series(name):
    result = hidden(pd.Series(["Maria", None], index=[5, 4], name=name))
    pd.testing.assert_series_equal(result, pd.Series(["Xiomara", None], index=[5, 4], name=name))


@pytest.mark.parametrize("length", [0, 1])
def test_stale_categories_and_attrs_are_dropped(length):
    series = pd.Series(["Bob", "Maria"], dtype="category")[:length]
    series.attrs["owner"] = "Maria"
    result = hidden(series)
    assert list(result.cat.categories) == ["Bob"][:length]
    assert result.attrs == {}


def test_a_skipped_categorical_keeps_its_unused_categories():
    frame = pd.DataFrame({"label": pd.Categorical(["low"], ["low", "high"])})
    pd.testing.assert_frame_equal(hidden(frame, skip=("label",)), frame)


@pytest.mark.parametrize("keys", [["surname"], ["surname", "n"]])
def test_a_named_index_is_a_column(keys):
    old, new = (
        pd.DataFrame({"surname": [name], "n": [1], "m": [2]}).set_index(keys)
        for name in ("Maria", "Xiomara")
    )
    pd.testing.assert_frame_equal(hidden(old), new)


def test_list_views_are_scanned():
    table = pa.table({"a": pa.array([None, ["Maria"]], pa.list_view(pa.string()))})
    assert hidden(table)["a"].to_pylist() == [None, ["Xiomara"]]


@pytest.mark.parametrize("data", [7, iter(["Maria"]), [{"user": SimpleNamespace(name="Maria")}]])
def test_what_cannot_be_scanned_is_refused(data):
    with pytest.raises(FairveilError, match="cannot be"):
        hidden(data)


def test_an_unscannable_column_can_be_skipped():
    assert hidden({"image": object(), "text": "Maria"}, skip=("image",))["text"] == "Xiomara"


@pytest.mark.parametrize(
    "data", [{"m": [{"text": "Maria"}]}, pd.DataFrame({"m": [[], [{"text": "Maria"}]]})]
)
def test_an_unknown_column_is_refused(data):
    with pytest.raises(FairveilError, match=r"did you mean 'm\.text'"):
        hidden(data, columns=("m.txet",))


def test_a_batch_must_hold_lists():
    with pytest.raises(FairveilError, match="one length"):
        hidden({"text": "Maria"}, batched=True)


def test_polars_comes_back_as_polars_with_its_types():
    pl = pytest.importorskip("polars")
    levels = pl.Enum(["low", "high"])
    frame = pl.DataFrame(
        {
            "text": ["Maria", None],
            "tags": [["Maria"], []],
            "user": [{"note": "Maria", "age": 3}, None],
            "who": pl.Series(["Maria", "Maria"], dtype=pl.Enum(["Maria", "Tom"])),
            "level": pl.Series(["low", "low"], dtype=levels),
        }
    )

    def hidden(data, **selection):
        source = open_object(data, Selection(**selection))
        return source.rebuild([row.edits_to("X" * len(row.segments)) for row in source.documents()])

    new = hidden(frame, skip=("level",))
    assert new.rows() == [
        ("X", ["X"], {"note": "X", "age": 3}, "X", "low"),
        (None, [], None, "X", "low"),
    ]
    assert dict(new.schema) == dict(frame.schema) | {"who": pl.Categorical}
    assert hidden(pl.Series(["Maria", None])).equals(pl.Series(["X", None]), check_names=True)
    with pytest.raises(FairveilError, match=r"collect\(\)"):
        hidden(frame.lazy())
