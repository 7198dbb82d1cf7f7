"""What names nobody comes out as it went in, and what hides among it still goes."""

import random
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pytest

import fairveil

CASES = Path(__file__).parents[1] / "cases"
FAST = {"detector": "fast", "strategy": "token"}


def moment(chance):
    return datetime.fromtimestamp(chance.uniform(1e9, 2e9), UTC)


def random_uuid(chance):
    return str(uuid.UUID(int=chance.getrandbits(128), version=4))


def log_line(chance):
    return (
        f"{moment(chance):%Y-%m-%d %H:%M:%S,%f} {chance.choice(['INFO', 'WARN', 'ERROR'])} "
        f"[worker-{chance.randrange(64)}] request {random_uuid(chance)} done "
        f"bytes={chance.randrange(10**12)} took {chance.random() * 900:.3f} ms"
    )


TOKENS = {
    "UUID": random_uuid,
    "UUID in capitals": lambda chance: random_uuid(chance).upper(),
    "hash": lambda chance: chance.randbytes(chance.choice([16, 20, 32])).hex(),
    "float": lambda chance: repr(chance.gauss(0, 1) * 10 ** chance.randrange(-8, 8)),
    "floats": lambda chance: repr([chance.gauss(0, 0.1) for _ in range(8)]),
    "timestamp": lambda chance: moment(chance).isoformat(),
    "timestamp with a blank": lambda chance: f"{moment(chance):%Y-%m-%d %H:%M:%S}",
    "log line": log_line,
}
FRAMES = ["{}", "Please look at {} before noon.", "Hi, {} said it failed", "Call me about {}."]


@pytest.mark.parametrize("form", TOKENS)
def test_random_machine_tokens_stay_in_any_column_and_sentence(form):
    chance = random.Random(form)
    rows = [
        {column: chance.choice(FRAMES).format(TOKENS[form](chance))}
        for column in ("id", "text", "value", "notes", "author", "contact")
        for _ in range(100)
    ]
    assert fairveil.deidentify(rows, **FAST) == rows


@pytest.mark.parametrize(
    "text",
    [
        "def f(a):\n    if a is None:\n        return\n    elif len(a) == 0:\n        tom(a)",
        "const maria = require('fs');\nmaria.readFile(john, (err, ada) => {\n  emma(ada);\n});",
        "public void run(Jenkins jenkins) {\n    Martin martin = jenkins.get();\n}",
        "SELECT sarah.total FROM orders sarah WHERE sarah.total > 5;",
        "sudo apt install jenkins cassandra",
        "git clone git@github.com:acme/widgets.git and add logo@2x.png to react@18.2.0",
    ],
)
def test_code_stays(text):
    assert fairveil.deidentify(text, strategy="token") == text


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "| Surname | Account number | City |\n|-|-|-|\n| Baker | 44712345 | Leeds |",
            "| Surname | Account number | City |\n|-|-|-|\n| ENTNAME | ENTACCOUNT | Leeds |",
        ),
        (
            "| Field | Value |\n|-|-|\n| **Prénom** | Rose |\n| Date of birth | 12/03/1984 |",
            "| Field | Value |\n|-|-|\n| **Prénom** | ENTNAME |\n| Date of birth | ENTBIRTHDATE |",
        ),
        (
            "<tr><td>Surname:<td>Baker<tr><td>Plan<td>Gold<tr><td>Account no.<td>44712345",
            "<tr><td>Surname:<td>ENTNAME<tr><td>Plan<td>Gold<tr><td>Account no.<td>ENTACCOUNT",
        ),
        (
            "<tr><th>Surname<th>Plan<tr><td>Baker<td>Gold<tr><td>Hope<td>Basic",
            "<tr><th>Surname<th>Plan<tr><td>ENTNAME<td>Gold<tr><td>ENTNAME<td>Basic",
        ),
        (
            "<tr><td>Surname<td>Hope<tr><td>Plan<td>Gold",
            "<tr><td>Surname<td>ENTNAME<tr><td>Plan<td>Gold",
        ),
    ],
)
def test_a_tables_labels_count_for_its_cells_and_stay(table, expected):
    assert fairveil.deidentify(table, **FAST) == expected


def deidentified(name, folder):
    fairveil.Deidentifier(**FAST).file(CASES / "files" / name, folder / name)
    return (folder / name).read_bytes().decode()


@pytest.mark.parametrize("name", ["ids.csv", "floats.csv"])
def test_files_of_machine_tokens_stay(name, tmp_path):
    assert deidentified(name, tmp_path).encode() == (CASES / "files" / name).read_bytes()


def test_an_html_table_in_mail(tmp_path):
    output = deidentified("html_table.eml", tmp_path)
    assert "<th>Surname</th><th>Account number</th><th>Date of birth</th>" in output
    assert output.count("<td>ENTNAME</td><td>ENTACCOUNT</td><td>ENTBIRTHDATE</td>") == 2


