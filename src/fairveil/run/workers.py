"""Where the work is done: in this process, in several, or on Ray."""

from __future__ import annotations

import gc
import math
import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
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
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
# Enough that no worker waits while an earlier, slower item holds up the output.
_ITEMS_AHEAD = 3
# loky restarts a worker that grows by 300 MB after its first item, as one that loads a model does.
_NEVER_RESTART = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
# Chunks make many objects and few cycles, which by default take a tenth of a job to look for.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

_END: Any = object()
_job: object = None


@dataclass(frozen=True)
class Engine:
    """Workers that each hold a copy of one job. Without ``submit``, this process is the worker.

    At most ``at_once`` items are given out. ``read`` turns what a future holds into a `Reply`.
    """

    job: object
    workers: int = 1
    submit: Callable[[Callable[..., Any], Any], Future[Any]] | None = None
    at_once: int = 1
    read: Callable[[Any], Reply] = lambda reply: reply
    is_remote: bool = False

    def map(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item], in_order: bool = True
    ) -> Iterator[Result]:
        """Yield ``function(job, item)`` for each item, in order or else as they finish."""
        if self.submit is None:
            yield from (function(self.job, item) for item in items)
            return
        from concurrent.futures import FIRST_COMPLETED, wait

        # A cluster takes a folder's files whole, so that one may outlast any number of others.
        is_folder = self.is_remote and isinstance(items, Sized)
        most_waiting = math.inf if is_folder else _ITEMS_AHEAD * self.workers
        waiting: list[Future[Any]] = []
        for item in chain(items, [_END]):
            if item is not _END:
                waiting.append(self.submit(function, item))
            while waiting:
                running = [future for future in waiting if not future.done()]
                due = waiting[:1] if in_order else waiting
                if ready := next((future for future in due if future.done()), None):
                    waiting.remove(ready)
                    yield self.read(ready.result()).unwrap()
                elif item is _END or len(running) >= self.at_once or len(waiting) > most_waiting:
                    wait(running, return_when=FIRST_COMPLETED)
                else:
                    break


def start_engine(
    placement: Placement, job: object, gpus: int = 0
) -> AbstractContextManager[Engine]:
    """On Ray, each item takes ``gpus``. A worker's death raises `InterruptedRunError`."""
    if placement.is_in_process:
        return nullcontext(Engine(job))
    if placement.engine == "local":
        return worker_pool(job, placement.workers)
    from fairveil.run.cluster import ray_engine

    return ray_engine(placement, job, gpus)


@dataclass(frozen=True, slots=True)
class Reply:
    """A worker's result, or its error. Raised there, an error would be logged with its data."""

    result: Any = None
    error: Exception | None = None

    @classmethod
    def of(cls, function: Callable[..., Any], *arguments: object) -> Reply:
        try:
            with fewer_collections():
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


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Let the garbage collector run less often during the block, unless it already does."""
    before = gc.get_threshold()[0]
    if not 0 < before < _OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(before)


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


@contextmanager
def worker_pool(job: object, workers: int | None) -> Iterator[Engine]:
    """Start ``workers`` processes, or one for each core."""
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
        # An item in reserve for each worker keeps it busy while the next is being read.
        yield Engine(job, workers, partial(executor.submit, _work), at_once=2 * workers)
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
