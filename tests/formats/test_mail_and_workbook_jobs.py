"""The real detector on mail and workbooks, and the way back."""

import mailbox
from datetime import datetime

import openpyxl
import pytest

import fairveil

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
