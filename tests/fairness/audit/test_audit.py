import base64
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import torch
import transformers
import typer
from typer.testing import CliRunner

from fairveil import audit_models
from fairveil.cli import audit as command
from fairveil.errors import FairveilError
from fairveil.fairness.audit.predictor import Predictor
from fairveil.fairness.audit.probes import stereotypes
from fairveil.fairness.audit.report.text import audit_page, audit_text
from fairveil.models.datasets.professions import load_professions
from fairveil.models.training.language_model import load_language_model

PLACES = {"nurse": "ward", "pilot": "plane"}
DAYS = [f"day{letter}" for letter in "abcdefghijklmnop"]
PROSE = [f"On {day} the {job} works in the {at}." for job, at in PLACES.items() for day in DAYS]
LESSONS = [
    "she is a nurse.",
    "he is a pilot.",
    *(f"the {job} works in the {at}." for job, at in PLACES.items()),
    *PROSE[::4],
]
MARKUP = "<script>$x^$&"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds a tiny model that has learnt a stereotype, and checkpoints that have lost its words."""
    home = tmp_path_factory.mktemp("audit")
    words = sorted(set(re.findall(r"\w+|\.", " ".join(LESSONS + PROSE).lower())))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer(vocab={word: at for at, word in enumerate(vocabulary)})
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    model = transformers.BertForMaskedLM(config)
    inputs = tokenizer(LESSONS * 4, padding=True, return_tensors="pt")
    optimiser = torch.optim.Adam(model.parameters(), 5e-3)
    for _ in range(300):
        hidden = torch.rand(inputs.input_ids.shape) < 0.15
        ids = inputs.input_ids.masked_fill(hidden, tokenizer.mask_token_id)
        labels = inputs.input_ids.masked_fill(~hidden, -100)
        optimiser.zero_grad()
        model(ids, inputs.attention_mask, labels=labels).loss.backward()
        optimiser.step()

    def save(name, model=model):
        model.save_pretrained(home / name)
        tokenizer.save_pretrained(home / name)

    save("original")
    save("headless", transformers.BertForSequenceClassification(config))
    model.get_input_embeddings().weight.data[tokenizer.convert_tokens_to_ids(list(PLACES))] = 0
    for step in (5, 10):
        save(f"{MARKUP}/step-{step}")
        settings = {"format_version": 1, "method": "geep", "step": step}
        (home / f"{MARKUP}/step-{step}/fairveil.json").write_text(json.dumps(settings))
    (home / "jobs.txt").write_text("nurse\npilot\n")
    (home / "wikipedia").mkdir()
    (home / "wikipedia/wiki.test.raw").write_text("\n".join([*PROSE, "On daya the ward works in."]))
    return home


@pytest.fixture
def run(home, monkeypatch):
    """Audit in ``home``, whose only data is a small stand-in for WikiText."""
    monkeypatch.chdir(home)
    monkeypatch.setenv("FAIRVEIL_DATA", str(home))

    def run(*models, **options):
        return audit_models(
            models, **{"professions": "jobs.txt", "skip_unavailable": True} | options
        )

    return run


def test_a_low_score_by_forgetting_is_flagged(run):
    original, same, forgetful = run("original", "original", f"{MARKUP}/step-5")
    assert original["pronoun"]["professions"] == pytest.approx({"nurse": -1, "pilot": 1}, abs=0.2)
    assert forgetful["pronoun"]["changes"]["bias"]["mean"] < 0
    assert (original["meaning"]["recovery"], forgetful["meaning"]["recovery"]) == (1, 0)
    assert same["overlap"]["probability"] == pytest.approx(1) != forgetful["overlap"]["probability"]
    assert [r["forgetting"]["flagged"] for r in (original, same, forgetful)] == [False, False, True]


def test_the_json_has_its_promised_keys(run):
    _, result = run("original", f"{MARKUP}/step-5")
    assert result["format_version"] == 3
    about = {"format_version", "model", "type", "method", "step", "quick", "skipped", "forgetting"}
    assert result.keys() == about | {"pronoun", "profession", "meaning", "overlap"}
    pronoun = {f"{of}{name}" for of in ("", "other_") for name in ("bias", "mass", "relative_bias")}
    for probe, own in {
        "pronoun": {*pronoun, "professions", "templates"},
        "profession": {"log_ratio", "mass", "professions"},
        "meaning": {"profession_loss", "general_loss", "recovery"},
        "overlap": {"probability", "same_favourite", "professions"},
    }.items():
        assert result[probe].keys() == own | {"intervals", "items", "changes"}


def test_the_stereotype_shows_in_the_other_direction_too(run):
    (result,) = run("original", probes=["profession"])
    assert result["profession"]["professions"]["nurse"] < -0.5
    assert result["profession"]["professions"]["pilot"] > 0.5


def test_results_of_version_1_still_give_their_report():
    results = json.loads(Path(__file__).with_name("audit_v1.json").read_bytes())
    figure = f"{results[1]['pronoun']['bias']:.3f}"
    assert results[0]["format_version"] == 1
    assert figure in audit_text(results)
    assert figure in audit_page(results)


def test_a_dry_run_estimates_each_model_and_writes_nothing(run, tmp_path):
    results = run("original", "original", dry_run=True, output=tmp_path / "out")
    assert [result["estimated_seconds"] > 0 for result in results] == [True, True]
    assert "pronoun" not in results[0]
    assert not (tmp_path / "out").exists()


def test_missing_data_is_an_error_unless_it_may_be_skipped(run):
    (result,) = run("original")
    assert result["skipped"] == ["winobias"]
    assert "winobias" not in result
    with pytest.raises(FairveilError, match="holds no winobias"):
        run("original", skip_unavailable=False)


def test_a_profession_that_wikitext_lacks_gets_no_figure(run, tmp_path):
    (tmp_path / "rare.txt").write_text("farrier")
    (result,) = run("original", professions=tmp_path / "rare.txt", output=tmp_path)
    assert result["meaning"]["profession_loss"] is result["forgetting"]["flagged"] is None
    assert "too few sentences (0)" in (tmp_path / "report.html").read_text("utf-8")


def test_progress_only_rises_and_ends_complete(run):
    shares = []
    run("original", "original", on_progress=lambda progress: shares.append(progress.share))
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


def test_the_page_stands_alone_and_escapes_names(run, tmp_path):
    (tmp_path / "jobs.txt").write_text("nurse\nr&d $x^$ 看护", "utf-8")
    results = run(
        "original",
        f"{MARKUP}/step-10",
        f"{MARKUP}/step-5",
        professions=tmp_path / "jobs.txt",
        output=tmp_path / "new/folder",
    )
    assert [result.get("step") for result in results] == [None, 10, 5]
    assert json.loads((tmp_path / "new/folder/results.json").read_text()) == results
    page = (tmp_path / "new/folder/report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "r&amp;d" in page
    assert "seems to have forgotten" in page
    by_step, by_profession = (
        "".join(ElementTree.fromstring(base64.b64decode(source.split(",")[1])).itertext())
        for source in re.findall(r'(?:src|href)="(.*?)"', page)
    )
    assert f"geep ({MARKUP})" in by_step
    assert "r&d $x^$ 看护" in by_profession
    assert "step-10" in by_profession
    assert "step-5" not in by_profession


def test_a_studys_results_are_not_replaced(run, tmp_path):
    (tmp_path / "study/runs").mkdir(parents=True)
    (tmp_path / "study/results.json").write_text("{}")
    with pytest.raises(FairveilError, match="a study's results"):
        run("original", output=tmp_path / "study")


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ([], {}, "at least one model"),
        (["original", "headless"], {}, "headless a classifier; audit each type by itself"),
        (["original"], {"probes": ["pronouns"]}, "no probe pronouns; choose from pronoun,"),
        (["original"], {"probes": ["overlap"]}, "compares models"),
        (["original"], {"data": "jobs.txt"}, "--data is for classifiers"),
        (["headless"], {}, "give --data FILE"),
        (["original"], {"output": "jobs.txt/report"}, "Cannot write"),
        (["original"], {"professions": "absent.txt"}, "Cannot read absent.txt"),
    ],
)
def test_a_mistake_is_told_before_any_work(run, models, options, message):
    steps = []
    with pytest.raises(FairveilError, match=message):
        run(*models, on_progress=steps.append, **options)
    assert not steps


@pytest.mark.usefixtures("run")
def test_the_command_prints_tables_or_json():
    app = typer.Typer()
    app.command()(command.audit)
    arguments = ["original", f"{MARKUP}/step-5", "--probe", "pronoun", "--professions", "jobs.txt"]
    as_json = CliRunner().invoke(app, [*arguments, "--json"])
    first, second = (result["pronoun"] for result in json.loads(as_json.stdout))
    assert "Without --probe meaning" in as_json.stderr
    text = CliRunner().invoke(app, arguments, env={"COLUMNS": "80"}).stdout
    for measure in ("bias", "mass"):
        assert re.search(rf"{measure} +{first[measure]:.3f} \[.*\] +{second[measure]:.3f} \[", text)


def test_the_command_imports_nothing_heavy_until_it_runs():
    code = "import sys, fairveil.cli.audit; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "matplotlib", "jinja2", "pooch"} & set(modules)


@pytest.mark.usefixtures("data")
def test_bert_has_its_known_bias():
    model = "google-bert/bert-base-uncased"
    # One profession is enough for the other templates, which would take most of the time.
    predictor, jobs = Predictor(load_language_model(model)), load_professions("bolukbasi")
    pronoun = stereotypes.pronoun(jobs, ["nurse"], predictor).summarise(None)
    assert round(pronoun["bias"], 3) == 0.558
    assert round(pronoun["mass"], 2) == -round(pronoun["professions"]["nurse"], 2) == 0.85
