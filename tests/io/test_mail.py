import base64
import email
import email.policy
import gzip
import mailbox

import pytest

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.source import open_source

HEAD = b"From: a@example.org\nSubject: Hello\n"
ENVELOPE = b"From maria@example.org Fri Jan  5 10:00:00 2024\n"


def parsed(data):
    return email.message_from_bytes(data, policy=email.policy.default)


def multipart(*parts, kind=b"mixed"):
    enclosed = b"".join(b"--b\n" + part + b"\n" for part in parts)
    return HEAD + b"Content-Type: multipart/" + kind + b"; boundary=b\n\n" + enclosed + b"--b--\n"


def attached(media_type, name, data):
    headers = f"Content-Type: {media_type}\nContent-Disposition: attachment; filename={name}\n"
    return headers.encode() + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(data)


def names(result):
    return [field.text for field in result.rows[0] if field.role]


@pytest.mark.parametrize(
    "spelling",
    [
        "Re: Renée Okafor".encode(),
        "Re: Renée Okafor".encode("cp1252"),
        b"Re: =?ISO-8859-1?Q?Ren=E9e?=\n Okafor",
        b"Re: =?utf-8?b?UmVuww==?=\n\t=?UTF-8?B?qWUgT2thZm9y?=",
        b"Re: Ren=?utf-8*fr?q?=c3=a9e Oka?=for",
        b"Re: =?iso-8859-1?q?Ren=C3=A9e_Okafor?=",
        b"Re: =?utf-8?q?Ren=E9e_Okafor?=",
        b"Re: =?no-such?q?Ren=E9e_Okafor?=",
        b"Re: =?utf-8?b?UmVuw6llIE9rYWZvcg?=",
    ],
)
def test_a_header_is_decoded(rewrite, spelling):
    content = b"Subject: " + spelling + b"\nX-Note: " + spelling + b"\n\n"
    result = rewrite("a.eml", content, lambda text: text.replace("Renée", "Zoë"))
    assert result.cells == [{"subject": "Re: Renée Okafor", "x-note": "Re: Renée Okafor"}]
    assert parsed(result.data)["subject"] == parsed(result.data)["x-note"] == "Re: Zoë Okafor"


@pytest.mark.parametrize(
    ("value", "people"),
    [
        ('"Okafor, Maria" <m@example.org>', ["Okafor, Maria"]),
        ("Okafor, Maria <m@example.org>, Tom Voss <t@example.org>", ["Okafor, Maria", "Tom Voss"]),
        ("=?utf-8?q?Okafor,_Ren=C3=A9e?= <m@example.org>", ["Okafor, Renée"]),
        ('"=?utf-8?q?Ren=C3=A9e?=" <m@example.org>', ["Renée"]),
        ("m@example.org (Maria Okafor)", ["Maria Okafor"]),
        ("m at example.org (Maria Okafor)", ["Maria Okafor"]),
        ('"Maria Okafor (Sales)" <m@example.org>', ["Maria Okafor"]),
        ("Maria Okafor via Forum <list@example.org>", ["Maria Okafor"]),
        ("Maria Okafor; Tom Voss", ["Maria Okafor", "Tom Voss"]),
        ("Board: Maria Okafor <m@example.org>, t@example.org;", ["Maria Okafor"]),
        ("Okafor <maria@okafor.example>", ["Okafor"]),
        ("Maria Post <m@example.org>", ["Maria Post"]),
        ('"m@example.org" <m@example.org>', []),
        ("Service Clients <sc@example.org>, Acme <noreply@acme.example>", []),
        ("undisclosed-recipients:;", []),
    ],
)
def test_display_names_of_people_are_names(rewrite, value, people):
    assert names(rewrite("a.eml", f"To: {value}\n\n")) == people


def test_names_and_addresses_are_written_back_as_such(rewrite):
    new = {"Okafor, Maria": "Faure, Zoé", "m@example.org": "z@example.net", "t@x.org": "[EMAIL]"}
    content = 'To: "Okafor, Maria" <m@example.org>, t@x.org\n\n'
    result = rewrite("a.eml", content, lambda text: new.get(text, text))
    assert list(result.cells[0]) == ["to.name", "to.email", "to[1].email"]
    header = parsed(result.data)["to"]
    assert not header.defects
    assert [(each.display_name, each.addr_spec) for each in header.addresses] == [
        ("Faure, Zoé", "z@example.net"),
        ("", "=5BEMAIL=5D@fairveil.invalid"),
    ]


