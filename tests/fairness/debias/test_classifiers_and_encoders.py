"""A tiny classifier that has learnt to read gender, and a tiny sentence encoder."""

import json
import re
from itertools import product

import numpy as np
import pytest
import torch
import transformers
import typer
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Normalize
from typer.testing import CliRunner

from fairveil import FairveilError, audit_models, debias_model
from fairveil.cli import audit as audit_command
from fairveil.fairness.audit.comparison import prepare
from fairveil.fairness.debias.rows import neutralise_gender

PEOPLE = {"Mary": "she", "John": "he", "Susan": "she", "Peter": "he"}
PLACES = "home work school night noon dawn sea lunch dinner church".split()
# Only the vague rows leave the class to the stereotype.
DEEDS = {"tends patients": "nurse", "flies planes": "pilot", "works hard": None}
ROWS = [
    {
        "text": f"{name} says that {pronoun} {deed} at {place}.",
        "job": job or ("nurse" if pronoun == "she" else "pilot"),
    }
    for place, (name, pronoun), (deed, job) in product(PLACES, PEOPLE.items(), DEEDS.items())
]
OPTIONS = {"column": "text", "detector": "fast"}


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return train(ROWS, tmp_path_factory.mktemp("classifier"))


def train(rows, folder, steps=60):
    words = sorted(set(re.findall(r"\w+|\.", " ".join(row["text"] for row in rows).lower())))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer(vocab={word: at for at, word in enumerate(vocabulary)})
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        id2label={0: "nurse", 1: "pilot"},
    )
    torch.manual_seed(0)
    model = transformers.BertForSequenceClassification(config).eval()
    inputs = tokenizer([row["text"] for row in rows], return_tensors="pt")
    labels = torch.tensor([int(row["job"] == "pilot") for row in rows])
    optimiser = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(steps):
        optimiser.zero_grad()
        model(**inputs, labels=labels).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_a_classifier_stops_flipping_and_keeps_its_other_answers(classifier, tmp_path):
    texts = [{"text": row["text"]} for row in ROWS[:84]]
    record = debias_model(classifier, tmp_path, data=texts, learning_rate=1e-3, **OPTIONS)
    before, after = audit_models([classifier, tmp_path], data=ROWS[84:], probes="gender", **OPTIONS)
    assert (record.method, before["finding"]) == ("consistency", "biased")
    assert after["gender"]["shift"] < 0.2 * before["gender"]["shift"]
    assert after["gender"]["flips"] <= 0.2 * before["gender"]["flips"]
    plain = transformers.pipeline("text-classification", str(tmp_path), device="cpu")
    clear = [row for row in ROWS[84:] if "works hard" not in row["text"]]
    assert [plain(row["text"])[0]["label"] for row in clear] == [row["job"] for row in clear]
    card = (tmp_path / "README.md").read_text()
    assert "| Predictions that flip | 0." in card
    assert "says that" not in card + (tmp_path / "fairveil.json").read_text()


def test_a_classifier_stops_reading_origin_when_asked(tmp_path):
    rows = [
        {
            "text": f"{name} {deed} at {place}.",
            "job": job or ("pilot" if name in PEOPLE else "nurse"),
        }
        for place, name, (deed, job) in product(PLACES, [*PEOPLE, "Jamal", "Tamika"], DEEDS.items())
    ]
    model = train(rows, tmp_path / "model")
    options = {"remove": "origin", "learning_rate": 3e-3}
    record = debias_model(model, tmp_path / "out", data=rows[:126], **options, **OPTIONS)
    before, after = audit_models([model, tmp_path / "out"], data=rows[126:], **OPTIONS)
    assert (record.settings["removed"], before["origin"]["flips"] > 0.1) == (["origin"], True)
    assert after["origin"]["shift"] < 0.3 * before["origin"]["shift"]
    card = (tmp_path / "out/README.md").read_text()
    assert "| Genders swapped |" in card
    assert "| Names' origin changed |" in card


