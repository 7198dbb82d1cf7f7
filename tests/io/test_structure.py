"""Structure keeps its labels and stays valid, as a file and inside a text."""

import csv
import io
import json
import re
import sqlite3
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import fairveil
from fairveil.io.storage import decoding
from fairveil.text.structure import values

KEY = "k" * 32
STRATEGIES = ["pseudonym", "token", "numbered", "mask", "remove"]
ROWS = [
    {"last_name": "O'Brien", "zip": 94110, "note": 'Ask "Maria Okafor" & <wait>', "total": 12345},
    {"last_name": "Page", "zip": 10027, "note": "Ask nobody; a\\b, c: d", "total": 7},
]
COLUMNS = list(ROWS[0])


def sql_of(rows):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (last_name text, zip int, note text, total int)")
    database.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", [[*row.values()] for row in rows])
    return "\n".join(database.iterdump())


def rows_of_sql(text):
    database = sqlite3.connect(":memory:")
    database.executescript(text)
    return [dict(zip(COLUMNS, row, strict=True)) for row in database.execute("SELECT * FROM t")]


def xml_of(rows):
    root = ElementTree.Element("people")
    for row in rows:
        element = ElementTree.SubElement(root, "person", last_name=row["last_name"])
        for key in COLUMNS[1:]:
            ElementTree.SubElement(element, key).text = str(row[key])
    return ElementTree.tostring(root, "unicode")


def rows_of_xml(text):
    return [row.attrib | {c.tag: c.text for c in row} for row in ElementTree.fromstring(text)]


def delimited(separator):
    def write(rows):
        return pd.DataFrame(rows).to_csv(index=False, sep=separator, lineterminator="\n")

    return write, lambda text: list(csv.DictReader(io.StringIO(text), delimiter=separator))


SYNTAXES = {
    "json": (json.dumps, json.loads),
    "jsonl": (
        lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
        lambda text: list(map(json.loads, text.splitlines())),
    ),
    "sql": (sql_of, rows_of_sql),
    "xml": (xml_of, rows_of_xml),
    "yaml": (lambda rows: yaml.dump(rows, sort_keys=False), yaml.safe_load),
    "csv": delimited(","),
    "tsv": delimited("\t"),
}


def deidentifier(strategy="token", **options):
    return fairveil.Deidentifier(key=KEY, detector="fast", strategy=strategy, **options)


def through_file(folder, name, content, strategy="token", **options):
    """Return the output, having checked that its vault gives the input back."""
    path, safe, vault, back = (folder / f"{each}{name}" for each in ("", "safe", "vault", "back"))
    path.write_bytes(content.encode())
    deidentifier(strategy, **options).file(path, safe, vault=vault, workers=1)
    fairveil.restore_file(safe, back, vault=vault, key=KEY)
    assert back.read_bytes() == content.encode()
    return safe.read_bytes().decode()


def assert_safe(rows):
    assert [list(row) for row in rows] == [COLUMNS] * 2
    assert not re.search("Brien|Page|94110|10027|Maria|Okafor", repr(rows))
    assert [int(row["total"]) for row in rows] == [12345, 7]
    assert rows[0]["note"].endswith('" & <wait>')
    assert rows[1]["note"] == ROWS[1]["note"]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_file_stays_valid(tmp_path, syntax, strategy):
    write, read = SYNTAXES[syntax]
    assert_safe(read(through_file(tmp_path, f"a.{syntax}", write(ROWS), strategy)))


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_structure_inside_a_string_stays_valid(syntax, strategy):
    write, read = SYNTAXES[syntax]
    assert_safe(read(deidentifier(strategy)({"payload": write(ROWS)})["payload"]))


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_the_prose_around_a_structure_is_scanned_too(syntax):
    write, read = SYNTAXES[syntax]
    text = f"Maria Okafor's export:\n```{syntax}\n{write(ROWS).strip()}\n```\nCall 415-274-8132."
    before, inside, after = re.split(r"```\w*\n", deidentifier()(text))
    assert (before, after) == ("ENTNAME's export:\n", "Call ENTPHONE.")
    assert_safe(read(inside))


