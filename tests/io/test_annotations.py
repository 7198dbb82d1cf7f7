"""Span columns, from reading through `move_annotations` to writing."""

import ast
import csv
import io
import json
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairveil
from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.moving import move_annotations
from fairveil.io.columns.selection import Selection
from fairveil.io.objects.memory import open_object
from fairveil.io.source import open_sink, open_source
from fairveil.text.spans import Edit

OLD = "Ask Maria Okafor in Paris."
NEW = "Ask Zoé O'Hara-Smith in Paris."


def shapes(text):
    """Return, by name, a span column and a record that marks the person and the city."""
    person = text[4 : text.index(" in ")]
    marks = [
        (text.index(q), text.index(q) + len(q), q, label)
        for q, label in ((person, "PER"), ("Paris", "LOC"))
    ]
    starts, ends, quotes, _ = map(list, zip(*marks, strict=True))
    answers = [{"text": q, "answer_start": s} for s, _, q, _ in marks]
    values = [{"start": s, "end": e, "text": q, "labels": [label]} for s, e, q, label in marks]
    question = {"id": "q1", "question": "Whom shall we ask, and where does she live now?"}
    annotations = {
        "objects": [
            {"start": s, "end": e, "label": label, "token_end": 9} for s, e, _, label in marks
        ],
        "doccano": [{"id": 7, "start_offset": s, "end_offset": e} for s, e, _, _ in marks],
        "triples": [[s, e, label] for s, e, _, label in marks],
        "spacy": {"entities": [[s, e, label] for s, e, _, label in marks]},
        "parallel": {"starts": starts, "ends": ends, "mention": quotes},
        "lengths": [{"offset": s, "length": e - s, "text": q} for s, e, q, _ in marks],
        "aws": [{"BeginOffset": s, "EndOffset": e, "Text": q} for s, e, q, _ in marks],
        "bigbio": [{"offsets": [[s, e]], "text": [q]} for s, e, q, _ in marks],
        "inner": [{"text": q, "span": {"begin": s, "end": e}} for s, e, q, _ in marks],
    }
    return {
        **{name: ("marks", {"text": text, "marks": own}) for name, own in annotations.items()},
        "label studio": (
            "annotations",
            {
                "data": {"text": text},
                "annotations": [{"id": 3, "result": [{"value": v} for v in values]}],
            },
        ),
        "squad": (
            "answers",
            {**question, "context": text, "answers": {"text": quotes, "answer_start": starts}},
        ),
        "squad list": ("answers=context", {**question, "context": text, "answers": answers}),
        "squad article": (
            "answers",
            {
                "paragraphs": [
                    {"context": "Ask nobody at all in this other text.", "qas": []},
                    {"context": text, "qas": [{**question, "answers": answers}]},
                ]
            },
        ),
        "flat": ("start", {"text": text, "start": starts[0], "end": ends[0], "entity": person}),
        "gap": ("A-offset", {"Text": text, "A": person, "A-offset": 4, "B": "Ask"}),
        "flat answer": (
            "answer_start",
            {**question, "body": text, "answer": person, "answer_start": 4},
        ),
    }


def new_edits(fields, old="Maria Okafor", new="Zoé O'Hara-Smith"):
    edits = [
        [] if f.is_annotation else [Edit(*m.span(), new) for m in re.finditer(old, f.text)]
        for f in fields
    ]
    return move_annotations(fields, edits)


def moved(data, *spans, old="Maria Okafor", new="Zoé O'Hara-Smith"):
    source = open_object(data, Selection(spans=spans))
    return source.rebuild(
        [new_edits(r.segments, old, new) for r in source.documents()]
    ), source.notices


def move_file(path, span, **change):
    output = path.with_stem("out")
    with open_source(path, Selection(spans=(span,))) as source, open_sink(source, output) as sink:
        for record in source.documents():
            sink(record, new_edits(record.segments, **change))
    return output


def write_csv(path, record, spell):
    cells = [spell(v) if isinstance(v, list | dict) else v for v in record.values()]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([record, cells])
    return path


def read_csv(path):
    [row] = csv.DictReader(io.StringIO(path.read_text("utf-8")))
    return {k: ast.literal_eval(v) if re.match(r"[\[{\d]", v) else v for k, v in row.items()}


@pytest.mark.parametrize("shape", shapes(OLD))
def test_each_shape_moves_in_objects_and_json(tmp_path, shape):
    (span, old), (_, new) = shapes(OLD)[shape], shapes(NEW)[shape]
    assert moved(old, span) == (new, [])
    assert moved(pd.DataFrame([old]), span)[0].to_dict("records") == [new]
    (path := tmp_path / "a.json").write_text(json.dumps({"version": 2, "data": [old, old]}))
    assert json.loads(move_file(path, span).read_text("utf-8"))["data"] == [new, new]


