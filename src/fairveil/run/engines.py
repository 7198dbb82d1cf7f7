"""Where the work is done: in this process, in several, or on Ray."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Protocol

from fairveil.run.config import Placement
from fairveil.run.workers import Item, Result, refuse_unpicklable, worker_pool


class Engine(Protocol):
    """Workers that each hold a copy of one task."""

    workers: int
    is_remote: bool
    """Whether items travel so slowly that workers should read the input for themselves."""

    def map(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield ``function(task, item)`` for each item, in order."""
        ...


class InProcess:
    workers = 1
    is_remote = False

    def __init__(self, task: object) -> None:
        self._task = task

    def map(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        return (function(self._task, item) for item in items)


@contextmanager
def start_engine(placement: Placement, task: object) -> Iterator[Engine]:
    if not placement.is_in_process:
        refuse_unpicklable(task)
    if placement.engine == "ray":
        from fairveil.run.cluster import ray_cluster
        from fairveil.run.ray_data import RayData

        with (
            ray_cluster(placement.ray_address, placement.workers) as cpus,
            closing(RayData(task, cpus, placement.workers or cpus)) as engine,
        ):
            yield engine
    elif placement.is_in_process:
        yield InProcess(task)
    else:
        with worker_pool(task, placement.workers) as pool:
            yield pool
