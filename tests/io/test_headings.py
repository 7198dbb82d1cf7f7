"""Headings, keys and the names of files are replaced one to one, and stay readable."""

import csv
import json
import re

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fairveil

KEY = "k" * 32
PEOPLE = ["Priya Raman", "Tomasz Wielgosz", "grace.oduya@acme.com"]
SCHEMA = """max_price adam_beta1 kendall_tau alexa Pearson Max Jan April firstName bleu
    annot_id uuid Total Georgia Charlotte Grant_Amount X-Mailer""".split()


def deidentifier(**options):
    return fairveil.Deidentifier(key=KEY, detector="fast", **options)


def treated(path, **options):
    """Return the output's path, having checked that its vault gives the input back."""
    safe, vault, back = (
        path.with_name(f"{each}-{path.name}") for each in ("safe", "vault", "back")
    )
    deidentifier(**options).file(path, safe, vault=vault, workers=1)
    fairveil.restore_file(safe, back, vault=vault, key=KEY)
    if path.suffix == ".parquet":
        assert pd.read_parquet(back).equals(pd.read_parquet(path))
    else:
        assert back.read_bytes() == path.read_bytes()
    return safe


def assert_replaced(names, people=PEOPLE):
    assert len(set(names)) == len(people)
    assert all(map(str.strip, names))
    assert not re.search("(?i)priya|raman|tomasz|wielgosz|oduya", " ".join(names))


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
@pytest.mark.parametrize("format", ["csv", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("rows", [0, 2])
def test_headings_are_replaced_one_to_one_and_restored(tmp_path, format, strategy, rows):
    rows = rows or int(format.startswith("json"))
    frame = pd.DataFrame({"month": ["Q1"] * rows, "total": 1} | dict.fromkeys(PEOPLE, 7))
    path = tmp_path / f"a.{format}"
    write, read = {
        "csv": (lambda: frame.to_csv(path, index=False), pd.read_csv),
        "jsonl": (lambda: frame.to_json(path, orient="records", lines=True), None),
        "json": (lambda: frame.to_json(path, orient="records"), pd.read_json),
        "parquet": (lambda: frame.to_parquet(path), pd.read_parquet),
    }[format]
    write()
    safe = treated(path, strategy=strategy)
    new = read(safe) if read else pd.read_json(safe, lines=True)
    assert list(new.columns[:2]) == ["month", "total"]
    assert_replaced(list(new.columns[2:]))
    assert new.to_numpy().tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pa.table])
def test_the_words_of_a_schema_stay(make):
    new = deidentifier()(make({name: [1] for name in (*SCHEMA, *PEOPLE)}))
    names = list(getattr(new, "column_names", new))
    assert names[: len(SCHEMA)] == SCHEMA
    assert_replaced(names[len(SCHEMA) :])


def test_a_key_keeps_its_style():
    [first, second] = deidentifier()({"priya_raman_score": 1, "Tomasz Wielgosz (Q1)": 2})
    assert re.fullmatch("[a-z]+_[a-z]+_score", first)
    assert re.fullmatch(r"[A-Z]\w+ [A-Z]\w+ \(Q1\)", second)
    assert_replaced([first, second], PEOPLE[:2])


def test_the_keys_and_the_values_of_one_document_agree(tmp_path):
    data = {"Priya Raman": [{"text": "Priya Raman called."}], "by": {"Priya Raman": 1}}
    (path := tmp_path / "a.json").write_text(json.dumps(data, indent=1))
    new = json.loads(treated(path).read_text())
    name = next(iter(new))
    assert name != "Priya Raman"
    assert new == {name: [{"text": f"{name} called."}], "by": {name: 1}}


def test_the_keys_of_users_still_join():
    data = {"users": {"u4821": {"karma": 1}}, "posts": {"p4821": {"user_id": "u4821"}}}
    new = deidentifier()(data)
    [key] = new["users"]
    assert key != "u4821"
    assert new["posts"] == {"p4821": {"user_id": key}}


def test_parquet_gives_nested_headings_and_map_keys_new_names(tmp_path):
    counts = pa.array([[(PEOPLE[0], 1)]], pa.map_(pa.string(), pa.int8()))
    table = pa.table({"a": [[{PEOPLE[1]: "x", PEOPLE[2]: 1}]], "b": counts})
    pq.write_table(table, path := tmp_path / "a.parquet")
    [row] = pq.read_table(treated(path)).to_pylist()
    assert_replaced([*row["a"][0], row["b"][0][0]])


def test_the_axes_of_a_frame_get_new_names(tmp_path):
    frame = pd.DataFrame({"a": [1]}).rename_axis(index=PEOPLE[0], columns=PEOPLE[1])
    frame.to_parquet(path := tmp_path / "a.parquet")
    for new in (deidentifier()(frame), pd.read_parquet(treated(path))):
        assert_replaced([new.index.name, new.columns.name], PEOPLE[:2])


def test_a_repeated_header_is_replaced_each_time(tmp_path):
    (path := tmp_path / "a.csv").write_text('month,total,"Priya Raman"\nJan,1,2\n\n' * 2)
    first, _, _, again, *_ = treated(path).read_text().splitlines()
    assert first == again
    assert "Raman" not in first


@pytest.mark.parametrize("strategy", ["pseudonym", "token"])
def test_groups_stay_apart(tmp_path, strategy):
    owners = ["ann.weiss@acme.com", "carl.ruiz@acme.com"] * 2
    (path := tmp_path / "a.csv").write_text("owner,text\n" + "".join(f"{o},Hi\n" for o in owners))
    with treated(path, group="owner", strategy=strategy).open() as file:
        new = [row["owner"] for row in csv.DictReader(file)]
    assert new[0] == new[2] != new[1] == new[3]
    assert not set(new) & set(owners)


def test_the_ids_of_cues_stay_apart(tmp_path):
    cue = "{0}-1\n00:0{1}.000 --> 00:0{1}.500\n<v {0}>Hello.\n\n"
    content = "WEBVTT - With Priya Raman\n\n" + cue.format(PEOPLE[0], 1) + cue.format(PEOPLE[1], 2)
    (path := tmp_path / "a.vtt").write_text(content)
    text = treated(path, strategy="token").read_text()
    assert text.startswith("WEBVTT - With ENTNAME\n\nENTNAME-1\n00:01")
    assert_replaced(re.findall("(.*)\n00:0", text), PEOPLE[:2])


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "mask", "remove"])
def test_files_get_readable_names_and_stay_apart(tmp_path, strategy):
    names = ["Priya Raman/notes.txt", "priya_raman_cv.txt", "tomasz_wielgosz_cv.txt", "page.txt"]
    for name in names:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text("Hello.\n")
    deidentifier(strategy=strategy).file(tmp_path / "in", tmp_path / "out", workers=1)
    new = [path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.glob("out/**/*.txt")]
    assert_replaced(new, names)
    assert "page.txt" in new
    assert sum("_cv" in name for name in new) == 2


def test_a_key_that_is_a_given_name_goes_in_lower_case_too():
    old = {"scores": {"maria": 3, "jennifer": 5}, "adam": {"lr": 1}, "gemma": 2, "48x48": 9}
    new = fairveil.deidentify(old, detector="fast", strategy="token")
    assert new == old | {"scores": {"ENTNAME": 3, "ENTNAME_2": 5}}
