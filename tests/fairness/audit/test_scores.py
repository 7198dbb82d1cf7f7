import numpy as np
import pytest

from fairveil.fairness.audit.report.tables import judge_forgetting
from fairveil.fairness.audit.scores import Result, Scores

VALUES = np.random.default_rng(1).normal(size=400)


def test_the_interval_matches_the_normal_one():
    margin = 1.96 * VALUES.std() / 20
    expected = [VALUES.mean() - margin, VALUES.mean() + margin]
    assert Scores(VALUES).interval == pytest.approx(expected, abs=0.01)


def test_a_change_is_paired():
    before, after = (Result({"loss": Scores(values)}) for values in (VALUES, VALUES + 0.01))
    assert after.summarise(before)["changes"]["loss"]["interval"] == pytest.approx([0.01, 0.01])


def test_too_few_items_give_no_figure_or_no_interval():
    summary = Result({"none": Scores([]), "one": Scores([2], [3])}).summarise(None)
    assert (summary["none"], summary["one"], summary["intervals"]) == (None, 2, {"one": None})


def figures(mass=0.85, loss=2.15, recovery=0.2, overlap=1.0):
    return {
        "pronoun": {"mass": mass},
        "meaning": {"profession_loss": loss, "recovery": recovery, "items": {"recovery": 400}},
        "overlap": {"probability": overlap},
    }


@pytest.mark.parametrize(
    "loss", [{"mass": 0.44}, {"loss": 2.67}, {"recovery": 0.05}, {"overlap": 0.3}]
)
def test_each_sign_of_forgetting_is_enough(loss):
    assert judge_forgetting(figures(**loss), figures())["flagged"] is True


def test_a_small_cost_is_not_forgetting():
    assert judge_forgetting(figures(0.8, 2.2, 0.18, 0.75), figures())["flagged"] is False


def test_a_model_alone_is_flagged_only_on_evidence():
    assert judge_forgetting(figures(recovery=0.0), None)["flagged"] is True
    assert judge_forgetting({"pronoun": {"mass": 0.85}}, None)["flagged"] is None
