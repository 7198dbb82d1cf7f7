import numpy as np
import pytest

from fairveil.errors import FairveilError
from fairveil.run.config import Placement
from fairveil.study.api import plan_study
from fairveil.study.learners.linear import Linear
from fairveil.study.running.engines import open_executor
from fairveil.study.running.run import Run, execute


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


def test_a_worker_on_each_core_gives_the_same_predictions(tickets):
    rows = tickets(60)
    texts = [(row["grievance"],) for row in rows]
    labels = np.array([row["bucket"] == "quokka" for row in rows], int)
    shared = {
        "learner": Linear(weigh_classes=True),
        "seed": 0,
        "classes": 2,
        "tests": {"all": texts},
    }
    runs = [Run(key=str(n), texts=texts[:n], labels=labels[:n], **shared) for n in (6, 12, 50)]

    def answers(outcomes):
        return {outcome.key: outcome.predictions["all"].tolist() for outcome in outcomes}

    with open_executor(Placement(workers=0), "cpu") as executor:
        assert answers(executor(runs)) == answers(map(execute, runs))
