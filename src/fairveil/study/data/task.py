"""A task's rows, checked and ready to split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.models.datasets.tables import read_table
from fairveil.models.datasets.tasks import TASKS, locate, read_part
from fairveil.study.data.labels import encode_attribute, encode_labels, label_cautions
from fairveil.study.data.rows import RowSample, choose_columns, take_sample
from fairveil.study.data.splits import Indices, cluster_rows, leaking_rows
from fairveil.study.settings import TaskSettings

Texts = Sequence[tuple[str, ...]]
"""One text, or a pair, for each row."""

FEWEST_ROWS = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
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


def load_task(settings: TaskSettings, on_notice: Callable[[str], None]) -> Task:
    """``on_notice`` hears of what is not stored, because it names the user's columns."""
    settings, samples, cautions = _read(settings)
    columns = _text_columns(settings, samples["train"], on_notice)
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
            f"{settings.name} has too few rows with a text and a label ({count}): "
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
            f"Nearly every training row of {settings.name} shares its text or group with a dev "
            "or test row: give files that do not overlap, or one file for the study to split."
        )
    cautions += label_cautions(cells, labels, classes)
    if classes and not np.isin(labels[parts == "test"], labels[parts == "train"]).all():
        cautions.append("Some test rows have a class that no training row has.")
    if settings.attribute and not classes:
        raise FairveilError("--attribute compares true-positive rates, so it needs classes.")
    return Task(
        name=settings.name,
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


def _read(settings: TaskSettings) -> tuple[TaskSettings, dict[str, RowSample], list[str]]:
    """Also return the settings, with those of a built-in task filled in, and any caution."""
    cautions: list[str] = []
    if paths := settings.files:
        named = [
            settings.label,
            *settings.columns,
            *filter(None, [settings.group, settings.attribute]),
        ]
        rows = {part: read_table(path, named, cautions) for part, path in paths.items()}
    else:
        layout, paths = locate(settings.name)
        rows = {part: read_part(layout, part, path) for part, path in paths.items()}
        metric = settings.metric or TASKS[settings.name].metric
        settings = replace(settings, label=layout.label, columns=layout.columns, metric=metric)
        cautions += filter(None, [layout.caution])
    samples = {
        part: take_sample(rows[part], path, settings.label, settings.max_rows)
        for part, path in paths.items()
    }
    return settings, samples, cautions


def _text_columns(
    settings: TaskSettings, sample: RowSample, on_notice: Callable[[str], None]
) -> tuple[str, ...]:
    if len(settings.columns) > 2:
        raise FairveilError("A study takes one text or a pair: name at most two columns.")
    if settings.label.casefold() in map(str.casefold, settings.columns):
        raise FairveilError("The label cannot also be a text: name another with --column.")
    if settings.columns:
        return settings.columns
    columns = choose_columns(
        sample, [settings.label, *filter(None, [settings.group, settings.attribute])]
    )
    on_notice(f"{settings.name}: the text is {' and '.join(columns)}; --column chooses another.")
    return columns
