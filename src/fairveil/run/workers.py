"""Where the work is done: in this process, in several, or on Ray."""

from __future__ import annotations

import os
import pickle
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from fairveil.errors import (
    OUT_OF_MEMORY,
    FairveilError,
    InterruptedRunError,
    WorkerError,
    is_out_of_memory,
)
from fairveil.run.config import Placement

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
# Enough that no worker waits while an earlier, slower item holds up the output.
_ITEMS_AHEAD = 3
# loky restarts a worker that grows by 300 MB after its first item, as one that loads a model does.
_NEVER_RESTART = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}

_job: object = None


class Engine:
    """Workers that each hold a copy of one job. This class has only the present process."""

    is_remote = False

    def __init__(self, job: object, workers: int = 1) -> None:
        self.job, self.workers = job, workers

    def map(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield ``function(job, item)`` for each item, in order."""
        return (function(self.job, item) for item in items)


@contextmanager
def start_engine(placement: Placement, job: object) -> Iterator[Engine]:
    if placement.is_in_process:
        yield Engine(job)
        return
    if placement.engine == "local":
        with worker_pool(job, placement.workers) as pool:
            yield pool
        return
    from fairveil.run.cluster import ray_cluster

    sent = pickled(job)
    with ray_cluster(placement.ray_address, placement.workers) as cpus:
        from fairveil.run.ray_data import RayData

        engine = RayData(sent, placement.workers or cpus)
        with engine.maps:
            yield engine


@dataclass(frozen=True, slots=True)
class Reply:
    """A worker's result, or its error. Raised there, an error would be logged with its data."""

    result: Any = None
    error: Exception | None = None

    @classmethod
    def of(cls, function: Callable[..., Any], *arguments: object) -> Reply:
        try:
            return cls(function(*arguments))
        except FairveilError as error:
            return cls(error=error)
        except Exception as error:
            if is_out_of_memory(error):
                return cls(error=InterruptedRunError(OUT_OF_MEMORY))
            place = "".join(traceback.format_tb(error.__traceback__))
            return cls(error=WorkerError(f"{place}{type(error).__name__} in a worker"))

    def unwrap(self) -> Any:
        if self.error:
            raise self.error
        return self.result


def thread_limits(threads: int) -> dict[str, str]:
    """Return the environment that keeps a worker's numerical libraries to its share of cores."""
    names = (f"{library}_NUM_THREADS" for library in _THREAD_VARIABLES)
    return {name: os.environ.get(name, str(threads)) for name in names}


def pickled(job: object) -> bytes:
    from loky.backend.reduction import dumps

    try:
        return bytes(dumps(job))
    except (pickle.PicklingError, TypeError) as error:
        raise FairveilError(
            f"Workers need recognizers that pickle ({error}): "
            "load their models on first use, or use one worker."
        ) from None


class WorkerPool(Engine):
    def __init__(self, executor: Executor, workers: int) -> None:
        self.executor, self.workers = executor, workers

    def map(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        waiting: deque[Future[Reply]] = deque()
        for item in items:
            waiting.append(self.executor.submit(_work, function, item))
            while waiting and (waiting[0].done() or len(waiting) > _ITEMS_AHEAD * self.workers):
                yield waiting.popleft().result().unwrap()
        while waiting:
            yield waiting.popleft().result().unwrap()


@contextmanager
def worker_pool(job: object, workers: int | None) -> Iterator[WorkerPool]:
    """Start ``workers`` processes, or one for each core. A death raises `InterruptedRunError`."""
    from concurrent.futures import BrokenExecutor

    # Unlike the standard library's pool, loky neither forks nor runs the user's script again.
    # It is imported late, because a small job takes less time than its import.
    from loky import ProcessPoolExecutor, cpu_count

    cores = cpu_count()
    workers = workers or cores
    executor = ProcessPoolExecutor(
        workers,
        initializer=_start,
        initargs=(pickled(job), os.getpid()),
        env=thread_limits(max(1, cores // workers)) | _NEVER_RESTART,
    )
    is_done = False
    try:
        yield WorkerPool(executor, workers)
        is_done = True
    except BrokenExecutor:
        raise InterruptedRunError(
            "A worker was killed, perhaps for lack of memory: run again with fewer --workers."
        ) from None
    finally:
        executor.shutdown(kill_workers=not is_done)


def _start(job: bytes, parent: int) -> None:
    global _job
    _job = pickle.loads(job)
    # Ctrl-C reaches the whole group, and is the parent's to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _work(function: Callable[[Any, Any], Any], item: object) -> Reply:
    return Reply.of(function, _job, item)
