import shutil

import pytest

from fairveil import FairveilError, plan_study


def effort(results):
    return results["effort"]["runs"], results["effort"]["reused"]


def test_a_stopped_study_resumes_and_a_changed_one_reruns_what_changed(study, tickets, tmp_path):
    def stop(progress):
        if (progress.stage, progress.done) == ("Training", 3):
            raise KeyboardInterrupt

    rows = tickets(60)
    with pytest.raises(KeyboardInterrupt):
        study(rows, strategies="random", on_progress=stop)
    options = {"label": "bucket", "detector": "fast", "seeds": 2, "strategies": "random"}
    assert plan_study(tmp_path / "rows.csv", tmp_path / "out", **options)["due"] == 1
    resumed = study(rows, strategies="random")
    assert effort(resumed) == (1, 3)

    for path in (tmp_path / "out/runs").iterdir():
        path.write_bytes(path.read_bytes()[:-40])
    afresh = study(rows, strategies="random")
    assert effort(afresh) == (4, 0)
    assert afresh["scores"] == resumed["scores"]

    assert effort(study(rows, strategies=["random", "token"], seeds=3)) == (5, 4)
    rows[0]["grievance"] += " Again."
    assert effort(study(rows)) == (2, 0)


def test_other_results_are_not_overwritten(study, tickets, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/results.json").write_text("[]")
    with pytest.raises(FairveilError, match="no study's"):
        study(tickets(40))


def test_a_worker_on_each_core_gives_the_same_scores(study, tickets, tmp_path):
    here = study(tickets(60), strategies="random")
    shutil.rmtree(tmp_path / "out")
    assert study(tickets(60), strategies="random", workers=0)["scores"] == here["scores"]
