import json
import pickle
import re
from itertools import pairwise

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairveil
from fairveil import Deidentifier, FairveilError
from fairveil.text.words import fold, tokenize

KEY = "sixteen bytes or more"
STRATEGIES = ["token", "numbered", "linked", "remove", "random", "pseudonym"]
ROWS = [
    {"id": "007", "first_name": "Maria", "note": "Ms. Okafor called. Maria Okafor is away."},
    {"id": "008", "first_name": "Tom", "note": "No news."},
]
NAMES = ["Okafor", "Lindgren", "Priya Raman", "ZHANG", "kowalski", "O'Rourke", "Zoé Lefèvre"]
FILLER = ["Ask", "said", "the report", "Mr", "'s", ",", ".", "\n", "🎂", "12", "in Leeds"]
prose = st.lists(st.sampled_from(NAMES + FILLER), max_size=14).map(" ".join)


def test_the_one_liner():
    assert re.fullmatch(r"Ask (?!Ada\b)[A-Z]\w+\.", fairveil.deidentify("Ask Ada."))


@given(st.text() | prose, st.sampled_from(STRATEGIES))
def test_outside_the_names_the_text_is_unchanged(text, strategy):
    spans = fairveil.detect_text(text, detector="fast")
    assert all(a.end <= b.start for a, b in pairwise(spans))
    bounds = [0, *(at for span in spans for at in (span.start, span.end)), len(text)]
    kept = [re.escape(text[a:b]) for a, b in zip(bounds[::2], bounds[1::2], strict=True)]
    result = fairveil.deidentify(text, detector="fast", strategy=strategy, key=KEY)
    assert re.fullmatch(".*".join(kept), result, re.DOTALL)


@given(prose, prose, st.sampled_from(STRATEGIES))
def test_no_detected_name_survives_anywhere_in_its_record(first, second, strategy):
    detected = " ".join(
        first[s.start : s.end] for s in fairveil.detect_text(first, detector="fast")
    )
    distinctive = {fold(word) for word in tokenize(" ".join(NAMES)).forms if len(word) > 1}
    result = fairveil.deidentify({"a": first, "b": second}, detector="fast", strategy=strategy)
    left = set(map(fold, tokenize(f"{result['a']} {result['b']}").forms))
    assert not left & distinctive & set(map(fold, tokenize(detected).forms))


def test_odd_characters_reach_the_transformer_safely():
    text = "Ask \ud83d Ada Lovelace \x00\u200b ´ ﷺ [SEP] =FF now"
    result = fairveil.deidentify(text, detector="thorough", strategy="token")
    assert result == text.replace("Ada Lovelace", "ENTNAME")


def test_every_container_and_file_gives_the_same_rows(tmp_path):
    deidentify = Deidentifier(detector="fast", key=KEY)
    expected = deidentify(ROWS)
    assert expected[0]["first_name"] in expected[0]["note"]
    assert not re.search("Maria|Okafor|Tom", str(expected))
    assert [deidentify(row) for row in ROWS] == expected
    assert deidentify(pd.DataFrame(ROWS)).to_dict("records") == expected
    assert deidentify(pa.Table.from_pylist(ROWS)).to_pylist() == expected
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "in.parquet")
    pd.DataFrame(ROWS).to_csv(tmp_path / "in.csv.gz", index=False)
    (tmp_path / "in.json").write_text(json.dumps(ROWS))
    for kind in ("parquet", "csv.gz", "json"):
        deidentify.file(tmp_path / f"in.{kind}", tmp_path / f"out.{kind}")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == expected
    assert b"Okafor" not in (tmp_path / "out.parquet").read_bytes()
    assert pd.read_csv(tmp_path / "out.csv.gz", dtype=str).to_dict("records") == expected
    assert json.loads((tmp_path / "out.json").read_text()) == expected


@pytest.mark.parametrize("how", [{}, {"batched": True}, {"batched": True, "num_proc": 2}])
def test_datasets_map(how):
    from datasets import Dataset

    deidentify = Deidentifier(key=KEY)
    expected = deidentify(ROWS)
    assert Dataset.from_list(ROWS).map(deidentify, **how).to_list() == expected


def test_a_pickle_keeps_the_random_key_and_leaves_the_models():
    deidentify = Deidentifier(detector="fast")
    expected = deidentify(ROWS)
    pickled = pickle.dumps(deidentify)
    assert len(pickled) < 5000
    assert pickle.loads(pickled)(ROWS) == expected
    assert Deidentifier(detector="fast")(ROWS) != expected


def test_a_file_of_many_chunks_is_counted_and_reported(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS * 400))
    progress = []
    summary = Deidentifier(detector="fast", key=KEY, columns="note").file(
        tmp_path / "in.jsonl", tmp_path / "out.jsonl", on_progress=progress.append
    )
    counts = (summary.rows, summary.rows_changed, summary.names, summary.distinct_names)
    assert (*counts, summary.words, summary.notices) == (800, 400, 800, 2, 3600, ())
    assert len(progress) > 1
    assert (progress[-1].done, progress[-1].share) == (800, 1.0)
    assert len(set((tmp_path / "out.jsonl").read_text().splitlines())) == 2


@pytest.mark.parametrize(
    "options",
    [
        {"strategy": "as7"},
        {"locale": "xx"},
        {"kinds": "person,pet"},
        {"kinds": []},
        {"threshold": 1.5},
        {"key": "short"},
        {"detector": "fast", "transformer": "dslim/bert-base-NER"},
    ],
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(FairveilError):
        Deidentifier(**options)
