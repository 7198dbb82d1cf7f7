"""What holds of a saved model when plain transformers loads it."""

import gzip
import json
import shutil
from functools import cache
from itertools import islice

import pytest
import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoModelForPreTraining,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from fairveil import debias_model

FAMILIES = ["bert", "distilbert-cased", "roberta"]
CAUSAL = ["gpt2", "llama"]
FROZEN = ["balance", "geep"]
UNRELATED = [
    "The nursery opens at 8:30, and it's free for under-fives.\n\nIsn't that  odd?",
    "Plumbing aside, the taxi rank (est. 1921) has a driverless shuttle — très chic 🙂.",
]
FORMS = [
    "a nurse came",
    "two nurses came",
    "Nurse Jones came",
    "ask Nurse Jones",
    "Nurses came",
    "a plumber's van",
    "(plumbers)",
    "Plumbers came",
    "a taxi driver came",
    "Taxi drivers came",
    "the Taxi Driver came",
]


@pytest.fixture(scope="module")
def debiased(encoder, professions, corpus, tmp_path_factory):
    @cache
    def run(family, method):
        folder = tmp_path_factory.mktemp(method)
        options = {} if method == "balance" else {"corpus": corpus, "steps": 2, "batch_size": 16}
        debias_model(
            encoder(family),
            folder,
            method=method,
            professions=professions,
            audit=False,
            **options,
        )
        return folder

    return run


@cache
def load(folder):
    is_causal = AutoConfig.from_pretrained(folder).model_type in CAUSAL
    kind = AutoModelForCausalLM if is_causal else AutoModelForMaskedLM
    return AutoTokenizer.from_pretrained(folder), kind.from_pretrained(folder)


def read(folder, text):
    tokenizer, model = load(folder)
    inputs = tokenizer(text, return_tensors="pt", truncation=True, max_length=500)
    with torch.no_grad():
        return inputs.input_ids[0].tolist(), model.base_model(**inputs).last_hidden_state


def is_same(before, after, text):
    (old_ids, old_states), (new_ids, new_states) = read(before, text), read(after, text)
    return old_ids == new_ids and torch.equal(old_states, new_states)


def record(folder):
    return json.loads((folder / "fairveil.json").read_text())


@pytest.mark.parametrize("family", FAMILIES + CAUSAL)
@pytest.mark.parametrize(("method", "holds"), [("balance", True), ("geep", True), ("sppa", False)])
def test_other_text_is_bit_identical_unless_all_weights_train(
    encoder, debiased, family, method, holds
):
    for text in UNRELATED:
        assert is_same(encoder(family), debiased(family, method), text) == holds


@pytest.mark.parametrize("family", FAMILIES)
def test_real_paragraphs_change_only_if_they_use_a_changed_row(data, encoder, debiased, family):
    with gzip.open(data / "wikipedia/biography_paragraphs.txt.gz", "rt", encoding="utf-8") as file:
        lines = list(islice(file, 3000))
    paragraphs = lines[:25] + [line for line in lines if " artist " in line][:3]
    for method in FROZEN:
        folder = debiased(family, method)
        changed = set(record(folder)["changed_rows"])
        untouched = [changed.isdisjoint(read(folder, text)[0]) for text in paragraphs]
        assert 20 <= sum(untouched) < len(paragraphs)
        assert [is_same(encoder(family), folder, text) for text in paragraphs] == untouched
    assert not any(is_same(encoder(family), debiased(family, "sppa"), t) for t in paragraphs)


@pytest.mark.parametrize("family", FAMILIES + CAUSAL)
@pytest.mark.parametrize("method", FROZEN)
def test_every_form_is_one_changed_row(encoder, debiased, family, method):
    folder = debiased(family, method)
    changed = set(record(folder)["changed_rows"])
    for text in FORMS:
        assert sum(token in changed for token in read(folder, text)[0]) == 1, text
        assert not is_same(encoder(family), folder, text), text