@pytest.mark.parametrize("shape", sorted(shapes(OLD).keys() - {"triples", "spacy"}))
def test_each_shape_moves_in_parquet(tmp_path, shape):
    (span, old), (_, new) = shapes(OLD)[shape], shapes(NEW)[shape]
    pq.write_table(pa.Table.from_pylist([old, old]), path := tmp_path / "a.parquet")
    assert pq.read_table(move_file(path, span)).equals(pa.Table.from_pylist([new, new]))


@pytest.mark.parametrize("spell", [json.dumps, repr])
@pytest.mark.parametrize("shape", sorted(shapes(OLD).keys() - {"label studio", "squad article"}))
def test_each_shape_moves_in_a_csv_cell(tmp_path, shape, spell):
    (span, old), (_, new) = shapes(OLD)[shape], shapes(NEW)[shape]
    assert read_csv(move_file(write_csv(tmp_path / "a.csv", old, spell), span)) == new


def test_numpy_arrays_move_as_values_and_as_printed():
    answers = {"text": np.array(["Paris"], object), "answer_start": np.array([20], np.int32)}
    [record, printed], _ = moved(
        [{"context": OLD, "answers": a} for a in (answers, repr(answers))], "answers"
    )
    assert repr(record["answers"]) == printed["answers"] == repr(answers).replace("20", "24")


def test_spacy_pairs_and_offsets_that_pandas_made_floats():
    pairs = [(OLD, {"entities": [(20, 25, "LOC")]})]
    assert moved(pairs, "entities")[0] == [(NEW, {"entities": [(24, 29, "LOC")]})]
    frame = pd.DataFrame({"text": [OLD, OLD], "start": [20, None], "end": [25, None]})
    assert moved(frame, "start", "end")[0].fillna(-1)["end"].tolist() == [29.0, -1]


@pytest.mark.parametrize(
    ("new", "marked", "expected"),
    [
        ("Jo Lee", "Maria", "Jo"),
        ("Jo Lee", "Okafor in", "Lee in"),
        ("Jo Lee", "kaf", "Lee"),
        ("ENTNAME", "Ask Mar", "Ask ENTNAME"),
        ("ENTNAME", "Okafor", "ENTNAME"),
        ("", "Maria Okafor", ""),
        ("", "Okafor in", " in"),
    ],
)
def test_a_boundary_inside_a_name(new, marked, expected):
    start = OLD.index(marked)
    record = {"text": OLD, "marks": [{"start": start, "end": start + len(marked), "text": marked}]}
    result, _ = moved(record, "marks", new=new)
    [mark] = result["marks"]
    assert result["text"][mark["start"] : mark["end"]] == mark["text"] == expected


@pytest.mark.parametrize(
    ("old", "new", "notice"),
    [
        ({"start": 20, "end": 99}, {"start": 20, "end": 99}, "outside"),
        ({"start": 9, "end": 5}, {"start": 9, "end": 5}, "outside"),
        ({"start": -1, "text": ""}, {"start": -1, "text": ""}, None),
        (
            {"start": 20, "end": 24, "text": "Paris"},
            {"start": 24, "end": 28, "text": "Paris"},
            "match",
        ),
        ({"start": 5, "text": "Maria"}, {"start": 5, "text": "Zoé"}, "match"),
        (
            {"start": 20, "text": "Dr Maria Okafor"},
            {"start": 24, "text": "Dr Zoé O'Hara-Smith"},
            "match",
        ),
        ({"left": 20, "right": 25}, {"left": 20, "right": 25}, "No character offsets"),
        ("[{'start': 20, 'end'", "[{'start': 20, 'end'", "neither JSON"),
    ],
)
def test_bad_offsets_are_reported(old, new, notice):
    result, notices = moved({"text": OLD, "mark": old}, "mark")
    assert result["mark"] == new
    assert notice in notices[0] if notice else not notices


def test_several_possible_texts_need_a_name():
    record = {"subject": "A call from Maria Okafor today", "body": OLD, "marks": [[20, 25]]}
    with pytest.raises(FairveilError, match="--span-column marks=COLUMN"):
        moved(record, "marks")
    assert moved(record, "marks=body")[0]["marks"] == [[24, 29]]
    with pytest.raises(FairveilError, match="did you mean 'body'"):
        moved(record, "marks=bdy")


def test_offsets_into_a_column_that_is_left_alone_stay():
    record = {"context": OLD, "question": "Maria Okafor lives where, now?", "marks": [[20, 25]]}
    source = open_object(record, Selection(skip=("context",), spans=("marks",)))
    assert source.rebuild([new_edits(r.segments) for r in source.documents()])["marks"] == [
        [20, 25]
    ]


