import json

import fairveil
from fairveil.run import estimate

ROW = {"id": 7, "note": "Maria Okafor wrote from maria@okafor.net today.", "tags": ["open"]}


def test_a_dry_run_names_columns_and_kinds_and_writes_nothing(fairveil_command, tmp_path):
    row = ROW | {"tom.lindgren@okafor.net": "yes"}
    (tmp_path / "in.jsonl").write_text(f"{json.dumps(row)}\n" * 3)
    options = ("--detector", "fast", "--kinds", "person,email", "--dry-run", "--manifest", "m")
    done = fairveil_command("deidentify", "in.jsonl", "-o", "out.jsonl", *options)
    assert "Kinds: person, email." in done.stdout
    assert "  note: 3 person, 3 email\n  tags[]: nothing\n" in done.stdout
    assert "for about 3 rows and 24 words" in done.stdout
    assert "okafor" not in (done.stdout + done.stderr).lower()
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_long_input_is_scaled_from_the_part_read(tmp_path, monkeypatch):
    ticks = iter(range(10**9))
    # A clock that ticks when it is read makes the time run out at the same row on any machine.
    monkeypatch.setattr(estimate, "perf_counter", lambda: next(ticks) / 10_000)
    monkeypatch.setattr(estimate, "_TRIAL_SECONDS", 0)
    (tmp_path / "in.jsonl").write_text(f"{json.dumps(ROW)}\n" * 200_000)
    result = fairveil.Deidentifier(detector="fast").estimate(tmp_path / "in.jsonl")
    assert 180_000 < result.rows < 200_000
    assert result.sampled_rows < 1000
    assert abs(result.words - 7 * result.rows) < 10
    assert round(result.seconds) == round(result.words / result.words_per_second)