def test_only_an_id_that_may_name_someone_looks_like_an_address(rewrite):
    ids = "<20240105.4f2a@mx.example> <77.JavaMail.mokafor@pc.example> <li.wu@example.org>"
    result = rewrite("a.eml", f"References: {ids}\n\n", lambda t: "u@x.org" if "@" in t else t)
    assert parsed(result.data)["references"] == "<20240105.4f2a@mx.example> <u@x.org> <u@x.org>"


def test_dates_are_kept_from_the_detector(rewrite):
    date = "Fri, 5 Jan 2024 10:00:00 +0100 (CET)"
    content = f"Date: {date}\nReceived: from maria-pc;\n {date}\nResent-Date: Maria's day\n\n"
    result = rewrite("a.eml", content, lambda text: "x")
    assert result.cells == [{"received": "from maria-pc", "resent-date": "Maria's day"}]
    assert result.text.startswith(f"Date: {date}\nReceived: x; {date}\n")


@pytest.mark.parametrize(
    ("charset", "encoding", "body"),
    [
        ("utf-8", "8bit", "Renée Okafor".encode()),
        ("utf-8", "7bit", "Renée Okafor".encode("cp1252")),
        ("us-ascii", "8bit", "Renée Okafor".encode()),
        ("iso-8859-1", "8bit", "Renée Okafor".encode()),
        ("unicode-escape", "8bit", "Renée Okafor".encode()),
        ("utf-16", "8bit", "Renée Okafor".encode("cp1252")),
        ("cp037", "8bit", "Renée Okafor".encode("cp1252")),
        ("utf-7", "7bit", b"Ren+AOk-e Okafor"),
        ("iso-8859-15", "Quoted-Printable", b"Ren=E9e Oka= \r\nfor"),
        ("utf-16", "base64", base64.b64encode("Renée Okafor".encode("utf-16"))),
        ("utf-8", "base64", base64.b64encode("Renée Okafor".encode("utf-16-be"))),
        ("utf-8", "BASE64", b"UmVuw6k=\nZSBPa2Fmb3I"),
        ("utf-8", "base64", "Renée Okafor".encode()),
    ],
)
def test_a_body_is_decoded_whatever_its_labels(rewrite, charset, encoding, body):
    labels = f"Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: {encoding}\n"
    result = rewrite("a.eml", labels.encode() + b"\n" + body, lambda t: t.replace("Renée", "Łucja"))
    assert result.cells == [{"body": "Renée Okafor"}]
    assert parsed(result.data).get_content() == "Łucja Okafor"


def test_unlabelled_cyrillic_is_recognised(rewrite):
    text = "Здравствуйте, меня зовут Мария Иванова, и я хочу закрыть свой счёт в вашем банке.\n"
    assert rewrite("a.eml", HEAD + b"\n" + text.encode("cp1251")).cells[0]["body"] == text


def test_flowed_lines_are_joined(rewrite):
    label = b"Content-Type: text/plain; format=flowed; delsp=yes\n\n"
    result = rewrite("a.eml", label + b"Ask Ma \nria.\n> Tom  \n> Voss\n From me\n-- \nAnn\n")
    assert parsed(result.data).get_content() == "Ask Maria.\n> Tom Voss\nFrom me\n-- \nAnn\n"
    assert "flowed" not in result.text


def test_every_corner_of_a_message_is_rewritten(rewrite, hide):
    inner = b"From: Maria <m@example.org>\nSubject: Maria\n\nMaria"
    content = multipart(
        b"Content-Type: text/html\nContent-Description: Maria\n\n<p>Maria&nbsp;O.</p>",
        b"Content-Type: message/rfc822\n\n" + inner,
        attached("application/octet-stream", "Maria.eml", inner),
        b"Content-Type: message/delivery-status\n\nFinal-Recipient: rfc822; Maria",
        b"Content-Disposition: attachment;\n"
        b" filename*0*=utf-8''%C3%A9%20Ma; filename*1=ria\n\nMaria",
    )
    content = content.replace(b"\n\n--b\n", b"\n\nMaria\n--b\n", 1) + b"Maria\n"
    result = rewrite(
        "a.eml", content.replace(b"=b\n", b"=Maria\n").replace(b"--b", b"--Maria"), hide
    )
    cells = result.cells[0]
    assert cells["body.html"] == "<p>Maria&nbsp;O.</p>"
    assert cells["attachment[1].filename"] == "é Maria"
    assert cells["message.from.name"] == cells["message.body[1]"] == cells["epilogue"] == "Maria"
    assert "Maria" not in result.text
    assert "base64" not in result.text
    assert [part.get_filename() for part in parsed(result.data).iter_parts()][-1] == "é X"


