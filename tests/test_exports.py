"""Whole files in the style of real exports come out safe and whole, with no option given."""

import csv
import json
import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import fairveil
from fairveil.errors import FairveilError

CASES = Path(__file__).parent / "cases"
EXPORTS = list(map(json.loads, (CASES / "exports.jsonl").read_text("utf-8").splitlines()))
KEY = "k" * 32


def treated(path, folder, **options):
    """Return the output's path, having checked that the vault gives a text file back."""
    safe, vault, back = (folder / f"{each}-{path.name}" for each in ("safe", "vault", "back"))
    fairveil.Deidentifier(key=KEY, **options).file(path, safe, vault=vault, workers=1)
    fairveil.restore_file(safe, back, vault=vault, key=KEY)
    if path.suffix == ".parquet":
        assert pq.read_table(back) == pq.read_table(path)
    elif path.suffix != ".eml":
        assert back.read_bytes() == path.read_bytes()
    return safe


def parsed(text):
    """Parse JSON, and the JSON in its strings."""

    def opened(members):
        return {
            key: parsed(value) if isinstance(value, str) and value.startswith('{"') else value
            for key, value in members.items()
        }

    return json.loads(text, object_hook=opened)


def shape(value):
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return list(map(shape, value)) if isinstance(value, list) else type(value)


@pytest.mark.parametrize("case", EXPORTS, ids=lambda case: f"{case['kind']}-{case['name']}")
def test_an_export(tmp_path, case):
    (path := tmp_path / case["name"]).write_bytes(case["content"].encode())
    flags = case["options"]
    options = {flag.lstrip("-"): value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    text = treated(path, tmp_path, **options).read_text("utf-8")
    assert [each for each in case["must_remove"] if each in text] == []
    assert [each for each in case["must_keep"] if each not in text] == []
    if ".json" in path.name:
        assert all(map(parsed, text.splitlines()))


@pytest.mark.parametrize("name", ["ids.csv", "floats.csv"])
def test_machine_values_stay(tmp_path, name):
    path = CASES / "files" / name
    assert treated(path, tmp_path).read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "gone", "kept"),
    [
        ("b64.jsonl", "Maria", "Du2K7Mo1UHLBjjuXk70f"),
        ("openai.jsonl", "(?i)priya|raman|44712345|94110|4539|1984-03|Featherstone", "call_9xK2"),
        ("zendesk.json", "(?i)priya|raman|20978392|73.162|37.7484|4155550173", '"id":35436'),
        ("intercom.json", "(?i)grace|oduya|tomasz|wielgosz|44712345", '"part_type":"comment"'),
        ("slack_messages.json", "(?i)priya|raman|tomasz|wielgosz|oduya|U02KX81ZQ", "thumbsup"),
    ],
)
def test_a_service_would_export_the_output(tmp_path, name, gone, kept):
    path = CASES / "files" / name
    text = treated(path, tmp_path).read_text("utf-8")
    assert re.findall(gone, text) == []
    assert kept in text
    assert shape(parsed(text)) == shape(parsed(path.read_text("utf-8")))


def test_each_person_of_a_ticket_has_one_name_and_one_id(tmp_path):
    new = json.loads(treated(CASES / "files/zendesk.json", tmp_path).read_bytes())
    [ticket], [user] = new["tickets"], new["users"]
    assert ticket["subject"] == f"Refund for {user['name']}"
    assert ticket["via"]["source"]["from"] == {"address": user["email"], "name": user["name"]}
    assert ticket["requester_id"] == ticket["comments"][0]["author_id"] == user["id"]


def test_a_mention_still_points_at_its_user(tmp_path):
    first, second = json.loads(treated(CASES / "files/slack_messages.json", tmp_path).read_bytes())
    assert first["text"].startswith(f"<@{second['user']}>")
    assert second["reactions"][0]["users"] == [first["user"]]
    assert first["user_profile"]["first_name"].lower() in second["text"]


@pytest.mark.parametrize("name", ["typed.parquet", "decimal_card.parquet"])
def test_typed_identifiers_go_and_the_schema_stays(tmp_path, name):
    path = CASES / "files" / name
    old, new = pq.read_table(path), pq.read_table(treated(path, tmp_path))
    assert new.schema == old.schema
    [before], [after] = old.to_pylist(), new.to_pylist()
    assert [key for key in before if after[key] in (before[key], None)] == []


def test_the_day_and_month_of_a_birth_go(tmp_path):
    rows = [f"{day},{day % 12 + 1},1984,{day}\n" for day in range(1, 29)]
    (path := tmp_path / "a.csv").write_text("birth_day,birth_month,birth_year,n\n" + "".join(rows))
    with treated(path, tmp_path).open() as file:
        new = [list(map(int, row.values())) for row in csv.DictReader(file)]
    assert all(1 <= day <= 31 and 1 <= month <= 12 for day, month, _, _ in new)
    assert all((day, month) != (n, n % 12 + 1) for day, month, _, n in new)


def test_a_parquet_bomb_is_refused(tmp_path):
    with pytest.raises(FairveilError, match="decompresses past"):
        treated(CASES / "limits/repeated_values.parquet", tmp_path)
