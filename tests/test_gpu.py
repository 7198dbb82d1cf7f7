"""Every job with a --device gives on a GPU what it gives on the CPU. Nothing is downloaded."""

import json
import string

import pytest
import torch
import transformers
from safetensors.torch import load_file

import fairveil
from fairveil.detect.transformer.classifier import TokenClassifier

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

GPU = "cuda"
JOBS = ["nurse", "plumber", "taxi driver"]
WORDS = "he she his her him the a is was man woman nurse plumber taxi driver ask lemon crate"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path / "no-data"))
    (tmp_path / "jobs.txt").write_text("\n".join(JOBS))


def save(head, folder, **settings):
    letters = [*string.ascii_lowercase, *string.digits, *string.punctuation]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), *letters]
    pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)])
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=1, initializer_range=0.2, **sizes, **settings
    )
    torch.manual_seed(0)
    head(config).save_pretrained(folder)
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


@pytest.fixture
def encoder(tmp_path):
    return save(transformers.BertForMaskedLM, tmp_path / "encoder")


def test_a_detector_scores_as_on_onnx_runtime(tmp_path):
    labels = {0: "O", 1: "B-PER"}
    folder = str(save(transformers.BertForTokenClassification, tmp_path / "ner", id2label=labels))
    passages = [["Ask", "Ada", "."], ["the", "nurse"] * 400]
    on_cpu, on_gpu = (TokenClassifier(folder, device=at).classify(passages) for at in ("cpu", GPU))
    for expected, found in zip(on_cpu, on_gpu, strict=True):
        assert found == pytest.approx(expected, abs=1e-4)


def test_a_detector_learns(encoder, tmp_path):
    (tmp_path / "names.conll").write_text("ask O\nthe O\nlemon B-PER\n\nthe O\ncrate O\n\n" * 40)
    options = {"model": encoder, "learning_rate": 1e-2, "device": GPU}
    folder = fairveil.train_detector("names.conll", "mine", **options)
    assert fairveil.evaluate_detector("names.conll", detector=folder, device=GPU).f1 == 1


def test_balance_and_its_audit_agree_with_the_cpu(encoder):
    for device, folder in (("cpu", "on-cpu"), (GPU, "on-gpu")):
        fairveil.debias_model(encoder, folder, professions="jobs.txt", audit=False, device=device)
    options = {"probes": ["pronoun", "overlap"], "professions": "jobs.txt"}
    expected = fairveil.audit_models([encoder, "on-cpu"], **options)
    found = fairveil.audit_models([encoder, "on-gpu"], device=GPU, **options)
    for one, other in zip(expected, found, strict=True):
        assert other["pronoun"]["bias"] == pytest.approx(one["pronoun"]["bias"], abs=1e-3)
    assert found[1]["pronoun"]["bias"] < found[0]["pronoun"]["bias"]


@pytest.mark.parametrize("method", ["geep", "sppa"])
def test_training_resumes_to_the_same_weights(encoder, tmp_path, method):
    lines = [f"Then {who} met the {job}.\n" for job in JOBS for who in ("he", "she")]
    (tmp_path / "corpus.txt").write_text("".join(lines) * 4)
    options = {"method": method, "professions": "jobs.txt", "corpus": "corpus.txt", "device": GPU}
    options |= {"steps": 6, "batch_size": 8, "learning_rate": 0.01, "checkpoint_every": 2}

    def stop(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    fairveil.debias_model(encoder, "whole", audit=False, **options)
    with pytest.raises(KeyboardInterrupt):
        fairveil.debias_model(encoder, "resumed", audit=False, on_progress=stop, **options)
    fairveil.debias_model(encoder, "resumed", audit=False, **options)
    before, whole, resumed = (
        load_file(tmp_path / name / "model.safetensors") for name in ("encoder", "whole", "resumed")
    )
    torch.testing.assert_close(resumed, whole, atol=1e-3, rtol=0)
    layer = "bert.encoder.layer.0.output.dense.weight"
    assert torch.equal(before[layer], whole[layer]) == (method == "geep")


def test_a_study_fine_tunes(encoder, tmp_path):
    rows = [{"text": f"the {w} {n}", "label": w} for n in range(60) for w in ("lemon", "crate")]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = {"label": "label", "detector": "fast", "seeds": 2, "strategies": "token"}
    options |= {"models": encoder, "learning_rate": 5e-3, "epochs": 15, "device": GPU}
    results = fairveil.run_study("rows.jsonl", "out", **options)
    assert min(score["mean"] for score in results["scores"]) > 0.9
