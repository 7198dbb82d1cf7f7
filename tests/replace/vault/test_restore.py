import io
import json
import mailbox
import stat
from contextlib import closing
from email.header import decode_header, make_header

import openpyxl
import pytest

from fairveil import Deidentifier, FairveilError
from fairveil.run.restore import restore_file

KEY = "a key for the restore tests"
BODY = "Dear Maria Okafor,\nwrite to maria.okafor=40example=2Enet or call +33 6 12 34 56 78."
FILES = {
    "a.csv": f'id,full_name,body\n1,Maria Okafor,"{BODY}"\n2,,Nothing here\n',
    "a.jsonl": json.dumps({"full_name": "Maria Okafor", "turns": [BODY, ""], "n": 1.0}) + "\n",
    "a.txt": f"Maria Okafor\n\n{BODY}\n\nRegards,\nMaria Okafor\nSales\n",
}


def deidentified(folder, name, content, **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    safe, vault = folder / f"safe-{name}", folder / "vault"
    Deidentifier(detector="fast", key=KEY, **options).file(folder / name, safe, vault=vault)
    assert b"Okafor" not in safe.read_bytes() + vault.read_bytes()
    return safe, vault


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "strategy", ["token", "numbered", "linked", "remove", "random", "pseudonym"]
)
def test_every_strategy_is_undone(tmp_path, name, strategy):
    safe, vault = deidentified(tmp_path, name, FILES[name], strategy=strategy)
    restore_file(safe, tmp_path / name, vault=vault, key=KEY)
    assert (tmp_path / name).read_bytes().decode() == FILES[name]
    assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "entities", [[[4, 16, "PER"], [20, 25, "LOC"]], [{"start": 20, "end": 25, "text": "Paris"}]]
)
def test_moved_annotations_move_back(tmp_path, entities):
    record = {"text": "Ask Maria Okafor in Paris.", "entities": entities}
    options = {"strategy": "token", "span_columns": "entities"}
    safe, vault = deidentified(tmp_path, "a.jsonl", json.dumps(record), **options)
    moved = json.loads(safe.read_text())
    assert moved["entities"] != entities
    safe.write_text(json.dumps(moved, sort_keys=True, separators=(",", ":")))
    restore_file(safe, tmp_path / "back.jsonl", vault=vault, key=KEY)
    assert json.loads((tmp_path / "back.jsonl").read_text()) == record


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_the_output_never_replaces_the_input_the_vault_or_the_key(tmp_path, name):
    safe, vault = deidentified(tmp_path, name, FILES[name])
    (key_file := tmp_path / "key").write_text(KEY)
    (other_vault := tmp_path / "other").write_bytes(vault.read_bytes())
    for precious in (safe, vault, key_file, other_vault):
        before = precious.read_bytes()
        with pytest.raises(FairveilError, match="another path"):
            restore_file(safe, precious, vault=vault, key_file=key_file)
        assert precious.read_bytes() == before


def test_the_command_restores_a_pipe_and_refuses_a_wrong_key(tmp_path, fairveil_command):
    safe, vault = deidentified(tmp_path, "a.csv", FILES["a.csv"])
    piped = safe.read_text("utf-8")
    done = fairveil_command("restore", "-", "--vault", vault, stdin=piped, FAIRVEIL_KEY=KEY)
    assert (done.stdout, done.stderr) == (FILES["a.csv"], "Rows checked: 2. Rows restored: 1.\n")
    refused = fairveil_command(
        "restore", safe, "-o", "x.csv", "--vault", vault, FAIRVEIL_KEY=KEY * 2
    )
    assert refused.returncode == 2
    assert "key does not open" in refused.stderr
    assert not (tmp_path / "x.csv").exists()


@pytest.mark.parametrize("strategy", ["remove", "pseudonym"])
def test_a_mailbox_gets_its_headers_and_bodies_back(tmp_path, strategy):
    content = "".join(
        f"From maria@bank.fr Mon Jan  1 10:00:00 2024\nFrom: Maria Okafor <maria@bank.fr>\n"
        f"Subject: Maria Okafor\nDate: {date}\n\n{BODY}\nMaria Okafor\n\n"
        for date in ("Mon, 01 Jan 2024 10:00:00 +0000", "some time last week")
    )
    safe, vault = deidentified(tmp_path, "a.mbox", content, strategy=strategy)
    restore_file(safe, tmp_path / "back.mbox", vault=vault, key=KEY)

    def read(name):
        with closing(mailbox.mbox(tmp_path / name)) as box:
            return [
                [
                    str(make_header(decode_header(message[key])))
                    for key in ("from", "subject", "date")
                ]
                + [message.get_from(), message.get_payload(decode=True)]
                for message in box
            ]

    assert read("back.mbox") == read("a.mbox") != read(safe.name)


@pytest.mark.parametrize("strategy", ["remove", "pseudonym"])
def test_a_workbook_gets_its_cells_back_though_it_was_saved_again(tmp_path, strategy):
    rows = [("id", "full_name", "body"), (1, "Maria Okafor", BODY), (2, None, "+33 6 12 34 56 78")]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    safe, vault = deidentified(tmp_path, "a.xlsx", content.getvalue(), strategy=strategy)
    assert list(openpyxl.load_workbook(safe).active.values) != rows
    openpyxl.load_workbook(safe).save(safe)
    restore_file(safe, tmp_path / "back.xlsx", vault=vault, key=KEY)
    assert list(openpyxl.load_workbook(tmp_path / "back.xlsx").active.values) == rows


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_vault_of_other_data_is_replaced_only_on_request(tmp_path, is_piped):
    job, safe, vault = Deidentifier(detector="fast", key=KEY), tmp_path / "safe.txt", tmp_path / "v"

    def run(text, **options):
        (source := tmp_path / "in.txt").write_text(text)
        job.file(io.BytesIO(text.encode()) if is_piped else source, safe, vault=vault, **options)

    run("Ask Maria Okafor.")
    run("Ask Maria Okafor.")
    before = safe.read_bytes(), vault.read_bytes()
    with pytest.raises(FairveilError, match="--overwrite-vault"):
        run("Ask Tom Lindgren.")
    assert (safe.read_bytes(), vault.read_bytes()) == before
    run("Ask Tom Lindgren.", overwrite_vault=True)
    restore_file(safe, tmp_path / "back.txt", vault=vault, key=KEY)
    assert (tmp_path / "back.txt").read_text() == "Ask Tom Lindgren."


def test_a_folder_of_vaults_is_replaced_on_request_unless_it_holds_anything_else(tmp_path):
    job, vaults = Deidentifier(detector="fast", key=KEY), tmp_path / "vaults"
    for name in ("a", "b"):
        (tmp_path / name / "sub").mkdir(parents=True)
        (tmp_path / name / "sub" / f"{name}.txt").write_text("Ask Maria Okafor.")
    job.file(tmp_path / "a", tmp_path / "safe-a", vault=vaults)
    with pytest.raises(FairveilError, match="already holds"):
        job.file(tmp_path / "b", tmp_path / "safe-b", vault=vaults)
    job.file(tmp_path / "b", tmp_path / "safe-b", vault=vaults, overwrite_vault=True)
    assert [path.name for path in vaults.rglob("*.vault")] == ["b.txt.vault"]
    (vaults / "sub" / "notes.txt").write_text("mine")
    with pytest.raises(FairveilError, match="already holds"):
        job.file(tmp_path / "a", tmp_path / "safe-c", vault=vaults, overwrite_vault=True)