def test_what_exports_do_hides_nobody(tmp_path):
    assert deidentified("export_artefacts.csv", tmp_path).splitlines()[1:] == [
        "1,Thanks_x000D_ENTNAME_x000D_",
        '2,"Kind regards_x000D_',
        "ENTNAME_x000D_",
        'Sales"',
        "3,Please call Mrs. ENTNAME and ENTNAME today",
        "4,See https://urldefense.proofpoint.com/v2/url?u=mailto-3AENTEMAIL&d=Dw",
    ]


def test_an_attachments_name(tmp_path):
    assert "CV_ENTNAME_2024.txt" in deidentified("attachment_name.eml", tmp_path)


def test_a_label_between_a_name_and_its_value_stays():
    text = "its joyce wu, username jwu123"
    result = fairveil.deidentify(text, detector="fast", strategy="token")
    assert result == "its ENTNAME, username ENTUSERNAME"


def test_the_model_adds_addresses_and_takes_few_words_beside_other_numbers():
    expected = {
        "The bus station is on Pod Floriánem 1677.": "The bus station is on ENTADDRESS.",
        "Mi teléfono es 612 345 678, llámame.": "Mi teléfono es ENTPHONE, llámame.",
        "IBAN DE89 3704 0044 0532 0130 00, BIC COBADEFFXXX": "IBAN ENTIBAN, BIC COBADEFFXXX",
        "We sold 300 Main course meals in Room 12.": "We sold 300 Main course meals in Room 12.",
    }
    outputs = fairveil.deidentify(list(expected), strategy="token")
    assert len(set(outputs) & set(expected.values())) >= 3


def test_a_pin_goes_at_the_end_of_the_sentence_that_speaks_of_it():
    texts = ["I think I remember my PIN now, try 1596.", "I have had my PIN since 2019."]
    result = fairveil.deidentify(texts, kinds="secret", strategy="token")
    assert result == ["I think I remember my PIN now, try ENTSECRET.", texts[1]]


def test_in_code_and_logs_a_code_needs_a_label():
    kept = [
        "081110 211410 14947 INFO dfs.DataNode: block 77310294 of 4418203957 bytes",
        ">>> pet\n<turtle.Turtle object at 0x0187D810>",
        "info = CodecInfo(\n    name='cp1255',\n)",
    ]
    assert fairveil.deidentify(kept, strategy="token") == kept
    logged = (
        "12:03:31.207 ERROR billing: no funds in account 44712345 at 12 Mill Lane, Leeds LS6 2QT"
    )
    assert not re.search("44712345|Mill", fairveil.deidentify(logged, strategy="token"))


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_the_line_numbers_of_a_transcript_stay(tmp_path, gap):
    lines = ["", "Go on."] * 4 + [
        "MR. OKAFOR: I live at 12 Mill",
        "Lane, Leeds. Call 415-274-8132.",
    ] * 6
    text = gap.join(f"{number} {line}".strip() for number, line in enumerate(lines, 1))
    (path := tmp_path / "a.txt").write_text(text)
    fairveil.Deidentifier(**FAST).file(path, output := tmp_path / "b.txt")
    assert re.findall(r"\d+", output.read_text()) == [str(number) for number in range(1, 21)]


def test_a_denied_name_leaves_the_russian_word():
    text = "Вера пришла поздно. У неё осталась только вера в людей и надежда на ивана."
    new = fairveil.deidentify(text, deny=["Вера", "Надежда", "Ивана"], **FAST)
    assert new == "ENTNAME пришла поздно. У неё осталась только вера в людей и надежда на ENTNAME."


