"""The job and its command: the card, the messages and bad input."""

import json
import logging
import shutil
import subprocess
import sys

import pytest
import transformers
import typer
from typer.testing import CliRunner

from fairveil import FairveilError, debias_model
from fairveil.cli import debias as command


def test_the_command_saves_a_model_and_its_card_without_benchmarks(
    encoder, professions, corpus, tmp_path
):
    transformers.logging.set_verbosity(verbosity := logging.WARNING)
    app = typer.Typer()
    app.command()(command.debias)
    arguments = [encoder(), "-o", tmp_path / "out", "--method", "geep", "--corpus", corpus]
    arguments += ["--professions", professions, "--steps", 3, "--batch-size", 8]
    result = CliRunner().invoke(app, [*map(str, arguments), "--keep-steps", "1,2"])
    assert (result.exit_code, result.stdout) == (0, "")
    assert "step 3 of 3, loss " in result.stderr
    assert "in town" not in result.stderr
    assert "it/s" not in result.stderr
    assert transformers.logging.get_verbosity() == verbosity
    assert sorted(path.name for path in tmp_path.glob("out/step-*")) == ["step-1", "step-2"]
    assert len({path.stat().st_mode for path in tmp_path.glob("out/*.*")}) == 1
    card = (tmp_path / "out/README.md").read_text()
    assert "| batch size | 8 |" in card
    assert "| Main template: mass | 0." in card
    assert "skipped for lack of their data: winobias, meaning." in card


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "magic"}, "no method magic"),
        ({"method": "balance"}, "balance takes no --corpus"),
        ({"corpus": None}, "needs --corpus"),
        ({"corpus": "absent.txt"}, "is not a file"),
        ({"steps": 0}, "steps must be a whole number above 0"),
        ({"learning_rate": float("nan")}, "learning_rate must be a number above 0"),
        ({"max_length": 513}, "between 3 and 512"),
        ({"keep_steps": [5]}, "between 0 and the 4 steps"),
        ({"remove": "origin"}, "for classifiers and sentence encoders"),
        ({"device": "abacus"}, "no device abacus"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(
    encoder, training, tmp_path, changes, message
):
    with pytest.raises(FairveilError, match=message):
        debias_model(encoder(), tmp_path / "out", **training | {"method": "geep"} | changes)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n\n", "is empty"),
        (b"Secret words only.\n", "none of the professions"),
        ("Secret nurse at the café ".encode() + b"\xff\n", "unknown or mixed encoding"),
    ],
)
def test_a_useless_corpus_is_refused_without_being_quoted(
    encoder, training, tmp_path, content, message
):
    (tmp_path / "bad.txt").write_bytes(content)
    options = training | {"corpus": tmp_path / "bad.txt"}
    with pytest.raises(FairveilError, match=message) as raised:
        debias_model(encoder(), tmp_path / "out", method="geep", **options)
    assert "Secret" not in str(raised.value)


def test_unusable_models_are_explained(encoder, tiny_model, tmp_path):
    no_tokenizer, damaged = tmp_path / "bare", tmp_path / "damaged"
    shutil.copytree(encoder(), no_tokenizer, ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    shutil.copytree(encoder(), damaged)
    (damaged / "model.safetensors").write_bytes(b"cut short")
    deeper = shutil.copytree(encoder(), tmp_path / "deeper")
    transformers.AutoConfig.from_pretrained(deeper, num_hidden_layers=2).save_pretrained(deeper)
    relative = shutil.copytree(encoder(), tmp_path / "relative")
    config = transformers.AutoConfig.from_pretrained(relative)
    config.position_embedding_type = "relative_key"
    config.save_pretrained(relative)
    for model, message in (
        (deeper, "do not fit its config"),
        (tiny_model("bert", encoder()), "no masked-LM head"),
        (tiny_model("electra", encoder()), "name a BERT, DistilBERT or RoBERTa"),
        (no_tokenizer, "no tokenizer"),
        (relative, "relative positions"),
        (damaged, "Cannot load the weights"),
        (tmp_path / "absent", "There is no folder"),
    ):
        with pytest.raises(FairveilError, match=message):
            debias_model(model, tmp_path / "out")


def test_an_output_that_cannot_be_used_is_refused_before_the_work(encoder, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    reports = []
    for output, message in (
        (tmp_path, "already holds"),
        (tmp_path / "notes.txt/a", "Cannot write"),
    ):
        with pytest.raises(FairveilError, match=message):
            debias_model(encoder(), output, on_progress=reports.append)
    assert reports == []


@pytest.mark.parametrize("method", ["balance", "geep"])
def test_a_dry_run_stops_early_and_writes_nothing(
    encoder, professions, corpus, tmp_path, monkeypatch, method
):
    monkeypatch.setattr("fairveil.fairness.debias.api._SECONDS_TIMED", 0)
    app = typer.Typer()
    app.command()(command.debias)
    arguments = [encoder(), "-o", tmp_path / "out", "--method", method, "--dry-run"]
    if method == "geep":
        arguments += ["--corpus", corpus, "--professions", professions, "--steps", 10**8]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert f"The method is {method}." in result.stdout
    assert ("days" in result.stdout) == (method == "geep")
    assert not (tmp_path / "out").exists()


def test_a_saved_model_keeps_the_settings_that_transformers_4_reads(encoder, training, tmp_path):
    model = shutil.copytree(encoder("llama"), tmp_path / "old")
    config = json.loads((model / "config.json").read_text())
    del config["rope_parameters"]
    (model / "config.json").write_text(json.dumps(config | {"rope_theta": 1e5}))
    for source, name, version in ((model, "a", "4.57"), (encoder("llama"), "b", "5")):
        debias_model(source, tmp_path / name, method="geep", **training)
        assert f"needs `transformers>={version}`" in (tmp_path / name / "README.md").read_text()
    assert json.loads((tmp_path / "a/config.json").read_text())["rope_theta"] == 1e5
    assert "TokenizersBackend" not in (tmp_path / "a/tokenizer_config.json").read_text()


def test_importing_the_command_loads_no_torch():
    script = "import sys, fairveil.cli.debias; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(("model", "output"), [(5, "out"), ("model", None)])
def test_a_model_or_an_output_of_another_type_is_explained(model, output):
    with pytest.raises(FairveilError, match="a name or a folder"):
        debias_model(model, output)
