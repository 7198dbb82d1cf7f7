import io
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil import Deidentifier, FairveilError, restore_file

KEY = "a key for the partial tests"
TABLE = pd.DataFrame(
    {
        "id": ["10000001", "10000002", "10000003", "10000004", "10000005"],
        "role": ["agent", "customer", "agent", "customer", "agent"],
        "phone": ["+33612345678", "", "0612345679", "", ""],
        "body": ["Dear Maria Okafor,\nhello", "No news.", "", "Ask Tom Lindgren.", "No news."],
    }
)


def read(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def restored(content, vault, name="", **options):
    source = io.BytesIO(content.encode() if isinstance(content, str) else content)
    source.name = name
    restore_file(source, output := io.BytesIO(), vault=vault, key=KEY, **options)
    return output.getvalue()


def deidentified(content, folder, name="in.csv", **options):
    (folder / name).write_text(content)
    job = Deidentifier(detector="fast", key=KEY, **options)
    job.file(folder / name, safe := io.BytesIO(), vault=folder / "vault")
    assert b"Okafor" not in safe.getvalue()
    return safe.getvalue(), folder / "vault"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    safe, vault = deidentified(TABLE.to_csv(index=False), tmp_path_factory.mktemp("table"))
    return read(safe), vault


@settings(max_examples=20)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=7))
def test_any_rows_in_any_order_come_back(table, rows):
    safe, vault = table
    content = safe.iloc[rows].assign(verdict="spam").to_csv(index=False)
    expected = TABLE.iloc[rows].assign(verdict="spam").to_csv(index=False)
    assert restored(content, vault, partial=True).decode() == expected


def test_they_may_be_in_another_format(table):
    safe, vault = table
    content = restored(safe.iloc[[3, 0]].to_parquet(index=False), vault, partial=True)
    assert pd.read_parquet(io.BytesIO(content)).values.tolist() == TABLE.values[[3, 0]].tolist()


@pytest.mark.parametrize("partial", [False, True])
def test_a_csv_that_pandas_saved_as_json_lines_with_numbers_and_nulls(table, partial):
    safe, vault = table
    content = pd.read_csv(io.StringIO(safe.to_csv(index=False))).to_json(
        orient="records", lines=True
    )
    assert '"id":10000001' in content
    lines = restored(content, vault, "again.jsonl", partial=partial).splitlines()
    rows = list(map(json.loads, lines))
    assert [row["body"] or "" for row in rows] == list(TABLE.body)
    assert [row["phone"] or "" for row in rows] == list(TABLE.phone)
    assert rows[0]["id"] == 10000001


@pytest.mark.parametrize(("row", "body"), [(3, "Ask anyone."), (2, "Text where there was none.")])
def test_an_altered_row_is_refused(table, row, body):
    safe, vault = table
    content = safe.iloc[[1, row]].assign(body=["No news.", body]).to_csv(index=False)
    with pytest.raises(FairveilError, match="Row 2 matches no row"):
        restored(content, vault, partial=True)


def test_without_the_flag_the_refusal_names_it(table):
    safe, vault = table
    with pytest.raises(FairveilError, match="--partial"):
        restored(safe.iloc[1:].to_csv(index=False), vault)


def test_a_row_with_several_originals_is_refused(tmp_path):
    texts = ["Ask Maria Okafor.", "Ask Tom Lindgren.", "Call Tom Lindgren.", "Call Tom Lindgren."]
    _, vault = deidentified("\n".join(["text", *texts]), tmp_path, strategy="token")
    assert restored("text\nCall ENTNAME.", vault, partial=True) == b"text\nCall Tom Lindgren."
    with pytest.raises(FairveilError, match="Row 2 fits 2 different originals"):
        restored("text\nCall ENTNAME.\nAsk ENTNAME.", vault, partial=True)


def test_a_null_does_not_pass_for_the_row_that_had_no_value(tmp_path):
    rows = [
        {"name": None, "text": "Ask Tom Lindgren."},
        {"name": "Eva", "text": "Ask Maria Okafor."},
    ]
    content = "\n".join(map(json.dumps, rows))
    options = {"strategy": "remove", "name_columns": "name"}
    safe, vault = deidentified(content, tmp_path, "in.jsonl", **options)
    with pytest.raises(FairveilError, match="2 different originals"):
        restored(safe.splitlines()[1].replace(b'""', b"null"), vault, partial=True)


def test_paragraphs_come_back(tmp_path):
    parts = ["Dear Maria Okafor,", "No news.", "Regards,\nTom Lindgren"]
    safe, vault = deidentified("\n\n".join(parts), tmp_path, "in.txt")
    first, _, last = safe.split(b"\n\n")
    back = restored(last + b"\n\n" + first + b"\n", vault, partial=True)
    assert back.decode() == f"{parts[2]}\n\n{parts[0]}\n"


def test_rows_may_come_from_any_shard_and_shards_may_be_missing(tmp_path):
    (tmp_path / "in").mkdir()
    lines = [json.dumps({"text": f"Ask {name}."}) + "\n" for name in ("Maria Okafor", "Tom Voss")]
    for number, line in enumerate(lines):
        (tmp_path / f"in/{number}.jsonl").write_text(line)
    safe, vaults = tmp_path / "safe", tmp_path / "vaults"
    Deidentifier(detector="fast", key=KEY).file(tmp_path / "in", safe, vault=vaults)
    merged = (safe / "1.jsonl").read_text() + (safe / "0.jsonl").read_text()
    assert restored(merged, vaults, partial=True).decode() == lines[1] + lines[0]
    (safe / "0.jsonl").unlink()
    restore_file(safe, tmp_path / "back", vault=vaults, key=KEY, partial=True)
    assert [path.read_text() for path in (tmp_path / "back").iterdir()] == lines[1:]


@pytest.mark.parametrize("name", ["mail.csv", "mail.jsonl"])
def test_a_vault_of_the_first_release_gives_single_rows(key, tmp_path, name):
    def one_row(path):
        lines = path.read_bytes().splitlines(keepends=True)
        return lines[0] + lines[-1] * name.endswith(".csv")

    stored, part, back = Path(__file__).with_name("v1"), tmp_path / name, tmp_path / f"back-{name}"
    part.write_bytes(one_row(stored / f"safe-{name}"))
    restore_file(part, back, vault=stored / f"{name}.vault", key=key.secret, partial=True)
    original = one_row(stored / name).replace(b"\\u00e9", "é".encode())
    assert part.read_bytes() != back.read_bytes() == original
