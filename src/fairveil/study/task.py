"""A task's rows, checked, and split so that no duplicate text or group stands on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fairveil.errors import FairveilError
from fairveil.models.datasets.tables import read_table
from fairveil.models.datasets.tasks import TASKS, locate, read_part
from fairveil.study.config import StudyOptions
from fairveil.study.rows import (
    RowSample,
    choose_columns,
    encode_attribute,
    encode_labels,
    folded,
    is_missing,
    label_cautions,
    take_sample,
)
from fairveil.study.study_file import TaskSettings

Indices = NDArray[np.intp]

_TEST_FOLDS, _DEV_FOLDS = 5, 10
_QUANTILES = 5
Texts = Sequence[tuple[str, ...]]
"""One text, or a pair, for each row."""

FEWEST_ROWS = 20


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


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskRows:
    """``classes`` is 0 for regression. Rows of one cluster stay on one side of every split."""

    name: str
    metric: str
    classes: int
    texts: Texts
    labels: NDArray[Any]
    clusters: Indices
    parts: NDArray[np.str_]
    """The file that each row came from: train, dev or test."""
    left_out: dict[str, int]
    attribute: Indices | None = None
    """0 or 1 for the attribute's two commonest values, and 2 for any other."""
    cautions: list[str]


def load_task(task: TaskSettings) -> TaskRows:
    name = task.name
    settings, samples, cautions = _read(task)
    columns = _text_columns(name, settings, samples["train"])
    rows = [
        (texts, label, group, part, attribute)
        for part, sample in samples.items()
        for texts, label, group, attribute in zip(
            zip(*map(sample.texts, columns), strict=True),
            sample.cells(settings.label),
            sample.cells(settings.group),
            sample.cells(settings.attribute),
            strict=True,
        )
    ]
    filled = [row for row in rows if "".join(row[0]).strip()]
    if (count := sum(row[3] == "train" for row in filled)) < FEWEST_ROWS:
        raise FairveilError(
            f"{name} has too few rows with a text and a label ({count}): "
            f"give at least {FEWEST_ROWS}, and some hundreds for a useful answer."
        )
    texts, cells, groups, listed, attributes = zip(*filled, strict=True)
    if lacking := samples.keys() - set(listed):
        raise FairveilError(
            f"No labelled row of {samples[min(lacking)].path} has a text: add some."
        )
    labels, classes = encode_labels(cells, settings.metric)
    clusters, parts = cluster_rows(texts, groups), np.array(listed)
    kept = np.flatnonzero(~leaking_rows(clusters, parts))
    if np.sum(parts[kept] == "train") < FEWEST_ROWS:
        raise FairveilError(
            f"Nearly every training row of {name} shares its text or group with a dev "
            "or test row: give files that do not overlap, or one file for the study to split."
        )
    cautions += label_cautions(cells, labels, classes)
    if classes and not np.isin(labels[parts == "test"], labels[parts == "train"]).all():
        cautions.append("Some test rows have a class that no training row has.")
    if settings.attribute and not classes:
        raise FairveilError("--attribute compares true-positive rates, so it needs classes.")
    return TaskRows(
        name=name,
        metric=settings.metric or ("f1-macro" if classes else "pearson"),
        classes=classes,
        texts=[texts[at] for at in kept],
        labels=labels[kept],
        clusters=clusters[kept],
        parts=parts[kept],
        attribute=encode_attribute(attributes, cautions)[kept] if settings.attribute else None,
        left_out={
            "unlabelled": sum(sample.unlabelled for sample in samples.values()),
            "unsampled": sum(s.read - s.unlabelled - len(s.rows) for s in samples.values()),
            "empty": len(rows) - len(filled),
            "leaking": len(filled) - len(kept),
        },
        cautions=list(dict.fromkeys(cautions)),
    )


def _read(task: TaskSettings) -> tuple[StudyOptions, dict[str, RowSample], list[str]]:
    """Also return the options, with those of a built-in task filled in, and any caution."""
    settings = task.options
    cautions: list[str] = []
    if paths := task.files:
        named = [*_reserved(settings), *settings.columns]
        rows = {part: read_table(path, named, cautions) for part, path in paths.items()}
    else:
        layout, paths = locate(task.name)
        rows = {part: read_part(layout, part, path) for part, path in paths.items()}
        metric = settings.metric or TASKS[task.name].metric
        settings = replace(settings, label=layout.label, columns=layout.columns, metric=metric)
        cautions += filter(None, [layout.caution])
    samples = {
        part: take_sample(rows[part], path, str(settings.label), settings.max_rows)
        for part, path in paths.items()
    }
    return settings, samples, cautions


def _reserved(settings: StudyOptions) -> list[str]:
    return list(filter(None, [settings.label, settings.group, settings.attribute]))


def _text_columns(name: str, settings: StudyOptions, sample: RowSample) -> tuple[str, ...]:
    if len(settings.columns) > 2:
        raise FairveilError("A study takes one text or a pair: name at most two columns.")
    if str(settings.label).casefold() in map(str.casefold, settings.columns):
        raise FairveilError("The label cannot also be a text: name another with --column.")
    if settings.columns:
        return settings.columns
    columns = choose_columns(sample, _reserved(settings))
    # A notice and not a caution, since the results hold no column's name.
    settings.on_notice(f"{name}: the text is {' and '.join(columns)}; --column chooses another.")
    return columns