def test_what_cannot_be_scanned_is_dropped_and_counted(rewrite):
    result = rewrite(
        "a.eml",
        multipart(
            b"\nHello\nbegin 644 Maria.doc\n%36%R:6$\n`\nend\n",
            attached("application/pdf", "Maria.pdf", b"%PDF-1.4 Maria"),
            attached("text/plain", "Maria.txt", b"%PDF-1.4 Maria"),
            attached("image/png", "Maria.png", b"Maria"),
            attached("text/rtf", "Maria.rtf", rb"{\rtf1 Maria}"),
            attached("application/x-maria", "Maria", b"Maria"),
            b"Content-Transfer-Encoding: x-secret\n\nMaria",
        ),
    )
    assert [part.get_content() for part in parsed(result.data).iter_parts()] == ["Hello\n"]
    assert "maria" not in result.text.lower()
    assert result.notices == [
        f"Attachments that cannot be scanned were dropped ({kind}): {3 if kind == 'other' else 1}."
        for kind in ("Office document", "PDF", "image", "other", "uuencoded")
    ]


def test_signatures_are_dropped(rewrite):
    armour = (
        b"-----BEGIN PGP SIGNATURE-----\nComment: Maria\n\nTWFyaWE=\n-----END PGP SIGNATURE-----\n"
    )
    signature = attached("application/pkcs7-signature", "smime.p7s", b"Maria")
    content = b"DKIM-Signature: i=Maria\nARC-Seal: Maria\nAutocrypt: addr=Maria\n"
    result = rewrite("a.eml", content + multipart(b"\nHi\n" + armour, signature, kind=b"signed"))
    assert "Maria" not in result.text
    assert parsed(result.data).get_content_type() == "multipart/mixed"
    assert result.notices[0].endswith("were dropped: 5.")


def test_an_encrypted_message_keeps_only_its_headers(rewrite):
    result = rewrite("a.eml", HEAD + attached("application/pkcs7-mime", "smime.p7m", b"Maria"))
    assert (parsed(result.data)["subject"], parsed(result.data).get_content()) == ("Hello", "")
    assert "(encrypted): 1." in result.notices[0]


def test_cards_and_calendars_are_unfolded(rewrite, hide):
    card = (
        b"BEGIN:VCARD\r\nFN:Ma\r\n ria Okafor\r\nN;QUOTED-PRINTABLE:Okafor;=4Da=\r\nria\r\n"
        b"PHOTO;ENCODING=b:TWFy\r\n aWE=\r\nEND:VCARD\r\n"
    )
    event = b'ATTENDEE;CN="Okafor, Maria":mailto:m@example.org\nDESCRIPTION:Hi\\, you\\nMaria\n'
    parts = attached("text/plain", "a.vcf", card), attached("application/ics", "a.ics", event)
    result = rewrite("a.eml", multipart(*parts), hide)
    assert names(result) == ["Maria Okafor", "Okafor;Maria", "Okafor, Maria"]
    assert result.cells[0]["attachment.description"] == "Hi\\, you\nMaria"
    assert [part.get_content() for part in parsed(result.data).iter_parts()] == [
        "BEGIN:VCARD\r\nFN:X Okafor\r\nN:Okafor;X\r\nEND:VCARD\r\n",
        event.decode().replace("Maria", "X"),
    ]


def test_an_attached_table_keeps_the_mark_that_excel_needs(rewrite, hide):
    content = multipart(attached("text/csv", "a.csv", "Maria,é\n".encode("utf-8-sig")))
    part = next(parsed(rewrite("a.eml", content, hide).data).iter_parts())
    assert part.get_payload(decode=True) == "X,é\n".encode("utf-8-sig")


