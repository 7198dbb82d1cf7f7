"""How the command ends when its surroundings fail it."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import fairveil

KEY = "sixteen bytes or more"
COMMAND = [sys.executable, "-m", "fairveil"]
LINE = json.dumps({"text": "Ask Maria Okafor.", "padding": "x" * 4000}) + "\n"
OPTIONS = ["--detector", "fast", "--column", "text"]


def test_a_reader_that_leaves_ends_the_run_quietly(tmp_path):
    (tmp_path / "in.jsonl").write_text(LINE * 100)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path}
    with subprocess.Popen([*COMMAND, "deidentify", "in.jsonl", *OPTIONS], **pipes) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 128 + signal.SIGPIPE)


def test_a_hangup_during_restore_leaves_no_original_text(tmp_path):
    (tmp_path / "in.jsonl").write_text(LINE * 300)
    job = fairveil.Deidentifier(detector="fast", key=KEY, columns="text")
    job.file(tmp_path / "in.jsonl", tmp_path / "safe.jsonl", vault=tmp_path / "vault")
    with subprocess.Popen(
        [*COMMAND, "restore", "-", "--vault", "vault", "-o", "back.jsonl"],
        stdin=subprocess.PIPE,
        cwd=tmp_path,
        env=os.environ | {"FAIRVEIL_KEY": KEY},
        # The tests themselves may run under nohup.
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as run:
        run.stdin.write((tmp_path / "safe.jsonl").read_bytes())
        run.stdin.flush()
        while not any(b"Okafor" in path.read_bytes() for path in tmp_path.glob(".*.partial")):
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGHUP)
        # A signal that comes between two reads is handled only when the second returns.
        run.stdin.close()
        assert run.wait() == 128 + signal.SIGHUP
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", "safe.jsonl", "vault"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_running_out_of_memory_is_one_sentence(tmp_path):
    script = """
import resource, psutil, fairveil
from fairveil.cli.main import main
fairveil.deidentify("Ask Maria Okafor.", detector="fast")
limit = psutil.Process().memory_info().vms + 30_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
main()
"""
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "Ask Maria Okafor. " * 2_000_000}))
    command = [sys.executable, "-c", script, "deidentify", "in.jsonl", "-o", "out.jsonl", *OPTIONS]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "memory ran out" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_redirected_stdout_takes_any_character(fairveil_command, tmp_path):
    (tmp_path / "in.csv").write_text("id,текст\n1,Ask Maria Okafor.\n", "utf-8")
    flags = ("--detector", "fast", "--dry-run")
    done = fairveil_command("deidentify", "in.csv", *flags, PYTHONIOENCODING="cp1252")
    assert (done.returncode, "текст: 1 person" in done.stdout) == (0, True)
