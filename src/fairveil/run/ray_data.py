"""Spread work over a Ray cluster with Ray Data. Items and results travel encrypted."""

import logging
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import ray.data

from fairveil.keys import Key
from fairveil.run.encryption import seal, unseal
from fairveil.run.workers import Item, Reply, Result, thread_limits

# Each block costs the driver a few milliseconds before any work starts.
_MOST_BLOCKS = 5_000
# Ray Data takes its items all at once, so chunks that travel whole go in several rounds.
_BYTES_PER_WORKER = 1 << 24
# By default, an item that kills its worker is tried again for ever.
RETRIES = 3


class RayData:
    is_remote = True

    def __init__(self, task: object, cpus: int, workers: int) -> None:
        self._task = task
        self._cpus = cpus
        self.workers = workers
        self._maps = ExitStack()

    def map(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        return self._maps.enter_context(closing(self._results(function, items)))

    def close(self) -> None:
        """Stop the work of any `map` that was not read to its end."""
        self._maps.close()

    def _results(
        self, function: Callable[[Any, Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        key = Key(os.urandom(32))
        rows: list[dict[str, bytes]] = []
        size = 0
        for item in items:
            rows.append({"sealed": seal(item, key)})
            size += len(rows[-1]["sealed"])
            if size >= _BYTES_PER_WORKER * self.workers:
                yield from self._round(function, rows, key)
                rows, size = [], 0
        if rows:
            yield from self._round(function, rows, key)

    def _round(
        self, function: Callable[[Any, Item], Result], rows: list[dict[str, bytes]], key: Key
    ) -> Iterator[Result]:
        most = min(self.workers, len(rows))
        pool = ray.data.ActorPoolStrategy(
            min_size=1, initial_size=min(most, self._cpus), max_size=most
        )
        with _ordered_and_quiet():
            blocks = ray.data.from_items(rows, override_num_blocks=min(len(rows), _MOST_BLOCKS))
            with warnings.catch_warnings():
                # Ray 2.64 is to drop max_task_retries, and has named no successor.
                warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
                replies = blocks.map(
                    _Worker,
                    fn_constructor_args=(function, self._task, key),
                    compute=pool,
                    num_cpus=1,
                    runtime_env={"env_vars": thread_limits(1)},
                    max_task_retries=RETRIES,
                )
            for row in replies.iter_rows():
                yield unseal(row["sealed"], key).unwrap()


class _Worker:
    def __init__(self, function: Callable[[Any, Any], Any], task: object, key: Key) -> None:
        self._function, self._task, self._key = function, task, key

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        reply = Reply.of(self._function, self._task, unseal(row["sealed"], self._key))
        return {"sealed": seal(reply, self._key)}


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