def test_an_attached_table_has_name_columns_and_gains_no_formula(rewrite):
    table = "prénom;note\r\nMaria;Maria=1+1\r\n".encode("cp1252")
    content = multipart(attached("application/vnd.ms-excel", "a.csv", table))
    result = rewrite("a.eml", content, lambda text: text.replace("Maria", ""))
    assert names(result) == ["Maria"]
    assert result.cells[0]["attachment.note"] == "Maria=1+1"
    assert next(parsed(result.data).iter_parts()).get_content() == "prénom;note\r\n;'=1+1\r\n"


@pytest.mark.parametrize(
    "content",
    [
        HEAD + b"Content-Type: multipart/mixed\n\n--b\n\nMaria\n--b--\n",
        HEAD + b"Content-Type: multipart/mixed; boundary=c\n\n--b\n\nMaria\n--b--\n",
        HEAD + b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nMaria",
        HEAD + b"no colon\nTo: =?utf-8?b?TWFyaWE=?=\n\n",
        HEAD + b"From Maria\n: Maria\nTo: Maria\n\n",
    ],
)
def test_malformed_mail_is_scanned_and_mended(rewrite, hide, content):
    result = rewrite("a.eml", content, hide)
    assert any("Maria" in text for text in result.cells[0].values())
    assert "Maria" not in result.text
    assert not any(part.defects for part in parsed(result.data).walk())
    assert result.notices[0].startswith("Malformed")


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_mailbox_keeps_its_messages_apart(rewrite, newline):
    first = HEAD + b"\n>From Maria\n>>From her\n\nFrom now on\n\n"
    content = (ENVELOPE + first + ENVELOPE + HEAD + b"\nBye").replace(b"\n", newline)
    result = rewrite(
        "a.mbox", content, lambda t: t.replace("maria@", "x@").replace("Bye", "From x")
    )
    assert [cells["body"] for cells in result.cells] == [
        "From Maria\n>From her\n\nFrom now on\n",
        "Bye",
    ]
    assert result.data.count(newline) == result.data.count(b"\n")
    box = mailbox.mbox(result.path)
    assert [each.get_from().strip() for each in box] == [
        "x@example.org Fri Jan  5 10:00:00 2024"
    ] * 2
    box.close()


@pytest.mark.parametrize(
    ("sender", "new"),
    [
        ("MAILER-DAEMON", "MAILER-DAEMON"),
        ("mokafor", "Zo=C3=A9=20Faure@fairveil.invalid"),
        ("m@example.org", "Zo=C3=A9=20Faure@fairveil.invalid"),
    ],
)
def test_a_from_line_stays_ascii(rewrite, sender, new):
    content = ENVELOPE.replace(b"maria@example.org", sender.encode()) + HEAD + b"\nHi\n"
    box = mailbox.mbox(rewrite("a.mbox", content, lambda _: "Zoé Faure").path)
    assert [each.get_from() for each in box] == [f"{new} Fri Jan  5 10:00:00 2024"]
    box.close()


def test_encoded_header_lines_keep_to_76_characters(rewrite):
    new = "Zoé 李 " * 20 + "Faure"
    content = (
        "Disposition-Notification-To: Ann <a@example.org> (Sales), Bob;\nSubject: Hi\n"
        "Content-Disposition: attachment; filename=a\n\n"
    )
    result = rewrite("a.eml", content, lambda text: text if "@" in text else new)
    assert max(map(len, result.data.splitlines())) <= 76
    assert parsed(result.data)["subject"] == parsed(result.data).get_filename() == new


def test_a_given_encoding_reads_mail_that_declares_none(rewrite):
    content = "Subject: Zoé\n\nHélène".encode("cp850")
    assert rewrite("a.eml", content, encoding="cp850").cells == [
        {"subject": "Zoé", "body": "Hélène"}
    ]


def test_commas_in_the_cells_do_not_hide_an_attached_tables_separator(rewrite):
    table = b"surname;note\nOkafor;one, two, three, four\n"
    result = rewrite("a.eml", multipart(attached("text/csv", "a.csv", table)))
    assert names(result) == ["Okafor"]
    assert (
        rewrite("a.eml", result.data, every_value=True).cells[0].items() >= result.cells[0].items()
    )


