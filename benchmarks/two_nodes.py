"""Run ``deidentify`` on a Ray cluster of two nodes, kill one midway, and compare the bytes.

Each node lives in a network namespace whose only link leads to the other. It needs Linux and root:
``python benchmarks/two_nodes.py``.
"""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from faker import Faker

import fairveil

HOSTS = ("10.203.0.1", "10.203.0.2")
ADDRESS = f"{HOSTS[0]}:6379"
KEY = "sixteen bytes or more"
ROWS, FILES = 3000, 12
# Without the second setting, Ray learns its own address from the route to a public one.
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


class Witness:
    """Finds nothing. It notes which node takes each chunk, and gives the chunk some duration."""

    kinds = ("nothing",)

    def __init__(self, log: Path) -> None:
        self.log = log

    def find(self, texts):
        if len(texts) > 20 and (node := os.environ.get("BENCHMARK_NODE")):
            with self.log.open("a") as file:
                print(node, file=file)
            time.sleep(2)
        return [[] for _ in texts]


def deidentify(folder: Path, source: str, output: str, **options) -> None:
    job = fairveil.Deidentifier(
        detector="fast", key=KEY, skip_columns="padding", recognizers=[Witness(folder / "log")]
    )
    job.file(folder / source, folder / output, **options)


def run_node(folder: Path, number: int) -> None:
    """Like ``ray start``, without the API server, which asks the clouds' metadata services."""
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    place = {"gcs_address": ADDRESS} if number else {"gcs_server_port": 6379, "no_monitor": True}
    settings = RayParams(
        node_ip_address=HOSTS[number],
        num_cpus=1,
        resources={"TPU": 0},
        object_store_memory=200_000_000,
        include_dashboard=False,
        temp_dir=str(folder / f"ray{number}"),
        **place,
    )
    os.environ["BENCHMARK_NODE"] = str(number)
    with patch.object(Node, "start_api_server"):
        Node(settings, head=not number, shutdown_at_exit=False, spawn_reaper=False)


def ip(command: str) -> str:
    return subprocess.check_output(["ip", *command.split()], text=True)


def inside(namespace: str, *arguments: object) -> subprocess.Popen:
    command = ["ip", "netns", "exec", namespace, sys.executable, __file__, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | QUIET)


def kill(namespace: str) -> None:
    while pids := ip(f"netns pids {namespace}").split():
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)


@contextmanager
def namespaces():
    made = []
    try:
        for number in range(2):
            ip(f"netns add {(name := f'fairveil-{os.getpid()}-{number}')}")
            made.append(name)
        ip(f"-n {made[0]} link add link0 type veth peer name link0 netns {made[1]}")
        for name, host in zip(made, HOSTS, strict=True):
            ip(f"-n {name} address add {host}/30 dev link0")
            ip(f"-n {name} link set link0 up")
            ip(f"-n {name} link set lo up")
        yield made
    finally:
        for name in made:
            kill(name)
            ip(f"netns delete {name}")


def write_input(folder: Path) -> None:
    """A skipped column makes little text fill many chunks."""
    Faker.seed(0)
    fake, random = Faker(), Random(0)
    rows = [
        f'{{"text": "Please ask {fake.name()} to write to {fake.email()} about order '
        f'{random.randrange(9999)}.", "padding": "{"x" * 1000}"}}\n'
        for _ in range(ROWS)
    ]
    (folder / "file.jsonl").write_text("".join(rows))
    (folder / "shards").mkdir()
    for number in range(FILES):
        (folder / f"shards/{number}.jsonl").write_text("".join(rows[number::FILES]))


def contents(path: Path) -> list[tuple[str, bytes]]:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(str(file.relative_to(path)), file.read_bytes()) for file in files]


def compare(source: str) -> bool:
    with TemporaryDirectory() as temporary, namespaces() as (head, other):
        folder = Path(temporary)
        write_input(folder)
        deidentify(folder, source, f"local-{source}")
        for number, name in enumerate((head, other)):
            # Ray gives a node 30 seconds to start, which a busy machine can miss.
            for _ in range(5):
                if not inside(name, "node", folder, number).wait():
                    break
                kill(name)
            else:
                sys.exit("A node did not start.")
        (log := folder / "log").touch()
        driver = inside(head, "driver", folder, source)
        # The node dies at work, after it has finished an earlier chunk.
        while (before := Counter(log.read_text().split()))["1"] < 2:
            if driver.poll() is not None:
                sys.exit("The run ended before the second node was at work.")
            time.sleep(0.05)
        ip(f"-n {other} link set link0 down")
        kill(other)
        killed = time.monotonic()
        is_done = driver.wait(timeout=420) == 0
        local, spread = (folder / f"{where}-{source}" for where in ("local", "ray"))
        is_same = is_done and contents(local) == contents(spread)
        print(
            f"{source}: a node was killed after {before.total()} chunks had begun, "
            f"{len(log.read_text().split()) - before.total()} more followed in "
            f"{time.monotonic() - killed:.0f} s, and the bytes "
            f"{'are the same' if is_same else 'DIFFER'}.",
            flush=True,
        )
        return is_same


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["node", folder, number]:
            run_node(Path(folder), int(number))
        case ["driver", folder, source]:
            deidentify(Path(folder), source, f"ray-{source}", engine="ray", ray_address=ADDRESS)
        case sources:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
            sys.exit(not all(map(compare, sources or ("file.jsonl", "shards"))))
