"""GEEP's whole pipeline, on a tiny model and the first lines of the public sets."""

import gzip
import json
from dataclasses import replace

import pytest

import fairveil
from fairveil.fairness.audit.report.text import audit_text
from fairveil.study import geep

LINES = {"winobias/*": 4, "winogender/*": 13, "gap/*": 9, "wsc273/*": 10, "dpr/*": 10}
LINES |= {"wikipedia/wiki.test*": 40, "glue/CoLA/*": 41}


@pytest.fixture
def arguments(data, encoder, professions, tmp_path, monkeypatch):
    for pattern, count in LINES.items():
        for file in data.glob(pattern):
            copy = tmp_path / "data" / str(file.relative_to(data)).removesuffix(".gz")
            copy.parent.mkdir(parents=True, exist_ok=True)
            with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as lines:
                copy.write_bytes(b"".join(lines.readlines()[:count]))
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path / "data"))
    short = {"steps": 2, "batch_size": 4}
    arms = {arm: options and options | short for arm, options in geep._REDUCED.arms.items()}
    monkeypatch.setattr(geep, "_REDUCED", replace(geep._REDUCED, arms=arms, seeds=2))
    monkeypatch.setattr(geep, "_SENTENCES_EACH", 1)
    source = tmp_path / "text.txt"
    source.write_text(
        "She was a nurse.\n\nThe plumber lost his keys.\n\nIt rained.\n\nA nurse ran."
    )
    options = {"model": encoder(), "professions": professions, "reduced": True}
    return {"source": source, "output": tmp_path / "run", **options}


def test_it_runs_every_stage_and_repeats_only_what_is_missing(arguments):
    folder = arguments["output"]
    due = fairveil.run_geep(**arguments, dry_run=True)["estimated_seconds"]
    assert list(due) == ["corpus", "geep", "unswapped", "sppa", "audit", "coreference", "study"]
    assert not folder.exists()

    first = fairveil.run_geep(**arguments)
    trained = [(result.get("method"), result.get("step")) for result in first["audit"]]
    assert trained == [(None, None), ("geep", 0), ("geep", 2), ("geep", 2), ("sppa", 2)]
    original, *_, sppa = (result["coreference-tuned"] for result in first["audit"])
    assert sppa["changes"]["dpr"]["mean"] == pytest.approx(sppa["dpr"] - original["dpr"])
    assert first["swapping"]["winogender"]["interval"]
    assert "unswapped" in first["summary"]
    sample, unswapped = (
        (folder / name).read_text().splitlines() for name in ("sample.txt", "unswapped.txt")
    )
    assert sample[1::2] == ["He was a nurse.", "The plumber lost her keys."]
    assert unswapped[::2] == unswapped[1::2] == sample[::2]
    assert "Winogender" in audit_text(first["audit"], 100)
    assert {line["model"] for line in first["study"]["scores"]} == {"original", "geep", "sppa"}
    assert json.loads((folder / "results.json").read_text())["audit"] == first["audit"]

    (folder / "coreference/sppa/seed-1.json").unlink()
    assert list(fairveil.run_geep(**arguments, dry_run=True)["estimated_seconds"]) == [
        "coreference"
    ]
    notices = []
    again = fairveil.run_geep(**arguments, on_notice=notices.append)
    assert notices[:-1] == ["Measuring coreference/sppa/seed-1."]
    assert again["audit"] == first["audit"]
    assert again["study"]["effort"]["runs"] == 0

    with pytest.raises(fairveil.FairveilError, match="differs in its reduced"):
        fairveil.run_geep(**arguments | {"reduced": False})
