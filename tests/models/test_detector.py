import json
from random import Random

import pytest

import fairveil
from fairveil import FairveilError

# In this invented trade, people go by the names of fruit.
PEOPLE = ["apple", "lemon", "cherry", "mango", "peach"]
FRAMES = ["send the crate to {} today", "{} signed for the load", "the truck waits for {} at noon"]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    random = Random(0)
    lines = []
    for _ in range(160):
        frame, name = random.choice(FRAMES), random.choice(PEOPLE)
        start = frame.index("{")
        spans = [{"start": start, "end": start + len(name), "label": "PER"}]
        lines.append(json.dumps({"text": frame.format(name), "spans": spans}) + "\n")
    file = tmp_path_factory.mktemp("labelled") / "fruit.jsonl"
    file.write_text("".join(lines))
    return file


def test_an_adapted_tagger_learns_the_new_names_and_keeps_the_old(labelled, tmp_path):
    before = fairveil.evaluate_detector(labelled, detector="fast")
    assert before.recall < 0.7
    assert {miss.word for miss in before.misses} <= set(PEOPLE)
    folder = fairveil.train_detector(labelled, tmp_path / "mine")
    assert fairveil.evaluate_detector(labelled, detector=folder).f1 > 0.95
    text = "Ask Helen Dorsey in Leeds."
    for options in ({}, {"transformer": "dslim/bert-base-NER"}):
        result = fairveil.deidentify(text, detector=folder, strategy="token", **options)
        assert result == "Ask ENTNAME in Leeds."


@pytest.mark.parametrize(
    ("family", "tokenizer"),
    [("distilbert", "distilbert/distilbert-base-uncased"), ("roberta", "FacebookAI/roberta-base")],
)
def test_a_fine_tuned_encoder_works_here_and_in_transformers(
    labelled, tiny_model, tmp_path, family, tokenizer
):
    import transformers

    base = tiny_model(family, tokenizer)
    steps = []
    folder = fairveil.train_detector(
        labelled,
        tmp_path / "mine",
        model=base,
        epochs=30,
        learning_rate=3e-3,
        on_progress=steps.append,
    )
    assert steps[-1] == fairveil.Progress("Training", 270, 270)
    assert fairveil.evaluate_detector(labelled, detector=base).f1 < 0.7
    assert fairveil.evaluate_detector(labelled, detector=folder).f1 > 0.95
    tag = transformers.pipeline("token-classification", str(folder))
    assert [e["entity"] for e in tag("send the crate to lemon today")] == ["B-PER"]


@pytest.mark.parametrize("falls", [False, True])
def test_training_tells_the_score_before_and_after(fairveil_command, tmp_path, falls):
    names = ["Helen Dorsey", "Samuel Okoye", "Teresa Vidal", "Omar Haddad"] * 10
    rows = [{"text": f"Please ask {n}.", "spans": [[11, 11 + len(n), "PER"]]} for n in names]
    # Only the held-out rows, the first two of each twenty, label the name when the score falls.
    for number, row in enumerate(rows if falls else ()):
        row["spans"] = row["spans"] if number % 20 < 2 else [[0, 6, "PER"]]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = fairveil_command("detector", "train", "rows.jsonl", "-o", "mine")
    assert "F1 on 4 held-out rows: 1.000 before" in done.stderr
    assert ("the score fell" in done.stderr) == falls


def test_a_folder_is_never_overwritten_or_left_half_made(labelled, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("keep")
    with pytest.raises(FairveilError, match="already holds"):
        fairveil.train_detector(labelled, tmp_path / "mine")
    with pytest.raises(FairveilError, match="holds no model"):
        fairveil.train_detector(labelled, tmp_path / "new", model=tmp_path / "mine")
    assert [path.name for path in tmp_path.rglob("*")] == ["mine", "notes.txt"]


def test_a_folder_from_a_later_release_is_refused(tmp_path):
    (tmp_path / "fairveil.json").write_text('{"format_version": 2}')
    with pytest.raises(FairveilError, match="upgrade"):
        fairveil.deidentify("Ask Ada.", detector=tmp_path)
