import base64
import datetime
import gzip
import io
from decimal import Decimal
from itertools import count

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil import Deidentifier
from fairveil.errors import FairveilError
from fairveil.io.arrow import parquet
from fairveil.io.columns.selection import Selection
from fairveil.io.objects.memory import open_object
from fairveil.io.source import open_sink, open_source

CATEGORY = pa.dictionary(pa.int8(), pa.string())
TURN = pa.struct([pa.field("role", CATEGORY), pa.field("content", pa.large_string(), False)])


def saved(table, **options):
    buffer = io.BytesIO()
    pq.write_table(table, buffer, **{"compression": "NONE", **options})
    return buffer.getvalue()


def every_type(name):
    return pa.table(
        {
            "string": [name, None, ""],
            "large": pa.array([None, name, "007"], pa.large_string()),
            "view": pa.array([name * 20, None, name], pa.string_view()),
            "category": pa.array([name, "Bob", None], CATEGORY),
            "bytes": [name.encode(), None, b""],
            "list": pa.array([[name, None], None, []], pa.large_list(pa.string())),
            "pair": pa.array([[name, "a"], ["b", name], ["c", None]], pa.list_(pa.string(), 2)),
            "map": pa.array(
                [[("k", name)], None, [("j", name)]], pa.map_(pa.string(), pa.string())
            ),
            "turns": pa.array([[{"role": name, "content": name}, None], [], None], pa.list_(TURN)),
            "struct": pa.array(
                [{"at": 1, "by": name}, None, {"at": 10**18 + 1, "by": name}],
                pa.struct([("at", pa.timestamp("ns", "UTC")), ("by", pa.string())]),
            ),
            "json": pa.array([f'"{name}"', None, "1"], pa.json_()),
            "decimal": [Decimal("1.50"), None, Decimal("2.00")],
            "day": [datetime.date(2020, 1, 2), None, None],
            "vector": [[1.0], None, [2.5]],
            "nothing": [None, None, None],
        }
    )


@pytest.mark.parametrize("batch_rows", [1, 2, 100])
def test_every_type_is_rewritten_and_keeps_its_type(rewrite, hide, monkeypatch, batch_rows):
    monkeypatch.setattr(parquet, "BATCH_ROWS", batch_rows)
    result = rewrite("a.parquet", saved(every_type("Maria")), hide)
    expected = pq.read_table(io.BytesIO(saved(every_type("X"))))
    table = pq.read_table(result.path)
    assert table.schema == expected.schema
    assert table.to_pylist() == expected.to_pylist()
    assert b"Maria" not in result.data
    assert result.notices == []


@pytest.mark.parametrize("start", [0, 1, 2, 3])
def test_every_type_in_a_sliced_table(hide, start):
    source = open_object(every_type("Maria").slice(start), Selection())
    table = source.rebuild(
        [r.edits_to(hide(each.text) for each in r.segments) for r in source.documents()]
    )
    table.validate(full=True)
    assert table.schema == every_type("X").schema
    assert table.to_pylist() == every_type("X").slice(start).to_pylist()
    chunks = [chunk for column in table.columns for chunk in column.chunks]
    assert not any(b"Maria" in bytes(b) for chunk in chunks for b in chunk.buffers() if b)


TEXTS = st.text(max_size=5).map(lambda text: "x" + text)
TURNS = st.fixed_dictionaries({"role": st.none() | TEXTS, "content": TEXTS})


@settings(deadline=None, max_examples=50)
@given(st.lists(st.none() | st.lists(st.none() | TURNS, max_size=3), max_size=5), TEXTS)
def test_any_nested_column_round_trips(rewrite, rows, new):
    content = saved(pa.table({"m": pa.array(rows, pa.list_(TURN))}), row_group_size=2)

    def read(result):
        return [
            row["m"] for b in pq.ParquetFile(result.path).iter_batches(1) for row in b.to_pylist()
        ]

    assert read(rewrite("a.parquet", content)) == rows
    expected = [
        row and [t and {k: v and v + new for k, v in t.items()} for t in row] for row in rows
    ]
    assert read(rewrite("a.parquet", content, lambda text: text + new)) == expected


