from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn import metrics

from fairveil.study.bootstrap import Bootstrap, holm, judge, signed_rank
from fairveil.study.metrics import score

REFERENCES = {
    "accuracy": metrics.accuracy_score,
    "f1-macro": lambda *pair: metrics.f1_score(*pair, average="macro"),
    "f1-weighted": lambda *pair: metrics.f1_score(*pair, average="weighted"),
    "mcc": metrics.matthews_corrcoef,
}


def gap(first, second, clusters=None):
    """Estimate the difference in accuracy of two models, given each seed's right answers."""
    rows = np.arange(len(first[0]))
    labels, clusters = np.ones(len(rows), int), rows if clusters is None else clusters
    task = SimpleNamespace(name="task", labels=labels, classes=2, clusters=clusters)
    bootstrap = Bootstrap(task, [rows] * len(first))
    draws = bootstrap.draw("accuracy", {1: first, 2: second})
    return bootstrap.estimate(draws[1] - draws[2])


def width(estimate):
    return estimate.interval()["high"] - estimate.interval()["low"]


@pytest.mark.parametrize("metric", REFERENCES)
def test_metrics_match_scikit_learn(metric):
    random = np.random.default_rng(0)
    # Class 3 is only ever predicted, and class 4 never occurs.
    truth = random.choice(3, 200, p=[0.6, 0.3, 0.1])
    predicted = np.where(random.random(200) < 0.6, truth, random.integers(4, size=200))
    assert score(metric, truth, predicted, 5) == pytest.approx(REFERENCES[metric](truth, predicted))


def test_pearson_matches_scipy_far_from_zero_and_is_zero_for_a_constant():
    truth, noise = np.random.default_rng(0).normal(size=(2, 100))
    expected = pearsonr(truth, truth + noise).statistic
    assert score("pearson", truth + 1e9, truth + noise + 1e9, 0) == pytest.approx(expected)
    assert score("pearson", truth, np.full(100, 0.1), 0) == 0


def test_holm_and_wilcoxon_give_the_textbook_values():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert signed_rank(np.array([0.1, 0.2, 0.3, 0.4, 0.5])) == 0.0625
    assert signed_rank(np.zeros(5)) == 1


def test_the_interval_is_paired_and_as_wide_as_theory_says():
    first = np.arange(400) % 2 == 0
    second = first & (np.arange(400) >= 40)
    estimate = gap([first] * 3, [second] * 3)
    assert estimate.mean == pytest.approx(0.05)
    assert width(estimate) == pytest.approx(2 * 1.96 * np.sqrt(0.05 * 0.95 / 400), rel=0.1)
    assert estimate.p < 0.01
    assert gap([first] * 3, [first] * 3).p == 1


def test_copies_of_a_row_add_no_certainty():
    first, second = np.repeat(np.random.default_rng(0).random((2, 1, 60)) < 0.7, 9, axis=2)
    clustered = gap(first, second, np.repeat(np.arange(60), 9))
    assert width(clustered) == pytest.approx(3 * width(gap(first, second)), rel=0.15)


def test_three_seeds_that_disagree_widely_prove_nothing():
    rows = np.arange(1000)
    erratic = [rows >= lost for lost in (20, 60, 300)]
    steady = [rows >= lost for lost in (120, 127, 133)]
    assert gap(erratic, [rows >= 0] * 3).p > 0.05
    assert gap(steady, [rows >= 0] * 3).p < 0.001


def test_a_difference_that_is_significant_only_alone_is_noise_in_its_family():
    rows = np.arange(200)
    slight, none = gap([rows >= 7], [rows >= 0]), gap([rows >= 0], [rows >= 0])
    assert next(judge([({}, slight)]))["verdict"] == "loss"
    assert next(judge([({}, slight), *[({}, none)] * 5]))["verdict"] == "within noise"
