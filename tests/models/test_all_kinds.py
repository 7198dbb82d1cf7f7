"""Scoring and training on every kind, from the files that fairveil itself writes."""

import json

import pytest

import fairveil
from fairveil import FairveilError

CSV = "id,note\n1,Ask Maria Okafor at maria@okafor.net today.\n2,Quote blue-chair at the gate.\n"


def test_the_mended_output_of_detect_is_scored_for_each_kind(fairveil_command, tmp_path):
    (tmp_path / "in.csv").write_text(CSV)
    (tmp_path / "labels").mkdir()
    fairveil.detect_file(
        tmp_path / "in.csv", spans := tmp_path / "labels/spans.jsonl", detector="fast"
    )
    rows = list(map(json.loads, spans.read_text().splitlines()))
    rows[1]["spans"] = [{"column": "note", "start": 6, "end": 16, "kind": "secret"}]
    spans.write_text("".join(json.dumps(row) + "\n" for row in rows))

    shown = fairveil_command("detector", "eval", spans, "--detector", "fast").stdout
    assert "email: precision 1.000  recall 1.000  of 3 words" in shown
    assert "secret: precision 0.000  recall 0.000  of 2 words" in shown
    assert "chair  in  Quote blue-chair" in shown
    assert list(fairveil.evaluate_detector(spans, detector="fast", kinds="email").kinds) == [
        "email"
    ]


def test_spans_of_a_pipe_need_their_input_and_the_right_one(fairveil_command, tmp_path):
    spans = tmp_path / "spans.jsonl"
    spans.write_text(fairveil_command("detect", "-", "--detector", "fast", stdin=CSV).stdout)
    with pytest.raises(FairveilError, match="--data"):
        fairveil.evaluate_detector(spans)
    (data := tmp_path / "in.csv").write_text(CSV)
    assert fairveil.evaluate_detector(spans, detector="fast", data=data).recall == 1
    data.write_text("id,note\n1,Hello there.\n")
    with pytest.raises(FairveilError, match="give the input of detect"):
        fairveil.evaluate_detector(spans, data=data)


def test_the_tagger_learns_another_kind_than_persons_from_corrections(tmp_path):
    frames = [
        "We drove to lumber on Monday.",
        "The depot in lumber is shut.",
        "Is lumber far from here?",
    ]
    passages = [
        {"text": text, "spans": [[text.index("lumber"), text.index("lumber") + 6, "place"]]}
        for text in frames * 20
    ]
    (labelled := tmp_path / "c.json").write_text(
        json.dumps({"format_version": 1, "passages": passages}, indent=1)
    )
    folder = fairveil.train_detector(labelled, tmp_path / "mine", learning_rate=3e-3)
    record = json.loads((folder / "fairveil.json").read_text())
    assert record["kinds"] == ["place"]
    assert record["f1_before"] < record["f1_after"] == 1
