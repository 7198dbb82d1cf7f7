"""Files inside files: ZIP members, attachments, and Outlook's messages."""

import email
import email.policy
import gzip
import io
import zipfile
from email.message import EmailMessage

import docx
import pytest

from fairveil.errors import FairveilError

TABLE = "id,surname,note\n1,Stone,7\n2,Brook,Ask Maria Okafor.\n"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parsed(path):
    return email.message_from_bytes(path.read_bytes(), policy=email.policy.default)


def first_paragraph(data):
    return docx.Document(io.BytesIO(data)).paragraphs[0].text


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
def test_each_member_is_treated_in_its_own_format_and_restored(treat, zipped, letter, strategy):
    texts = {
        "Maria Okafor/notes.txt": b"Maria Okafor\n\nCall Maria Okafor.\n",
        "Maria Okafor/people.csv": TABLE.encode(),
        "empty.csv": b"id,text\n",
        "a.json": b'{"surname": "Stone"}',
    }
    others = {
        "letter.docx": letter,
        "inner.zip": zipped(texts),
        "b.csv.gz": gzip.compress(TABLE.encode()),
    }
    result = treat("a.zip", zipped(texts | others), strategy=strategy)
    new = members(result.path)
    assert b"Okafor" not in result.everything()
    assert b"Stone" not in result.everything() + gzip.decompress(new["b.csv.gz"])
    notes, people, *rest = new
    assert notes.removesuffix("notes.txt") == people.removesuffix("people.csv")
    assert rest == [*texts, *others][2:]
    back = members(result.restored())
    assert texts.items() <= back.items()
    assert members(io.BytesIO(back["inner.zip"])) == texts
    assert first_paragraph(back["letter.docx"]) == first_paragraph(letter)


def test_a_text_in_an_archive_has_one_stand_in_for_each_person(treat, zipped):
    result = treat("a.zip", zipped({"a.md": "Maria Okafor\n\nMaria Okafor"}))
    first, second = members(result.path)["a.md"].split(b"\n\n")
    assert first == second != b"Maria Okafor"


def test_a_member_that_cannot_be_treated_is_named_and_left_out(treat, zipped, letter):
    faulty = {"a.docx": letter[:-99], "b.bin": b"\0Maria Okafor", "c.json": '[{"a": "Maria Okafor"'}
    result = treat("a.zip", zipped(faulty | {"d.txt": "Hello"}))
    assert members(result.path) == {"d.txt": b"Hello"}
    assert [line.split()[0] for line in result.summary.left_out] == list(faulty)
    assert "damaged" in result.summary.left_out[0]
    assert "Members of archives that were left out: 3." in result.summary.notices
    assert members(result.restored()) == {"d.txt": b"Hello"}


def test_no_path_leaves_the_archive(treat, zipped):
    paths = ["../../a.txt", "/a.txt", "..\\b.txt", "C:/c.txt"]
    result = treat("a.zip", zipped(dict.fromkeys(paths, "Hello")))
    assert list(members(result.path)) == ["a.txt", "a_.txt", "b.txt", "C_/c.txt"]


def test_archives_inside_archives_are_refused_past_the_limits(treat, zipped):
    data = zipped({"a.txt": "Maria Okafor"})
    for _ in range(4):
        data = zipped({"a.zip": data})
    assert b"Okafor" not in treat("a.zip", data).everything()
    with pytest.raises(FairveilError, match="limit of 5 other files"):
        treat("a.zip", zipped({"a.zip": data}))
    wide = zipped({f"{number}.png": "" for number in range(2000)})
    with pytest.raises(FairveilError, match="decompress past the limit"):
        treat("a.zip", zipped({f"{number}.zip": wide for number in range(20)}))


@pytest.mark.parametrize("strategy", ["pseudonym", "token"])
def test_attachments_are_treated_put_back_and_restored(treat, zipped, letter, strategy):
    message = EmailMessage()
    message["Subject"] = "Maria Okafor"
    message.set_content("Hello")
    files = {
        "a.docx": letter,
        "b.zip": zipped({"b.csv": TABLE}),
        "c.json": b'{"surname": "St\\u006fne"}',
        "d.html": b'<meta name="author" content="Hope Stone">',
        "e.docx": letter[:-99],
    }
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    result = treat("a.eml", message.as_bytes(), strategy=strategy)
    new, back = (
        {
            part.get_filename(): part.get_payload(decode=True)
            for part in parsed(path).iter_attachments()
        }
        for path in (result.path, result.restored())
    )
    name = parsed(result.path)["Subject"]
    assert list(new) == list(files)[:4]
    assert first_paragraph(new["a.docx"]) == f"Ask {name} about the invoice."
    table = members(io.BytesIO(new["b.zip"]))["b.csv"]
    assert f"Ask {name}." in table.decode()
    assert b"ne" not in new["c.json"][-5:]
    assert b"Stone" not in table + new["d.html"]
    assert "(Office document): 1." in str(result.summary.notices)
    assert members(io.BytesIO(back["b.zip"])) == {"b.csv": TABLE.encode()}
    assert back["d.html"] == files["d.html"]


def test_an_outlook_message_becomes_mail_with_the_message_inside_it(treat, data):
    path = data / "documents/msg/outlook-parser--nested-simple-mail.msg"
    result = treat("a.msg", path.read_bytes())
    message = parsed(result.path)
    assert not any(part.defects for part in message.walk())
    assert [part.get_content_type() for part in message.walk()] == [
        *("multipart/mixed", "text/plain", "message/rfc822", "text/plain")
    ]
    assert message["Date"].datetime.year == 2016
    assert "@" in message["From"].addresses[0].addr_spec
    assert b"reisinger" not in result.everything().lower()
    assert "REISINGER Emanuel" in parsed(result.restored())["To"]


def test_an_outlook_message_in_an_archive_or_a_mail_is_renamed(treat, zipped, data):
    stored = (data / "documents/msg/unstructured--fake-email-with-cc-and-bcc.msg").read_bytes()
    assert list(members(treat("a.zip", zipped({"a.msg": stored})).path)) == ["a.eml"]
    message = EmailMessage()
    message.add_attachment(stored, "application", "vnd.ms-outlook", filename="a.msg")
    result = treat("a.eml", message.as_bytes())
    [part] = parsed(result.path).iter_attachments()
    assert part.get_filename() == "a.eml"
    assert part.get_content()["Subject"].startswith("Fake email")
    assert b"johnjennings" not in result.everything()
    assert b"johnjennings" in result.restored().read_bytes()


def test_what_is_no_outlook_message_is_refused(treat):
    with pytest.raises(FairveilError, match="damaged or no Outlook message"):
        treat("a.msg", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(2000))


def test_an_attachment_keeps_its_extension(treat):
    message = EmailMessage()
    message["From"], message["Subject"] = "Hope Walker <hw@acme.com>", "list"
    message.set_content("see attached")
    message.add_attachment(TABLE, subtype="csv", filename="Derek_Olsen.csv")
    treated = treat("in.eml", bytes(message), detector="balanced", threshold=None)
    [written] = parsed(treated.path).iter_attachments()
    assert written.get_filename().endswith(".csv")
    assert "Olsen" not in written.get_filename()
    [restored] = parsed(treated.restored()).iter_attachments()
    assert restored.get_filename() == "Derek_Olsen.csv"
