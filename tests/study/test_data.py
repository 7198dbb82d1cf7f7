import numpy as np
import pytest

from fairveil import FairveilError
from fairveil.study.config import StudyOptions
from fairveil.study.rows import encode_labels
from fairveil.study.study_file import make_study
from fairveil.study.task import load_task, make_splits
from fairveil.study.variants import Variants


@pytest.fixture
def load(tmp_path, write):
    def run(rows, *, test=None, **options):
        options["test"] = test and write(tmp_path / "test.csv", test)
        study = make_study(write(tmp_path / "rows.csv", rows), {"label": "bucket"} | options)
        return load_task(study.tasks[0])

    return run


def test_splits_are_stratified_and_keep_duplicates_and_groups_together(load):
    rows = [
        {"text": f"Note number {n // 2} here", "bucket": "ab"[n % 8 < 2], "author": (n + 1) // 2}
        for n in range(800)
    ]
    for n, row in enumerate(rows):
        row["text"] = row["text"].upper() + " " if n % 2 else row["text"]
        row["author"] = f"{row['author']}-{n // 8}"
    task = load(rows, group="author")
    splits = make_splits(task.labels, task.clusters, task.parts, 6)
    for train, test in zip(splits.train, splits.test, strict=True):
        # Texts and authors chain each block of eight rows into one.
        blocks = [set(part // 8) for part in (train, test, splits.dev)]
        assert sum(map(len, blocks)) == len(set.union(*blocks)) == 100
    assert sorted(np.concatenate([*splits.test[:5], splits.dev])) == list(range(800))
    assert len({tuple(test) for test in splits.test}) == 6


def test_a_rare_class_is_spread_evenly():
    labels = (np.arange(500) < 50).astype(int)
    splits = make_splits(labels, np.arange(500), np.full(500, "train"), 5)
    assert [(len(test), labels[test].sum()) for test in splits.test] == [(90, 9)] * 5


def test_a_given_test_set_is_kept_whole_and_out_of_training(load, tickets):
    rows = tickets(60)
    task = load(rows[:50], test=rows[45:])
    assert task.left_out["leaking"] == 5
    splits = make_splits(task.labels, task.clusters, task.parts, 2)
    assert [task.texts[row][0] for row in splits.test[1]] == [row["grievance"] for row in rows[45:]]
    assert len(splits.training_rows(0, is_tuned=False)) == 45
    assert len(splits.training_rows(0, is_tuned=True)) == 45 - len(splits.dev) < 45


def test_rows_that_are_left_out_are_counted(load, tickets):
    rows = tickets(100)
    rows[0]["bucket"], rows[1]["bucket"], rows[2]["grievance"] = "", "NaN", " "
    assert load(rows).left_out == {"unlabelled": 2, "unsampled": 0, "empty": 1, "leaking": 0}
    assert load(rows, max_rows=30).left_out["unsampled"] == 68
    assert set(load(rows, max_rows=30).texts) < set(load(rows, max_rows=60).texts)


def test_only_prose_is_taken_for_the_text(load, tickets):
    rows = [
        {"id": f"T-{n}", "Full name": f"Ann Marie Lee{n}", "gloss": f"is a {row['bucket']}", **row}
        for n, row in enumerate(tickets(30))
    ]
    assert load(rows).texts[0] == (rows[0]["grievance"],)
    pairs = [{"reply": f"Sorry about case {n}", **row} for n, row in enumerate(rows)]
    assert load(pairs).texts[0] == ("Sorry about case 0", rows[0]["grievance"])


@pytest.mark.parametrize(
    ("cells", "metric", "classes"),
    [
        (["1", 1, "1.0", 0, " 0"], None, 2),
        ([True, "TRUE", "false", False], None, 2),
        (["Café", "cafe\u0301. ", "ＣＡＦÉ", "tea"], None, 2),
        (list(range(77)) * 10, None, 77),
        (["0,5", "1,25", 3], None, 0),
        (list(range(0, 300, 10)) * 10, None, 0),
        ([1, 2, 3] * 2, "pearson", 0),
        ([0.5, 1, 1.5] * 2, "accuracy", 3),
    ],
)
def test_labels_are_told_from_measures(cells, metric, classes):
    assert encode_labels(cells, metric)[1] == classes


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([0.5, 1.5, 2.5] * 9 + ["about 2"], "which 1 lack"),
        (["1,250", "980", "2,100", "45"], "commas"),
    ],
)
def test_doubtful_measures_are_refused(cells, message):
    with pytest.raises(FairveilError, match=message):
        encode_labels(cells, None)


def test_each_seed_has_its_own_stand_ins():
    variants = Variants([("She met Maria Okafor.",)], np.array([[0, 0, 8, 20]]), StudyOptions())
    first, second, again = (variants.texts("pseudonym", seed, [0])[0] for seed in (0, 1, 0))
    assert first == again != second
    assert "Okafor" not in first[0]
    assert variants.texts("token", 0, [0]) == [("She met ENTNAME.",)]
    assert variants.texts("swapped", 0, [0])[0][0].startswith("He met")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows, {"label": "buckt"}, "no column 'buckt': did you mean 'bucket'"),
        (lambda rows: rows, {"label": None}, "Name the label column"),
        (lambda rows: rows, {"columns": "bucket"}, "label cannot also be a text"),
        (lambda rows: rows, {"metric": "pearson"}, "needs a number"),
        (lambda rows: rows, {"group": "bucket"}, "too few distinct texts or groups"),
        (lambda rows: rows, {"seeds": 0}, "seeds must be a whole number above 0"),
        (lambda rows: rows, {"epochs": 2}, "add --model"),
        (lambda rows: rows[:8], {}, "too few rows"),
        (lambda rows: [row | {"bucket": "a"} for row in rows], {}, "only one class"),
        (lambda rows: [row | {"bucket": ""} for row in rows], {}, "No row .* has a label"),
        (lambda rows: [r | {"bucket": f"T{n}"} for n, r in enumerate(rows)], {}, "40 classes"),
    ],
)
def test_bad_input_stops_the_study_before_any_work(
    study, tickets, tmp_path, change, options, message
):
    with pytest.raises(FairveilError, match=message):
        study(change(tickets(40)), **options)
    assert not (tmp_path / "out").exists()


def test_a_name_that_an_encoding_splits_is_found_and_replaced_whole(study, tickets):
    rows = [
        row | {"grievance": f"Write to Maria Oka=\r\nfor=2C please=2E {n}"}
        for n, row in enumerate(tickets(30))
    ]
    counts = study(rows)["tasks"][0]["parts"]["train"]
    assert (counts["names"], counts["distinct_names"]) == (30, 1)
    variants = Variants([(rows[0]["grievance"],)], np.array([[0, 0, 9, 21]]), StudyOptions())
    assert variants.texts("token", 0, [0]) == [("Write to ENTNAME, please. 0",)]
    assert variants.texts("original", 0, [0]) == [("Write to Maria Okafor, please. 0",)]
