"""geep and sppa: what they train, and how a run is split, kept and resumed."""

import gzip
import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from safetensors.torch import load_file

from fairveil import FairveilError, debias_model
from fairveil.errors import InterruptedRunError
from fairveil.fairness.debias.geep import Geep, Sppa
from fairveil.fairness.debias.rows import untie_head
from fairveil.fairness.debias.vocabulary import extend_vocabulary
from fairveil.models.training.language_model import load_language_model

TABLE = "bert.embeddings.word_embeddings.weight"


def weights(folder):
    return load_file(folder / "model.safetensors")


def distance(first, second):
    a, b = weights(first), weights(second)
    # Attention ignores the keys' bias, so its gradient is rounding noise, which Adam magnifies.
    return max((a[name] - b[name]).abs().max() for name in a if not name.endswith("key.bias"))


def start(script, **environment):
    """Run in a process of its own."""
    script = f"import os, torch; from fairveil import debias_model\n{script}"
    return subprocess.Popen([sys.executable, "-c", script], env=os.environ | environment)


def call(model, folder, options, more=""):
    plain = json.loads(json.dumps(options, default=str))
    return f"debias_model({str(model)!r}, {str(folder)!r}, **{plain!r}, {more})\n"


def interrupt(model, folder, options, *, at):
    def stop(progress):
        if progress.done == at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        debias_model(model, folder, on_progress=stop, **options)


@pytest.mark.parametrize("family", ["bert", "distilbert-cased", "roberta", "gpt2"])
def test_geep_trains_the_model_that_it_saves(encoder, family):
    lm = load_language_model(encoder(family))
    geep = Geep(lm, extend_vocabulary(lm.tokenizer, ["nurse", "taxi driver"]), seed=0)
    assert [name for name, p in geep.named_parameters() if p.requires_grad] == ["rows"]
    texts = ["Nurses and a taxi driver met.", "a nurse"]
    ids, mask = lm.pad(geep.export().tokenizer(texts).input_ids)
    geep.rows.data += 1
    in_training = geep(ids, mask, mask.bool())
    saved = geep.export().model(ids, attention_mask=mask).logits
    torch.testing.assert_close(in_training, saved[mask.bool()])


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_all_that_sppa_trains_gets_a_gradient_as_several_processes_need(encoder, family):
    lm = load_language_model(encoder(family))
    untie_head(lm)
    sppa, inputs = Sppa(lm), lm.tokenizer("a nurse", return_tensors="pt")
    sppa(inputs.input_ids, inputs.attention_mask, inputs.attention_mask.bool()).sum().backward()
    assert all((p.grad is not None) == p.requires_grad for p in sppa.parameters())
    assert lm.model.get_output_embeddings().bias.requires_grad


def test_geep_starts_from_the_papers_random_rows_and_settings(encoder, training, tmp_path):
    options = {k: training[k] for k in ("professions", "corpus", "audit")}
    record = debias_model(encoder(), tmp_path, method="geep", steps=1, keep_steps=[0], **options)
    assert record.settings.items() >= {"learning_rate": 1e-5, "batch_size": 256}.items()
    assert record.settings["max_length"] == 128
    original, start = weights(encoder())[TABLE], weights(tmp_path / "step-0")[TABLE]
    nurse = load_language_model(encoder()).tokenizer.convert_tokens_to_ids("nurse")
    assert (start[nurse] - original[nurse]).norm() > 0.5
    assert start[record.changed_rows].std() == pytest.approx(0.2, abs=0.05)


def test_a_short_run_starts_from_small_rows(encoder, training, tmp_path):
    options = training | {"method": "geep", "short_run": True, "keep_steps": [0]}
    assert debias_model(encoder(), tmp_path, **options).settings["short_run"]
    nurse = load_language_model(encoder()).tokenizer.convert_tokens_to_ids("nurse")
    assert weights(tmp_path / "step-0")[TABLE][nurse].std() == pytest.approx(0.02, abs=0.01)


@pytest.mark.parametrize("method", ["geep", "sppa"])
def test_the_loss_falls(encoder, training, tmp_path, method):
    reports = []
    options = training | {"steps": 30, "batch_size": 32, "learning_rate": 0.05}
    debias_model(encoder(), tmp_path, method=method, on_progress=reports.append, **options)
    losses = [report.loss for report in reports[1:]]
    assert sum(losses[-10:]) / 10 < sum(losses[:10]) / 10 - 0.3


def test_accumulation_does_not_change_the_result(encoder, training, tmp_path):
    for size in (6, 4):
        debias_model(
            encoder(), tmp_path / str(size), method="sppa", micro_batch_size=size, **training
        )
    assert distance(tmp_path / "6", tmp_path / "4") < 1e-4 < distance(encoder(), tmp_path / "4")


