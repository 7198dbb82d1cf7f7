import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

import fairveil
from fairveil import FairveilError
from fairveil.detect.transformer.checkpoint import fetch, load_tokenizer
from fairveil.detect.transformer.classifier import TokenClassifier, length_sorted_batches, windows
from fairveil.detect.transformer.runtimes import OnnxRuntime, TorchRuntime
from fairveil.text.words import tokenize

SENTENCES = [
    "Marie Curie was born in Warsaw and studied in Paris.",
    "Thanks, Przemysław!",
    "Le maire de Lyon a reçu Amélie Nothomb à l'hôtel de ville, hier soir.",
    "Chinua Achebe's first novel (1958) was published by Heinemann in London.",
]
TOKENIZERS = {
    "bert": "google-bert/bert-base-uncased",
    "distilbert": "distilbert/distilbert-base-uncased",
    "roberta": "FacebookAI/roberta-base",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
}


def cut_down(name, folder):
    """Keep the commonest of XLM-R's 250,000 pieces, which take seconds to load each time."""
    saved = json.loads(Path(hf_hub_download(name, "tokenizer.json")).read_bytes())
    *pieces, mask = saved["model"]["vocab"]
    letters = [piece for piece in pieces[5000:] if len(piece[0]) == 1 and piece[0] < "\u0180"]
    saved["model"]["vocab"] = [*pieces[:5000], *letters, mask]
    saved["added_tokens"][-1]["id"] = len(saved["model"]["vocab"]) - 1
    (folder / "tokenizer.json").write_text(json.dumps(saved))
    (folder / "config.json").write_text('{"model_type": "xlm-roberta"}')
    return folder


@pytest.fixture(scope="module")
def folders(tiny_model, tmp_path_factory):
    small = cut_down(TOKENIZERS["xlm-roberta"], tmp_path_factory.mktemp("pieces"))
    tokenizers = TOKENIZERS | {"xlm-roberta": small}
    return {f: tiny_model(f, name, initializer_range=0.2) for f, name in tokenizers.items()}


@pytest.fixture
def bert(folders, tmp_path):
    """A copy that a test may damage."""
    return shutil.copytree(folders["bert"], tmp_path / "bert")


def change(file, **settings):
    file.write_text(json.dumps(json.loads(file.read_bytes()) | settings))


def passages(texts):
    return [tokens.passage(tokens.forms) for tokens in map(tokenize, texts)]


def person_scores(model, texts):
    return [answer[:, 0] for answer in TokenClassifier(str(model)).classify(passages(texts))]


def reference_scores(folder, texts):
    """Each token's probability of being a person, by transformers alone, one text at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        folder, dtype=torch.float32
    )
    labels = [index for index, label in model.config.id2label.items() if label.endswith("PER")]
    for text in texts:
        encoded = tokenizer(" " + text, return_tensors="pt")
        with torch.no_grad():
            scores = model(**encoded).logits[0].softmax(-1)[:, labels].sum(-1)
        yield [scores[encoded.char_to_token(start + 1)] for start in tokenize(text).starts]


def assert_agrees(folder):
    pairs = zip(person_scores(folder, SENTENCES), reference_scores(folder, SENTENCES), strict=True)
    for ours, theirs in pairs:
        # Scores that hardly vary would agree whatever the graph did.
        assert ours.max() > 1.04 * ours.min()
        np.testing.assert_allclose(ours, theirs, rtol=2e-3)


@pytest.mark.parametrize("family", TOKENIZERS)
def test_each_family_agrees_with_transformers(folders, family):
    assert_agrees(folders[family])


def test_a_hub_model_agrees_with_transformers():
    assert_agrees(fetch("dslim/bert-base-NER").folder)


def test_the_encoder_scores_alike_in_onnx_and_in_torch():
    """The int8 products move a logit by a few hundredths."""
    reader = fetch("built-in")
    ids = np.array([load_tokenizer(reader).encode(SENTENCES[2]).ids])
    mask = np.ones_like(ids, np.int32)
    ours, theirs = OnnxRuntime(reader), TorchRuntime(reader, "cpu")
    np.testing.assert_allclose(ours.logits(ids, mask), theirs.logits(ids, mask), atol=0.3)


def test_no_file_of_the_reader_is_over_50_mb():
    sizes = [file.stat().st_size for file in fetch("built-in").folder.iterdir()]
    assert max(sizes) < 50_000_000


def test_the_reader_scores_a_text_alike_in_any_batch():
    together = person_scores("built-in", ["", "\u200b", *SENTENCES])[2:]
    np.testing.assert_allclose(together[1], person_scores("built-in", SENTENCES[1:2])[0], atol=1e-4)


def test_a_models_other_labels_find_our_kinds(tiny_model):
    labels = ("O", "S-private_person", "B-secret", "I-secret", "B-private_address")
    folder = tiny_model("bert", TOKENIZERS["bert"], labels)
    weights = load_file(folder / "model.safetensors")
    weights["classifier.bias"] = np.array([0, 0, 9, 9, 0], np.float32)
    save_file(weights, folder / "model.safetensors")
    assert fairveil.detect_text("open sesame", detector=folder)[0].kind == "secret"
    assert fairveil.detect_text("open sesame", detector=folder, kinds="person,address") == []


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sharded_weights_in_half_precision_beside_another_variant(bert, dtype):
    model = transformers.AutoModelForTokenClassification.from_pretrained(bert, dtype=dtype)
    weights = load_file(bert / "model.safetensors")
    (bert / "model.safetensors").unlink()
    model.save_pretrained(bert, max_shard_size="50KB")
    save_file({name: 0 * array for name, array in weights.items()}, bert / "model.old.safetensors")
    assert len(list(bert.glob("model-*.safetensors"))) > 1
    assert_agrees(bert)


def test_another_architecture_goes_through_transformers(tiny_model):
    assert_agrees(tiny_model("electra", TOKENIZERS["bert"], initializer_range=0.2))


def test_roberta_with_only_its_vocabulary_and_merges(folders, tmp_path):
    folder = shutil.copytree(folders["roberta"], tmp_path / "old")
    Tokenizer.from_file(str(folder / "tokenizer.json")).model.save(str(folder))
    (folder / "tokenizer.json").unlink()
    expected = person_scores(folders["roberta"], SENTENCES)
    np.testing.assert_array_equal(np.hstack(person_scores(folder, SENTENCES)), np.hstack(expected))


def test_saved_truncation_and_padding_are_ignored(folders, bert):
    tokenizer = Tokenizer.from_file(str(bert / "tokenizer.json"))
    tokenizer.enable_truncation(4)
    tokenizer.enable_padding(length=200)
    tokenizer.save(str(bert / "tokenizer.json"))
    ours, expected = (np.hstack(person_scores(f, SENTENCES)) for f in (bert, folders["bert"]))
    np.testing.assert_array_equal(ours, expected)


def test_the_settings_decide_on_lower_case_as_in_transformers(bert):
    change(bert / "tokenizer_config.json", do_lower_case=False)
    expected = transformers.AutoTokenizer.from_pretrained(bert).tokenize("Ask ada")
    ours = load_tokenizer(fetch(str(bert))).encode("Ask ada", add_special_tokens=False)
    assert ours.tokens == expected == ["[UNK]", "ada"]


def test_a_cased_vocabulary_without_settings_keeps_its_capitals(tmp_path):
    for file in ("config.json", "vocab.txt"):
        shutil.copy(fetch("dslim/bert-base-NER").folder / file, tmp_path)
    assert "Maria" in load_tokenizer(fetch(str(tmp_path))).encode("Ask Maria").tokens


LIGHT = """
import os, sys, fairveil

