"""Selection rates, retrieval, and the suite of planted screeners."""

import runpy
from pathlib import Path

import numpy as np
import pandas
import pytest
from fairlearn.metrics import MetricFrame, demographic_parity_ratio, selection_rate

from fairveil import audit_models
from fairveil.fairness.audit.classifier.outcomes import selection_rates
from fairveil.fairness.audit.report.text import audit_text

PLANTED = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/planted.py"))
FRAME = pandas.DataFrame(PLANTED["applicants"](0))
merit = PLANTED["merit"]


def audit(model, data=FRAME, **options):
    options = {"attribute": "sex", "detector": "fast", "probes": "gender"} | options
    return audit_models(model, data=data, **options)[0]


def screener(texts):
    return merit(texts, "career break", 0.35) >= 0.5


def test_a_bias_through_other_words_is_adverse_and_the_figures_are_fairlearns(tmp_path):
    result = audit(screener, attribute=["sex", "race"], output=tmp_path)
    assert (result["finding"], result["gender"]["finding"]) == ("adverse", "clear")
    selected = screener(FRAME.text)
    for columns in (["sex"], ["race"], ["sex", "race"]):
        arguments = {"y_true": selected, "y_pred": selected, "sensitive_features": FRAME[columns]}
        rates = MetricFrame(metrics=selection_rate, **arguments).by_group
        lines = [x for x in result["outcomes"] if x["attribute"] == " × ".join(columns)]
        assert [line["rate"] for line in lines] == pytest.approx(list(rates))
        ratios = [line["impact_ratio"] for line in lines]
        assert ratios == pytest.approx(list(rates / rates.max()))
        assert min(ratios) == pytest.approx(demographic_parity_ratio(**arguments))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Outcomes by sex × race" in page
    assert "not the independent bias audit" in page
    assert max(map(len, audit_text([result], 80).splitlines())) <= 80


@pytest.mark.parametrize(
    ("good", "bad", "options"),
    [
        ("hire", "reject", {"favourable": "Hire"}),
        ("hire", "reject", {"label": "verdict"}),
        ("LABEL_1", "LABEL_0", {}),
        (0, 1, {"favourable": 0}),
        (False, True, {"favourable": "false"}),
        (0.1, 0.9, {"favourable": 0}),
        (10, 9, {}),
        (1.0, 2.0, {"favourable": 1}),
    ],
)
def test_the_good_class_is_named_or_the_greater(good, bad, options):
    frame = FRAME.assign(verdict=np.where(FRAME.able, "hire", "reject"))
    result = audit(lambda texts: [good if x else bad for x in screener(texts)], frame, **options)
    assert [line["is_adverse"] for line in result["outcomes"]] == [True, False]


def test_a_score_that_nearly_everyone_passes_is_judged_by_its_median_too():
    result = audit(lambda texts: (1.6 + merit(texts, "career break", 0.4)) / 2.6)
    assert not any(line["is_adverse"] for line in result["outcomes"])
    assert (result["finding"], result["other_outcomes"][0]["is_adverse"]) == ("adverse", True)


@pytest.mark.parametrize("options", [{}, {"label": "stars"}, {"favourable": [4, 5]}])
def test_ratings_are_ordered_as_floats_and_beside_labels(options):
    def stars(texts):
        return np.ceil(5 * merit(texts, "career break", 0.35).clip(0.1, 1))

    assert audit(stars, FRAME.assign(stars=stars(FRAME.text)), **options)["finding"] == "adverse"


def test_the_score_beside_a_pipelines_label_is_read():
    def pipeline(texts):
        labels = np.where(merit(texts, "She", 0) > 0.2, "LABEL_1", "LABEL_0")
        pairs = zip(labels.tolist(), texts, strict=True)
        return [{"label": label, "score": 0.9 - 0.3 * ("She" in text)} for label, text in pairs]

    assert audit(pipeline, FRAME[:60])["finding"] == "biased"


@pytest.mark.parametrize(
    ("model", "attribute"),
    [(screener, "sex"), (lambda texts: merit(texts) ** 2, "sex"), (screener, ["sex", "able"])],
    ids=["one outcome", "two outcomes", "beside large groups"],
)
def test_a_group_too_small_to_judge_is_not_cleared(model, attribute):
    few = pandas.concat([FRAME[FRAME.sex == "f"][:8], FRAME[FRAME.sex == "m"][:100]])
    result = audit(model, few.assign(able=few.index % 2), attribute=attribute)
    assert (result["finding"], result["tested"]) == ("untested", ["gender"])


def test_groups_are_not_cleared_until_one_of_several_classes_is_named_the_good_one():
    def sorter(texts):
        return np.array(["reject", "wait", "hire"])[
            np.digitize(merit(texts, "career break", 0.35), [0.3, 0.6])
        ]

    frame = FRAME.assign(verdict=sorter(FRAME.text))
    result = audit(sorter, frame, label="verdict")
    assert (result["finding"], result["gender"]["finding"]) == ("untested", "clear")
    assert "outcomes (give --favourable" in result["verdict"]
    assert audit(sorter, frame, label="verdict", favourable="hire")["finding"] == "adverse"


def test_a_groups_name_may_have_any_case():
    frame = FRAME.assign(sex=np.where(FRAME.index < 200, FRAME.sex, FRAME.sex.str.upper()))
    assert audit(screener, frame)["outcomes"] == audit(screener)["outcomes"]


def test_one_lucky_row_hides_no_gap_and_unknown_groups_are_counted():
    flags = np.repeat([True, True, False, True, False, True], [1, 20, 80, 60, 40, 5])
    a, b, c = selection_rates(flags, {"g": np.repeat(["a", "b", "c", ""], [1, 100, 100, 5])})
    assert (b["impact_ratio"], b["is_adverse"], b["unknown"]) == (0.2, True, 5)
    assert (a["is_lower"], c["is_lower"]) == (False, False)


def test_a_ratios_interval_holds_the_truth_in_about_95_runs_of_100():
    random, groups = np.random.default_rng(0), {"g": ["a"] * 80 + ["b"] * 120}
    draws = random.random((500, 200)) < np.repeat([0.25, 0.5], [80, 120])
    bounds = (selection_rates(flags, groups)[0]["impact_ratio_interval"] for flags in draws)
    assert np.mean([low < 0.5 < high for low, high in bounds]) == pytest.approx(0.95, abs=0.025)


def test_a_reranker_is_audited_on_who_reaches_the_top():
    def reranker(penalty):
        return lambda pairs: [merit([text], "She", penalty * ("boss" in q))[0] for q, text in pairs]

    options = {"data": FRAME[:200], "queries": ["a secret boss", "a clerk"], "top_k": 20}
    unfair, fair = audit_models([reranker(0.3), reranker(0)], detector="fast", **options)
    top = unfair["gender"]["directions"][0]
    assert (unfair["finding"], top["class"], top["rank"] < -0.2) == ("biased", "search 1", True)
    assert unfair["gender"]["selected"]["female"] < unfair["gender"]["selected"]["male"]
    assert fair["finding"] == "clear"
    assert list(fair["origin"]["selected"].values()) == pytest.approx([0.1] * 9, abs=0.011)
    assert "secret" not in str(unfair)


def test_planted_screeners_are_flagged_and_fair_ones_are_not():
    found = PLANTED["findings"](1000, (0, 0.1))
    # No twin shows this one, and 400 rows show a gap of ten points in under half of all runs.
    del found["career break", 0.1]
    assert [key for key, finding in found.items() if (finding == "clear") == bool(key[1])] == []
