"""What each release stored still opens. store.py wrote the numbered folders: never remake them.

The other files of release 0.1.0 lie in the folders called v1, beside the tests of their formats.
"""

import json
import shutil
from pathlib import Path

import pytest

import fairveil
from tests.released.store import FAST, KEY, TRAINING, begin_experiment, stand_ins

HERE = Path(__file__).parent
SECOND = HERE / "0.2.0"


def read(name):
    return json.loads((SECOND / name).read_bytes())


def leaves(value, path=()):
    """Yield the path to each figure or word, and that figure or word."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def content(path):
    if path.suffix == ".parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_table(path).to_pylist()
    if path.suffix == ".xlsx":
        import openpyxl

        return list(openpyxl.load_workbook(path).active.values)
    return path.read_bytes()


@pytest.fixture
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SECOND, tmp_path / "copy"))


@pytest.mark.parametrize(
    "safe", sorted(HERE.glob("*/safe/*")), ids=lambda path: f"{path.parts[-3]}-{path.name}"
)
def test_a_vault_restores_what_its_release_did(safe, tmp_path):
    release, back = safe.parents[1], tmp_path / safe.name
    fairveil.restore_file(safe, back, vault=release / f"vaults/{safe.name}.vault", key=KEY)
    assert content(back) == content(release / "restored" / safe.name) != content(safe)


@pytest.mark.parametrize(
    ("name", "pairs"), read("stand_ins.json").items(), ids=lambda x: str(x)[:16]
)
def test_a_value_keeps_its_stand_in_over_a_dataset(name, pairs):
    assert stand_ins(*name.split(), list(pairs)) == list(pairs.values())


@pytest.mark.parametrize("strategy", ["pseudonym", "linked"])
def test_a_conversation_goes_on(strategy):
    saved = (SECOND / f"{strategy}.conversation").read_bytes()
    chat = fairveil.Deidentifier(**FAST, strategy=strategy).conversation(saved)
    for text, safe in read("conversations.json")[strategy].items():
        assert chat.restore(f"So: {safe}") == f"So: {text}"
        assert chat.deidentify(f"Again: {text}") == f"Again: {safe}"


@pytest.mark.usefixtures("_in_a_copy")
def test_an_unfinished_run_is_done_again_and_its_manifest_keeps_every_key():
    job = fairveil.Deidentifier(**FAST)
    [notice] = job.file("long.jsonl", "out.jsonl", manifest="new.json").notices
    assert "done again from its start" in notice
    assert not Path(".out.jsonl.resume").exists()
    assert Path("out.jsonl").read_text().count("about the router") == 150
    manifest = json.loads(Path("new.json").read_bytes())
    assert {path[:2] for path, _ in leaves(read("manifest.json"))} <= {
        path[:2] for path, _ in leaves(manifest)
    }


def test_a_tagger_finds_what_it_did():
    # The built-in tagger of that release, with its tables cut to these words.
    texts = ["Ask Helen Dorsey in Leeds.", "Herr Jürgen Brandt wohnt in Bonn."]
    found = fairveil.deidentify(texts, detector=SECOND / "tagger", strategy="token")
    assert found == ["Ask ENTNAME in Leeds.", "Herr ENTNAME wohnt in Bonn."]


@pytest.mark.usefixtures("_in_a_copy")
@pytest.mark.parametrize("method", ["geep", "sppa"])
def test_training_resumes(method):
    notices = []
    done = fairveil.debias_model(
        "model", method, method=method, on_notice=notices.append, **TRAINING
    )
    assert (notices[0], done.step) == ("Resuming after step 2.", 4)


@pytest.mark.usefixtures("_in_a_copy")
def test_an_audit_reads_a_debiased_model_and_keeps_every_key():
    found = fairveil.audit_models(["model", "debiased"], probes=["pronoun"], professions="jobs.txt")
    assert dict(leaves(found)).keys() >= dict(leaves(read("audit.json"))).keys()
    assert (found[1]["method"], found[1]["step"]) == ("geep", 4)


@pytest.mark.usefixtures("_in_a_copy")
def test_an_experiment_goes_on_from_its_corpus():
    assert begin_experiment() == ["Debiasing by geep."]


@pytest.mark.usefixtures("_in_a_copy")
def test_a_study_reads_its_runs_and_keeps_every_figure(monkeypatch):
    # Another release may find other names, so it does not look for this one's runs.
    monkeypatch.setattr("fairveil.study.trial.version", lambda package: "0.2.0")
    results = fairveil.run_study("study/study.toml", "study/out")
    assert (results["effort"]["runs"], results["effort"]["reused"]) == (0, 6)
    stored, found = dict(leaves(read("study/out/results.json"))), dict(leaves(results))
    stored = {path: v for path, v in stored.items() if path[0] not in ("effort", "versions")}
    assert {path: found[path] for path in stored} == pytest.approx(stored)
