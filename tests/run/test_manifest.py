import json
import re
from hashlib import sha256
from itertools import compress
from pathlib import Path

import fairveil
from fairveil.run.renaming import are_suspect
from fairveil.run.scanner import Scanner

KEY = "sixteen bytes or more"
CSV = "id,note,agent\n1,Maria Okafor wrote from maria@okafor.net.,Zed\n2,No news.,Zed\n"


def test_a_manifest_has_hashes_settings_and_counts_but_no_text(tmp_path):
    (tmp_path / "Okafor.csv").write_text(CSV)
    job = fairveil.Deidentifier(
        detector="fast",
        strategy="as1",
        key=KEY,
        skip_columns="agent",
        deny=["Lindgren"],
        patterns={"nickname": "Lindy"},
    )
    job.file(tmp_path / "Okafor.csv", tmp_path / "out.csv.gz", manifest=tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text()
    assert not [word for word in ("okafor", "maria", "lind", "sixteen") if word in text.lower()]
    manifest = json.loads(text)
    assert manifest["input"]["sha256"] == sha256(CSV.encode()).hexdigest()
    written = (tmp_path / "out.csv.gz").read_bytes()
    assert manifest["output"]["sha256"] == sha256(written).hexdigest()
    assert manifest["counts"]["kinds"] == {"email": 1, "person": 1}
    assert (manifest["counts"]["rows"], manifest["counts"]["rows_changed"]) == (2, 1)
    assert manifest["skipped"]["columns"] == ["agent"]
    assert {"strategy": "token", "deny": 1, "key": "given"}.items() <= manifest["settings"].items()


def test_pipes_are_hashed_too(fairveil_command, tmp_path):
    done = fairveil_command("deidentify", "-", "--detector", "fast", "--manifest", "m", stdin=CSV)
    manifest = json.loads((tmp_path / "m").read_text())
    assert manifest["input"]["sha256"] == sha256(CSV.encode()).hexdigest()
    assert manifest["output"]["sha256"] == sha256(done.stdout.encode()).hexdigest()


def test_identifiers_in_keys_are_replaced_and_counted_without_being_quoted(tmp_path):
    row = {"votes": {"Maria Okafor": 3, "tom.lindgren@okafor.net": 1, "total": 4}, "note": "None"}
    (tmp_path / "in.jsonl").write_text(json.dumps(row))
    job = fairveil.Deidentifier(detector="fast", key=KEY)
    summary = job.file(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert summary.notices == ("Headings and keys replaced: 2.",)
    assert "okafor" not in f"{summary}{(tmp_path / 'out.jsonl').read_text()}".lower()


def test_labels_are_told_from_abbreviations():
    usual = (
        "URL ts lang utt annot_utt sku siret meta dev shard_12 card dob A-coref part-00000".split()
    )
    personal = "Maria_Okafor okafor-m jsmith CV_Jean_Dupont tom nguyen a.b@okafor.net".split()
    verdicts = are_suspect(usual + personal, Scanner.of(detector="fast").finder)
    assert list(compress(usual + personal, verdicts)) == personal


def test_a_users_pattern_keeps_its_fixed_part():
    patterns = {"client": "CUST-[0-9]{6}"}
    result = fairveil.deidentify("See CUST-123456.", detector="fast", patterns=patterns)
    assert re.fullmatch(r"See CUST-(?!123456)\d{6}\.", result)


def test_usual_headings_raise_no_alarm(tmp_path):
    headings = "id,ticket_id,created_at,Subject,body,label,sentence1,idx,customer_name,Status,city"
    (tmp_path / "in.csv").write_text(f"{headings}\n1,2,2024-01-01,Hi,Hello,1,Yes.,0,,open,Leeds\n")
    job = fairveil.Deidentifier(detector="fast", key=KEY)
    assert job.file(tmp_path / "in.csv", tmp_path / "out.csv").notices == ()


def test_a_manifest_keeps_every_key_of_version_1_and_adds_kinds_and_languages(tmp_path):
    def keys(manifest):
        parts = ((name, part) for name, part in manifest.items() if isinstance(part, dict))
        return {*manifest, *((name, key) for name, part in parts for key in part)}

    (tmp_path / "in.csv").write_text(CSV)
    job = fairveil.Deidentifier(detector="fast", kinds="person,ip")
    job.file(tmp_path / "in.csv", tmp_path / "out.csv", manifest=tmp_path / "m.json")
    manifest = json.loads((tmp_path / "m.json").read_text())
    assert keys(json.loads((Path(__file__).parent / "v1/manifest.json").read_text())) < keys(
        manifest
    )
    assert (manifest["format_version"], manifest["languages"]) == (3, {"en": 1.0})
    assert {"email", "url"} <= set(manifest["skipped"]["kinds"])
    assert not {"person", "ip"} & set(manifest["skipped"]["kinds"])
