import io
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch

import fairveil
from fairveil import FairveilError
from fairveil.detect.batch import Batch
from fairveil.detect.tagger.lexicon import code_points, word_keys
from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.weights import BUILT_IN, load_weights, save_weights
from fairveil.models.datasets.labelled import Labelled
from fairveil.models.detector.examples import targets_of, to_example
from fairveil.models.detector.noise import roughen
from fairveil.text.spans import Span
from fairveil.text.words import tokenize

TEXTS = ["Ask Ada Lovelace.", "", "x", "the parcel went to olu in lagos, 12 May. " * 300, "Bob"]


def batch_of(texts):
    return Batch.of(list(map(tokenize, texts)))


def test_numpy_computes_what_torch_trained(tagger):
    network = Network.from_weights(load_weights()).eval()
    with torch.no_grad():
        expected = network(network.read(batch_of(TEXTS))).sigmoid().numpy()
    np.testing.assert_allclose(tagger.tag(batch_of(TEXTS)), expected, atol=1e-4)


def test_no_text_sees_its_neighbours(tagger):
    apart = np.vstack([tagger.tag(batch_of([text])) for text in TEXTS])
    np.testing.assert_allclose(tagger.tag(batch_of(TEXTS)), apart, atol=1e-5)


def test_the_weights_fit_the_wheel():
    assert BUILT_IN.stat().st_size < 11_000_000


def test_word_hashes_are_part_of_the_stored_format():
    assert word_keys(code_points(["ada", "zoe"])).tolist() == [792757093, 1632673994]


def test_weights_survive_saving(tmp_path):
    weights = load_weights()
    with (tmp_path / "w.npz").open("wb") as file:
        save_weights(weights, file)
    again = load_weights(tmp_path / "w.npz")
    np.testing.assert_array_equal(again.lexicon.counts.keys, weights.lexicon.counts.keys)
    for name, values in weights.parameters.items():
        np.testing.assert_allclose(again.parameters[name], values, atol=1e-6)


def test_weights_that_would_find_no_name_are_refused(tmp_path):
    with np.load(BUILT_IN) as archive:
        arrays = dict(archive)
    arrays["network/output.bias"][0] = np.nan
    np.savez(tmp_path / "diverged.npz", **arrays)
    with pytest.raises(FairveilError, match="damaged"):
        load_weights(tmp_path / "diverged.npz")


def test_damaged_and_newer_files_are_told_apart(tmp_path):
    (tmp_path / "cut.npz").write_bytes(BUILT_IN.read_bytes()[:5000])
    with pytest.raises(FairveilError, match="damaged"):
        load_weights(tmp_path / "cut.npz")
    newer = io.BytesIO()
    np.savez(newer, version=4)
    (tmp_path / "new.npz").write_bytes(newer.getvalue())
    with pytest.raises(FairveilError, match="upgrade"):
        load_weights(tmp_path / "new.npz")


def test_a_folder_of_version_1_scores_as_it_did():
    # Release 0.1 adapted it to people named after fruit. Its tables were then cut to these words.
    folder = Path(__file__).with_name("tagger_v1")
    texts = ["send the crate to lemon today", "Ask Helen Dorsey in Leeds."]
    found = [fairveil.detect_text(text, detector=folder) for text in texts]
    assert found == [[Span(18, 23, score=0.9573)], [Span(4, 16, score=0.9971)]]
    # It has no outputs for identifiers, so the built-in tagger finds those.
    [span] = fairveil.detect_text(
        "My account number is 44712345.", detector=folder, kinds="account"
    )
    assert span.kind == "account"
    options = {"detector": folder, "transformer": "built-in", "strategy": "token"}
    assert fairveil.deidentify(texts[1], **options) == "Ask ENTNAME in Leeds."


def test_noise_keeps_each_label_with_its_word():
    labelled = Labelled("Well, Mr Obama's plan is late, they say.", (Span(6, 14),))
    tokens = tokenize(labelled.text)
    example = to_example(tokens, np.array([targets_of(labelled, tokens, "person")]).T)
    random = Random(0)
    seen = {tuple(t.form for t in roughen(example, random) if t.is_name) for _ in range(2000)}
    assert {("Obama",), ("obama",), ("OBAMA",), ("obamas",), ("mrobama",)} <= seen
    assert all(len(names) == 1 and "obama" in names[0].lower() for names in seen)
