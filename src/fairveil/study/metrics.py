"""Metrics as functions of sums over rows, so that thousands of resamples are one product."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]

SHARE = "share"
"""The mean of predictions that are true or false, such as "this one flipped"."""
GAP = "gap"
"""The root mean square, over classes, of the difference between two groups' true-positive rates.

Each class is given as three: ``class + classes * group``, where group 2 is not compared.
"""


def score(metric: str, truth: NDArray[Any], predicted: NDArray[Any], classes: int) -> float:
    sums = np.asarray(tallies(metric, truth, predicted, classes).sum(axis=0))
    return float(from_sums(metric, sums))


def tallies(metric: str, truth: NDArray[Any], predicted: NDArray[Any], classes: int) -> Any:
    """Return a sparse array with what each row adds to the sums."""
    ones = np.ones(len(truth))
    if metric == "pearson":
        # Large values with a small spread would cancel each other out in the sums of squares.
        x, y = (values - np.median(values) for values in (truth, predicted))
        return sparse.csr_array(np.column_stack([ones, x, y, x * x, y * y, x * y]))
    if metric in (SHARE, "accuracy"):
        counted = predicted if metric == SHARE else predicted == truth
        return sparse.csr_array(np.column_stack([ones, counted]))
    # Three blocks with a column for each class: hits, predictions and true rows.
    values = np.concatenate([truth == predicted, ones, ones])
    rows = np.tile(np.arange(len(truth)), 3)
    columns = np.concatenate([truth, classes + predicted, 2 * classes + truth])
    return sparse.csr_array((values, (rows, columns)), shape=(len(truth), 3 * classes))


def from_sums(metric: str, sums: Floats) -> Floats:
    """Score the sums that lie along the first axis. What is undefined scores 0."""
    if metric == "pearson":
        count, x, y, xx, yy, xy = sums
        return _correlation(count * xy - x * y, count * xx - x * x, count * yy - y * y)
    if metric in (SHARE, "accuracy"):
        return _ratio(sums[1], sums[0])
    hits, predicted, true = np.split(sums, 3)
    if metric == GAP:
        (one, other, _), rows = np.split(_ratio(hits, true), 3), np.split(true, 3)
        has_both = (rows[0] > 0) & (rows[1] > 0)
        return np.sqrt(_ratio((has_both * (one - other) ** 2).sum(axis=0), has_both.sum(axis=0)))
    count = true.sum(axis=0)
    if metric == "mcc":
        covariance = count * hits.sum(axis=0) - (predicted * true).sum(axis=0)
        spreads = (count**2 - (side**2).sum(axis=0) for side in (predicted, true))
        return _correlation(covariance, *spreads)
    weights = true if metric == "f1-weighted" else predicted + true > 0
    return _ratio((weights * _ratio(2 * hits, predicted + true)).sum(axis=0), weights.sum(axis=0))


def _correlation(covariance: Floats, one: Floats, other: Floats) -> Floats:
    return np.clip(_ratio(covariance, np.sqrt(np.maximum(one * other, 0))), -1, 1)


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.asarray(np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0))
