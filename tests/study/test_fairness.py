"""Flips and gaps, on biographies whose jobs are unevenly shared between the genders."""

import json
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from fairveil.errors import FairveilError
from fairveil.study.bootstrap import SeedMean, judge
from fairveil.study.fairness import debiasing_caution
from fairveil.study.metrics import GAP, score
from fairveil.study.report import study_text

WORK = {"ward": ["patients", "bandages"], "site": ["bridges", "concrete"]}
FILLERS = "lately often gladly quietly seldom abroad nightly locally early happily".split()


def biographies(count, skew):
    """Half of the texts do not tell the job, so that a learner falls back on the pronoun."""
    random, rows = Random(0), []
    for _ in range(count):
        job = random.choice(list(WORK))
        is_woman = random.random() < (skew if job == "ward" else 1 - skew)
        subject = random.choice(WORK[job]) if random.random() < 0.5 else "people"
        fillers = " ".join(random.sample(FILLERS, 3))
        text = f"{'She' if is_woman else 'He'} works with {subject} {fillers}."
        rows.append({"text": text, "bucket": job, "sex": "Frau" if is_woman else "Herr"})
    return rows


def test_augmenting_cuts_the_flips_and_the_gap(study, tmp_path):
    results = study(biographies(600, 0.85), seeds=5, augment="gender", attribute="sex")
    flips = {f["train"]: f["mean"] for f in results["flips"] if f["change"] == "genders"}
    assert flips["original"] > 0.3
    assert flips["augmented"] < 0.02
    assert [line["train"] for line in results["scores"]] == ["original", "augmented"]
    verdicts = {line["measure"]: line["verdict"] for line in results["fairness"]}
    assert verdicts == {"names": "within noise", "genders": "lower", "gap": "lower"}
    assert "when only the genders change" in results["cautions"][0]
    assert "true-positive rates of linear differ" in results["cautions"][1]
    assert "takes the gender flips from" in results["verdict"]
    assert "flip after augmenting" in study_text(results)
    for name in ("results.json", "report.html"):
        assert " Frau" not in (tmp_path / "out" / name).read_text("utf-8")


def test_a_gap_that_few_rows_make_by_chance_raises_no_caution(study):
    rows = biographies(300, 0.5)
    for row in rows:
        row["text"] = row["text"].partition(" ")[2]
    results = study(rows, seeds=5, attribute="sex")
    assert results["gaps"][0]["chance"] > 0.03
    assert not any("true-positive" in caution for caution in results["cautions"])


def test_an_attribute_needs_two_values(study):
    with pytest.raises(FairveilError, match="only one value"):
        study([row | {"sex": "x"} for row in biographies(60, 0.5)], attribute="sex")


def test_the_gap_is_the_root_mean_square_of_the_classes_gaps():
    truth, predicted = np.array([0, 0, 0, 0, 1, 1, 1]), np.array([0, 0, 0, 1, 1, 1, 0])
    shift = 2 * np.array([0, 0, 1, 1, 0, 1, 2])
    assert score(GAP, truth + shift, predicted + shift, 6) == pytest.approx((0.5**2 / 2) ** 0.5)


@pytest.mark.parametrize(("nurses", "warns"), [(2, True), (40, False)])
def test_a_model_debiased_on_words_that_the_task_lacks_earns_a_caution(tmp_path, nurses, warns):
    (tmp_path / "fairveil.json").write_text(json.dumps({"professions": ["nurse"]}))
    task = SimpleNamespace(name="bios", texts=[("Nurses rest.",)] * nurses + [("No.",)] * 100)
    trial = SimpleNamespace(path=str(tmp_path), model="fair", prepared=SimpleNamespace(task=task))
    assert ("only 2 of 102 rows" in (debiasing_caution(trial) or "")) == warns


def test_holm_is_named_only_where_it_turned_the_verdict():
    errors = np.random.default_rng(0).normal(size=4000)
    lines = list(judge([({}, SeedMean(np.array([m]), errors)) for m in (-5, -2.15, 0.1, 0.2)]))
    assert [line["turned_by_holm"] for line in lines] == [False, True, False, False]