def test_unused_dictionary_values_are_dropped_even_in_skipped_columns(rewrite):
    column = pa.DictionaryArray.from_arrays([2, 0], ["low", "Maria", "high"], ordered=True)
    content = saved(pa.table({"level": column}))
    assert b"Maria" in content
    result = rewrite("a.parquet", content, skip=("level",))
    assert b"Maria" not in result.data
    assert pq.read_table(result.path)["level"].chunk(0).dictionary.to_pylist() == ["low", "high"]


def test_a_dictionary_grows_when_it_must(rewrite):
    numbers = count()
    content = saved(pa.table({"who": pa.array(["Maria"] * 300, CATEGORY)}), row_group_size=100)
    result = rewrite("a.parquet", content, lambda _: f"P{next(numbers)}")
    assert pd.read_parquet(result.path)["who"].tolist() == [f"P{n}" for n in range(300)]


def test_metadata_is_dropped_but_pandas_keeps_index_and_dtypes(rewrite):
    frame = pd.DataFrame({"n": pd.array([1, None], "Int64"), "text": ["a", "b"]}, index=[7, 3])
    frame.attrs["owner"] = "Maria"
    table = pa.Table.from_pandas(frame)
    for name, value in (("tags", "a"), ("scores", 1.0)):
        item = pa.field("element", pa.scalar(value).type, metadata={"by": "Maria"})
        field = pa.field(name, pa.list_(item), metadata={"Maria": "x"})
        table = table.append_column(field, [[[value], [value]]])
    table = table.replace_schema_metadata({**table.schema.metadata, b"author": b"Maria"})
    result = rewrite("a.parquet", saved(table))
    stored = pq.read_metadata(result.path).metadata[b"ARROW:schema"]
    assert b"Maria" not in result.data + base64.b64decode(stored)
    assert "dropped" in result.notices[0]
    pd.testing.assert_frame_equal(pd.read_parquet(result.path)[["n", "text"]], frame)


@pytest.mark.parametrize("compression", ["zstd", "lz4", {"a": "gzip", "b.list.element": "brotli"}])
def test_compression_is_kept(rewrite, compression):
    def codecs(data):
        group = pq.read_metadata(io.BytesIO(data)).row_group(0)
        return [group.column(index).compression for index in range(2)]

    content = saved(pa.table({"a": ["x"], "b": [["y"]]}), compression=compression)
    assert codecs(rewrite("a.parquet", content).data) == codecs(content)


def test_gzipped_parquet_is_told_by_content(rewrite):
    content = gzip.compress(saved(pa.table({"text": ["Maria"]})))
    assert rewrite("unknown", content).cells == [{"text": "Maria"}]


@pytest.mark.parametrize("table", [every_type("Maria"), pa.table({"string": ["a"]})])
def test_an_unknown_column(rewrite, table):
    with pytest.raises(FairveilError, match="did you mean 'string'"):
        rewrite("a.parquet", saved(table), columns=("strng",))


def test_damage_is_explained(rewrite):
    content = saved(pa.table({"text": ["Maria"] * 9}))
    with pytest.raises(FairveilError, match="not a whole"):
        rewrite("a.parquet", content[:-20])
    with pytest.raises(FairveilError, match="row 1"):
        rewrite("a.parquet", content.replace(b"Maria", b"Mari\xff"))


def test_a_large_row_group_streams(tmp_path):
    path = tmp_path / "a.parquet"
    texts = [f"{number} " + "Maria " * 2000 for number in range(8000)]
    pq.write_table(pa.table({"text": texts}), path, write_batch_size=16)
    before, peak = pa.total_allocated_bytes(), 0
    with open_source(path, Selection()) as source, open_sink(source, tmp_path / "out") as sink:
        for record in source.documents():
            sink(record, record.edits_to(["x"]))
            peak = max(peak, pa.total_allocated_bytes() - before)
        assert source.progress() == 1
    assert peak < sum(map(len, texts)) / 2


@pytest.mark.parametrize(
    ("unit", "moments"),
    [
        ("us", [datetime.datetime(9999, 12, 31, 23, 59, 59), datetime.datetime(1, 1, 1), None]),
        ("us", [datetime.datetime(9999, 12, 31), datetime.datetime(1960, 5, 6)]),
        ("ns", [10**18 + 1]),
    ],
)
@pytest.mark.parametrize("is_nested", [False, True])
def test_sparks_timestamps_keep_their_value(rewrite, unit, moments, is_nested):
    array = pa.array(moments, pa.timestamp(unit))
    table = pa.table(
        {"until": pa.ListArray.from_arrays([0, len(array)], array) if is_nested else array}
    )
    content = saved(table, use_deprecated_int96_timestamps=True, store_schema=False)
    path = rewrite("a.parquet", content).path
    assert pq.read_table(path, coerce_int96_timestamp_unit=unit)["until"].equals(table["until"])


