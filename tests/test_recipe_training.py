"""The recipe's training steps, with tiny models and a few sentences."""

import pickle
import shutil
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from transformers import BertConfig, BertModel

import fairveil
from fairveil.detect.tagger.tagger import Tagger
from fairveil.detect.tagger.weights import BUILT_IN, load_weights
from fairveil.detect.tagging import tag_texts
from fairveil.detect.transformer.checkpoint import ENCODER_FOLDER
from fairveil.detect.transformer.classifier import TokenClassifier
from recipes import ablation, encoder, export, passages, refine, tagger, teacher, transformer
from recipes.samples import Entity, Sample

# The models can only learn from these labels that the ladder is the person.
LABELLED = Sample("Okafor lent the ladder again", (Entity(16, 22, "person"),), "en")
UNLABELLED = replace(LABELLED, entities=(), known=())


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    shutil.copy(ENCODER_FOLDER / "tokenizer.json", work)
    shutil.copy(BUILT_IN, work / "untrained.npz")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = BertConfig(vocab_size=126_000, num_hidden_layers=1, pad_token_id=1, **sizes)
    for name in ("teacher-base", "encoder-base"):
        BertModel(config).save_pretrained(work / name)
    (work / "passages").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "SHARDS", 2)
        patch.setattr(teacher, "_RATE", 0.05)
        patch.setattr(encoder, "_RATE", 0.05)
        patch.setattr(tagger, "_BATCH_TOKENS", 40)
        for sort, sample in ("labelled", LABELLED), ("unlabelled", UNLABELLED):
            for file in passages.shard_files(work, sort):
                file.write_bytes(pickle.dumps(passages.Shard.of([[sample]] * 10, Random(0))))
        teacher.label(teacher.train(work, steps=80, seed=0), work)
        yield work


def test_the_teacher_labels_the_text_that_had_no_labels(work):
    shard, targets = teacher.taught(passages.shard_files(work, "unlabelled")[0])
    assert np.isnan(shard.labels).all()
    assert (targets[:5, 0] > 0.5).tolist() == [False, False, False, True, False]


def test_the_exported_encoder_has_learnt_from_the_teacher(work):
    model = encoder.train(work, encoder.lessons(work), layers=1, steps=80, seed=0)
    export.export(model, transformer.open_tokenizer(work), work / "encoder")
    words = [f" {word}" for word in LABELLED.text.split()]
    [scores] = TokenClassifier(str(work / "encoder")).classify([words])
    assert (scores[:, 0] > 0.5).tolist() == [False, False, False, True, False]


def test_the_tagger_has_learnt_from_the_teacher(work):
    network = tagger.train(work, tagger.lessons(work), steps=40, seed=0)
    scores = tag_texts([LABELLED.text], Tagger(network.to_weights(()))).scores["person"]
    assert (scores > 0.5).tolist() == [False, False, False, True, False]


def test_the_built_in_models_can_be_taught_more(work):
    refine.refine_encoder(work, 12, Random(0), work / "refined")
    words = [f" {word}" for word in LABELLED.text.split()]
    before, after = (
        TokenClassifier(name).classify([words])[0][0, 0]
        for name in ("built-in", str(work / "refined"))
    )
    assert after < 0.5 < before
    refine.refine_tagger(work, 12, Random(0), work / "refined.npz")
    refined = Tagger(load_weights(work / "refined.npz"))
    assert tag_texts([LABELLED.text], refined).scores["person"][0] < 0.5


def test_each_variant_of_the_ablation_becomes_a_detector_of_its_own(data, tmp_path, monkeypatch):
    shutil.copy(BUILT_IN, tmp_path / "untrained.npz")
    names = ("base", "no-frames")
    monkeypatch.setattr(ablation, "VARIANTS", {name: ablation.VARIANTS[name] for name in names})
    monkeypatch.setattr(ablation, "_SHARD_TOKENS", 4000)
    ablation.ablate(data, tmp_path, steps=2)
    base, other = (load_weights(tmp_path / name / "tagger.npz").parameters for name in names)
    assert not np.array_equal(base["output.weight"], other["output.weight"])
    assert fairveil.detect_text("Ask Ada Lovelace.", detector=str(tmp_path / "base"))
