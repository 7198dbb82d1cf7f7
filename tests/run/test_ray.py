import ipaddress
import json
import os
import re
import threading
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import psutil
import pyarrow.json
import pyarrow.parquet as pq
import pytest

import fairveil
from fairveil import Deidentifier, FairveilError
from fairveil.errors import InterruptedRunError, WorkerError
from fairveil.run.cluster import ray_cluster
from fairveil.run.config import Placement
from fairveil.run.job import Job
from fairveil.run.workers import start_engine
from fairveil.study.learners import TrainingRun, execute

# Each worker takes seconds to start, so a test has two only if it is about their order.
ONE_WORKER = Placement(workers=1, engine="ray")
TPU = "ray._private.accelerators.tpu"


@pytest.fixture(scope="module", autouse=True)
def metadata_queries():
    """Run the cluster as on a machine with a TPU, and give what Ray would ask the cloud."""
    with (
        patch(f"{TPU}.TPUAcceleratorManager.get_current_node_num_accelerators", return_value=4),
        patch(f"{TPU}._get_tpu_metadata", return_value=None) as ask,
        # Ray's workers would give way to every other test.
        patch.dict(os.environ, RAY_worker_niceness="0"),
        ray_cluster(None, 2),
    ):
        yield ask.call_args_list


def processes(name=""):
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if name in " ".join(process.cmdline()):
                yield process


def has_a_model(process):
    """Of Ray's processes, only our workers import the library that reads a user's patterns."""
    with suppress(psutil.Error):
        return any("_regex" in each.path for each in process.memory_maps())


def test_the_cluster_stays_on_loopback_and_asks_no_cloud(metadata_queries):
    hosts = set()
    for process in processes("ray"):
        with suppress(psutil.NoSuchProcess):
            hosts.update(each.laddr.ip for each in process.net_connections())
    assert hosts
    assert all(ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)
    assert list(processes("raylet"))
    assert not list(processes("UsageStatsHead"))
    assert not metadata_queries


def test_a_run_outlives_a_killed_worker(tmp_path, mail, settings, expected):
    killed = []

    def kill_one(progress):
        if not killed:
            killed.append(
                max(filter(has_a_model, processes("ray::")), key=psutil.Process.create_time)
            )
            killed[0].kill()

    out, vault, back = (tmp_path / name for name in ("out.jsonl", "vault", "back.jsonl"))
    # With one worker, the rest of the run depends on its successor.
    Deidentifier(**settings).file(
        mail, out, vault=vault, engine="ray", workers=1, on_progress=kill_one
    )
    assert killed
    assert out.read_bytes() == expected
    fairveil.restore_file(out, back, vault=vault, key=settings["key"])
    assert back.read_bytes() == mail.read_bytes()


def test_an_item_that_always_kills_its_worker_ends_the_run(tmp_path, monkeypatch):
    def die(tries, item):
        (tries / str(os.getpid())).touch()
        os._exit(1)

    monkeypatch.setattr("fairveil.run.cluster.RETRIES", 1)
    with (
        pytest.raises(InterruptedRunError, match="Ray"),
        start_engine(ONE_WORKER, tmp_path) as engine,
    ):
        list(engine.map(die, [0]))
    assert len(list(tmp_path.iterdir())) == 2


def test_work_that_is_given_up_stops(tmp_path):
    def wait(folder, seconds):
        (folder / f"{seconds}-{os.getpid()}").touch()
        threading.Event().wait(seconds or 1)

    with start_engine(Placement(workers=2, engine="ray"), tmp_path) as engine:
        next(engine.map(wait, [0, 600]))
        while not (started := list(tmp_path.glob("600-*"))):
            threading.Event().wait(0.1)
        worker = psutil.Process(int(started[0].name.split("-")[1]))
    assert not psutil.wait_procs([worker], timeout=60)[1]


def test_a_study_runs_there_and_its_faults_quote_no_data():
    class Lookup:
        def start(self, classes, seed):
            return self

        def fit(self, texts, labels):
            self.known = dict(zip(texts, labels, strict=True))

        def predict(self, texts):
            return np.array([self.known[row] for row in texts])

    def run(label, word):
        rows = {"texts": [("yes",)], "labels": np.array([label]), "tests": {"all": [(word,)]}}
        return TrainingRun(key=str(label), learner=Lookup(), seed=0, classes=3, **rows)

    with start_engine(ONE_WORKER, None) as engine:
        outcomes = engine.map(execute, (run(label, "yes") for label in range(3)), in_order=False)
        assert {key: found["all"][0] for key, found, _ in outcomes} == {"0": 0, "1": 1, "2": 2}
        with pytest.raises(WorkerError, match="KeyError") as raised:
            list(engine.map(execute, [run(0, "Oka" + "for")]))
    assert "Okafor" not in str(raised.value)


def test_workers_read_and_write_the_shards(tmp_path, shards, settings, monkeypatch):
    pq.write_table(pyarrow.json.read_json(shards / "part-4.jsonl"), shards / "part-5.parquet")
    job = Deidentifier(**settings)
    local = job.file(shards, tmp_path / "local")
    # This process can now write no file, and the workers are untouched.
    monkeypatch.delattr(Job, "rewrite_file")
    spread = job.file(shards, tmp_path / "ray", vault=tmp_path / "vaults", engine="ray", workers=1)
    assert (spread.rows, spread.kinds) == (local.rows, local.kinds)
    for path in (tmp_path / "local").iterdir():
        assert (tmp_path / "ray" / path.name).read_bytes() == path.read_bytes()
    assert len(list((tmp_path / "vaults").iterdir())) == 6


def test_the_command_joins_a_cluster_and_swaps(fairveil_command, tmp_path, mail):
    import ray

    fairveil.Swapper(detector="fast", columns="text").file(mail, tmp_path / "local.jsonl")
    cluster = ("--engine", "ray", "--ray-address", ray.get_runtime_context().gcs_address)
    done = fairveil_command("swap", mail, "--detector", "fast", "--column", "text", *cluster)
    assert done.stdout == (tmp_path / "local.jsonl").read_text()
    assert done.stderr.count("\n") <= 2


def test_a_broken_row_is_told(tmp_path, mail, settings):
    mail.write_text(mail.read_text() + '{"text": "cut')
    with pytest.raises(FairveilError, match="451"):
        Deidentifier(**settings).file(mail, tmp_path / "out.jsonl", engine="ray")


def test_groups_and_a_users_recognizer_reach_the_workers(tmp_path, mail, settings):
    class Gazebos:
        kinds = ("building",)

        def find(self, texts):
            found = (re.finditer("gazebo", text) for text in texts)
            return [[fairveil.Span(*match.span(), "building") for match in own] for own in found]

    rows = [json.loads(line) for line in mail.read_text().splitlines()]
    mail.write_text("".join(json.dumps(row | {"id": row["id"] % 50}) + "\n" for row in rows))
    job = Deidentifier(**settings | {"scope": "record"}, group="id", recognizers=[Gazebos()])
    job.file(mail, tmp_path / "local.jsonl")
    summary = job.file(mail, tmp_path / "ray.jsonl", engine="ray", workers=1)
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    assert summary.kinds["building"] == 450