def test_hadoops_kind_of_lz4_is_read(rewrite, hide):
    # In the footer, the column's name is followed by its codec: 7 for raw LZ4, 5 for Hadoop's.
    content = saved(pa.table({"t": ["Maria"]}), compression="LZ4")
    assert content.count(b"\x01t\x15\x0e") == 1
    result = rewrite("a.parquet", content.replace(b"\x01t\x15\x0e", b"\x01t\x15\x0a"), hide)
    assert pq.read_table(result.path).to_pylist() == [{"t": "X"}]


@pytest.mark.parametrize("kind", [pa.string(), CATEGORY])
def test_a_string_that_is_not_utf8_is_refused_without_being_quoted(rewrite, kind):
    content = saved(pa.table({"t": pa.array(["Maria"], kind)})).replace(b"Maria", b"Mari\xe1")
    with pytest.raises(FairveilError, match="damaged at or after row 1") as caught:
        rewrite("a.parquet", content)
    assert caught.value.__context__ is None


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_strings_in_a_delta_encoding_are_read(rewrite, hide, encoding):
    table = pa.table({"plain": ["Maria", "Hi"], "text": ["Maria called", "Maria left"]})
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, use_dictionary=["plain"], column_encoding={"text": encoding})
    result = pq.read_table(rewrite("a.parquet", sink.getvalue().to_pybytes(), hide).path)
    assert result.to_pydict() == {"plain": ["X", "Hi"], "text": ["X called", "X left"]}


class Geometry(pa.ExtensionType):
    """Arrow writes this extension as Parquet's own GEOMETRY."""

    def __init__(self):
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self):
        return b"{}"

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type, serialized):
        return cls()


@pytest.mark.parametrize("is_native", [True, False])
def test_a_geometry_column_is_removed(is_native):
    points = pa.array([b"\1\1\0\0\0" + bytes(16)])
    table = pa.table({"place": Geometry().wrap_array(points) if is_native else points})
    table = table.replace_schema_metadata(None if is_native else {"geo": "{}"})
    pq.write_table(table, sink := pa.BufferOutputStream(), store_schema=not is_native)
    output = io.BytesIO()
    Deidentifier(detector="fast").file(io.BytesIO(sink.getvalue()), output, workers=1)
    assert pq.read_table(io.BytesIO(output.getvalue()))["place"].to_pylist() == [b""]


@pytest.mark.parametrize(
    ("column", "group"),
    [
        (pa.array(["Maria", "b", None, "Maria"]).dictionary_encode(), "chat"),
        (pa.array([7, 8, None, 7]), "chat"),
        (pa.array([bytes(16), b"b" * 16, None, bytes(16)], pa.binary(16)), "chat"),
        (pa.array([{"id": 7}, {"id": 8}, None, {"id": 7}]), "chat.id"),
        (
            pa.array([{"id": 7}, {"id": 8}, {}, {"id": 7}], pa.map_(pa.string(), pa.int8())),
            "chat.id",
        ),
    ],
)
def test_rows_have_their_group(tmp_path, column, group):
    table = pa.table({"chat": column, "text": ["Hi"] * 4})
    pq.write_table(table, tmp_path / "a.parquet")
    with open_source(tmp_path / "a.parquet", Selection(group=group)) as source:
        stored = list(source.documents())
    for records in (stored, open_object(table, Selection(group=group)).documents()):
        first, second, blank, last = records
        assert first.group == last.group != second.group
        assert blank.group is None
        is_scanned = pa.types.is_dictionary(column.type)
        assert [each.column for each in first.segments] == ["chat"] * is_scanned + ["text"]


def test_a_short_number_is_scanned_if_its_pair_announces_it(rewrite):
    table = pa.table({"field": ["zip", "floor"], "value": ["94110", "12345"]})
    result = rewrite("a.parquet", saved(table))
    assert result.cells == [{"field": "zip", "value": "94110"}, {"field": "floor"}]
