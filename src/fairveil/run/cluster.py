"""Start a private Ray cluster on this machine, or join one, and give it work."""

import logging
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any, TextIO, cast
from unittest.mock import patch

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.keys import Key
from fairveil.run.config import Placement
from fairveil.run.workers import Engine, Reply, pickled, thread_limits

RETRIES = 3
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
}
# A task on a node that vanished is repeated only once its connection times out, which takes seven
# minutes by default. Ray's servers refuse pings that are less than a minute apart.
_KEEPALIVE = {
    "RAY_grpc_client_keepalive_time_ms": "65000",
    "RAY_grpc_client_keepalive_timeout_ms": "30000",
}
# Ray's own switch for a cluster that listens on loopback alone. It is read when Ray is imported.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

# Left to itself, Ray listens on every interface and asks the clouds' metadata services about this
# machine, even with usage statistics off. Only these private parts of it can stop that.
_API_SERVER = "ray._private.node.Node.start_api_server"
_LISTENS_OUTSIDE = "ray._private.ray_constants.ENABLE_RAY_CLUSTER"
_STARTS_ITSELF = "ray._private.auto_init_hook.enable_auto_connect"


@contextmanager
def ray_engine(placement: Placement, job: object, gpus: int) -> Iterator[Engine]:
    """Run each item as a task, which Ray repeats on any node. Items and results are encrypted."""
    sent, key, unfinished = pickled(job), Key(os.urandom(32)), set()
    with ray_cluster(placement.ray_address, placement.workers) as cpus:
        import ray

        stored, environment = ray.put((sent, key)), {"env_vars": thread_limits(1)}
        task = ray.remote(num_gpus=gpus, max_retries=RETRIES, runtime_env=environment)(_work)

        def submit(function: Callable[..., Any], item: object) -> Future[bytes]:
            unfinished.add(result := task.remote(stored, key.seal(pickled((function, item)))))
            future: Future[bytes] = result.future()
            future.add_done_callback(lambda _: unfinished.discard(result))
            return future

        workers = placement.workers or cpus
        # Items in reserve would run at once on any further CPUs.
        at_once = workers if workers < cpus else 2 * workers
        try:
            yield Engine(job, workers, submit, at_once, key.unseal, is_remote=True)
        finally:
            for result in list(unfinished):
                ray.cancel(result, force=True)


def _work(stored: tuple[bytes, Key], sealed: bytes) -> bytes:
    key = stored[1]
    function, item = pickle.loads(key.unseal(sealed))
    return key.seal(Reply.of(function, _loaded(*stored), item))


@lru_cache(maxsize=1)
def _loaded(job: bytes, key: Key) -> object:
    """A worker keeps a run's job, and with it the models that it has loaded."""
    return pickle.loads(job)


@contextmanager
def ray_cluster(address: str | None, cpus: int | None = None) -> Iterator[int]:
    """Connect to Ray for the length of the block, and give the cluster's number of CPUs.

    Without ``address``, a local cluster of ``cpus`` is started, and stopped at the end. If the
    program has called ``ray.init`` itself, that connection is used and left open. A failure of
    Ray's within the block raises `InterruptedRunError`.
    """
    with (
        patch.dict(os.environ, _QUIET | (_KEEPALIVE if address else _LOOPBACK)),
        redirect_stdout(cast(TextIO, _BytesOnly(sys.stdout))),
    ):
        import ray
        from ray.exceptions import RayError

        is_ours = not ray.is_initialized()
        if is_ours:
            _refuse_unknown_ray()
            # For good: a thread that outlived us would start a cluster with defaults.
            patch(_STARTS_ITSELF, False).start()
            if address:
                _join(address)
            else:
                _start(cpus)
        try:
            # A cluster that scales itself may have no CPUs yet.
            yield max(1, int(ray.cluster_resources().get("CPU", 0)))
        except RayError as error:
            raise InterruptedRunError(
                f"Ray could not finish ({type(error).__name__}): check that each node has "
                "this release of fairveil and enough memory, and run again."
            ) from None
        finally:
            if is_ours:
                ray.shutdown()


class _BytesOnly:
    """Ray prints its warnings to stdout, where our data may be going. Send them to stderr."""

    def __init__(self, stdout: TextIO) -> None:
        self._stdout = stdout

    def write(self, text: str) -> int:
        return sys.stderr.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stdout, name)


def _refuse_unknown_ray() -> None:
    import ray

    try:
        for part in (_API_SERVER, _LISTENS_OUTSIDE, _STARTS_ITSELF):
            resolve_name(part)
    except (AttributeError, ImportError):
        raise FairveilError(
            f"Ray {ray.__version__} cannot be kept off the network, so it was not started: "
            'run pip install ".[ray]" in a clone of fairveil for a release that can.'
        ) from None


def _join(address: str) -> None:
    import ray
    from ray.exceptions import RayError

    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address
    # For "local", Ray would start a cluster with its defaults. ray:// is a client, not a node.
    if not re.fullmatch(r"auto|[^/]+:[0-9]+", address):
        raise FairveilError(
            f"Cannot join a Ray cluster at {address}: on one of its nodes, give --ray-address auto "
            "or HOST:PORT, or leave it out for a cluster on this machine."
        )
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RayError, RuntimeError, ValueError) as error:
        raise FairveilError(
            f"Cannot join a Ray cluster at {address} ({type(error).__name__}): check that one "
            "runs there, with the same releases of Ray and Python."
        ) from None


def _start(cpus: int | None) -> None:
    import ray

    # With the dashboard off, the API server's one job is usage statistics.
    with patch(_API_SERVER, lambda *_, **__: None), patch(_LISTENS_OUTSIDE, False):
        try:
            ray.init(
                "local",
                num_cpus=cpus or None,
                # Ray asks Google's metadata service about any /dev/accel* that it takes for a TPU.
                resources={"TPU": 0},
                include_dashboard=False,
                logging_level=logging.ERROR,
                log_to_driver=False,
                _system_config={"automatic_object_spilling_enabled": False},
            )
        except Exception as error:
            # Ray raises a bare Exception if a busy machine is slow to start it.
            raise InterruptedRunError(f"Ray could not start, so run again: {error}") from None
