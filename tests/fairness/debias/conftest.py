from functools import cache

import pytest
import torch
import transformers

FAMILIES = {
    "bert": ("bert", "google-bert/bert-base-uncased"),
    "distilbert-cased": ("distilbert", "dslim/bert-base-NER"),
    "roberta": ("roberta", "FacebookAI/roberta-base"),
    "gpt2": ("gpt2", "distilbert/distilgpt2"),
    "llama": ("llama", "HuggingFaceTB/SmolLM2-135M"),
}


@pytest.fixture(autouse=True)
def _no_benchmarks(request, monkeypatch, tmp_path):
    """An empty data folder keeps the card's audit from downloading."""
    if "data" not in request.fixturenames:
        monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path / "no-data"))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """Save a small language model with random weights, and a real model's tokenizer."""

    @cache
    def save(name="bert", dropout=0.0):
        family, source = FAMILIES[name]
        tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        if family == "distilbert":
            own = {"hidden_dim": 32, "dropout": dropout, "attention_dropout": 0.0}
        elif family == "gpt2":
            own = {}
        elif family == "llama":
            own = {"intermediate_size": 32, "tie_word_embeddings": True, "dtype": "bfloat16"}
            tokenizer.chat_template = "{{ messages[0].content }}"
        else:
            own = {"intermediate_size": 32, "hidden_dropout_prob": dropout}
            own["attention_probs_dropout_prob"] = 0.0
        config = transformers.AutoConfig.for_model(
            family,
            vocab_size=len(tokenizer),
            hidden_size=16,
            num_hidden_layers=1,
            num_attention_heads=2,
            pad_token_id=tokenizer.pad_token_id,
            initializer_range=0.2,
            **own,
        )
        torch.manual_seed(0)
        if family in ("gpt2", "llama"):
            model = transformers.AutoModelForCausalLM.from_config(config)
        else:
            model = transformers.AutoModelForMaskedLM.from_config(config)
            # Biases start at zero, which would hide code that lost them.
            model.get_output_embeddings().bias.data.normal_()
        folder = tmp_path_factory.mktemp(name)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="session")
def professions(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "professions.txt"
    path.write_text("nurse\nartist\nplumber\ntaxi driver\n")
    return path


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpora") / "corpus.txt"
    path.write_text(
        "".join(
            f"{frame.format(pronoun, job)}\n"
            for job in ("nurse", "artist", "plumber", "taxi driver")
            for frame in ("Then {} met the {}.", "For ten long years {} was the only {} in town.")
            for pronoun in ("he", "she")
        )
    )
    return path


@pytest.fixture
def training(professions, corpus):
    """Options for a short run."""
    return {
        "professions": professions,
        "corpus": corpus,
        "steps": 4,
        "batch_size": 6,
        "learning_rate": 0.01,
        "audit": False,
    }
