import gc
import os
import time
from contextlib import suppress

import psutil
import pytest

import fairveil
from fairveil import Deidentifier, FairveilError
from fairveil.errors import WorkerError
from fairveil.run.config import Placement
from fairveil.run.workers import start_engine, worker_pool


def test_workers_give_one_workers_bytes_and_vault(tmp_path, mail, settings, expected):
    out, vault, back = (tmp_path / name for name in ("out.jsonl", "vault", "back.jsonl"))
    summary = Deidentifier(**settings).file(mail, out, vault=vault, workers=2)
    assert out.read_bytes() == expected
    assert summary.kinds == {"email": 450, "person": 900}
    fairveil.restore_file(out, back, vault=vault, key=settings["key"])
    assert back.read_bytes() == mail.read_bytes()


def test_workers_share_out_files_and_the_chunks_of_a_large_one(
    tmp_path, shards, mail, settings, expected
):
    (shards / "whole.jsonl").write_bytes(mail.read_bytes())
    summary = Deidentifier(**settings).file(shards, tmp_path / "out", workers=2)
    assert b"".join(path.read_bytes() for path in sorted(tmp_path.glob("out/*"))) == 2 * expected
    assert (summary.files, summary.rows, summary.distinct_names) == (6, 900, 5)


def test_workers_run_the_transformer_to_the_same_result(tmp_path, mail, lines, settings):
    mail.write_text("".join(lines[:30]))  # three chunks
    job = Deidentifier(**settings | {"detector": "balanced"})
    job.file(mail, tmp_path / "one.jsonl")
    job.file(mail, tmp_path / "two.jsonl", workers=2)
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()


def test_the_command_feeds_workers_from_a_pipe(fairveil_command, tmp_path, mail):
    fairveil.Swapper(detector="fast", columns="text").file(mail, tmp_path / "one.jsonl")
    options = ("--detector", "fast", "--column", "text", "--workers", 0)
    many = fairveil_command("swap", "-", *options, stdin=mail.read_text(), LOKY_MAX_CPU_COUNT="2")
    assert many.stdout == (tmp_path / "one.jsonl").read_text()
    assert many.stdout.count("He told") == 450


def test_a_worker_that_loads_a_model_late_is_not_restarted():
    def grow(held, megabytes):
        held.append(b"x" * (megabytes << 20))
        # loky looks at a worker's memory once a second.
        time.sleep(1.1 if megabytes else 0)
        return os.getpid()

    with worker_pool([], 1) as pool:
        assert len(set(pool.map(grow, [0, 400, 0]))) == 1


def test_a_killed_worker_ends_the_run_and_keeps_its_work(tmp_path, mail, settings, expected):
    def kill_workers(progress):
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                if child not in others and "popen_loky" in " ".join(child.cmdline()):
                    child.kill()

    others = psutil.Process().children()
    job = Deidentifier(**settings)
    with pytest.raises(FairveilError, match="worker was killed"):
        job.file(mail, tmp_path / "out.jsonl", workers=2, on_progress=kill_workers)
    assert "Resumed an unfinished run." in job.file(mail, tmp_path / "out.jsonl").notices
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_workers_are_other_processes_whose_faults_quote_no_data(capfd):
    with start_engine(Placement(workers=2), {"known": 1}) as engine:
        assert os.getpid() not in engine.map(lambda task, item: os.getpid(), range(4))
        with pytest.raises(WorkerError, match="KeyError") as raised:
            list(engine.map(lambda task, item: task[item], ["known", "Oka" + "for"]))
    assert "Okafor" not in f"{raised.value}{capfd.readouterr()}"


@pytest.mark.parametrize("options", [{"workers": -1}, {"engine": "spark"}, {"ray_address": "auto"}])
def test_bad_placements_are_refused(tmp_path, mail, settings, options):
    with pytest.raises(FairveilError):
        Deidentifier(**settings).file(mail, tmp_path / "out.jsonl", **options)


def test_a_slow_item_holds_up_no_other_unless_order_is_asked_for(tmp_path):
    def work(folder, item):
        while item == 0 and not (folder / "seen").exists():
            time.sleep(0.05)
        return item

    with start_engine(Placement(workers=2), tmp_path) as engine:
        results = engine.map(work, range(20), in_order=False)
        assert sorted(next(results) for _ in range(19)) == list(range(1, 20))
        (tmp_path / "seen").touch()
        assert list(results) == [0]


def test_a_run_collects_garbage_less_often_and_leaves_the_setting_as_it_was(tmp_path):
    (source := tmp_path / "in.txt").write_text("Ask Ada Lovelace.\n")
    before, during = gc.get_threshold(), []
    fairveil.Deidentifier(detector="fast").file(
        source, tmp_path / "out.txt", on_progress=lambda _: during.append(gc.get_threshold()[0])
    )
    assert min(during) >= 100_000
    assert gc.get_threshold() == before
