"""v1/ holds a study of format version 1, which every later release must read. Never remake it."""

import json
import shutil
from pathlib import Path

import pytest

from fairveil import plan_study, run_study


@pytest.fixture
def folder(tmp_path, monkeypatch):
    # Another release may find other names, so it does not look for this one's runs.
    monkeypatch.setattr("fairveil.study.trial.version", lambda package: "0.1.0")
    return shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1")


def places(value, path=()):
    """Yield the path to each figure or word, and that figure or word."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))
    else:
        yield path, value


def test_stored_runs_give_the_stored_keys_and_means(folder):
    stored = dict(places(json.loads((folder / "out/results.json").read_bytes())))
    results = run_study(folder / "study.toml", folder / "out")
    assert (results["effort"]["runs"], results["effort"]["reused"]) == (0, 6)
    found = dict(places(results))
    assert found.keys() >= {path for path in stored if path[0] != "cautions"}
    means = {path: value for path, value in stored.items() if path[-1] == "mean"}
    assert {path: found[path] for path in means} == pytest.approx(means)


def test_a_plan_counts_the_stored_runs(folder):
    line = {"task": "rows", "model": "linear", "rows": 60, "runs": 6, "due": 0, "seconds": 0}
    plan = plan_study(folder / "study.toml", folder / "out")
    assert "only a large cost can show" in plan.pop("cautions")[0]
    assert plan == {"runs": 6, "due": 0, "seconds": 0, "trials": [line], "missing": {}}


def test_a_folder_named_like_the_detector_is_not_taken_for_it(folder, monkeypatch):
    monkeypatch.chdir(folder)
    Path("out").rename("fast")
    Path("en").mkdir()
    assert run_study(folder / "study.toml", "fast")["effort"]["runs"] == 0
