import gzip
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fairveil import limits
from fairveil.errors import FairveilError
from fairveil.io.arrow import parquet
from fairveil.io.columns.selection import Selection
from fairveil.io.csv import rows as csv_rows
from fairveil.io.json import reader as json_files
from fairveil.io.objects.memory import open_object
from fairveil.io.source import open_source
from fairveil.io.storage import decoding
from fairveil.text.spans import Edit

SMALL = 600_000


@pytest.fixture
def small_limits(monkeypatch):
    """The real sizes would take minutes to reach in every format."""
    monkeypatch.setattr(limits, "UNPACKED_SIZE", SMALL)
    for module in (limits, csv_rows, decoding, json_files, parquet):
        monkeypatch.setattr(module, "RECORD_SIZE", SMALL)


def read(path):
    with open_source(path, Selection()) as source:
        return sum(1 for _ in source.documents())


@pytest.mark.parametrize(
    ("name", "opening", "filler"),
    [
        ("a.txt", "", "Maria "),
        ("a.txt", "Maria", "\n"),
        ("a.csv", "id,text\n1,", "Maria "),
        ("a.csv", 'id,text\n1,"', "Maria called us.\n"),
        ("a.jsonl", '{"a": "', "Maria "),
        ("a.jsonl", '{"a": [', '"Maria",'),
        ("a.json", "[", " "),
    ],
)
def test_an_endless_record_is_refused(tmp_path, small_limits, name, opening, filler):
    (path := tmp_path / name).write_text(opening + filler * (4 * SMALL // len(filler)))
    with pytest.raises(FairveilError, match="limit of 600,000 characters") as caught:
        read(path)
    assert "Maria" not in str(caught.value)


def test_nesting_is_read_up_to_the_limit(rewrite, hide):
    value = "Maria"
    for _ in range(limits.NESTING):
        value = {"a": value}
    assert "Maria" not in rewrite("a.jsonl", json.dumps(value), hide).text
    assert "X" in str(open_object(value, Selection()).rebuild([[[Edit(0, 1, "X")]]]))
    with pytest.raises(FairveilError, match="limit of 200 levels"):
        rewrite("a.jsonl", json.dumps({"a": value}))
    with pytest.raises(FairveilError, match="limit of 200 levels"):
        open_object({"a": value}, Selection())


@pytest.mark.parametrize("layers", [1, 2])
def test_a_gzip_bomb_is_refused_before_its_first_record(tmp_path, small_limits, layers):
    content = "é\n\n".encode() * SMALL
    for _ in range(layers):
        content = gzip.compress(content)
    (path := tmp_path / "a.txt.gz").write_bytes(content)
    with pytest.raises(FairveilError, match="decompresses past"), open_source(path, Selection()):
        pass


def test_real_text_may_unpack_to_any_size(tmp_path, small_limits):
    words = random.Random(0).choices(["Maria ", "called ", "about ", "cards "], k=SMALL // 2)
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress("\n".join(words).encode(), 1))
    assert read(path) > 1


@pytest.mark.parametrize("is_delta", [False, True])
def test_a_repeated_parquet_value_is_refused_before_its_first_row(tmp_path, is_delta):
    column = pa.DictionaryArray.from_arrays(pa.array([0] * 20_000), pa.array(["Maria " * 100_000]))
    options = {"store_schema": False, "compression": "zstd"}
    if is_delta:
        column = pa.chunked_array([pa.array(["Maria " * 100_000] * 10)] * 100)
        options |= {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pq.write_table(pa.table({"text": column}), path := tmp_path / "a.parquet", **options)
    with open_source(path, Selection()) as source:
        with pytest.raises(FairveilError, match="decompresses past"):
            next(source.documents())
        assert pa.total_allocated_bytes() < 300_000_000


def test_a_huge_parquet_row_is_refused(tmp_path, small_limits):
    texts = ["Hi", "Hi", random.Random(0).randbytes(SMALL).hex()]
    pq.write_table(pa.table({"text": texts}), path := tmp_path / "a.parquet")
    with pytest.raises(FairveilError, match=r"Row 3 .* limit of 600,000"):
        read(path)


def test_one_long_value_does_not_shatter_the_row_groups(rewrite):
    table = pa.table({"text": ["Maria " * 200_000] + ["Hi"] * 999, "vector": [[0.5] * 50] * 1000})
    pq.write_table(table, sink := pa.BufferOutputStream())
    result = pq.ParquetFile(rewrite("a.parquet", sink.getvalue().to_pybytes()).path)
    assert (result.num_row_groups, result.read()) == (1, pq.read_table(sink.getvalue()))
