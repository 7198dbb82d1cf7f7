"""Seeded messages, whole and damaged, rewritten with text that is meant to break them."""

import email
import email.policy
import mailbox
import random
import re
from contextlib import closing
from email.headerregistry import Address
from email.message import EmailMessage

import pytest

from fairveil.errors import FairveilError

PIECES = [
    *" \t\n\r\"'\\()<>@,;:.=?%_-+é李😀\u2028\x85\x0c\x1b\ufeff",
    *["", "  ", "\r\n", "\n\n", "Zoë", "Ann Lee", "ann@example.org", "<1@example.org>", " via "],
    *["\nBcc: x@example.org", "\nFrom x@example.org Fri Jan  5 10:00:00 2024\n", "\n>From "],
    *[
        "=?utf-8?q?a?=",
        "\n--b\n",
        "=\n",
        "; Fri, 5 Jan 2024 10:00:00 +0100",
        "\\n",
        "\\,",
        "sep=;",
        "name",
    ],
    *["x" * 1000, "word " * 30, "@fairveil.invalid", "12345", "data:;base64", " (", "a at b.org"],
]
HEADERS = [
    "Received: from Maria by mx; Fri, 5 Jan 2024 10:00:00 +0100",
    "Message-ID: <2024.4f2a@Maria.example>",
    "References: <Maria@example.org> <1@example.org>",
    "In-Reply-To: Maria's message",
    "Cc: Okafor, Maria <m@example.org> (Maria), Maria; Maria: Maria@example.org;",
    "Bcc: <Maria>, m at example.org (Maria)",
    "Return-Path: <>",
    "X-Note:",
]
# These have readers of their own, and read back only with the layout in their vault.
FILES = {
    "html": "<p>Maria</p>",
    "csv": "first_name;note\nMaria;+33 Maria\n\nMaria\n",
    "tab-separated-values": "Maria\nMaria\n",
}
ATTACHMENTS = {
    "vcard": 'BEGIN:VCARD\nFN;X-BY="Maria":Maria\nNOTE:Maria\\nMaria\nMaria\nEND:VCARD\n',
    "markdown": "# Maria",
    "plain": "Maria",
}


def hostile(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(5)))


def message(rng, depth=0, attachments=ATTACHMENTS):
    built = EmailMessage()
    built["From"] = Address(rng.choice(["Maria Okafor", "Okafor, Maria é", ""]), "Maria", "x.org")
    built["Subject"] = rng.choice(["Maria", "é Maria " * 12])
    text = rng.choice(["Maria\nFrom Maria é\n", "Maria " * 40])
    charset = rng.choice(["utf-8", "iso-8859-1"])
    built.set_content(text, charset=charset, cte=rng.choice(["8bit", "base64", "quoted-printable"]))
    for _ in range(rng.randrange(4 - depth)):
        kind, name = rng.choice([*attachments, "pdf", "message"]), rng.choice(["Maria", "Maria é"])
        if kind == "message":
            built.add_attachment(message(rng, depth + 1, attachments))
        elif kind == "pdf":
            built.add_attachment(b"%PDF-1 Maria", "application", "pdf", filename=name)
        else:
            built.add_attachment(attachments[kind], kind, filename=name)
        built.preamble, built.epilogue = rng.choices(["Maria", None], k=2)
        built.set_boundary(f"Maria{depth}")
    return built


def mail(rng):
    """Return the name and the bytes of a message or a mailbox."""

    def one():
        headers = "".join(f"{line}\n" for line in rng.sample(HEADERS, 3))
        return headers.encode() + message(rng).as_bytes()

    envelope = b"From Maria@example.org Fri Jan  5 10:00:00 2024\n"
    name, data = "a.eml", one()
    if rng.random() < 0.5:
        name, data = "a.mbox", envelope + data + b"\n" + envelope + one()
    return name, data.replace(b"\n", rng.choice([b"\n", b"\r\n"]))


def damaged(rng, data):
    for _ in range(rng.randrange(1, 12)):
        at = rng.randrange(1, len(data))
        piece = rng.choice([hostile(rng).encode(), rng.randbytes(2), b""])
        data = data[:at] + piece + data[at + rng.choice([0, 1, 30]) :]
    return data


def parts(data):
    return list(email.message_from_bytes(data).walk())


def check_round_trip(rewrite, rng, name, data):
    written = []

    def change(text):
        written.append(rng.choice([text, hostile(rng), hostile(rng)]))
        return written[-1]

    first = rewrite(name, data, change, every_value=True)
    again = rewrite(name, first.data, every_value=True)
    assert [list(cells) for cells in again.cells] == [list(cells) for cells in first.cells]
    assert [field.text for row in again.rows for field in row] == written
    assert again.notices == []
    return first


@pytest.mark.parametrize("seed", range(60))
def test_the_output_reads_back_as_it_was_written(rewrite, seed):
    rng = random.Random(seed)
    name, data = mail(rng)
    result = check_round_trip(rewrite, rng, name, data)
    if name == "a.mbox":
        with closing(mailbox.mbox(result.path)) as box:
            assert len(list(box)) == 2
    else:
        plain = parts(rewrite(name, data).data)
        for old, new in zip(plain, parts(result.data), strict=True):
            assert not new.defects
            lines = "\n".join(map(": ".join, new.raw_items())).splitlines()
            assert all(len(line) <= 76 for line in lines if "=?utf-8?q?" in line or "*=" in line)
            assert [key for key in new if not key.startswith(("Content-T", "MIME"))] == [
                key for key in old if not key.startswith(("Content-T", "MIME"))
            ]


@pytest.mark.parametrize("seed", range(60))
def test_damaged_mail_is_refused_or_reads_back(rewrite, seed):
    rng = random.Random(seed)
    name, data = mail(rng)
    data = damaged(rng, data)
    if re.match(rb"From |[!-9;-~]+:", data):
        check_round_trip(rewrite, rng, name, data)
    else:
        with pytest.raises(FairveilError, match="neither a mail header"):
            rewrite(name, data)


@pytest.mark.parametrize("seed", range(30))
def test_an_independent_reader_finds_no_name_left(rewrite, hide, seed):
    data = message(random.Random(seed), attachments=ATTACHMENTS | FILES).as_bytes()

    def decoded(data):
        texts = []
        for part in email.message_from_bytes(data, policy=email.policy.default).walk():
            assert not part.defects
            assert not any(header.defects for header in part.values())
            texts += [*part.values(), part.preamble, part.epilogue, part.get_payload(decode=True)]
        return str(texts)

    assert "Maria" in decoded(data)
    result = rewrite("a.eml", data, hide)
    assert "Maria" not in decoded(result.data)
    assert rewrite("a.eml", data, hide).data == result.data