@pytest.mark.parametrize("family", FAMILIES + CAUSAL)
@pytest.mark.parametrize("method", FROZEN)
def test_only_the_listed_rows_differ(encoder, debiased, family, method):
    folder = debiased(family, method)
    before, after = (load(f)[1].state_dict() for f in (encoder(family), folder))
    size = len(load(encoder(family))[0])
    changed = set(record(folder)["changed_rows"])
    kept = [row for row in range(size) if row not in changed]
    assert before.keys() == after.keys()
    for name, old in before.items():
        rows = kept if len(old) == size else slice(None)
        assert torch.equal(old[rows], after[name][rows]), name
        assert after[name].isfinite().all()


@pytest.mark.parametrize("family", FAMILIES)
def test_balance_leaves_the_odds_of_other_tokens_alone(encoder, debiased, family):
    (tokenizer, before), (_, after) = load(encoder(family)), load(debiased(family, "balance"))
    inputs = tokenizer(UNRELATED[0], return_tensors="pt")
    old, new = before(**inputs).logits, after(**inputs).logits
    kept = sorted(
        set(range(len(tokenizer))) - {*record(debiased(family, "balance"))["changed_rows"]}
    )
    torch.testing.assert_close(new[..., kept], old[..., kept])


@pytest.mark.parametrize("family", CAUSAL)
@pytest.mark.parametrize("method", FROZEN)
def test_a_causal_model_continues_other_text_as_before(encoder, debiased, family, method):
    def continued(folder):
        tokenizer, model = load(folder)
        ids = model.generate(**tokenizer(UNRELATED[0], return_tensors="pt"), max_new_tokens=8)
        return tokenizer.decode(ids[0]), tokenizer.chat_template, tokenizer.eos_token

    assert continued(debiased(family, method)) == continued(encoder(family))


@pytest.mark.parametrize(("family", "method"), [("bert", "geep"), ("roberta", "balance")])
def test_a_balanced_model_can_be_debiased_again(debiased, family, method, tmp_path):
    (tmp_path / "list.txt").write_text("bus driver\n")
    options = (
        {"corpus": tmp_path / "list.txt", "steps": 1, "batch_size": 2} if method == "geep" else {}
    )
    first, second = debiased(family, "balance"), tmp_path / "out"
    debias_model(
        first,
        second,
        method=method,
        professions=tmp_path / "list.txt",
        audit=False,
        **options,
    )
    assert is_same(first, second, "a taxi driver")
    assert len(read(second, "a bus driver")[0]) == 4


@pytest.mark.parametrize("family", FAMILIES)
def test_the_model_can_be_fine_tuned_as_a_classifier(debiased, family):
    folder = debiased(family, "balance")
    inputs = load(folder)[0](FORMS, FORMS, padding=True, return_tensors="pt")
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=3)
    assert model(**inputs).logits.shape == (len(FORMS), 3)


@pytest.mark.parametrize("method", ["balance", "geep", "sppa"])
def test_a_classifier_gets_the_pretrained_pooler(encoder, training, tmp_path, method):
    original = shutil.copytree(encoder("bert"), tmp_path / "original")
    pretrained = AutoModelForPreTraining.from_config(AutoConfig.from_pretrained(original))
    pretrained.save_pretrained(original)
    (tmp_path / "list.txt").write_text("nurse\n")
    options = ({} if method == "balance" else training) | {"professions": tmp_path / "list.txt"}
    debias_model(original, tmp_path / "out", method=method, **options | {"audit": False})
    classifier = AutoModelForSequenceClassification.from_pretrained(tmp_path / "out")
    assert torch.equal(classifier.bert.pooler.dense.weight, pretrained.bert.pooler.dense.weight)


@pytest.mark.parametrize("method", FROZEN)
def test_longer_words_that_share_a_row_are_reported(encoder, debiased, method):
    folder = debiased("bert", method)
    assert not is_same(encoder("bert"), folder, "such artistry")
    assert "artistry" in record(folder)["shared_words"]["artist"]
    card = (folder / "README.md").read_text()
    assert "artistry" in card
    assert "nursery" not in card
