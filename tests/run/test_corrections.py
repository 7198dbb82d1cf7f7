import json

import pytest

import fairveil
from fairveil import FairveilError

MARKS = {"format_version": 1, "misses": {"blue chair": "secret"}, "false_alarms": ["Peter Lamp"]}


@pytest.fixture
def corrections(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(MARKS, indent=1), "utf-8-sig", newline="\r\n")
    return tmp_path / "c.json"


def test_a_miss_is_found_as_its_kind_even_if_that_is_not_sought(corrections):
    text = "Peter Lamp told Maria Okafor: Blue  Chair."
    found = fairveil.detect_text(text, detector="fast", kinds="person", corrections=corrections)
    assert [(text[s.start : s.end], s.kind) for s in found] == [
        ("Maria Okafor", "person"),
        ("Blue  Chair", "secret"),
    ]


def test_a_flag_outranks_a_corrected_column_and_the_manifest_only_counts(
    fairveil_command, tmp_path, corrections
):
    corrections.write_text(json.dumps(MARKS | {"columns": {"a": "drop", "b": "drop"}}))
    (tmp_path / "in.csv").write_text("a,b,c\nleft alone,taken out,say blue chair\n")
    flags = ("--detector", "fast", "--strategy", "token", "--corrections", "c.json")
    done = fairveil_command(
        "deidentify", "in.csv", *flags, "--column-kind", "a=keep", "--manifest", "m"
    )
    assert done.stdout == "a,b,c\nleft alone,,say ENTSECRET\n"
    manifest = (tmp_path / "m").read_text()
    assert json.loads(manifest)["settings"]["corrections"]["misses"] == 1
    assert not any(text in manifest for text in ("chair", "Lamp", "c.json"))
    done = fairveil_command("deidentify", "in.csv", *flags, "-o", "c.json")
    assert (done.returncode, "same file" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("Okafor\n", "not a file of corrections"),
        ('{"format_version": 1, "Okafor": []}', "not a file of corrections"),
        ('{"format_version": 1, "misses": ["Okafor"]}', "not a file of corrections"),
        ('{"format_version": 1, "misses": {"x": "Okafor!"}}', "not a file of corrections"),
        ('{"format_version": 2, "Okafor": []}', "upgrade"),
    ],
)
def test_a_faulty_file_is_explained_and_not_quoted(corrections, text, cure):
    corrections.write_text(text)
    with pytest.raises(FairveilError, match=cure) as raised:
        fairveil.Deidentifier(corrections=corrections)
    assert "Okafor" not in str(raised.value)