def test_a_mailbox_is_read_as_its_records_are_needed(tmp_path):
    (tmp_path / "a.mbox").write_bytes((ENVELOPE + HEAD + b"\n" + b"Hi\n" * 300 + b"\n") * 1000)
    with open_source(tmp_path / "a.mbox", Selection()) as source:
        next(source.documents())
        assert source.progress() < 0.1


def test_columns_are_chosen_by_plain_names(rewrite):
    content = multipart(b"\nHi", b"Content-Type: message/rfc822\n\n" + HEAD + b"\nHo")
    chosen = rewrite("a.eml", content, columns=("body", "cc"))
    assert chosen.cells == [{"body": "Hi", "message.body": "Ho"}]
    skipped = rewrite("a.eml", content, skip=("from", "message"))
    assert skipped.cells == [{"subject": "Hello", "body": "Hi"}]
    with pytest.raises(FairveilError, match="did you mean 'subject'"):
        rewrite("a.eml", HEAD, columns=("subjet",))


def test_mail_is_told_by_its_content(rewrite):
    assert "subject" in rewrite("1", HEAD + b"Message-ID: <1@x>\n\nHi").cells[0]
    assert "envelope" in rewrite("inbox", gzip.compress(ENVELOPE + HEAD + b"\nHi")).cells[0]
    for prose in ("From here on\nNote: stay.\n", "Subject: cats\n\nThey sleep.\n"):
        assert rewrite("notes", prose).text == prose
        assert list(rewrite("notes", prose).cells[0]) == ["text"]


def nested_parts(depth):
    levels = (
        b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(depth)
    )
    return b"".join(levels) + b"\nMaria"


def nested_messages(depth):
    return b"Content-Type: message/rfc822\n\n" * depth + HEAD + b"\nMaria"


@pytest.mark.parametrize("nested", [nested_parts, nested_messages])
def test_nesting_is_read_up_to_the_limit(rewrite, hide, nested):
    assert rewrite("a.eml", nested(200), hide).text.count("\nX") == 1
    with pytest.raises(FairveilError, match="nested too deeply"):
        rewrite("a.eml", nested(201))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0 Maria", "neither a mail header"),
        (HEAD.decode().encode("utf-16"), "UTF-16"),
        (multipart(*[b"\n"] * 10_000), "10,000 parts"),
        (b'Content-Type: multipart/mixed; a="' + b";" * 20_000, "16,000 bytes"),
    ],
    ids=["msg", "utf-16", "parts", "header"],
)
def test_refusals_name_the_cause(rewrite, content, cause):
    with pytest.raises(FairveilError, match=cause) as refusal:
        rewrite("a.eml", content)
    assert "Maria" not in str(refusal.value)


@pytest.mark.parametrize(
    "table",
    [
        "Post code,Home fax\n75001,1\n",
        'Sent by Maria\nid;surname;note\n1;Okafor;"one; two"\n',
        "Peter Pan\nTom Voss\n",
    ],
)
def test_an_attached_table_is_read_and_written_like_its_file(rewrite, table):
    alone = rewrite("a.csv", table, str.upper)
    result = rewrite("a.eml", multipart(attached("text/csv", "a.csv", table.encode())), str.upper)
    cells = [(each.text, each.role, each.label) for row in alone.rows for each in row]
    assert [(each.text, each.role, each.label) for each in result.rows[0][-len(cells) :]] == cells
    assert next(parsed(result.data).iter_parts()).get_content() == alone.text


def test_a_forwarding_banner_is_not_taken_for_a_signature(rewrite):
    body = "-----BEGIN FORWARDED MESSAGE-----\nHello\n"
    assert rewrite("a.eml", HEAD + b"\n" + body.encode()).cells[0]["body"] == body


def test_a_boundary_that_older_pythons_cannot_parse_is_refused_or_left_out(rewrite):
    content = b"Content-Type: multipart/mixed; boundary*=a; boundary*0=Maria\n\n"
    try:
        said = rewrite("a.eml", content).text
    except FairveilError as refusal:
        said = str(refusal)
    assert "Content-Type" in said
    assert "Maria" not in said