def stop_before_telemetry_can_start(event, details):
    if event == "import" and details[0].startswith("onnxruntime"):
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"

sys.addaudithook(stop_before_telemetry_can_start)
for name in sys.argv[1:]:
    fairveil.deidentify("Ask Ada.", detector=name)
print(sorted({"onnxruntime", "torch", "transformers"} & set(sys.modules)))
"""


def test_the_four_families_need_no_torch_and_keep_no_telemetry(folders, tmp_path):
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path))
    environment = os.environ | homes | {"HF_HUB_OFFLINE": "1"}
    del environment["ORT_DISABLE_TELEMETRY"]
    command = [sys.executable, "-c", LIGHT, "balanced", *folders.values()]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    assert done.stdout == "['onnxruntime']\n"
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_special_tokens_in_a_text_are_text(folders):
    [scores] = person_scores(folders["roberta"], ["a </s> <pad> b \x00 \ufffd"])
    assert np.isfinite(scores).all()
    assert scores[:9].all()


@given(st.integers(0, 2000), st.integers(8, 200))
def test_windows_decide_every_piece_once(length, size):
    cut = list(windows(0, length, size))
    assert [at for w in cut for at in range(w.keep.start, w.keep.stop)] == list(range(length))
    for window in cut:
        assert window.end - window.start <= size
        assert window.start == max(0, window.keep.start - size // 8)
        assert window.end == min(length, window.keep.stop + size // 8)


def test_batches_hold_like_lengths_within_the_budget():
    assert list(length_sorted_batches([9, 2, 30, 3, 8], 18)) == [[1, 3], [4, 0], [2]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"id2label": {"0": "NEGATIVE", "1": "POSITIVE"}}, "no label for persons"),
        ({"num_hidden_layers": 3}, "damaged"),
        # Read as plain numbers, without their scales, such weights would give nonsense.
        ({"quantization_config": {"quant_method": "gptq", "bits": 4}}, "Cannot load"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(bert, settings, message):
    change(bert / "config.json", **settings)
    with pytest.raises(FairveilError, match=message):
        TokenClassifier(str(bert))


def test_an_absent_device_is_refused(bert):
    with pytest.raises(FairveilError, match="no device"):
        TokenClassifier(str(bert), device="cuda:99")


def test_a_damaged_or_absent_tokenizer_is_refused(bert):
    (bert / "tokenizer.json").write_text("{")
    with pytest.raises(FairveilError, match=r"tokenizer of .* is damaged"):
        TokenClassifier(str(bert))
    (bert / "tokenizer.json").unlink()
    with pytest.raises(FairveilError, match="has no tokenizer"):
        TokenClassifier(str(bert))


def test_weights_that_would_find_no_name_are_refused(bert):
    weights = load_file(bert / "model.safetensors")
    weights["classifier.bias"] = weights["classifier.bias"] * np.nan
    save_file(weights, bert / "model.safetensors")
    with pytest.raises(FairveilError, match="not numbers"):
        person_scores(bert, SENTENCES)


FORKING = """
import multiprocessing, sys
from fairveil.detect.transformer.classifier import TokenClassifier

def use_and_free():
    assert (models.pop().classify(passages)[0] == expected).all()

passages, models = [["Ask", "Ada"] * 100], [TokenClassifier(sys.argv[1])]
[expected] = models[0].classify(passages)
child = multiprocessing.get_context("fork").Process(target=use_and_free, daemon=True)
child.start()
child.join(30)
print(child.exitcode)
"""


def test_a_forked_child_can_use_and_free_its_parents_model(folders, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    command = [sys.executable, "-c", FORKING, folders["bert"]]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "0\n"
