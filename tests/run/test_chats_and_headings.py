"""What a heading, or the question before a message, gives away."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from fairveil import Deidentifier

CASES = Path(__file__).parents[1] / "cases" / "files"
FORM = {"12/03/1984": "ENTBIRTHDATE", "44712345": "ENTACCOUNT"}

deidentify = Deidentifier(detector="fast", strategy="token")


def chat(*texts):
    return {"messages": [{"role": "someone", "content": text} for text in texts]}


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What is your date of birth?", "03/14/1992", "ENTBIRTHDATE"),
        ("Thanks. And your account number, please?", "it's 55128890", "it's ENTACCOUNT"),
        ("Your card's security code?", "737", "ENTCARD"),
        ("Please confirm your SSN.", "078051120", "ENTNATIONALID"),
        ("Quelle est votre date de naissance ?", "le 3 mars 1980", "le ENTBIRTHDATE"),
        ("What is your order number?", "55128890", "55128890"),
        ("What is your account balance?", "55128", "55128"),
        ("How much shall I move to your account?", "55128", "55128"),
        ("What is the amount on your card?", "737", "737"),
        ("What is your address?", "why do you ask", "why do you ask"),
    ],
)
def test_a_question_is_a_cue_for_its_answer(question, answer, expected, tmp_path):
    row, safe = chat(question, answer), chat(question, expected)
    assert deidentify(row) == safe
    assert deidentify(pa.Table.from_pylist([row])).to_pylist() == [safe]
    (tmp_path / "in.jsonl").write_text(json.dumps(row))
    deidentify.file(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == safe


def test_a_question_speaks_only_for_the_next_few_messages():
    row = chat("What is your account number?", *["Wait"] * 4, "55128890")
    assert deidentify(row) == row


@pytest.mark.parametrize(
    "heading", ["account_income", "account_credit", "card_spend", "street_width", "phone_calls"]
)
def test_an_amount_stays_whatever_else_its_heading_holds(heading):
    assert deidentify({heading: "150000"}) == {heading: "150000"}


@pytest.mark.parametrize(
    ("heading", "value"),
    [("pin", "1234"), ("card_last4", "4471"), ("Geburtstag", "30753"), ("billing_zip", "75001")],
)
def test_a_short_number_goes_under_a_heading_that_ends_in_its_kind(heading, value):
    assert deidentify({heading: value})[heading].startswith("ENT")


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("form.csv", FORM | {"Okafor": "ENTNAME", "Maria": "ENTNAME"}),
        ("key_value.jsonl", FORM),
        ("typed_values.jsonl", {"1984-03-12": "ENTBIRTHDATE", "44712345": "ENTACCOUNT"}),
        (
            "pandas_split.json",
            {"May": "ENTNAME", r"12\/03\/1984": "ENTBIRTHDATE", "44712345": "ENTACCOUNT"},
        ),
        ("chat_text_key.jsonl", {"03/14/1992": "ENTBIRTHDATE", "48213977": "ENTACCOUNT"}),
    ],
)
def test_only_the_labelled_values_of_a_file_go(name, changes, tmp_path):
    expected = (CASES / name).read_text()
    for old, new in changes.items():
        expected = expected.replace(old, new)
    deidentify.file(CASES / name, tmp_path / name)
    assert (tmp_path / name).read_text() == expected


def test_a_question_counts_in_a_document_whose_messages_are_records(tmp_path):
    messages = [{"role": "a", "msg": "Your zip code?"}, {"role": "b", "msg": "94110"}]
    (tmp_path / "in.json").write_text(json.dumps(messages))
    deidentify.file(tmp_path / "in.json", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())[1]["msg"] == "ENTADDRESS"


def test_a_question_labels_the_next_row_of_its_group(tmp_path):
    rows = pd.read_csv(CASES / "chat_rows.csv", dtype=str)
    others = rows.assign(conversation_id="c2", text="48213977")
    mixed = pd.concat([rows, others]).sort_index(kind="stable").reset_index(drop=True)
    mixed.to_csv(tmp_path / "in.csv", index=False)
    grouped = Deidentifier(detector="fast", strategy="token", group="conversation_id")
    grouped.file(tmp_path / "in.csv", tmp_path / "out.csv")
    safe = pd.read_csv(tmp_path / "out.csv", dtype=str)
    answers = ["ENTNAME", "ENTACCOUNT", "ENTBIRTHDATE", "ENTADDRESS", "ENTNATIONALID"]
    assert safe.text[2:20:4].tolist() == answers
    assert set(safe.text[1::2]) == {"48213977"}
    pd.testing.assert_frame_equal(grouped(mixed), safe)


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Votre code postal ?", "75011", "ENTADDRESS"),
        ("Wie lautet Ihre Kundennummer?", "48213977", "ENTACCOUNT"),
        ("¿Los últimos 4 dígitos de su tarjeta?", "4821", "ENTCARD"),
        ("Qual è la sua data di nascita?", "14/03/1987", "ENTBIRTHDATE"),
        ("Wat is uw wachtwoord?", "Tulp!2931", "ENTSECRET"),
        ("Qual é o seu CEP?", "01310-100", "ENTADDRESS"),
        ("Назовите номер вашего счёта.", "48213977", "ENTACCOUNT"),
        ("请问您的出生日期是？", "1987年3月14日", "ENTBIRTHDATE"),
    ],
)
def test_a_question_counts_in_each_language(question, answer, expected):
    assert deidentify(chat(question, answer))["messages"][1]["content"] == expected


def test_pandas_may_apply_a_deidentifier_to_rows_and_to_values():
    frame = pd.DataFrame(
        {"last_name": ["May", None], "dob": ["12/03/1984", "01/02/1990"], "visits": [1, 2]}
    )
    safe = frame.assign(last_name=["ENTNAME", None], dob="ENTBIRTHDATE")
    pd.testing.assert_frame_equal(frame.apply(deidentify, axis=1), safe)
    column = pd.Series(["Ask Maria Okafor.", None, float("nan"), pd.NA], dtype=object)
    new = column.apply(deidentify)
    assert new[0] == "Ask ENTNAME."
    assert new[1:].isna().all()