def test_free_text_in_a_cell_is_scanned_and_the_cell_still_parses():
    cell = repr([{"start": 20, "end": 25, "label": "PER", "note": "by\nMaria Okafor"}])
    result, _ = moved({"text": OLD, "marks": cell}, "marks", old="n?Maria Okafor|PER|start")
    expected = {"start": 24, "end": 29, "label": "PER", "note": "byZoé O'Hara-Smith"}
    assert ast.literal_eval(result["marks"]) == [expected]


def test_offsets_count_the_formula_guard(tmp_path):
    record = {"text": "Maria Okafor- Paris", "start": 14, "end": 19}
    row = read_csv(move_file(write_csv(tmp_path / "a.csv", record, repr), "start", new=""))
    assert row == {"text": "'- Paris", "start": 3, "end": 8}


def test_an_offset_that_outgrows_its_type_is_refused():
    table = pa.table({"text": [OLD], "start": pa.array([20], pa.int8())})
    for data in (table, table.to_pandas()):
        with pytest.raises(FairveilError, match="does not fit"):
            moved(data, "start", new="x" * 200)


@settings(deadline=None, derandomize=True)
@given(
    words=st.lists(st.sampled_from(["Maria", "é😀", '"', "\\", "\n", " ", "x"]), min_size=1),
    bounds=st.tuples(st.integers(0, 30), st.integers(0, 30)).map(sorted),
    new=st.sampled_from(["", "Jo", "Zoé O'Hara", 'A "B" \\']),
    spell=st.sampled_from([json.dumps, repr]),
)
def test_a_quote_is_always_the_new_text_at_its_offsets(words, bounds, new, spell):
    text = "x" + "".join(words)
    start, end = (min(bound, len(text)) for bound in bounds)
    cell = spell([{"start": start, "end": end, "text": text[start:end]}])
    result, _ = moved({"text": text, "marks": cell}, "marks", old="Maria", new=new)
    [mark] = (json.loads if spell is json.dumps else ast.literal_eval)(result["marks"])
    assert result["text"][mark["start"] : mark["end"]] == mark["text"]
    assert mark["text"].count("x") == text[start:end].count("x")


@pytest.mark.parametrize("strategy", ["pseudonym", "remove"])
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_real_run_moves_the_offsets_and_restores_them(tmp_path, suffix, strategy):
    span, record = shapes(OLD)["squad list"]
    path, output, back = (tmp_path / f"{stem}.{suffix}" for stem in ("a", "b", "c"))
    read = {
        "csv": read_csv,
        "jsonl": lambda path: json.loads(path.read_text("utf-8")),
        "parquet": lambda path: pq.read_table(path).to_pylist()[0],
    }[suffix]
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist([record]), path)
    elif suffix == "csv":
        write_csv(path, record, repr)
    else:
        path.write_text(json.dumps(record))
    secrets = {"key": "a secret of 16 bytes", "vault": tmp_path / "vault"}
    run = fairveil.Deidentifier(
        detector="fast", strategy=strategy, span_columns=span, key=secrets["key"]
    )
    run.file(path, output, vault=secrets["vault"])
    result = read(output)
    assert "Okafor" not in str(result)
    assert result["answers"][1]["text"] == "Paris"
    assert all(
        result["context"].startswith(a["text"], a["answer_start"]) for a in result["answers"]
    )
    fairveil.restore_file(output, back, **secrets)
    assert read(back) == record


@pytest.mark.parametrize("columns", [(), ("text", "context", "Text", "body", "data", "paragraphs")])
@pytest.mark.parametrize("shape", sorted(shapes(OLD)))
def test_annotations_are_recognised_without_an_option(shape, columns):
    _, record = shapes(OLD)[shape]
    # Of the columns that are left out, only those with a telling key are read.
    columns += ("A", "marks") if columns and shape in ("gap", "triples") else ()
    selection = Selection(columns=tuple(name for name in columns if name in record))
    source = open_object(record, selection)
    new = source.rebuild([new_edits(each.segments) for each in source.documents()])
    assert new == shapes(NEW)[shape][1]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "Maria Okafor is here", "start": 0, "end": 12},
        {"text": "Maria Okafor is here", "segments": [{"start": 0, "end": 12, "speaker": "A"}]},
        {"text": "Maria Okafor is here", "spans": [[1, 3, "PER"]]},
        {"text": "Maria Okafor is here", "boxes": [[0, 12]]},
    ],
)
def test_other_numbers_are_not_taken_for_offsets(record):
    assert moved(record)[0] == record | {"text": "Zoé O'Hara-Smith is here"}
