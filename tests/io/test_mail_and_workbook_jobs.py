"""The real detector on mail and workbooks, and the way back."""

import mailbox
import re
import zipfile
from datetime import datetime
from email import message_from_bytes
from pathlib import Path

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName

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
    assert first["message-id"] == reply["in-reply-to"] != FIRST_ID


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
@pytest.mark.parametrize(
    "old", ["18782981.1075855378110.JavaMail.mokafor@thyme", "20240105.4f2a@mariaokafor.example"]
)
def test_a_message_id_is_replaced_and_its_thread_still_links(tmp_path, old, strategy):
    (path := tmp_path / "a.mbox").write_text(MAILBOX.replace(FIRST_ID, f"<{old}>"))
    safe, back = there_and_back(path, strategy=strategy)
    first, reply = re.findall(r"(?:Message-ID|In-Reply-To):\s+(<\S+@\S+>)", safe.read_text())
    assert first == reply
    assert [piece for piece in re.findall(r"\w{6,}", old) if piece in first] == []
    assert back.read_text().count(f"<{old}>") == 2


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
        "id,note\n1,7\n2,\n3,Ask Maria Okafor.\n",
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


def there_and_back(path, **options):
    """Return the de-identified file and the restored one."""
    key, vault = "a secret of 16 bytes", path.with_name("vault")
    safe, back = path.with_stem("safe"), path.with_stem("back")
    fairveil.Deidentifier(detector="fast", key=key, **options).file(path, safe, vault=vault)
    fairveil.restore_file(safe, back, vault=vault, key=key)
    return safe, back


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
def test_sheets_headings_and_ranges_are_renamed_and_formulas_follow(tmp_path, strategy):
    book = openpyxl.Workbook()
    book.active.title = "Maria Okafor"
    for row in [("item", "Daniel Whitlock"), ("tea", 2), ("Ask Maria Okafor", "=B2*3")]:
        book.active.append(row)
    book.active["B2"].number_format = '0" for Daniel Whitlock"'
    book.defined_names.add(DefinedName("Daniel_Whitlock", attr_text="'Maria Okafor'!$B$2"))
    book.create_sheet("Sums").append(["='Maria Okafor'!B3+Daniel_Whitlock", '="Dear Maria Okafor"'])
    book.save(tmp_path / "a.xlsx")
    safe, back = there_and_back(tmp_path / "a.xlsx", strategy=strategy)
    with zipfile.ZipFile(safe) as archive:
        assert not re.search(b"Okafor|Whitlock", b"".join(map(archive.read, archive.namelist())))
    new = openpyxl.load_workbook(safe)
    [(name, defined)] = new.defined_names.items()
    assert defined.attr_text == f"'{new.sheetnames[0]}'!$B$2"
    assert new["Sums"]["A1"].value == f"='{new.sheetnames[0]}'!B3+{name}"
    restored = openpyxl.load_workbook(back)
    assert [(s.title, [*s.values]) for s in restored] == [(s.title, [*s.values]) for s in book]


def test_no_cell_outgrows_excels_limit(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([text := "Ask Al Li. " * 2978])
    book.save(tmp_path / "a.xlsx")
    safe, back = there_and_back(tmp_path / "a.xlsx", deny=["Al Li"], strategy="token")
    new = openpyxl.load_workbook(safe).active["A1"].value
    assert len(new) <= 32_767
    assert (new.count("Ask "), new.count("Al Li")) == (2978, 0)
    assert openpyxl.load_workbook(back).active["A1"].value == text


def test_a_name_in_a_headers_name_is_replaced_and_the_usual_ones_stay(tmp_path):
    usual = """X-Mailer X-MimeOLE X-Mozilla-Status X-MS-Has-Attach X-MS-TNEF-Correlator X-BeenThere
    X-Mailman-Version X-Spam-Score X-GM-THRID X-Virus-Scanned X-Barracuda-Connect X-Priority
    X-MS-Exchange-Organization-AuthAs X-Forefront-Antispam-Report X-Jira-Fingerprint""".split()
    head = "".join(f"{name}: 1\n" for name in [*usual, "X-Maria-Okafor"])
    (path := tmp_path / "a.eml").write_text(head + "\nHello\n")
    safe, back = there_and_back(path)
    *kept, renamed = message_from_bytes(safe.read_bytes()).keys()
    assert kept == usual
    assert re.fullmatch(r"\w-(?!Maria)\w+-(?!Okafor)\w+", renamed)
    assert back.read_bytes() == path.read_bytes()
