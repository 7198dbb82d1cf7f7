"""Spread runs over processes, or over a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice

from fairveil.run.cluster import ray_cluster
from fairveil.run.config import Placement
from fairveil.run.workers import Reply, worker_pool
from fairveil.study.running.run import Outcome, Run, execute

Executor = Callable[[Iterable[Run]], Iterator[Outcome]]
"""Yields outcomes as they finish, and takes runs only a little ahead of that."""


@contextmanager
def open_executor(placement: Placement, device: str) -> Iterator[Executor]:
    if placement.engine == "ray":
        with ray_cluster(placement.ray_address, placement.workers) as cpus:
            import ray

            remote = ray.remote(num_gpus=int(device.startswith("cuda")))(_reply)
            at_once = placement.workers or cpus
            yield partial(_as_finished, lambda run: remote.remote(run).future(), at_once)
    elif placement.is_in_process:
        yield partial(map, execute)
    else:
        with worker_pool(None, placement.workers) as pool:
            # A run in reserve for each worker keeps it busy while the next is being derived.
            yield partial(
                _as_finished, lambda run: pool.executor.submit(_reply, run), 2 * pool.workers
            )


def _reply(run: Run) -> Reply:
    return Reply.of(execute, run)


def _as_finished(
    submit: Callable[[Run], Future[Reply]], at_once: int, runs: Iterable[Run]
) -> Iterator[Outcome]:
    waiting = map(submit, runs)
    running = set(islice(waiting, at_once))
    while running:
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result().unwrap() for future in finished)
        running.update(islice(waiting, len(finished)))