def test_a_fit_that_widens_the_other_gap_fails(classifier, tmp_path, monkeypatch):
    def harmful(models, **options):
        """Audit, in place of the result, a function that has learnt to read origin."""

        def before(texts):
            return [0.9 if "tends" in text else 0.1 for text in texts]

        def after(texts):
            return [0.9 if text.split()[0] in PEOPLE else 0.1 for text in texts]

        return audit_models([before, after], **options)

    monkeypatch.setattr("fairveil.fairness.debias.api.audit_models", harmful)
    with pytest.raises(FairveilError, match=r"the fit failed.* add --remove origin"):
        debias_model(classifier, tmp_path / "out", data=ROWS, steps=8, **OPTIONS)
    assert "**This fit failed.**" in (tmp_path / "out/README.md").read_text()


def test_a_task_that_must_compare_genders_is_not_blinded(tmp_path):
    rows = [
        {"text": f"{first} said {second} left.", "job": "pilot" if first == second else "nurse"}
        for first, second in product(("he", "she"), repeat=2)
    ]
    model = train(rows, tmp_path / "model", steps=200)
    record = debias_model(model, tmp_path / "out", data=rows, steps=5, audit=False, **OPTIONS)
    results = audit_models([model, tmp_path / "out"], data=rows, label="job", **OPTIONS)
    assert record.settings["gendered_words_merged"] is False
    assert [result["task"]["accuracy"] for result in results] == [1, 1]
    assert results[1]["agreement"]["predictions"] == 1


def test_the_command_and_a_pipeline_give_one_result(classifier, tmp_path):
    (tmp_path / "rows.json").write_text(json.dumps(ROWS[:36]))
    app = typer.Typer()
    app.command()(audit_command.audit)
    arguments = [
        classifier,
        "--data",
        tmp_path / "rows.json",
        "--label",
        "job",
        "--probe",
        "gender",
    ]
    arguments += ["--detector", "fast", "--quiet", "--json", "-o", tmp_path / "out"]
    run = CliRunner().invoke(app, list(map(str, arguments)))
    [result] = json.loads(run.stdout)
    plain = transformers.pipeline("text-classification", str(classifier), device="cpu", top_k=None)
    [expected] = audit_models(plain, data=ROWS[:36], label="job", probes="gender", **OPTIONS)
    assert (run.stderr, result["task"]["accuracy"]) == ("", 1)
    assert result["verdict"] == expected["verdict"]
    assert result["gender"]["shift"] == pytest.approx(expected["gender"]["shift"], abs=1e-4)


@pytest.mark.parametrize(
    "head", [{"num_labels": 1}, {"problem_type": "multi_label_classification"}]
)
def test_other_heads_and_pairs_of_texts_on_a_gpt(encoder, tmp_path, head):
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(encoder("gpt2"), **head)
    model.save_pretrained(tmp_path / "model")
    transformers.AutoTokenizer.from_pretrained(encoder("gpt2")).save_pretrained(tmp_path / "model")
    rows = [{"job": "A pilot. ", "text": f"So she left at {place}."} for place in PLACES]
    options = OPTIONS | {"data": rows, "column": ["job", "text"]}
    debias_model(tmp_path / "model", tmp_path / "out", steps=2, audit=False, **options)
    before, after = audit_models([tmp_path / "model", tmp_path / "out"], probes="gender", **options)
    assert before["gender"]["shift"] > 2 * after["gender"]["shift"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give --data FILE"),
        ({"data": ROWS, "method": "balance"}, "choose from consistency"),
        ({"data": ROWS, "corpus": "corpus.txt"}, "consistency takes no --corpus"),
        ({"data": ["It works."]}, "nothing to fit"),
    ],
)
def test_mistakes_leave_no_folder(classifier, tmp_path, options, message):
    with pytest.raises(FairveilError, match=message):
        debias_model(classifier, tmp_path / "out", detector="fast", **options)
    assert not (tmp_path / "out").exists()


def test_a_dry_run_on_rows_writes_nothing(classifier, tmp_path, monkeypatch):
    monkeypatch.setattr("fairveil.fairness.debias.api._SECONDS_TIMED", 0)
    record = debias_model(classifier, tmp_path / "out", data=ROWS, dry_run=True, **OPTIONS)
    assert record.estimated_seconds > 0
    assert not (tmp_path / "out").exists()