NOTES = st.text("ab ,;:'\"<>&#\\/-[]{}é", max_size=8)
PEOPLE = st.fixed_dictionaries(
    {
        "last_name": st.sampled_from(["O'Brien", "Müller", "Okafor"]),
        "zip": st.integers(10000, 99999),
        "note": st.tuples(NOTES, NOTES).map(lambda ends: "x{} Ask Maria Okafor. {}x".format(*ends)),
        "total": st.integers(0, 999),
    }
).map(lambda row: {key: row[key] for key in COLUMNS})


@pytest.mark.parametrize("syntax", SYNTAXES)
@settings(max_examples=12)
@given(st.lists(PEOPLE, min_size=1, max_size=4), st.sampled_from(STRATEGIES))
def test_any_table_parses_keeps_its_shape_and_restores(tmp_path_factory, syntax, rows, strategy):
    write, read = SYNTAXES[syntax]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "CHUNK_BYTES", 128 if syntax in ("sql", "xml") else 1 << 18)
        patch.setattr(values, "_LOOKAHEAD", 40)
        new = read(through_file(tmp_path_factory.mktemp("f"), f"a.{syntax}", write(rows), strategy))
    assert [list(row) for row in new] == [COLUMNS] * len(rows)
    assert [int(row["total"]) for row in new] == [row["total"] for row in rows]
    assert not re.search("Brien|Müller|Okafor", repr(new))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.sql",
            "CREATE TABLE `u` (\n  `id` int,\n  `surname` text,\n  PRIMARY KEY (`id`)\n);\n\n"
            "INSERT INTO `u` VALUES (1,'O\\'Brien'),\n-- for Maria Okafor\n(2,NULL);\n"
            "UPDATE u SET surname = 'Page' WHERE id = 94110;\n",
            "CREATE TABLE `u` (\n  `id` int,\n  `surname` text,\n  PRIMARY KEY (`id`)\n);\n\n"
            "INSERT INTO `u` VALUES (1,'ENTNAME'),\n-- for ENTNAME\n(2,NULL);\n"
            "UPDATE u SET surname = 'ENTNAME' WHERE id = 94110;\n",
        ),
        (
            "a.sql",
            "COPY public.u (zip, note) FROM stdin;\n94110\tHi,\\nMaria Okafor\n\\N\tx\n\\.\n",
            "COPY public.u (zip, note) FROM stdin;\nENTADDRESS\tHi,\\nENTNAME\n\\N\tx\n\\.\n",
        ),
        (
            "a.sql",
            f"INSERT INTO u (a, b) VALUES (0x{b'Ask Maria Okafor'.hex()}, 0xffd8ffe000104a464946);",
            f"INSERT INTO u (a, b) VALUES (0x{b'Ask ENTNAME'.hex()}, '');",
        ),
        (
            "a.sql",
            "INSERT INTO u (zip) VALUES (94110),(10027);",
            "INSERT INTO u (zip) VALUES ('ENTADDRESS'),('ENTADDRESS');",
        ),
        (
            "a.sql",
            'COPY u (surname, n) FROM STDIN WITH (FORMAT csv); \r"Page",1\rStone,2\r\\.\r'
            "Ask Maria Okafor about this.\rSELECT max(n) FROM u;",
            'COPY u (surname, n) FROM STDIN WITH (FORMAT csv); \r"ENTNAME",1\rENTNAME,2\r\\.\r'
            "Ask ENTNAME about this.\rSELECT max(n) FROM u;",
        ),
        (
            "a.xml",
            '<?xml version="1.0"?>\n<a xmlns="urn:x"><field name="zip">94110</field>'
            '<dob value="1984-03-12"/>'
            "<b><![CDATA[Ask Maria Okafor]]></b><!-- Maria Okafor --> 1 < 2 </a>\n<b",
            '<?xml version="1.0"?>\n<a xmlns="urn:x"><field name="zip">ENTADDRESS</field>'
            '<dob value="ENTBIRTHDATE"/>'
            "<b><![CDATA[Ask ENTNAME]]></b><!-- ENTNAME --> 1 < 2 </a>\n<b",
        ),
        (
            "a.yml",
            "# By Maria Okafor\nPriya Raman: &a\n  surname: 'O''Brien'\n"
            "  n: |\n    Ask Maria Okafor\n",
            "# By ENTNAME\nENTNAME: &a\n  surname: 'ENTNAME'\n  n: |\n    Ask ENTNAME\n",
        ),
        ("a.yaml", "a: {{ x }} [\nAsk Maria Okafor.\n", "a: {{ x }} [\nAsk ENTNAME.\n"),
        (
            "a.vcf",
            "BEGIN:VCARD\r\nN:Stone;River;;;\r\nFN:River Sto\r\n ne\r\nitem1.TEL;TYPE=cell:"
            "4155550173\r\nBDAY:19840312\r\nEND:VCARD\r\n",
            "BEGIN:VCARD\r\nN:ENTNAME;ENTNAME;;;\r\nFN:ENTNAME\r\n \r\nitem1.TEL;TYPE=cell:"
            "ENTPHONE\r\nBDAY:ENTBIRTHDATE\r\nEND:VCARD\r\n",
        ),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\ncall me on 415 274\n\n"
            "2\n00:00:02,000 --> 00:00:03,000\n8132 after six\n",
            "1\n00:00:01,000 --> 00:00:02,000\ncall me on ENTPHONE\n\n"
            "2\n00:00:02,000 --> 00:00:03,000\n after six\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:02.000 --> 00:04.000\ncall 415<00:02.500><c> 274</c><c> 8132</c>\n",
            "WEBVTT\n\n00:02.000 --> 00:04.000\ncall ENTPHONE<00:02.500><c></c><c></c>\n",
        ),
    ],
)
def test_the_ways_of_each_syntax(tmp_path, name, content, expected):
    assert through_file(tmp_path, name, content) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "{'surname': \"O'Brien\", 'zip': 94110, 'Maria Okafor': None}",
            "{'surname': \"ENTNAME\", 'zip': 'ENTADDRESS', 'ENTNAME': None}",
        ),
        (
            json.dumps({"a": json.dumps({"zip": 94110})}),
            json.dumps({"a": json.dumps({"zip": "ENTADDRESS"})}),
        ),
        ('{"note": "Ask Maria Okafor', '{"note": "Ask ENTNAME'),
        (
            "| surname | zip |\n|---|---|\n| Hope | 94110 |",
            "| surname | zip |\n|---|---|\n| ENTNAME | ENTADDRESS |",
        ),
        ("surname   zip\nPage      94110\n", "surname   zip\nENTNAME      ENTADDRESS\n"),
        ("user: hello there\nassistant: hi\n", "user: hello there\nassistant: hi\n"),
        (
            "SELECT\n  first_name, last_name\n  ,email\n",
            "SELECT\n  first_name, last_name\n  ,email\n",
        ),
    ],
)
def test_the_ways_of_structure_in_text(text, expected):
    assert deidentifier()(text) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.sql", "INSERT INTO u (zip) VALUES (94110),(10027);"),
        ("a.xml", "<a><zip>94110</zip><zip>10027</zip></a>"),
        ("a.yaml", "- zip: 94110\n# Maria Okafor\n- zip: 10027\n"),
    ],
)
def test_a_row_whose_only_value_is_removed_is_restored(tmp_path, name, content):
    assert not re.search("94110|10027|Okafor", through_file(tmp_path, name, content, "remove"))


