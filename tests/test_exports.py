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


def treated_json(folder, value, name="a.json", **options):
    (path := folder / name).write_text(json.dumps(value))
    return json.loads(treated(path, folder, detector="fast", **options).read_bytes())


def test_the_ids_of_a_person_go_wherever_they_stand(tmp_path):
    own, team = "5b10ac8d82e05b22cc7d4ef5", "6c21bd9e93f16c33dd8e5fa6"
    issue = {"fields": {"updateAuthor": {"accountId": own, "team_id": team}}, "ref": own}
    lines = [issue, {"body": f"[~accountid:{own}] please look"}, {"self": "/api/users/48213.json"}]
    lines += [{"user": {"id": 48213}, "self": "/api/tickets/77104.json"}]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    issue, comment, link, user = map(json.loads, treated(path, tmp_path).read_text().splitlines())
    new = issue["ref"]
    assert new != own
    assert issue["fields"]["updateAuthor"] == {"accountId": new, "team_id": team}
    assert comment["body"] == f"[~accountid:{new}] please look"
    assert link["self"] == f"/api/users/{user['user']['id']}.json" != lines[2]["self"]
    assert user["self"] == lines[3]["self"]


@pytest.mark.parametrize(
    "holder",
    [
        {"image_24": "https://secure.gravatar.com/avatar/@.jpg?s=24"},
        {"profile": {"image_512": "https://cdn.example.com/T1-@-512"}},
        {"avatar_hash": "@"},
        {"body": 'See <img src="https://example.com/avatars/@.png"> here'},
    ],
)
def test_the_link_to_a_picture_loses_its_hash(tmp_path, holder):
    digest = "205e460b479e2e5b48aec07710c08d50"
    old = json.loads(json.dumps(holder).replace("@", digest))
    logo = f"https://cdn.example.com/{digest[::-1]}.png"
    new = treated_json(tmp_path, old | {"logo": logo})
    assert new.pop("logo") == logo
    assert digest not in json.dumps(new)
    assert re.sub("[0-9a-f]{32}", "@", json.dumps(new)) == json.dumps(holder)


def test_a_field_without_a_name_is_judged_by_its_form(tmp_path):
    values = ["1984-03-12", "94110", "2024-05-01", "premium_plan"]
    fields = [{"id": at, "value": value} for at, value in enumerate(values)]
    named = [{"name": "Released", "value": "1999-03-31"}]
    old = {"custom_fields": fields, "attributes": named, "customfield_10010": "1975-11-02"}
    new = treated_json(tmp_path, old)
    assert [field in fields for field in new["custom_fields"]] == [False, False, True, True]
    assert new["customfield_10010"] != "1975-11-02"
    assert new["attributes"] == named


@pytest.mark.parametrize("options", [{}, {"policy": "safe-harbor"}])
def test_the_id_of_a_patient_resource_goes_with_its_references(tmp_path, options):
    uuid = "6d92078a-8246-4ba4-ae5b-76104861e7dc"
    entries = [{"resourceType": "Patient", "id": each} for each in ("4821", uuid)]
    for link in ("Patient/4821", f"urn:uuid:{uuid}"):
        entries.append({"resourceType": "Encounter", "id": "e17", "subject": {"reference": link}})
    one, other, *visits = treated_json(tmp_path, entries, **options)
    assert {one["id"], other["id"]}.isdisjoint(["4821", uuid])
    links = [f"Patient/{one['id']}", f"urn:uuid:{other['id']}"]
    assert [(each["id"], each["subject"]["reference"]) for each in visits] == [
        ("e17", link) for link in links
    ]
