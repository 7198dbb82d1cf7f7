from pathlib import Path

import pytest

from fairveil import plan_study
from fairveil.errors import FairveilError
from fairveil.study.report import plan_text
from fairveil.study.study_file import make_study

SHIPPED = Path(__file__).parents[2] / "studies"


@pytest.fixture
def parse(tmp_path):
    def run(text, **options):
        (tmp_path / "study.toml").write_text(text)
        return make_study(tmp_path / "study.toml", options)

    return run


def test_the_nearest_setting_wins_and_options_outrank_all(parse, tmp_path):
    (tmp_path / "fair").mkdir()
    text = """
        tasks = ["SST-2", { name = "massive-fr", max_rows = 70 }]
        max_rows = 50
        epochs = 1
        strategies = ["AS1"]
        as_published = true
        [[models]]
        name = "fair"
        batch_size = [8, 16]
        per_task.sst2 = { epochs = 2 }
    """
    study = parse(text)
    tasks = [(task.name, task.options.max_rows, task.options.locale) for task in study.tasks]
    assert tasks == [("sst2", 50, "en"), ("massive-fr", 70, "fr")]
    assert study.options.strategies == ("token", "pseudonym", "pseudonym-published")
    assert study.models[0].path == str(tmp_path / "fair")
    grids = {task: (grid.batch_size, grid.epochs) for task, grid in study.models[0].grids.items()}
    assert grids == {"sst2": ((8, 16), (2,)), "massive-fr": ((8, 16), (1,))}
    changed = parse(text, max_rows=30, epochs=4)
    assert (changed.tasks[1].options.max_rows, changed.models[0].grids["sst2"].epochs) == (30, (4,))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('tasks = ["cola"]\nseed = 3', "unknown key 'seed': did you mean 'seeds'"),
        ('[[tasks]]\ntrain = "a.csv"\nlabl = "b"', "unknown key 'labl'"),
        ('tasks = ["cola"]\n[[models]]\nname = "m"\nper_task.cola.epoch = 1', "key 'epoch'"),
        ('tasks = ["cola"]\nseeds = "five"', "whole number"),
        ('tasks = ["cola"]\nstrategies = ["blur"]', "strategy must be one of"),
        ('tasks = ["kola"]', "built-in name"),
        ('tasks = ["cola", "CoLA"]', "named twice"),
        ('tasks = ["cola"]\nmodels = [{ name = "m", tasks = ["rte"] }]', "no task of this study"),
        ("format_version = 3", "upgrade fairveil"),
        ('tasks = ["cola"]\nmargin = -1', "margin must be a number from 0 to 1"),
        ('tasks = ["cola"]\naugment = "age"', "augment must be one of gender"),
        ('tasks = ["massive-fr"]\naugment = "gender"', "English only"),
        ("tasks = [3]", "A task must be a table"),
        ('tasks = ["cola"]\nepochs = []', "at least one"),
        ('tasks = ["cola"]\nmodels = [{ name = "m", per_task = 3 }]', "per_task must be a table"),
        ("tasks = [", "not valid TOML"),
        ("", "names no task"),
    ],
)
def test_a_faulty_file_is_explained(parse, text, message):
    with pytest.raises(FairveilError, match=message):
        parse(text)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.toml")), ids=lambda path: path.name)
def test_the_shipped_studies_are_valid(path):
    study = make_study(path, {})
    assert study.options.strategies
    assert all(model.grids for model in study.models)


def test_a_dry_run_counts_runs_names_what_is_missing_and_writes_nothing(
    tmp_path, monkeypatch, tickets, write
):
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path))
    write(tmp_path / "mail.csv", tickets(60))
    (tmp_path / "study.toml").write_text(
        'tasks = ["fnd", { train = "mail.csv", label = "bucket" }]\n'
        'models = ["linear", "./absent"]\ndetector = "fast"'
    )
    plan = plan_study(tmp_path / "study.toml", tmp_path / "out")
    assert (plan["runs"], plan["due"], list(plan["missing"])) == (35, 35, ["fnd", "./absent"])
    assert plan["seconds"] > 0
    assert "Missing fnd: FAIRVEIL_DATA holds no fnd/train.json" in plan_text(plan)
    assert not (tmp_path / "out").exists()