def test_a_pasted_column_is_judged_by_its_content():
    names = ["Chidubem Nwachukwu", "River Stone", "Maria Okafor", "Tom Lindgren", "Summer Day"]
    text = "Here:\nid\tname\ttotal\n" + "".join(f"1\t{name}\t5\n" for name in names)
    assert deidentifier()(text) == re.sub("|".join(names), "ENTNAME", text)


def test_a_span_points_into_the_outer_string():
    text = json.dumps({"note": "é\nAsk Zoé Okafor", "zip": 94110})
    spans = fairveil.detect_text(text, detector="fast")
    assert [text[span.start : span.end] for span in spans] == ["Zo\\u00e9 Okafor", "94110"]


def test_timed_words_are_read_as_a_sentence():
    words = "please call 415 274 81 32. Thanks".split()
    record = {"words": [{"word": word, "start": at + 0.5} for at, word in enumerate(words)]}
    new = [each["word"] for each in deidentifier("pseudonym")(record)["words"]]
    assert list(map(len, new)) == list(map(len, words))
    assert new[:2] == words[:2]
    assert new[2:6] != words[2:6]


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.json"])
@pytest.mark.parametrize("is_long", [False, True])
def test_one_document_has_one_stand_in_for_each_person(tmp_path, monkeypatch, name, is_long):
    monkeypatch.setattr("fairveil.run.groups.PART_CHARACTERS", 50 if is_long else 1 << 18)
    parts = [f"Ask Maria Okafor about ticket {number}." for number in range(5)]
    content = json.dumps({"comments": [{"body": part} for part in parts]})
    content = content if name == "a.json" else "\n\n".join(parts)

    def names(folder, **options):
        (tmp_path / folder).mkdir()
        new = through_file(tmp_path / folder, name, content, "pseudonym", **options)
        return set(re.findall("Ask (.*?) about", new))

    [stand_in] = names("default")
    assert stand_in != "Maria Okafor"
    assert len(names("apart", scope="record")) == 5


