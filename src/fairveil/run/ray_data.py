"""Spread work over a Ray cluster with Ray Data. Items and results travel encrypted."""

import logging
import os
import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import ray.data

from fairveil.keys import Key
from fairveil.run.workers import Engine, Item, Reply, Result, thread_limits

# Each block costs the driver a few milliseconds before any work starts.
_MOST_BLOCKS = 5_000
# Ray Data takes its items all at once, so the chunks of a file go in several rounds.
_ITEMS_PER_WORKER = 32
RETRIES = 3


class RayData(Engine):
    """Runs tasks, not actors: Ray repeats a lost task on any node, and its workers stay warm."""

    is_remote = True

    def __init__(self, job: bytes, workers: int) -> None:
        # A detector's folder may have changed since an equal job ran, so each run's is unique.
        super().__init__(job + os.urandom(16), workers)
        self.maps = ExitStack()
        """Closing it stops the work of any `map` that was not read to its end."""

    def map(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        return self.maps.enter_context(closing(self._results(function, items)))

    def _results(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        key = Key(os.urandom(32))
        at_once = None if isinstance(items, Sized) else _ITEMS_PER_WORKER * self.workers
        sealed = ({"sealed": key.seal(item)} for item in items)
        while rows := list(islice(sealed, at_once)):
            with _ordered_and_quiet():
                blocks = ray.data.from_items(rows, override_num_blocks=min(len(rows), _MOST_BLOCKS))
                with warnings.catch_warnings():
                    # Ray 2.64 is to drop max_retries, and has named no successor.
                    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
                    replies = blocks.map(
                        partial(_work, function, self.job, key),
                        compute=ray.data.TaskPoolStrategy(size=self.workers),
                        num_cpus=1,
                        runtime_env={"env_vars": thread_limits(1)},
                        max_retries=RETRIES,
                    )
                for row in replies.iter_rows():
                    yield key.unseal(row["sealed"]).unwrap()


@lru_cache(maxsize=1)
def _loaded(job: bytes) -> object:
    """A worker keeps its job, and with it the models that it has loaded."""
    return pickle.loads(job)


def _work(
    function: Callable[..., Any], job: bytes, key: Key, row: dict[str, Any]
) -> dict[str, Any]:
    return {"sealed": key.seal(Reply.of(function, _loaded(job), key.unseal(row["sealed"])))}


@contextmanager
def _ordered_and_quiet() -> Iterator[None]:
    context = ray.data.DataContext.get_current().copy()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with ray.data.DataContext.current(context):
            yield
    finally:
        logger.setLevel(level)
