"""Split rows so that no duplicate text, and no group, stands on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fairveil.errors import FairveilError
from fairveil.study.data.labels import folded, is_missing

Indices = NDArray[np.intp]

_TEST_FOLDS, _DEV_FOLDS = 5, 10
_QUANTILES = 5


@dataclass(frozen=True, slots=True)
class Splits:
    """Each seed's rows. ``dev`` is the same for all, so that no seed tests on what tuning saw."""

    train: list[Indices]
    test: list[Indices]
    dev: Indices
    is_dev_given: bool

    def training_rows(self, seed: int, *, is_tuned: bool) -> Indices:
        """A learner with nothing to choose has no use for the dev rows that we set aside."""
        if is_tuned or self.is_dev_given:
            return self.train[seed]
        return np.union1d(self.train[seed], self.dev)


def cluster_rows(texts: Sequence[tuple[str, ...]], groups: Sequence[object]) -> Indices:
    """Number the rows alike that share a group, or a text but for case and spacing."""
    first: dict[object, int] = {}
    links = []
    for row, (text, group) in enumerate(zip(texts, groups, strict=True)):
        alike = tuple(sorted(map(folded, text)))
        keys = [alike] if is_missing(group) else [alike, folded(str(group))]
        links += [(row, first.setdefault(key, row)) for key in keys]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(texts), len(texts)))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)


def leaking_rows(clusters: Indices, parts: NDArray[np.str_]) -> NDArray[np.bool_]:
    """Mark the rows that would give away a row of a later part of the user's own split."""
    in_test, in_dev = (np.isin(clusters, clusters[parts == part]) for part in ("test", "dev"))
    return np.asarray((in_test & (parts != "test")) | (in_dev & (parts == "train")))


def make_splits(
    labels: NDArray[Any], clusters: Indices, parts: NDArray[np.str_], seeds: int
) -> Splits:
    """Make the parts that the user has not given.

    Five seeds test on the five folds of one stratified partition, so that every row counts once.
    """
    strata = labels if labels.dtype.kind == "i" else _quantiles(labels)
    pool, dev, test = (np.flatnonzero(parts == part) for part in ("train", "dev", "test"))
    is_dev_given = bool(len(dev))
    if (count := len(np.unique(clusters[pool]))) <= (1 if len(test) else _TEST_FOLDS):
        raise FairveilError(
            f"There are too few distinct texts or groups to split ({count}): "
            "give more rows, or a --group with more values."
        )
    if not is_dev_given:
        folds = _assign_folds(strata[pool], clusters[pool], _DEV_FOLDS, [])
        used, sizes = np.unique(folds, return_counts=True)
        is_dev = folds == used[sizes.argmin()]
        pool, dev = pool[~is_dev], pool[is_dev]
    if len(test):
        splits = Splits([pool] * seeds, [test] * seeds, dev, is_dev_given)
    else:
        rounds = range(-(-seeds // _TEST_FOLDS))
        partitions = [
            _assign_folds(strata[pool], clusters[pool], _TEST_FOLDS, [number]) for number in rounds
        ]
        masks = [partitions[seed // _TEST_FOLDS] == seed % _TEST_FOLDS for seed in range(seeds)]
        splits = Splits([pool[~m] for m in masks], [pool[m] for m in masks], dev, is_dev_given)
    if any(len(np.unique(labels[rows])) < 2 for rows in splits.train):
        raise FairveilError(
            "A split leaves only one class to train on: give more rows, or more groups, "
            "of the other classes."
        )
    return splits


def _quantiles(values: NDArray[np.float64]) -> Indices:
    return np.searchsorted(np.quantile(values, np.arange(1, _QUANTILES) / _QUANTILES), values)


def _assign_folds(strata: Indices, clusters: Indices, folds: int, salt: list[int]) -> Indices:
    """Give each cluster, the largest first, to the fold that has least of its classes.

    scikit-learn's StratifiedGroupKFold does the same, at a cost of a millisecond for each row.
    """
    _, members, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    contents = np.split(strata[np.argsort(members, kind="stable")], np.cumsum(sizes)[:-1])
    shuffled = np.random.default_rng([folds, *salt]).permutation(len(sizes))
    held, totals = np.zeros((folds, strata.max() + 1)), np.zeros(folds)
    places = np.zeros(len(sizes), np.intp)
    for cluster in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        # The fraction breaks ties in favour of the smallest fold.
        fold = (held[:, contents[cluster]].sum(axis=1) + totals / len(strata)).argmin()
        np.add.at(held[fold], contents[cluster], 1)
        totals[fold] += sizes[cluster]
        places[cluster] = fold
    return places[members]