def test_a_dump_keeps_its_settings_and_loses_its_password_hashes(tmp_path):
    settings = "--\n-- PostgreSQL database dump\n--\nSET client_encoding = 'UTF8';\n"
    settings += "/*!40101 SET NAMES utf8mb4 */;\n"
    settings += "CREATE TABLE users (id int DEFAULT nextval('public.users_id_seq'::regclass));\n"
    hashes = ["$2b$12$KIXQJ8hZk3nV0b7yT1u9Ue0aPq4r5s6t7u8v9w0x1y2z3A4B5C6D", "5f4dcc3b" * 4]
    rows = "".join(f"{each}\n" for each in hashes)
    rest = f"SET @who = 'Maria Okafor';\nCOPY users (password_hash) FROM stdin;\n{rows}\\.\n"
    (tmp_path / "in.sql").write_text(settings + rest)
    fairveil.Deidentifier(key=KEY).file(tmp_path / "in.sql", tmp_path / "out.sql")
    text = (tmp_path / "out.sql").read_text()
    assert text.startswith(settings)
    assert [each for each in [*hashes, "Okafor"] if each in text] == []


USERS = """ALTER TABLE public.t OWNER TO mokafor;
ALTER TABLE public.u OWNER TO postgres;
CREATE ROLE "priya.raman" WITH LOGIN;
GRANT SELECT (user, role) ON TABLE t TO tvoss, "priya.raman" WITH GRANT OPTION;
REVOKE ALL ON SCHEMA public FROM PUBLIC;
GRANT ALL ON db.* TO 'jsmith'@'localhost', 'tvoss'@'%';
/*!50013 DEFINER=`jsmith`@`localhost` SQL SECURITY DEFINER */;
CREATE VIEW v AS SELECT role, user FROM grants;
ALTER TABLE policy RENAME TO ordrs;
ALTER SEQUENCE crm.t_id_seq OWNED BY crm.t.id;
ALTER TABLE shop.t OWNER TO shop;
GRANT mokafor TO tvoss GRANTED BY postgres;
CREATE POLICY own ON t TO tvoss, app_user USING (id IN (SELECT id FROM ordrs));
REVOKE ALL ON t FROM jsmith;
GRANT USAGE ON t TO USER jsmith;
"""


def test_the_users_of_a_database_go(tmp_path):
    expected = re.sub(r"mokafor|priya\.raman|tvoss|jsmith", "ENTUSERNAME", USERS)
    assert through_file(tmp_path, "a.sql", USERS) == expected


def test_a_sequence_stays_above_the_new_keys(tmp_path):
    rows = "".join(f"{number}\n" for number in range(1, 13))
    counters = [
        f"SELECT setval('public.{table}_id_seq', 12, true);" for table in ("users", "bills")
    ]
    dump = f"COPY public.users (id) FROM stdin;\n{rows}\\.\n" + "\n".join(counters)
    _, *keys, _, users, bills = through_file(tmp_path, "a.sql", dump, "pseudonym").splitlines()
    assert 12 < max(map(int, keys)) <= int(users.split(",")[1])
    assert bills == counters[1]
