"""Train once and predict the test rows, in any process."""

from collections.abc import Mapping
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.study.learners import Learner
from fairveil.study.task import Texts

Predictions = dict[str, NDArray[Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingRun:
    """All that a run needs, so that it can go to any process. It never sees a test label."""

    key: str
    learner: Learner
    seed: int
    classes: int
    texts: Texts
    labels: NDArray[Any]
    tests: Mapping[str, Texts]


@dataclass(frozen=True, slots=True)
class RunResult:
    key: str
    predictions: Predictions
    seconds: float


def execute(_job: None, run: TrainingRun) -> RunResult:
    """Return the predictions for each test set: a pure function of ``run``."""
    started = perf_counter()
    model = run.learner.start(run.classes, run.seed)
    model.fit(run.texts, run.labels)
    # Predicting each text once saves time, and gives a row that no variant changes one answer.
    distinct = list(dict.fromkeys(row for texts in run.tests.values() for row in texts))
    answers = dict(zip(distinct, model.predict(distinct).tolist(), strict=True))
    predictions = {name: np.array([answers[r] for r in rows]) for name, rows in run.tests.items()}
    return RunResult(run.key, predictions, perf_counter() - started)