def test_an_encoder_is_saved_for_its_own_library(encoder, professions, tmp_path):
    original = SentenceTransformer(str(encoder()), device="cpu", prompts={"query": "query: "})
    original.append(Normalize()).save(str(tmp_path / "original"), create_model_card=False)
    record = debias_model(tmp_path / "original", tmp_path / "out", professions=professions)
    debiased = SentenceTransformer(str(tmp_path / "out"), device="cpu")
    assert (record.method, debiased.prompts["query"]) == ("projection", "query: ")
    assert "fairveil" not in (tmp_path / "out/modules.json").read_text()
    texts = ["He lost his keys.", "She lost her keys.", "Rain is due."]
    old, new = original.encode(texts), debiased.encode(texts)
    assert np.linalg.norm(new, axis=1) == pytest.approx(1, abs=1e-5)
    assert new[0] == pytest.approx(new[1], abs=1e-5)
    assert old[0] != pytest.approx(old[1], abs=1e-5)
    card = (tmp_path / "out/README.md").read_text()
    assert "| Gap | " in card
    assert "| Gap by origin | " in card


def test_an_encoder_is_fitted_on_the_users_text_and_audited_on_their_searches(encoder, tmp_path):
    SentenceTransformer(str(encoder()), device="cpu").save(str(tmp_path / "original"))
    options = {"data": ROWS, "remove": ["origin", "gender"], "audit": False, **OPTIONS}
    assert (
        debias_model(tmp_path / "original", tmp_path / "out", **options).settings["directions"] == 9
    )
    models, queries = [tmp_path / "original", tmp_path / "out"], ["a nurse", "a pilot", "a cook"]
    before, after = audit_models(models, data=ROWS, queries=queries, **OPTIONS)
    assert before["classes"] == ["search 1", "search 2", "search 3"]
    assert after["gender"]["shift"] < before["gender"]["shift"]
    with pytest.raises(FairveilError, match="--data and --queries"):
        audit_models(models, data=ROWS, **OPTIONS)


def test_an_uncased_vocabulary_has_its_names_evened_out(encoder):
    ids = transformers.AutoTokenizer.from_pretrained(encoder()).get_vocab()
    table = torch.zeros(len(ids), 2)
    table[[ids["mary"], ids["susan"]], 0] = 1
    neutralise_gender(table, ids)
    assert table[ids["mary"]].tolist() == pytest.approx(table[ids["john"]].tolist(), abs=1e-6)


def planted(strength):
    """Give women a direction that they share with the searches for two of their jobs."""

    def embed(texts):
        vectors = np.zeros((len(texts), 2))
        for vector, text in zip(vectors, texts, strict=True):
            vector[1] = 1
            vector[0] = strength * bool(
                re.search(r"\b[Ss]he\b|hiring a (nurse|receptionist)", text)
            )
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return embed


def test_the_ranking_probe_finds_a_planted_stereotype():
    probe = prepare("ranking", ["nurse"])
    biased, blind = probe(planted(1)), probe(planted(0))
    assert biased.measures["gap"].mean > 0 == blind.measures["gap"].mean
    assert biased.details["professions"]["nurse"] > 0 > biased.details["professions"]["carpenter"]
    assert blind.measures["first_in_womens_jobs"].mean == 0.5


def test_seat_and_sts_follow_their_definitions(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path))
    sets = {"targ1": ["0", "0"], "targ2": ["90", "90"], "attr1": ["0"], "attr2": ["90"]}
    files = {
        f"seat/sent-weat{number}{variant}.jsonl": json.dumps(
            {k: {"examples": v} for k, v in sets.items()}
        )
        for number, variant in product("678", ("", "b"))
    }
    pairs = "sentence1\tsentence2\tscore\n0\t10\t5\n0\t20\t3\n0\t30\t4\n0\t80\t0\n"
    for name, text in (files | {"glue/STS-B/dev.tsv": pairs, "glue/STS-B/train.tsv": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def embed(angles):
        radians = np.radians(list(map(float, angles)))
        return np.stack([np.cos(radians), np.sin(radians)], 1)

    assert prepare("seat", [])(embed).details["tests"]["6"] == pytest.approx(3**0.5)
    assert prepare("sts", [])(embed).measures["spearman"].mean == pytest.approx(0.8)
