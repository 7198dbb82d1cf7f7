"""Time the parts of a study on a few of its rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter
from typing import TypeVar

import numpy as np

from fairveil.study.data.names import find_names, mark
from fairveil.study.data.task import Texts
from fairveil.study.data.variants import FLIPS, Variants
from fairveil.study.learners.encoder import Encoder
from fairveil.study.learners.learner import Learner
from fairveil.study.running.prepared import PreparedTask
from fairveil.study.running.trial import PlannedRun

# The characters in each kind of sample.
_SCANNED, _FOR_LINEAR, _FOR_ENCODER = 20_000, 100_000, 5_000
_TOKEN_CHARACTERS = 4.5
_Result = TypeVar("_Result")


@dataclass(frozen=True, slots=True)
class TextTimes:
    """Seconds for each row, and how many distinct texts a test row's variants make."""

    finding: float = 0.0
    rewriting: float = 0.0
    texts_per_row: float = 1.0


@dataclass(frozen=True, slots=True)
class LearnerTimes:
    """Seconds to start, and for each character in an epoch and in prediction."""

    starting: float
    fitting: float
    predicting: float


def time_text(prepared: PreparedTask) -> TextTimes:
    task, study, finder = prepared.task, prepared.study, prepared.finder()
    texts = [task.texts[row] for row in _sample(sizes(task.texts), _SCANNED)]
    finding, offsets = _timed(lambda: find_names(texts, finder, lambda done, due: None))
    variants = Variants(mark(texts, offsets), scope=study.scope, locale=prepared.detection.locale)
    names, rows = list(dict.fromkeys([*study.variants, *FLIPS.values()])), range(len(texts))
    # The first seed also loads the lists of names, so the second is the one that is timed.
    distinct = {text for name in names for text in variants.texts(name, 0, rows)}
    rewriting, _ = _timed(lambda: [variants.texts(name, 1, rows) for name in names])
    per_run = rewriting / len(study.trained)
    return TextTimes(finding / len(texts), per_run / len(texts), len(distinct) / len(texts))


def time_learner(run: PlannedRun) -> LearnerTimes:
    task, learner, budget = run.prepared.task, run.learner, _FOR_LINEAR
    # Rows of one class could not be fitted.
    rows = [int(task.labels.argmin()), int(task.labels.argmax())]
    if isinstance(learner, Encoder):
        learner, budget = replace(learner, epochs=1), _FOR_ENCODER
        # A process's first step also pays for imports, and perhaps a download.
        learner.start(task.classes, 0).fit([("a",), ("b",)], task.labels[rows])
    rows += _sample(sizes(task.texts, learner), budget)
    texts = [task.texts[row] for row in rows]
    starting, model = _timed(lambda: learner.start(task.classes, 0))
    fitting, _ = _timed(lambda: model.fit(texts, task.labels[rows]))
    predicting, _ = _timed(lambda: model.predict(texts))
    size = sum(sizes(texts, learner))
    return LearnerTimes(starting, fitting / size, predicting / size)


def sizes(texts: Texts, learner: Learner | None = None) -> list[float]:
    """Return the characters of each row that ``learner`` reads, with its two special tokens."""
    most = learner.max_length * _TOKEN_CHARACTERS if isinstance(learner, Encoder) else np.inf
    return [min(most, sum(map(len, row)) + 2 * _TOKEN_CHARACTERS) for row in texts]


def _sample(row_sizes: list[float], budget: int) -> list[int]:
    order = np.random.default_rng(0).permutation(len(row_sizes))
    enough = np.searchsorted(np.cumsum(np.take(row_sizes, order)), budget) + 1
    return [int(row) for row in order[:enough]]


def _timed(call: Callable[[], _Result]) -> tuple[float, _Result]:
    started = perf_counter()
    result = call()
    return perf_counter() - started, result