@pytest.mark.parametrize(
    "text",
    [
        "CVE-2019-11358 (Medium) detected in jquery",
        "It broke when I moved from pinia-persist@2.0.1 to vuex@3.1.",
        "In your case you could simply use warnings.simplefilter for that.",
        "03-17 16:15:55.823 23650 23689 V AudioManager: volume changed",
        "node-7 fan 1125913604 1 Fan speeds ( 3552 3534 3375 **** 3515 3479 )",
        "The password is case-insensitive, and tokens are user-defined.",
        "The password is case sensitive, and my username is taken.",
        "Thanks @bigbob22, the scan has 2385535 x 26982 pixels.",
        "Format is username:token. Generate the token in settings.",
        "weights:\n45.1234,\n46.2345",
        "Means: 123.4567, 145.6789",
        "Loss by epoch: 61.20415, 48.85837, 12.29448, 11.00312",
    ],
)
def test_technical_prose_stays(text):
    assert fairveil.deidentify(text, strategy="token") == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "export PGPASSWORD=winter2024 && pg_dump shop",
            "export PGPASSWORD=ENTSECRET && pg_dump shop",
        ),
        (
            "docker login -u kpatel -p h7Gk29xLq registry.example.com",
            "docker login -u ENTUSERNAME -p ENTSECRET registry.example.com",
        ),
        ("the passphrase is purple monkey dishwasher", "the passphrase is ENTSECRET"),
        ("The password is monkey.", "The password is ENTSECRET."),
        ("Password is blue-otter, keep it safe.", "Password is ENTSECRET, keep it safe."),
        (
            "the card number is 1122354800219686\nand the social one too",
            "the card number is ENTCARD\nand the social one too",
        ),
        (
            "Failed password for root from 183.62.140.253 port 39278 ssh2",
            "Failed password for root from ENTIP port 39278 ssh2",
        ),
        ("* GitHub Login: @markjbrown", "* GitHub Login: @ENTUSERNAME"),
        ("the password is sugar-coated", "the password is ENTSECRET"),
        ("restic --password blue horse staple", "restic --password ENTSECRET"),
        ("paid with ************4471 1250 USD", "paid with ENTCARD 1250 USD"),
        (
            "Waypoints:\n48.8566, 2.3522,\n51.5074, -0.1278, 35.5 m",
            "Waypoints:\nENTCOORDINATES, ENTCOORDINATES,\nENTCOORDINATES, ENTCOORDINATES, 35.5 m",
        ),
        ("Thanks,=20 Maria Lopez=20 said so", "Thanks,=20 ENTNAME=20 said so"),
        ("at [-122.419416, 37.774929]", "at [ENTCOORDINATES, ENTCOORDINATES]"),
        ("POINT(2.352222 48.856614)", "POINT(ENTCOORDINATES ENTCOORDINATES)"),
        ("415.883.0276.", "ENTPHONE."),
        ("...81.2.69.160", "...ENTIP"),
        (
            "1. 48 Juniper Lane, Dayton, OH 45402\n\nor\n1)\xa0(415) 883-0276",
            "1. ENTADDRESS\n\nor\n1)\xa0ENTPHONE",
        ),
        ("pay to de89 3704 0044 0532 0130 00 today", "pay to ENTIBAN today"),
        ("17, 39.75895, -84.19161", "17, ENTCOORDINATES, ENTCOORDINATES"),
        ("The van, plate LK19 XRT, was towed.", "The van, plate ENTVEHICLEID, was towed."),
        ("INFO gate opened for plate=7ABC123", "INFO gate opened for plate=ENTVEHICLEID"),
    ],
)
def test_a_value_goes_and_the_words_around_it_stay(text, expected):
    assert fairveil.deidentify(text, strategy="token") == expected


def test_a_row_number_in_pasted_sql_stays_unless_a_key_joins_it():
    insert = "It fails: INSERT INTO users (id, plan) VALUES (4812, 'gold');"
    assert fairveil.deidentify(insert) == insert
    order = " INSERT INTO orders (user_id, total) VALUES (4812, 5);"
    post = " INSERT INTO posts (created_by) VALUES (4812);"
    for record in insert + order, insert + post, {"text": insert, "user_id": "4812"}:
        old, new = re.findall(r"\d{4}", str(fairveil.deidentify(record)))
        assert old == new != "4812"


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("phone=2025550178", "phone=ENTPHONE"),
        ("ssn=412881093 acct=60417728", "ssn=ENTNATIONALID acct=ENTACCOUNT"),
        ("account=60417-AB", "account=ENTACCOUNT"),
        ("dob=03/05/1984", "dob=ENTBIRTHDATE"),
        ("passport=E4829175", "passport=ENTNATIONALID"),
        ("pin=4471 cvv:417", "pin=ENTSECRET cvv:ENTCARD"),
        ("zip=30318 n=1", "zip=ENTADDRESS n=1"),
        ("address=48 Juniper Lane", "address=ENTADDRESS"),
        ("DB_PASSWORD=20monkeys", "DB_PASSWORD=ENTSECRET"),
        ("/in?a=1&password=sunshine&b=2", "/in?a=1&password=ENTSECRET&b=2"),
        ("username:bd_hvoss", "username:ENTUSERNAME"),
        ("password=42nd-Street9", "password=ENTSECRET"),
    ],
)
def test_a_value_after_an_equals_sign_goes_whole(pair, expected):
    line = "2025-03-04 10:15:02 INFO signup ok {} plan=pro"
    assert fairveil.deidentify(line.format(pair), strategy="token") == line.format(expected)


@pytest.mark.parametrize(
    "line",
    [
        "00:01:02.345 {}",
        "2025-03-04T10:15:02.123Z customer: {}",
        ">>> {}",
        "I get ERROR 17. {}",
        "x = f(1)\n# {}",
    ],
)
def test_what_people_write_is_read_after_a_timestamp_in_a_quote_and_in_a_comment(line):
    for said, value, placeholder in (
        ("somebody phoned from {} saying it was the bank", "01632960441", "ENTPHONE"),
        ("my gamertag is {}", "SneakyPanda42", "ENTUSERNAME"),
    ):
        output = fairveil.deidentify(line.format(said.format(value)), strategy="token")
        assert output == line.format(said.format(placeholder))


def test_a_phone_number_with_a_thousand_extensions_gets_a_stand_in():
    text = "tel 415 883 0276" + " x 1234" * 1200
    output = fairveil.deidentify(text, detector="fast")
    assert len(output) == len(text)
    assert "883 0276" not in output
