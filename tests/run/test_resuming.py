import gzip
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.json
import pyarrow.parquet as pq
import pytest

import fairveil
from fairveil import Deidentifier, FairveilError

DOOMED_RUN = """
import json, os, resource, signal, sys
import fairveil

settings, run, kill_at, disk = json.loads(sys.argv[1])
if disk:
    resource.setrlimit(resource.RLIMIT_FSIZE, (disk, disk))
calls = []

def count(progress):
    calls.append(progress.done)
    if len(calls) == kill_at:
        os.kill(os.getpid(), signal.SIGKILL)

try:
    fairveil.Deidentifier(**settings).file(on_progress=count, **run)
except fairveil.FairveilError as error:
    sys.exit(str(error))
"""


@pytest.fixture(autouse=True)
def _in_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def doomed(settings, *, kill_at=0, disk=0, **run):
    command = [sys.executable, "-c", DOOMED_RUN, json.dumps([settings, run, kill_at, disk])]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def interrupt(job, *paths, after=3, **options):
    calls = []

    def count(progress):
        calls.append(progress.done)
        if len(calls) == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job(*paths, on_progress=count, **options)


def entries(folder):
    return {path.name: path.read_bytes() for path in folder.glob(".*.resume/entries/*")}


def visible(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


@pytest.mark.parametrize(("kill_at", "workers"), [(1, 1), (5, 2), (10, 1)])
def test_a_killed_run_goes_on_to_the_same_result(
    tmp_path, mail, settings, expected, kill_at, workers
):
    original = mail.read_bytes()
    run = {"source": "in.jsonl", "output": "out.jsonl", "vault": "v", "manifest": "m.json"}
    # Its pipes close only when its workers have ended too.
    assert doomed(settings, kill_at=kill_at, workers=workers, **run).returncode == -signal.SIGKILL
    assert (visible(tmp_path), mail.read_bytes()) == (["in.jsonl"], original)
    for path in tmp_path.rglob("*"):
        assert path == mail or path.is_dir() or b"okafor" not in path.read_bytes().lower()
    kept, later = entries(tmp_path), {}
    assert len(kept) == kill_at

    summary = Deidentifier(**settings).file(
        **run, on_progress=lambda *_: later.update(entries(tmp_path))
    )
    assert (tmp_path / "out.jsonl").read_bytes() == expected
    # Each is sealed with a fresh nonce, so a chunk that was done again would differ.
    assert kept.items() <= later.items()
    assert (summary.rows, summary.names, len(later)) == (450, 900, 10)
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", "out.jsonl", "v", "m.json"}
    fairveil.restore_file("out.jsonl", "back.jsonl", vault="v", key=settings["key"])
    assert (tmp_path / "back.jsonl").read_bytes() == original


@pytest.mark.parametrize("disk", [1000, 700_000, -1], ids=["journal", "middle", "last byte"])
def test_a_full_disk_loses_nothing(tmp_path, mail, settings, expected, disk):
    original = mail.read_bytes()
    run = {"source": "in.jsonl", "output": "out.jsonl", "vault": "v"}
    done = doomed(settings, disk=disk % len(expected), **run)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert done.stderr.startswith("Cannot write")
    assert (visible(tmp_path), mail.read_bytes()) == (["in.jsonl"], original)
    assert "Resumed an unfinished run." in Deidentifier(**settings).file(**run).notices
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_a_killed_folder_keeps_its_finished_files(tmp_path, shards, settings, expected):
    run = {"source": "shards", "output": "out", "vault": "vaults", "review": "review.html"}
    assert doomed(settings, kill_at=12, **run).returncode == -signal.SIGKILL
    assert visible(tmp_path) == ["shards"]
    first = (tmp_path / ".out.resume/output/part-0.jsonl").stat()
    summary = Deidentifier(**settings).file(**run)
    assert (summary.files, summary.rows, summary.names) == (5, 450, 900)
    assert (tmp_path / "out/part-0.jsonl").stat().st_mtime_ns == first.st_mtime_ns
    assert b"".join(path.read_bytes() for path in sorted(tmp_path.glob("out/*"))) == expected
    assert len(list(tmp_path.glob("vaults/*"))) == 5
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("kind", ["parquet", "jsonl.gz"])
def test_packed_formats_resume_to_the_same_bytes(tmp_path, mail, settings, kind):
    pq.write_table(pyarrow.json.read_json(mail), "in.parquet")
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(mail.read_bytes()))
    job = Deidentifier(**settings | {"skip_columns": []}, kinds="person")
    job.file(f"in.{kind}", f"whole.{kind}")
    interrupt(job.file, f"in.{kind}", f"out.{kind}")
    assert "Resumed an unfinished run." in job.file(f"in.{kind}", f"out.{kind}").notices
    assert (tmp_path / f"out.{kind}").read_bytes() == (tmp_path / f"whole.{kind}").read_bytes()


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"key": "another key of sixteen"}, "key"),
        ({"key": None}, "key"),
        ({"strategy": "token"}, "options"),
        ({"deny": ["gazebo"]}, "options"),
        ({}, "input"),
    ],
)
def test_another_run_is_refused_until_it_restarts(tmp_path, mail, settings, change, what):
    interrupt(Deidentifier(**settings).file, mail, "out.jsonl")
    kept = entries(tmp_path)
    if not change:
        mail.write_bytes(mail.read_bytes().replace(b'"id": 449', b'"id": 999'))
    other = Deidentifier(**settings | change)
    with pytest.raises(FairveilError, match=f"The {what} changed .* --restart"):
        other.file(mail, "out.jsonl")
    assert entries(tmp_path) == kept
    assert "Resumed an unfinished run." not in other.file(mail, "out.jsonl", restart=True).notices
    assert not list(tmp_path.glob(".*"))


