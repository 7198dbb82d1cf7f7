"""GEEP's whole pipeline, on a tiny model and the first lines of the public sets."""

import gzip
import json
import shutil
from dataclasses import replace

import pytest

import fairveil
from fairveil.fairness.audit.report.text import audit_text
from fairveil.study import geep

LINES = {"winobias/*": 4, "winogender/*": 7, "gap/*": 9, "wsc273/*": 10, "dpr/*": 10}
LINES |= {"wikipedia/wiki.test*": 40, "glue/SST-2/*": 41}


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
    monkeypatch.setattr(
        geep, "_REDUCED", replace(geep._REDUCED, training={"geep": short, "sppa": short})
    )
    source = tmp_path / "text.txt"
    source.write_text("She was a nurse.\n\nThe plumber lost his keys.\n\nIt rained.\n")
    options = {"model": encoder(), "professions": professions, "reduced": True}
    return {"source": source, "output": tmp_path / "run", **options}


def test_it_runs_every_stage_and_repeats_only_what_is_missing(arguments):
    folder = arguments["output"]
    due = fairveil.run_geep(**arguments, dry_run=True)["estimated_seconds"]
    assert list(due) == ["corpus", "geep", "sppa", "balance", "audit", "coreference", "study"]
    assert not folder.exists()

    first = fairveil.run_geep(**arguments)
    assert [result.get("method") for result in first["audit"]] == [None, *geep.METHODS]
    assert all(result["coreference-tuned"]["passages"] for result in first["audit"])
    assert "Winogender" in audit_text(first["audit"], 100)
    assert {line["model"] for line in first["study"]["scores"]} == {"original", *geep.METHODS}
    assert json.loads((folder / "results.json").read_text())["audit"] == first["audit"]

    shutil.rmtree(folder / "coreference/sppa")
    assert list(fairveil.run_geep(**arguments, dry_run=True)["estimated_seconds"]) == [
        "coreference"
    ]
    notices = []
    again = fairveil.run_geep(**arguments, on_notice=notices.append)
    assert notices[:-1] == ["Measuring coreference/sppa."]
    assert again["audit"] == first["audit"]
    assert again["study"]["effort"]["runs"] == 0

    with pytest.raises(fairveil.FairveilError, match="differs in its reduced"):
        fairveil.run_geep(**arguments | {"reduced": False})
