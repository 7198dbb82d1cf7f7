import json
import os
import pty
import socket
import subprocess
import sys

import pytest

KEY = "sixteen bytes or more"
CSV = 'id,note\r\n007,"🎂 Ask Maria Okafor, please"\r\n008,NaN\r\n'
FAST = ("--detector", "fast")
HUB_MODEL = ("--transformer", "dslim/bert-base-NER")


@pytest.fixture(autouse=True)
def source(tmp_path):
    (tmp_path / "in.csv").write_bytes(CSV.encode())
    return tmp_path / "in.csv"


@pytest.fixture
def no_hub(tmp_path):
    """Settings for an empty cache and a hub on a loopback port that takes no calls."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
        }


def test_a_file_changes_only_in_its_names(fairveil_command, tmp_path):
    done = fairveil_command("deidentify", "in.csv", "-o", "out.csv", "--strategy", "as1")
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / "out.csv").read_bytes() == CSV.replace("Maria Okafor", "ENTNAME").encode()
    assert "Replaced 1 name (1 distinct) in 2 rows; 50.0% of rows changed" in done.stderr
    assert "random" in done.stderr
    assert "Okafor" not in done.stderr


def test_a_key_makes_runs_repeat(fairveil_command, tmp_path):
    (tmp_path / "key").write_text(KEY + "\n")
    command = ("deidentify", "-", *FAST)
    by_file = fairveil_command(*command, "--key-file", "key", stdin=CSV, PYTHONHASHSEED="1")
    by_variable = fairveil_command(*command, stdin=CSV, FAIRVEIL_KEY=KEY, PYTHONHASHSEED="2")
    by_other = fairveil_command(*command, stdin=CSV, FAIRVEIL_KEY=KEY + "!")
    assert by_file.stdout == by_variable.stdout != by_other.stdout
    assert "Okafor" not in by_file.stdout
    assert "random" not in by_file.stderr


def test_detect_prints_a_line_for_each_record(fairveil_command):
    first, second = map(json.loads, fairveil_command("detect", "in.csv", *FAST).stdout.splitlines())
    assert 0.5 < first["spans"][0].pop("score") <= 1
    span = {"column": "note", "start": 6, "end": 18, "kind": "person"}
    assert [first, second] == [{"row": 0, "spans": [span]}, {"row": 1, "spans": []}]


def test_lists_come_from_files(fairveil_command, tmp_path):
    (tmp_path / "allow").write_text("Maria Okafor\n")
    (tmp_path / "deny").write_bytes("\ufeffplease\r\n".encode())
    (tmp_path / "more").write_text("ask\n")
    lists = ("--allow", "allow", "--deny", "deny", "--deny", "more")
    done = fairveil_command("deidentify", "in.csv", *FAST, *lists, "--strategy", "token")
    assert "ENTNAME Maria Okafor, ENTNAME" in done.stdout


def test_repeated_kinds_add_up(fairveil_command):
    flags = ("--kinds", "person", "--kinds", "ip,email", "--strategy", "token", *FAST)
    done = fairveil_command("deidentify", "-", *flags, stdin="Ask Maria Okafor on 10.1.2.3.")
    assert done.stdout == "Ask ENTNAME on ENTIP."


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["in.csv", "--column", "notes"], "did you mean 'note'"),
        (["absent.csv"], "Cannot read absent.csv"),
        (["broken.jsonl"], "ine 2"),
        (["in.csv", "--deny", "Okafor"], "--deny list"),
        (["in.csv", "--kinds", "pet"], "person"),
    ],
)
@pytest.mark.parametrize("command", ["deidentify", "detect"])
def test_a_mistake_exits_2_in_one_line(fairveil_command, tmp_path, command, arguments, cure):
    (tmp_path / "broken.jsonl").write_text('{"a": "Ada"}\n{"a": "Okafor}\n{"a": "Bo"}\n')
    done = fairveil_command(command, *arguments, *FAST, "-o", "out")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cure in done.stderr
    assert "Okafor" not in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken.jsonl", "in.csv"]


@pytest.mark.parametrize("command", ["deidentify", "detect"])
def test_the_input_is_never_overwritten(fairveil_command, source, command):
    assert fairveil_command(command, "in.csv", "-o", "./in.csv", *FAST).returncode == 2
    assert source.read_bytes() == CSV.encode()


def test_without_the_hub_only_the_built_in_detectors_run(fairveil_command, tmp_path, no_hub):
    done = fairveil_command("deidentify", "in.csv", "-o", "out.csv", *HUB_MODEL, **no_hub)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert not (tmp_path / "out.csv").exists()
    assert "ENTNAME" in fairveil_command("deidentify", "in.csv", "--strategy=as1", **no_hub).stdout


def test_a_fetched_detector_needs_no_hub(fairveil_command, no_hub):
    assert fairveil_command("detector", "fetch", *HUB_MODEL).returncode == 0
    done = fairveil_command("deidentify", "in.csv", *HUB_MODEL, HF_ENDPOINT=no_hub["HF_ENDPOINT"])
    assert done.returncode == 0


def test_fast_loads_no_heavy_library(fairveil_command):
    done = fairveil_command("deidentify", "in.csv", *FAST, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"torch", "onnxruntime", "pyarrow", "huggingface_hub", "rich"}


def test_a_terminal_gets_a_progress_bar(source):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "fairveil", "deidentify", source, *FAST]
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert "100%" in shown


def test_train_and_eval(fairveil_command, tmp_path):
    (tmp_path / "gold").write_text("Ask O\nMaria B-PER\nOkafor I-PER\n\nthe O\ntable B-PER\n")
    shown = fairveil_command("detector", "eval", "gold", *FAST, "--parity").stdout
    assert "precision 1.000  recall 0.667" in shown
    assert "row 1: table" in shown
    assert "West African" in shown
    assert fairveil_command("detector", "train", "gold", "-o", "mine").returncode == 0
    done = fairveil_command("detector", "eval", "gold", "--detector", "mine", "--json")
    assert json.loads(done.stdout)["recall"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "deidentify in.csv --deny precious --review precious -o out.csv",
        "deidentify in.csv --config precious --manifest ./precious -o out.csv",
        "detect in.csv --allow precious -o precious",
        "swap in.csv --corpus --professions precious -o precious",
    ],
)
def test_no_file_of_options_is_overwritten(fairveil_command, tmp_path, arguments):
    (tmp_path / "precious").write_text("locale = 'en'\n")
    done = fairveil_command(*arguments.split(), *FAST)
    assert (done.returncode, "is the same file as" in done.stderr) == (2, True)
    assert (tmp_path / "precious").read_text() == "locale = 'en'\n"
