"""Where the work is done: in this process, in several, or on Ray."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from fairveil.errors import FairveilError, require_extra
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


@dataclass(frozen=True, slots=True)
class Placement:
    """The values of ``--workers``, ``--engine`` and ``--ray-address``."""

    workers: int | None = None
    engine: str = "local"
    ray_address: str | None = None

    def __post_init__(self) -> None:
        if self.engine not in ("local", "ray"):
            raise FairveilError("The engine must be local or ray.")
        if self.workers is not None and self.workers < 0:
            raise FairveilError("--workers takes a number of processes, or 0 for one on each core.")
        if self.ray_address and self.engine != "ray":
            raise FairveilError("--ray-address goes with --engine ray.")
        if self.engine == "ray":
            require_extra("ray", "--engine ray", "ray", "pandas", "fsspec")

    @property
    def is_in_process(self) -> bool:
        return self.engine == "local" and self.workers in (None, 1)

    @contextmanager
    def start(self, task: object) -> Iterator[Engine]:
        if not self.is_in_process:
            refuse_unpicklable(task)
        if self.engine == "ray":
            from fairveil.run.cluster import ray_cluster
            from fairveil.run.ray_data import RayData

            with (
                ray_cluster(self.ray_address, self.workers) as cpus,
                closing(RayData(task, cpus, self.workers or cpus)) as engine,
            ):
                yield engine
        elif self.is_in_process:
            yield InProcess(task)
        else:
            with worker_pool(task, self.workers) as pool:
                yield pool
