"""The real detector on mail and workbooks, and the way back."""

import mailbox
from datetime import datetime
from email import message_from_bytes
from pathlib import Path

import openpyxl
import pytest

import fairveil

CASES = Path(__file__).parents[1] / "cases/files"
FIRST_ID = "<20240105.4f2a@mx.example>"
MAILBOX = f"""From maria.okafor@bank.fr Fri Jan  5 10:00:00 2024
From: "Okafor, Maria" <maria.okafor@bank.fr>
Message-ID: {FIRST_ID}
Subject: =?utf-8?b?TWFyaWEgT2thZm9y?=

Regards, Maria Okafor

From - Fri Jan  5 11:00:00 2024
To: Maria Okafor <maria.okafor@bank.fr>
In-Reply-To: {FIRST_ID}

Thank you.
"""


def test_an_address_follows_the_pseudonym_and_the_thread_survives(tmp_path):
    (tmp_path / "a.mbox").write_text(MAILBOX)
    deidentify = fairveil.Deidentifier(detector="fast", key="a secret of 16 bytes")
    deidentify.file(tmp_path / "a.mbox", tmp_path / "b.mbox")
    assert "okafor" not in (tmp_path / "b.mbox").read_text().lower()
    box = mailbox.mbox(tmp_path / "b.mbox")
    first, reply = box
    box.close()
    given, family = first["subject"].split()
    assert first["from"].startswith(
        f'"{family}, {given}" <{given.lower()}.{family.lower()}@example'
    )
    assert first["message-id"] == reply["in-reply-to"] == FIRST_ID


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
def test_a_workbook_is_restored_with_its_types(tmp_path, strategy):
    rows = [("full_name", "dob", "card"), ("Maria Okafor", datetime(1984, 3, 12), 378282246310005)]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["B2"].number_format = "dd/mm/yyyy"
    book.save(tmp_path / "a.xlsx")
    key, vault = "a secret of 16 bytes", tmp_path / "vault"
    deidentify = fairveil.Deidentifier(detector="fast", key=key, strategy=strategy)
    deidentify.file(tmp_path / "a.xlsx", tmp_path / "b.xlsx", vault=vault)
    fairveil.restore_file(tmp_path / "b.xlsx", tmp_path / "c.xlsx", vault=vault, key=key)
    hidden, restored = (
        list(openpyxl.load_workbook(tmp_path / f"{n}.xlsx").active.values) for n in "bc"
    )
    assert not set(hidden[1]) & set(rows[1])
    assert restored == rows


def deidentified(source, tmp_path, **options):
    output = tmp_path / f"out{source.suffix}"
    fairveil.Deidentifier(detector="fast", **options).file(source, output)
    return output


def test_a_mailbox_stays_readable_with_french_stand_ins(tmp_path):
    (path := tmp_path / "a.mbox").write_text(MAILBOX.replace("From - ", "From MAILER-DAEMON "))
    box = mailbox.mbox(deidentified(path, tmp_path, locale="fr"))
    assert [each.get_from() for each in box][1] == "MAILER-DAEMON Fri Jan  5 11:00:00 2024"
    box.close()


def test_names_in_an_attachments_file_name_go(tmp_path):
    output = deidentified(CASES / "attachment_name.eml", tmp_path)
    name = message_from_bytes(output.read_bytes()).get_payload()[1].get_filename()
    assert name.startswith("CV_")
    assert name.endswith("_2024.txt")
    assert "Daniel" not in name
    assert "Whitlock" not in name


def test_a_label_to_the_left_counts_in_a_workbook(tmp_path):
    rows = [
        ("Surname", "Okafor"),
        ("First name", "Maria"),
        ("Date of birth", datetime(1984, 3, 12)),
        ("Account number", 44712345),
        ("Order number", 55812345),
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append((None, *row))
    book.save(tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(deidentified(tmp_path / "a.xlsx", tmp_path)).active
    new = [row[-2:] for row in sheet.values]
    assert [label for label, _ in new] == [label for label, _ in rows]
    assert [row for row in new if row in rows] == [("Order number", 55812345)]


def test_a_label_to_the_left_counts_in_an_attached_table(tmp_path):
    form = (CASES / "form.csv").read_text()
    (path := tmp_path / "a.eml").write_text(f"Content-Type: text/csv\n\n{form}")
    output = deidentified(path, tmp_path)
    rows = message_from_bytes(output.read_bytes()).get_payload(decode=True).decode().splitlines()
    assert [row.split(",")[0] for row in rows] == [row.split(",")[0] for row in form.splitlines()]
    assert not set(rows) & set(form.splitlines())


def test_attached_tables_of_version_1_are_restored_whatever_now_passes_for_a_header(tmp_path):
    stored, key = Path(__file__).parent / "v1", "a secret of 16 bytes"
    fairveil.restore_file(
        stored / "tables.eml", tmp_path / "a.eml", vault=stored / "tables.vault", key=key
    )
    parts = message_from_bytes((tmp_path / "a.eml").read_bytes()).get_payload()
    assert [part.get_payload() for part in parts] == [
        "first_name;note\nMaria;called Tom Voss\n",
        "username,password,name\nmok,hunter2,Maria Okafor\n",
        "surname;note\nOkafor;a, b, Tom Voss, d\n",
    ]


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
@pytest.mark.parametrize(
    "table",
    [
        'first_name;phone\nMaria;+33 6 12 34 56 78\n\nTom;"x"\n',
        "Maria Okafor,Tom Voss\nAnn Whitlock,4\n",
        "name,note\nMaria Okafor,one,too many\n",
    ],
)
def test_an_attached_table_is_restored(tmp_path, table, strategy):
    (path := tmp_path / "a.eml").write_text(f"Content-Type: text/csv\n\n{table}")
    key, vault = "a secret of 16 bytes", tmp_path / "vault"
    deidentify = fairveil.Deidentifier(detector="fast", key=key, strategy=strategy)
    deidentify.file(path, tmp_path / "b.eml", vault=vault)
    assert "Maria" not in (tmp_path / "b.eml").read_text()
    fairveil.restore_file(tmp_path / "b.eml", tmp_path / "c.eml", vault=vault, key=key)
    assert message_from_bytes((tmp_path / "c.eml").read_bytes()).get_payload() == table