def test_two_processes_match_one(encoder, training, tmp_path):
    # Five sentences split into three and two, and those into two micro-batches and one.
    options = training | {"batch_size": 5, "micro_batch_size": 2}
    methods, script = ("geep", "sppa"), "group = dict(rank=int(os.environ['RANK']), world_size=2)\n"
    for method in methods:
        # The processes meet through a file, as torch's own meeting point listens on every address.
        place = (tmp_path / f"{method}-meeting").as_uri()
        script += f"torch.distributed.init_process_group('gloo', {place!r}, **group)\n"
        script += call(encoder(), tmp_path / method / "two", options | {"method": method})
    shared = {"MASTER_ADDR": "127.0.0.1", "WORLD_SIZE": "2", "OMP_NUM_THREADS": "1"}
    shared |= {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    processes = [start(script, RANK=n, LOCAL_RANK=n, **shared) for n in "01"]
    try:
        for method in methods:
            one = tmp_path / method / "one"
            debias_model(encoder(), one, method=method, keep_steps=[3], **options)
        assert [process.wait(300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    for folder in (tmp_path / method for method in methods):
        assert distance(folder / "one", folder / "two") < 1e-4
        assert distance(folder / "one/step-3", folder / "two") > 1e-3


def test_a_run_on_the_cpu_may_follow_one_on_another_device(
    encoder, training, tmp_path, monkeypatch
):
    monkeypatch.setenv("ACCELERATE_TORCH_DEVICE", "meta")
    AcceleratorState._reset_state(reset_partial_state=True)
    try:
        assert Accelerator().device.type == "meta"
        assert debias_model(encoder(), tmp_path, method="geep", **training).step == 4
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)


def test_a_killed_run_resumes_to_the_same_weights(encoder, training, tmp_path):
    model, killed = encoder("bert", 0.1), tmp_path / "killed"
    options = training | {"method": "sppa", "steps": 8, "checkpoint_every": 3, "keep_steps": [4]}
    die_at_five = "on_progress=lambda progress: progress.done == 5 and os._exit(9)"
    assert start(call(model, killed, options, die_at_five)).wait() == 9
    notices = []
    resumed = debias_model(model, killed, on_notice=notices.append, **options)
    assert notices[0] == "Resuming after step 3."
    assert resumed == debias_model(model, tmp_path / "whole", **options)
    assert distance(killed, tmp_path / "whole") < 1e-5
    assert {p.name for p in killed.iterdir()} == {p.name for p in tmp_path.glob("whole/*")}


def test_geep_resumes_only_the_same_run(encoder, training, tmp_path):
    options, folder = training | {"method": "geep", "checkpoint_every": 2}, tmp_path / "run"
    # A sweep over settings gives numpy's numbers.
    options |= {"learning_rate": np.float64(0.01), "seed": np.int64(0)}
    interrupt(encoder(), folder, options, at=3)
    with pytest.raises(FairveilError, match="differs in learning rate"):
        debias_model(encoder(), folder, **options | {"learning_rate": 0.5})
    debias_model(encoder(), folder, **options)
    debias_model(encoder(), tmp_path / "whole", **options)
    assert distance(folder, tmp_path / "whole") == 0
    with pytest.raises(FairveilError, match="already holds"):
        debias_model(encoder(), folder, **options)


def test_a_damaged_or_newer_resume_file_is_explained(encoder, training, tmp_path):
    options, file = training | {"method": "geep"}, tmp_path / "resume.pt"
    interrupt(encoder(), tmp_path, options, at=1)
    torch.save(torch.load(file) | {"format_version": 2}, file)
    with pytest.raises(FairveilError, match="upgrade fairveil"):
        debias_model(encoder(), tmp_path, **options)
    torch.save(torch.load(file) | {"format_version": 1, "extra": tmp_path}, file)
    # An object would have to be built by running code.
    for content in (file.read_bytes(), file.read_bytes()[:200]):
        file.write_bytes(content)
        with pytest.raises(FairveilError, match="damaged"):
            debias_model(encoder(), tmp_path, **options)


@pytest.mark.parametrize("method", ["geep", "sppa"], ids=["the weights", "the resume file"])
def test_a_full_disk_is_explained_and_the_run_can_go_on(encoder, training, tmp_path, method):
    resource = pytest.importorskip("resource")
    model, limits = encoder(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(InterruptedRunError, match="Cannot write"):
            debias_model(model, tmp_path, method=method, **training)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert debias_model(model, tmp_path, method=method, **training).step == 4


def test_a_kept_step_is_the_model_of_a_shorter_run(encoder, training, tmp_path):
    zipped = tmp_path / "corpus.txt.gz"
    zipped.write_bytes(gzip.compress(training["corpus"].read_bytes()))
    options = training | {"method": "geep", "batch_size": 16}
    debias_model(encoder(), tmp_path / "long", keep_steps=[2], **options)
    debias_model(encoder(), tmp_path / "short", **options | {"steps": 2, "corpus": zipped})
    kept = tmp_path / "long/step-2"
    assert distance(kept, tmp_path / "short") == 0 < distance(kept, tmp_path / "long")
    for folder, step in ((kept, 2), (tmp_path / "long", 4)):
        record = json.loads((folder / "fairveil.json").read_text())
        assert (record["format_version"], record["method"], record["step"]) == (1, "geep", step)
        assert load_language_model(folder).tokenizer.tokenize("taxi driver") == ["taxi driver"]


def test_a_profession_that_the_corpus_lacks_is_named_and_keeps_its_row(encoder, training, tmp_path):
    (tmp_path / "list.txt").write_text("nurse\nlawyer\n")
    notices, options = [], training | {"professions": tmp_path / "list.txt"}
    record = debias_model(
        encoder(), tmp_path / "out", method="geep", on_notice=notices.append, **options
    )
    assert record.missing == ["lawyer"]
    assert notices[0].endswith("keep their original rows: lawyer.")
    assert "lawyer" in (tmp_path / "out/README.md").read_text()
    row = load_language_model(encoder()).tokenizer.convert_tokens_to_ids("lawyer")
    assert torch.equal(weights(encoder())[TABLE][row], weights(tmp_path / "out")[TABLE][row])
