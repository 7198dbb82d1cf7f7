import shutil

import numpy as np
import pytest

from fairveil.errors import FairveilError
from fairveil.study.learners import Encoder

FAST = {"weigh_classes": False, "batch_size": 16, "epochs": 5, "learning_rate": 1e-2}


@pytest.fixture(scope="module")
def encoders(tmp_path_factory, tickets):
    """Tiny random encoders, with a vocabulary small enough to train in a moment."""
    import torch
    import transformers

    words = {word for row in tickets(100) for word in row["grievance"][:-1].lower().split()}
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    tokenizer = transformers.BertTokenizer({token: n for n, token in enumerate(tokens)})
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    folders = {}
    for family in ("bert", "roberta", "ernie"):
        config = transformers.AutoConfig.for_model(
            family,
            vocab_size=len(tokens),
            intermediate_size=32,
            max_position_embeddings=24,
            pad_token_id=0,
            initializer_range=0.1,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            **sizes,
        )
        torch.manual_seed(0)
        folders[family] = tmp_path_factory.mktemp(family)
        transformers.AutoModel.from_config(config).save_pretrained(folders[family])
        tokenizer.save_pretrained(folders[family])
    return folders


def fitted(folder, classes, texts, labels, **settings):
    encoder = Encoder(
        path=str(folder), revision="", max_length=128, device="cpu", **FAST | settings
    )
    model = encoder.start(classes, 0)
    model.fit(texts, labels)
    return model


@pytest.mark.parametrize("family", ["bert", "roberta", "ernie"])
def test_each_family_learns_from_the_second_text_of_a_pair(encoders, family):
    subjects = ["invoice", "router"] * 40
    # The first text is longer than the model has positions for.
    texts = [("we heard " * 30, f"about the {subject}") for subject in subjects]
    labels = np.arange(80) % 2
    assert fitted(encoders[family], 2, texts, labels, epochs=12).predict(texts).tolist() == list(
        labels
    )


def test_balanced_weights_keep_a_rare_class_from_being_drowned(encoders):
    # Two in three router rows are of the common class, but no other row is of the rare one.
    texts, labels = [("the invoice",)] * 20 + [("the router",)] * 12, np.array([0] * 28 + [1] * 4)
    for weigh_classes in (False, True):
        model = fitted(encoders["bert"], 2, texts, labels, epochs=15, weigh_classes=weigh_classes)
        assert model.predict(texts[-1:]).tolist() == [weigh_classes]


def test_regression_learns_in_batches_too_large_for_one_pass(encoders):
    texts, prices = [("the invoice",), ("the router",)] * 20, np.array([900.0, 1100.0] * 20)
    model = fitted(encoders["bert"], 0, texts, prices, batch_size=40, epochs=50)
    assert model.predict(texts[:2]) == pytest.approx([900, 1100], abs=30)


def test_the_grid_is_chosen_on_dev_even_where_test_would_choose_otherwise(
    study, encoders, tickets, write, tmp_path
):
    other = {"quokka": "zebrafish", "zebrafish": "quokka"}
    reversed_rows = [row | {"bucket": other[row["bucket"]]} for row in tickets(40, seed=2)]
    results = study(
        tickets(200),
        dev=write(tmp_path / "dev.csv", tickets(40, seed=1)),
        test=write(tmp_path / "test.csv", reversed_rows),
        models=encoders["bert"],
        seeds=1,
        **FAST | {"learning_rate": [1e-9, 1e-2]},
    )
    assert results["learners"][0]["settings"]["learning_rate"] == 1e-2
    assert results["scores"][0]["mean"] < 0.25
    assert results["effort"]["runs"] == 3


def test_models_are_compared_and_new_weights_are_trained_again(study, encoders, tickets, tmp_path):
    shutil.copytree(encoders["bert"], tmp_path / "model")
    options = {"models": ["linear", tmp_path / "model"], "epochs": 1, "learning_rate": 1e-9}
    results = study(tickets(100), seeds=3, **options)
    [line] = results["differences"]
    assert (line["question"], line["against"], line["verdict"]) == ("model", "linear", "loss")
    assert results["ranks"][0]["runoff"] == ["linear"]
    assert "Between models" in (tmp_path / "out/report.html").read_text()
    shutil.copytree(encoders["ernie"], tmp_path / "model", dirs_exist_ok=True)
    assert study(tickets(100), seeds=3, **options)["effort"]["reused"] == 3


def test_a_model_without_a_limit_on_positions_learns(encoders, tmp_path):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(encoders["bert"], padding_side="left")
    config = transformers.XLNetConfig(
        vocab_size=len(tokenizer), d_model=16, n_layer=1, n_head=2, d_inner=32
    )
    transformers.set_seed(0)
    transformers.XLNetModel(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    texts = [("the invoice",), ("the router",)] * 40
    model = fitted(tmp_path, 2, texts, np.arange(80) % 2, epochs=12)
    assert model.predict(texts[:2]).tolist() == [0, 1]


def test_an_encoder_whose_weights_would_be_random_is_refused(encoders, tmp_path):
    import transformers

    folder = shutil.copytree(encoders["bert"], tmp_path / "wider")
    transformers.AutoConfig.from_pretrained(folder, intermediate_size=64).save_pretrained(folder)
    with pytest.raises(FairveilError, match="do not fit its config"):
        fitted(folder, 2, [("the invoice",), ("the router",)], np.arange(2))


def test_a_broken_model_is_refused_before_another_trains(study, tickets, tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(FairveilError, match="Cannot load"):
        study(tickets(40), models=["linear", tmp_path / "model"])
    assert not (tmp_path / "out").exists()
