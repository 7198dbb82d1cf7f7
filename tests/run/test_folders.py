import gzip
import json
from email.message import EmailMessage

import pytest

from fairveil import Deidentifier, FairveilError, detect_file, restore_file

KEY = "sixteen bytes or more"
FILES = {
    "a.csv": "id,note\n1,Ask Maria Okafor.\n",
    "2024/b.jsonl": '{"note": "Tom Lindgren rang."}\n',
    "2024/inbox/17": "From: tom.lindgren@okafor.net\nTo: desk@okafor.net\nSubject: Hi\n\nHello.\n",
    "Priya Raman/maria_okafor.txt": "Nothing to report.\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    return tmp_path / "in"


@pytest.fixture
def job():
    return Deidentifier(detector="fast", key=KEY)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_folder_keeps_its_shape_and_loses_its_names(tmp_path, folder, job):
    (folder / "Okafor.gif").write_bytes(b"GIF89a Maria Okafor")
    (folder / "blob").write_bytes(b"\0\1 Maria Okafor")
    (folder / "old.tar.gz").write_bytes(gzip.compress(b"a.txt\0\0 Maria Okafor"))
    (folder / "letter.rtf").write_text(r"{\rtf1 Ren\'e9e Okafor}")
    (folder / "~$book.xlsx").write_text("Maria Okafor")
    (folder / ".notes").write_text("Maria Okafor")
    summary = job.file("in", "out")
    written = contents(tmp_path / "out")
    assert {"a.csv", "2024/b.jsonl", "2024/inbox/17"} < set(written)
    assert [name[-4:] for name in set(written) - set(FILES)] == [".txt"]
    for name in ("okafor", "lindgren", "raman"):
        assert name not in f"{written}{summary}".lower()
    assert (summary.files, summary.rows) == (4, 4)
    assert {
        "Files renamed, because their paths held an identifier: 1.",
        "Files left out, as hidden: 2.",
        "Files left out, as not text or a known format: 4.",
    } <= set(summary.notices)


def test_a_folder_comes_back_with_its_own_names(tmp_path, folder, job):
    job.file("in", "out", vault="vaults")
    assert restore_file("out", "back", vault="vaults", key=KEY).rows == 4
    assert contents(tmp_path / "back") == FILES
    assert (tmp_path / "back").stat().st_mode & 0o077 == 0
    (tmp_path / "out/a.csv").unlink()
    with pytest.raises(FairveilError, match=r"a\.csv"):
        restore_file("out", "again", vault="vaults", key=KEY)
    assert not (tmp_path / "again").exists()


@pytest.mark.parametrize(
    ("source", "output", "names"),
    [
        ("in/**/*.jsonl", "out", ["b.jsonl"]),
        (["in/a.csv", "in/2024/b.jsonl"], "out", ["2024/b.jsonl", "a.csv"]),
        ("in/a.csv", "out/", ["a.csv"]),
    ],
)
def test_globs_and_lists_give_a_folder(tmp_path, job, source, output, names):
    job.file(source, output)
    assert sorted(contents(tmp_path / "out")) == names


def test_detect_names_each_rows_file(tmp_path):
    detect_file(["in/a.csv", "in/2024/b.jsonl"], "spans.jsonl", detector="fast")
    lines = map(json.loads, (tmp_path / "spans.jsonl").read_text().splitlines())
    found = [(line["file"], line["row"], len(line["spans"])) for line in lines]
    assert found == [("2024/b.jsonl", 0, 1), ("a.csv", 0, 1)]


@pytest.mark.parametrize(
    ("source", "output", "options", "cure"),
    [
        ("in", "-", {}, "need a folder"),
        ("in", "in", {}, "already holds"),
        ("in/*.tsv", "out", {}, "No file matches"),
        ("in", "out", {"vault": "out/vaults"}, "outside the output"),
        ("in", "out", {"review": "out/review.html"}, "outside the output"),
        ("in", "out", {"manifest": "in/a.csv"}, "same file as the input"),
        ("in/a.csv", "out.csv", {"vault": "out.csv"}, "same file as the output"),
        ("in/a.csv", "out.csv", {"review": "absent/review.html"}, "Cannot write the review"),
        ("in/a.csv", "out.csv", {"vault": "in/2024/b.jsonl"}, "only way back"),
        ("in/a.csv", "in/2024/b.jsonl", {"vault": "in/2024/inbox/17"}, "only way back"),
        ("in", "out.csv", {}, "need a folder"),
        ("in", "out", {"manifest": "out/a.csv"}, "name of one of the files"),
        ("in/a.csv", "x" * 300, {}, "too long"),
    ],
)
def test_what_would_fail_or_destroy_is_refused_first(
    tmp_path, folder, job, source, output, options, cure
):
    with pytest.raises(FairveilError, match=cure):
        job.file(source, output, **options)
    assert (list(tmp_path.iterdir()), contents(folder)) == ([folder], FILES)


def test_a_file_that_cannot_be_treated_is_named_and_the_others_are_done(tmp_path, folder, job):
    (folder / "x.docx").write_bytes(b"\xd0\xcf\x11\xe0")
    (folder / "y.jsonl").write_text('{"note": "Maria Okafor"}\n{"note": "cut')
    (folder / "z.exe").write_bytes(b"MZ\0")
    summary = job.file("in", "out", vault="vaults", manifest="manifest.json")
    assert summary.files == len(contents(tmp_path / "out")) == len(FILES)
    unknown, encrypted, broken = summary.left_out
    assert unknown == "z.exe: It is not text or a known format."
    assert encrypted.startswith("x.docx: ")
    assert "encrypted" in encrypted
    assert broken.startswith("y.jsonl: ")
    assert "Files left out, as they cannot be read: 2." in summary.notices
    assert "x.docx" not in (tmp_path / "manifest.json").read_text()
    assert not restore_file("out", "back", vault="vaults", key=KEY).notices
    assert detect_file("in", "found.jsonl", detector="fast").left_out == summary.left_out


def test_a_folder_of_only_broken_files_is_refused(tmp_path, job):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/a.jsonl").write_text('{"note": "cut')
    with pytest.raises(FairveilError, match=r"No file can be read.*a\.jsonl"):
        job.file("broken", "out")


def test_the_key_never_goes_into_the_output(folder):
    (folder / "key").write_text(KEY)
    with pytest.raises(FairveilError, match="key file is the same file as the input"):
        Deidentifier(detector="fast", key_file="in/key").file("in", "out")


def test_a_short_surname_is_no_extension(tmp_path, folder, job):
    (folder / "Ann.Lee").write_text("Nothing to report.\n")
    job.file("in", "out")
    assert not list(tmp_path.glob("out/*Lee*"))


def test_a_skipped_column_must_be_in_some_file(tmp_path):
    Deidentifier(detector="fast", key=KEY, skip_columns="note").file("in", "out", vault="vaults")
    assert contents(tmp_path / "out")["a.csv"] == FILES["a.csv"]
    assert restore_file("out", "back", vault="vaults", key=KEY).rows == 4
    with pytest.raises(FairveilError, match="No file has the column 'notes'"):
        Deidentifier(detector="fast", skip_columns="notes").file("in", "typo")


def test_a_vault_is_replaced_only_with_its_own_output(job):
    job.file("in/2024/b.jsonl", "b.jsonl")
    for _ in range(2):
        job.file("in/a.csv", "a.csv", vault="v")
    for option, cure in (("vault", "only way back"), ("manifest", "replace a vault")):
        with pytest.raises(FairveilError, match=cure):
            job.file("in/2024/b.jsonl", "b.jsonl", **{option: "v"})
    assert restore_file("a.csv", "back.csv", vault="v", key=KEY).rows == 1


def test_a_failed_manifest_costs_no_work_and_a_folder_keeps_its_mode(tmp_path, job):
    (tmp_path / "out").mkdir(0o700)
    with pytest.raises(FairveilError, match="no space"):
        job.file("in", "out", manifest="/dev/full")
    assert not list(tmp_path.glob("out/[!.]*"))
    summary = job.file("in", "out", manifest="out/manifest.json")
    assert "Resumed an unfinished run." in summary.notices
    assert len(contents(tmp_path / "out")) == len(FILES) + 1
    assert (tmp_path / "out").stat().st_mode & 0o077 == 0


def test_a_folder_that_was_half_filled_says_so_and_is_finished(tmp_path, job):
    (tmp_path / "out").mkdir()

    def block_the_output(progress):
        (tmp_path / "out/UNFINISHED").mkdir(exist_ok=True)

    with pytest.raises(FairveilError, match="Cannot write"):
        job.file("in", "out", vault="vaults", on_progress=block_the_output)
    assert (tmp_path / "vaults/UNFINISHED").exists()
    (tmp_path / "out/UNFINISHED").rmdir()
    assert "Resumed an unfinished run." in job.file("in", "out", vault="vaults").notices
    assert not list(tmp_path.rglob("UNFINISHED"))
    restore_file("out", "back", vault="vaults", key=KEY)
    assert contents(tmp_path / "back") == FILES


def test_what_many_files_lost_is_summed(tmp_path, job):
    (tmp_path / "mail").mkdir()
    for count in (1, 2):
        message = EmailMessage()
        message["From"] = "desk@okafor.net"
        for _ in range(count):
            message.add_attachment(b"%PDF-1.4", "application", "pdf")
        (tmp_path / f"mail/{count}.eml").write_bytes(bytes(message))
    dropped = "Attachments that cannot be scanned were dropped (PDF): 3."
    assert job.file("mail", "out", vault="vaults").notices == (dropped,)
    for path in ("out/1.eml", "vaults/1.eml.vault"):
        (tmp_path / path).unlink()
    [notice] = restore_file("out", "back", vault="vaults", key=KEY).notices
    assert "wrote 2 files" in notice


def test_a_document_and_its_name_have_one_stand_in(tmp_path):
    (people := tmp_path / "people").mkdir()
    (people / "Maria Okafor.txt").write_text("Dear Maria Okafor,\n\nthank you.")
    (people / "Maria Okafor.html").write_text("<html><body><p>Dear Maria Okafor,</p></body></html>")
    (people / "letter.txt").write_text("Dear Maria Okafor,\n\nwelcome.")
    Deidentifier(key=KEY, detector="fast").file(people, tmp_path / "out")
    agree = {path.name: f"Dear {path.stem}," in path.read_text() for path in tmp_path.glob("out/*")}
    other = (tmp_path / "out/letter.txt").read_text()
    assert [name for name, does in agree.items() if not does] == ["letter.txt"]
    assert len(agree) == 3
    assert not any(name.partition(".")[0] in other for name in [*agree, "Maria"])