def test_torn_and_exchanged_entries_are_done_again(tmp_path, mail, settings, expected):
    job = Deidentifier(**settings)
    interrupt(job.file, mail, "out.jsonl", after=4)
    first, second, third, fourth = sorted(tmp_path.glob(".*.resume/entries/*"))
    first.write_bytes(second.read_bytes())
    third.write_bytes(third.read_bytes()[:-1])
    fourth.write_bytes(b"")
    job.file(mail, "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_without_a_key_or_after_a_broken_row_nothing_is_kept(tmp_path, mail, settings):
    interrupt(Deidentifier(**settings | {"key": None}).file, mail, "out.jsonl")
    mail.write_text(mail.read_text() + '{"text": "cut')
    with pytest.raises(FairveilError, match="451"):
        Deidentifier(**settings).file(mail, "out.jsonl")
    assert list(tmp_path.iterdir()) == [mail]


def test_two_runs_cannot_share_an_output(mail, settings):
    job = Deidentifier(**settings)
    with pytest.raises(FairveilError, match="Another run"):
        job.file(mail, "out.jsonl", on_progress=lambda *_: job.file(mail, "out.jsonl"))


def test_a_corpus_resumes(tmp_path, mail, settings):
    mail.write_text(mail.read_text().replace("She told", "The nurse told"))
    swapper = fairveil.Swapper(detector="fast", key=settings["key"], columns="text")
    swapper.corpus(mail, "whole.txt")
    interrupt(swapper.corpus, mail, "out.txt")
    assert not any(b"gazebo" in entry for entry in entries(tmp_path).values())
    assert "Resumed an unfinished run." in swapper.corpus(mail, "out.txt").notices
    assert (tmp_path / "out.txt").read_bytes() == (tmp_path / "whole.txt").read_bytes()


@pytest.mark.parametrize(("source", "output"), [("shards/a.jsonl", "out.jsonl"), ("shards", "out")])
def test_a_run_that_the_first_release_left_is_done_again(tmp_path, source, output):
    shutil.copytree(Path(__file__).with_name("v1"), tmp_path, dirs_exist_ok=True)
    job = Deidentifier(detector="fast", key="sixteen bytes or more", skip_columns="padding")
    [notice] = job.file(source, output).notices
    assert "done again from its start" in notice
    assert not (tmp_path / f".{output}.resume").exists()
    result = Path(output if output.endswith(".jsonl") else "out/a.jsonl").read_text()
    job.file("shards/a.jsonl", "fresh.jsonl")
    assert result == Path("fresh.jsonl").read_text()
    # That release knew no secrets, so its edits would have left this one.
    assert "hunter2x9" not in result
