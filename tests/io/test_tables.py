import gzip
import io
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.source import open_sink, open_source
from fairveil.io.storage.atomic import atomic_output

TABLE = "id,text\n1,Maria\n"


def copy(path, target):
    with open_source(path, Selection()) as source, open_sink(source, target) as sink:
        for record in source.documents():
            sink(record, [[] for _ in record.segments])


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(TABLE)
    return path


@pytest.mark.parametrize(
    ("content", "first"),
    [
        (TABLE, {"text": "Maria"}),
        ("id\ttext\n1\tMaria\n", {"text": "Maria"}),
        ('{"a": "Maria"}', {"a": "Maria"}),
        ('["Maria", "Bob"]', {"text": "Maria"}),
        ("Hello, Maria\nBye, Bob", None),
        ("Name, Maria\nCity, Rome", None),
        ("hello,maria", None),
        ("[1] Maria wrote", None),
        ("{Maria} wrote", None),
    ],
)
def test_the_format_is_told_by_content(rewrite, content, first):
    assert rewrite("unknown", content).cells[0] == (first or {"text": content})


def test_a_given_format_beats_the_extension(rewrite):
    assert rewrite("a.txt", TABLE, format="csv").cells == [{"text": "Maria"}]
    with pytest.raises(FairveilError, match="choose from"):
        rewrite("a.txt", TABLE, format="avro")


def test_gzip_is_read_by_content_and_written_by_name(rewrite):
    zipped = gzip.compress(TABLE.encode())
    assert rewrite("a.csv", zipped).text == TABLE
    first, second = (rewrite("a.csv.gz", zipped, output=f"{n}.csv.gz").data for n in "ab")
    assert first == second
    assert first[4:8] == bytes(4)
    assert gzip.decompress(first).decode() == TABLE


def test_stdin_to_stdout(monkeypatch, capsysbinary):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TABLE.encode()))))
    copy("-", "-")
    assert capsysbinary.readouterr().out == TABLE.encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(TABLE.encode())[:-6], "cut short"),
        (b"PK\x03\x04abc", "zip archive"),
    ],
)
def test_unreadable_content_names_the_cause(rewrite, content, cause):
    with pytest.raises(FairveilError, match=cause) as caught:
        rewrite("a.csv", content)
    assert not isinstance(caught.value.__context__, UnicodeError)


@pytest.mark.parametrize("name", ["missing.csv", "."])
def test_an_unreadable_path(tmp_path, name):
    with pytest.raises(FairveilError, match="Cannot read"):
        copy(tmp_path / name, tmp_path / "out")


@pytest.mark.parametrize("name", ["missing/out.csv", ".", "a.csv/out.csv"])
def test_an_unwritable_path(table, name):
    with pytest.raises(FairveilError, match="Cannot write"):
        copy(table, table.parent / name)


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.xlsx", "out.tsv.gz"])
def test_the_output_cannot_promise_another_format(table, name):
    with pytest.raises(FairveilError, match="keeps the input's format"):
        copy(table, table.parent / name)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_the_input_is_never_overwritten(table, link):
    alias = table.with_name("alias.csv")
    link(alias, table)
    for target in (table, alias):
        with pytest.raises(FairveilError, match="same file"):
            copy(table, target)
    assert table.read_text() == TABLE


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_a_redirect_onto_the_input_is_refused(table, monkeypatch, stream):
    with table.open("r+") as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        with pytest.raises(FairveilError, match="same file"):
            copy(*(("-", table) if stream == "stdin" else (table, "-")))


def test_an_interrupted_output_leaves_the_old_file_alone(table):
    def interrupt():
        with atomic_output(table) as stream:
            stream.write(b"x" * 100_000)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupt()
    assert list(table.parent.iterdir()) == [table]
    assert table.read_text() == TABLE


def test_a_replaced_file_stays_private(table):
    table.chmod(0o600)
    with atomic_output(table) as stream:
        stream.write(b"new")
    assert (table.read_bytes(), table.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_named_pipe_is_written_in_place(table):
    pipe = table.with_name("pipe")
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        copy(table, pipe)
        assert reader.read() == TABLE


def test_a_full_disk_is_explained_and_leaves_nothing(table):
    script = """
import resource, sys
from fairveil.io.storage.atomic import atomic_output
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
with atomic_output(sys.argv[1]) as stream:
    stream.write(bytes(1000))
"""
    command = [sys.executable, "-B", "-c", script, table.with_name("out")]
    assert "Error: Cannot write" in subprocess.run(command, capture_output=True, text=True).stderr
    assert list(table.parent.iterdir()) == [table]


def test_output_that_lacks_records_never_appears(table):
    with (
        open_source(table, Selection()) as source,
        pytest.raises(RuntimeError),
        open_sink(source, table.with_name("out.csv")),
    ):
        list(source.documents())
    assert list(table.parent.iterdir()) == [table]


@pytest.mark.parametrize(
    ("name", "opening", "row", "closing"),
    [
        ("a.csv", "id,text\n", '1,"{}"\n', ""),
        ("a.jsonl", "", '{{"text": "{}"}}\n', ""),
        ("a.json", "[", '{{"text": "{}"}},', "{}]"),
        ("a.json", '{"data": [', '{{"text": "{}"}},', "{}]}"),
        ("a.txt", "", "{}\n", ""),
    ],
)
def test_memory_is_bounded(tmp_path, name, opening, row, closing):
    path = tmp_path / name
    path.write_text(opening + row.format("Maria called. " * 700) * 2000 + closing)
    tracemalloc.start()
    copy(path, tmp_path / "out")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4


def test_heavy_libraries_are_not_imported():
    script = """
import sys, fairveil.io.source, fairveil.io.objects.memory as memory
memory.open_object([{"text": "Maria"}], memory.Selection())
assert not {"numpy", "pandas", "pyarrow"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
