"""Train once and predict the test rows: in this process, in several, or on Ray."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.run.cluster import ray_cluster
from fairveil.run.workers import Reply, worker_pool
from fairveil.study.config import StudyOptions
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


def execute(run: TrainingRun) -> RunResult:
    """Return the predictions for each test set: a pure function of ``run``."""
    started = perf_counter()
    model = run.learner.start(run.classes, run.seed)
    model.fit(run.texts, run.labels)
    # Predicting each text once saves time, and gives a row that no variant changes one answer.
    distinct = list(dict.fromkeys(row for texts in run.tests.values() for row in texts))
    answers = dict(zip(distinct, model.predict(distinct).tolist(), strict=True))
    predictions = {name: np.array([answers[r] for r in rows]) for name, rows in run.tests.items()}
    return RunResult(run.key, predictions, perf_counter() - started)


@contextmanager
def open_executor(
    options: StudyOptions,
) -> Iterator[Callable[[Iterable[TrainingRun]], Iterator[RunResult]]]:
    """Give a function that yields results as they finish, and takes runs only a little ahead."""
    if options.engine == "ray":
        with ray_cluster(options.ray_address, options.workers) as cpus:
            import ray

            remote = ray.remote(num_gpus=int(options.device.startswith("cuda")))(_reply)
            at_once = options.workers or cpus
            yield partial(_as_finished, lambda run: remote.remote(run).future(), at_once)
    elif options.is_in_process:
        yield partial(map, execute)
    else:
        with worker_pool(None, options.workers) as pool:
            # A run in reserve for each worker keeps it busy while the next is being derived.
            yield partial(
                _as_finished, lambda run: pool.executor.submit(_reply, run), 2 * pool.workers
            )


def _reply(run: TrainingRun) -> Reply:
    return Reply.of(execute, run)


def _as_finished(
    submit: Callable[[TrainingRun], Future[Reply]], at_once: int, runs: Iterable[TrainingRun]
) -> Iterator[RunResult]:
    waiting = map(submit, runs)
    running = set(islice(waiting, at_once))
    while running:
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result().unwrap() for future in finished)
        running.update(islice(waiting, len(finished)))
