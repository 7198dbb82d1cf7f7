"""What a label means, and the places in which it counts."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from fairveil import languages, restore_file
from fairveil.errors import FairveilError
from fairveil.io.columns.labels import ask, classify_column, labelled, name_role
from fairveil.io.columns.selection import Selection
from fairveil.io.objects.memory import open_object
from fairveil.io.source import open_source

HEADINGS = {
    "birth_date": "dob|D.O.B.|dob.$date|birth.year|Date de naissance|Geburtsdatum|data_nascita"
    "|fechaNacimiento|geboortedatum|Data de nascimento|ДатаРождения|出生日期",
    "account": "account.N|patient_no|N° client|Kundennummer|número de cliente|номер счёта|客户编号",
    "phone": "Tel. No.|contacts[0].phone.number|contact|Kundentelefonnummer|telemóvel|联系电话",
    "address": "address.M.zip.S|Rechnungsadresse|PLZ|CAP|CEP|почтовый индекс|邮编",
    "secret": "password|db_password|client_secret|apiKey|PIN|Kennwort|senha|пароль|密码",
    "username": "user_name|user|login|screen_name|nom d'utilisateur|Benutzername|логин|用户名",
    "person": "Requester|closed_by|surname|Фамилия|客户姓名|Nome do cliente",
    "other": "id|_id.$oid|bytes|seed|ts|created_at|order_no|customer_id|card_id|account_balance"
    "|tokens|password_updated|Bestellnummer|订单号",
    "": "text|name|address.city|account_type|password_hint|last_login|market_cap|microphone"
    "|имя файла|文件名",
}
QUESTIONS = {
    "birth_date": "And your date of birth?|Quelle est votre date de naissance ?"
    "|Wann sind Sie geboren?|¿Cuál es su fecha de nacimiento?|Qual è la sua data di nascita?"
    "|Wat is uw geboortedatum?|Qual é a sua data de nascimento?|Назовите вашу дату рождения."
    "|请问您的出生日期是？",
    "person": "Hi. Who am I speaking to?|Comment vous appelez-vous ?|Mit wem spreche ich?"
    "|¿Con quién hablo?|Mi dice il suo nome?|Met wie spreek ik?|Com quem eu falo?|Как вас зовут?"
    "|请问您叫什么名字？",
    "account": "What is your account number? I will look it up.|whats your member id"
    "|account number",
    "phone": "What's your number?",
    "": "Are you a customer?|What is the name of the restaurant?|How much is on your card?"
    "|Is it in stock?|can anyone help plz?|The account was closed.|您的账户余额是多少？",
}
PARTS = (
    "Your zip code?|Last 4 of your SSN?|Les 4 derniers chiffres de votre carte ?|Ihre Postleitzahl?"
    "|¿Los últimos 4 dígitos de su DNI?|Qual è il suo CAP?|Wat is uw postcode?|Qual é o seu CEP?"
    "|Последние 4 цифры вашей карты?|身份证后四位是多少？"
)


def cases(table):
    return [(text, kind) for kind, texts in table.items() for text in texts.split("|")]


@pytest.mark.parametrize(("heading", "kind"), cases(HEADINGS))
def test_a_heading_announces_its_kind(heading, kind):
    assert classify_column(heading).kind == kind


@pytest.mark.parametrize(("question", "kind"), cases(QUESTIONS))
def test_a_question_announces_what_it_asks_for(question, kind):
    assert ask(question).kind == kind
    assert not ask(question).is_partial


@pytest.mark.parametrize("question", PARTS.split("|"))
def test_a_question_may_ask_for_a_part(question):
    assert ask(question).is_partial


def test_a_question_may_ask_for_several_things():
    assert ask("Your name, account number and PIN?").kinds == ("person", "account", "secret")


def test_each_language_has_only_the_lists_that_english_explains():
    lists = {
        code: {name for section in topic.values() for name in section}
        for code, topic in languages.topic("labels").items()
    }
    assert set(lists) == set("en fr de es it nl pt ru zh".split())
    assert [code for code, names in lists.items() if not names <= lists["en"]] == []


@pytest.mark.parametrize("heading", ["Фамилия", "姓", "cognome", "achternaam", "sobrenome"])
def test_a_surname_is_known_in_other_languages(heading):
    assert name_role(heading) == "family"


def told(rows):
    """Map each text to its role or kind, or to "label"."""
    fields = [field for row in rows for field in labelled(row)]
    return {f.text: "label" if f.is_label else f.role or f.label.kind for f in fields}


DOB = {"Date of birth": "label", "12/03/1984": "birth_date"}
TABLE = {"last_name": "label", "zip": "label", "May": "family", "94110": "address"}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"name": "Date of birth", "value": "12/03/1984"}, DOB),
        ({"Tags": [{"Value": "12/03/1984", "Key": "Date of birth"}]}, DOB),
        ({"fieldName": "Date of birth", "fieldValue": "12/03/1984"}, DOB),
        ({"label": "Date of birth", "values": ["12/03/1984"]}, DOB),
        ({"k": {"S": "Date of birth"}, "v": {"S": "12/03/1984"}}, DOB),
        ({"form": [["Date of birth", "12/03/1984"]]}, DOB),
        ({"question": "Your PIN?", "answer": "4821"}, {"Your PIN?": "label", "4821": "secret"}),
        ({"question": "Which year?", "answer": "1905"}, {"Which year?": ""}),
        ({"name": "Maria's phone", "value": "5550132"}, {"Maria's phone": "", "5550132": "phone"}),
        ({"name": "Nino", "value": "x"}, {"Nino": "", "x": "national_id"}),
        ({"label": "surname", "text": "Spell it"}, {"surname": "", "Spell it": ""}),
        ({"type": "user", "value": "Hello"}, {"user": "label", "Hello": ""}),
        ({"columns": ["last_name", "zip"], "data": [["May", "94110"]]}, TABLE),
        ({"t": {"rows": [["May", "94110"]], "header": ["last_name", "zip"]}}, TABLE),
        ({"values": [["last_name", "zip"], ["May", "94110"]]}, TABLE),
        ({"turns": [{"x": "Your zip?"}, {"x": "94110"}]}, {"Your zip?": "", "94110": "address"}),
        ({"chat": [{"bot": "Zip?"}, {"user": "94110"}]}, {"Zip?": "", "94110": "address"}),
    ],
)
def test_a_label_counts_wherever_it_stands_in_json(value, expected, rewrite):
    assert told(rewrite("a.jsonl", json.dumps(value)).rows) == expected
    assert told(rewrite("a.json", json.dumps(value)).rows) == expected
    assert told(r.segments for r in open_object(value, Selection()).documents()) == expected


def test_the_first_of_a_documents_lists_may_be_their_header(rewrite):
    assert told(rewrite("a.json", '[["last_name", "zip"], ["May", "94110"]]').rows) == TABLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("last_name,May\nzip,94110\n", TABLE),
        ("zip,94110,,last_name,May\nzip,,94110,last_name,May\n", TABLE),
        ("field,value\nlast_name,May\nzip,94110\nrooms,120\n", TABLE | {"rooms": ""}),
        ("Surname,May\n", {"Surname": "label", "May": "family"}),
        ("value,key\nMay,last_name\n94110,zip\n", TABLE),
        ("Item,Details\n" + "last_name,May\nzip,94110\n" * 9, TABLE),
        ("label,text\n" + "last_name,spell it\n" * 2, {"last_name": "", "spell it": ""}),
    ],
)
def test_a_cell_is_labelled_by_the_one_beside_it(text, expected, rewrite):
    assert told(rewrite("a.csv", text).rows) == expected


def test_a_label_counts_although_its_column_is_not_scanned(rewrite):
    result = rewrite("a.csv", "field,value\nzip,94110\n", columns=("value",))
    assert told(result.rows) == {"94110": "address"}


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame([["last_name", "May"], ["zip", "94110"]]),
        pd.DataFrame({"first": ["May", "94110"]}, index=["last_name", "zip"]),
        pd.Series({"last_name": "May", "zip": "94110"}, name="value"),
    ],
)
def test_a_frame_may_have_its_labels_down_the_side(data):
    assert told(record.segments for record in open_object(data, Selection()).documents()) == TABLE


def fields_of(data, **selection):
    records = open_object(data, Selection(**selection)).documents()
    return [[(field.column, field.text) for field in record.segments] for record in records]


def test_a_series_is_a_row_if_its_index_is_headings():
    frame = pd.DataFrame({"foo": ["a b"], "bar": ["c d"], "n": [1]})
    assert fields_of(frame.iloc[0]) == fields_of(frame)
    assert fields_of(pd.Series({"Surname": "May"})) == [[("Surname", "May")]]


@pytest.mark.parametrize("name", [None, 1, "remarks", "text"])
def test_the_index_of_a_column_is_scanned(name):
    column = pd.Series(["Hi", "Bye"], index=["Maria Okafor", "Tom Voss"], name=name)
    assert [row[-1] for row in fields_of(column)] == [("index", each) for each in column.index]


CHAT = {"chat": [7, 8, None], "said": ["Hi", "4821", "Bye"]}


def grouped(records):
    return [
        (record.group, [each.text for each in record.segments if each.column != "chat"])
        for record in records
    ]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json"])
def test_a_file_gives_each_rows_group(suffix, tmp_path):
    frame, path = pd.DataFrame(CHAT), tmp_path / f"a.{suffix}"
    lines = {"orient": "records", "lines": suffix == "jsonl"}
    path.write_text(frame.to_csv(index=False) if suffix == "csv" else frame.to_json(**lines))
    with open_source(path, Selection(group="chat")) as source:
        assert grouped(source.documents()) == [("7", ["Hi"]), ("8", ["4821"]), (None, ["Bye"])]
    with (
        pytest.raises(FairveilError, match="no column 'chta': did you mean 'chat'"),
        open_source(path, Selection(group="chta")) as source,
    ):
        list(source.documents())


@pytest.mark.parametrize("data", [CHAT, pd.DataFrame(CHAT), pd.DataFrame(CHAT).set_index("chat")])
def test_an_object_gives_each_rows_group(data):
    source = open_object(data, Selection(group="chat"), batched=True)
    assert grouped(source.documents()) == [("7", ["Hi"]), ("8", ["4821"]), (None, ["Bye"])]
    new = source.rebuild(
        [
            row.edits_to(text if each.column == "said" else each.text for each in row.segments)
            for row, text in zip(source.documents(), "abc", strict=True)
        ]
    )
    if isinstance(data, dict):
        assert new == CHAT | {"said": ["a", "b", "c"]}
    else:
        pd.testing.assert_frame_equal(new, data.assign(said=["a", "b", "c"]))


def test_a_group_may_be_of_any_type_and_nested(rewrite):
    row = {"meta": {"thread": Path("a1")}, "text": "Hi"}
    source = open_object([row], Selection(group="meta.thread"))
    assert grouped(source.documents()) == [("a1", ["Hi"])]
    assert source.rebuild([[[]]]) == [row]
    result = rewrite("a.jsonl", '{"c": {"$oid": "ab12"}, "text": "Hi"}', group="c")
    assert result.cells == [{"c.$oid": "ab12", "text": "Hi"}]


@pytest.mark.parametrize(
    ("heading", "is_noticed"),
    [("conversation_id", True), ("threadId", True), ("会话编号", True), ("conversation", False)],
)
def test_a_conversations_column_is_noticed(heading, is_noticed):
    for data in ([{heading: 1}], pa.table({heading: [1]})):
        assert bool(open_object(data, Selection()).columns.conversation_column) == is_noticed


@pytest.mark.parametrize("lead", [b"", b"\n"], ids=["as written", "saved again"])
@pytest.mark.parametrize("name", ["form.csv", "split.json", "pairs.jsonl"])
def test_a_vault_from_before_labels_counted_here_restores(name, lead, tmp_path):
    stored = Path(__file__).parent / "released_vaults"
    safe, output = tmp_path / f"safe-{name}", tmp_path / name
    safe.write_bytes(lead + (stored / safe.name).read_bytes())
    restore_file(safe, output, vault=stored / f"{name}.vault", key=bytes(range(32)))
    assert output.read_bytes() == lead + (stored / name).read_bytes()
