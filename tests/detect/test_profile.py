"""A column is judged as a column, and a person across the whole input."""

import calendar
import csv
import io
import json
import re
from random import Random

import docx
import pandas as pd
import pytest
from stdnum import luhn

import fairveil
from fairveil import FairveilError
from fairveil.kinds import KINDS

KEY = "sixteen bytes or more"
PEOPLE = ["Priya Raman", "Grace Oduya", "Tomasz Wielgosz", "Xu Li", "Chidubem Nwachukwu"]
TOWNS = ["Boise", "Madison", "Charlotte", "Denver", "Houston", "San Diego", "Dallas", "Seattle"]


def job(**options):
    return fairveil.Deidentifier(**{"detector": "fast", "key": KEY, **options})


def column(heading, values, **options):
    """Return a column's cells after de-identifying it, with placeholders."""
    rows = job(strategy="token", **options)([{heading: value} for value in values])
    return [row[heading] for row in rows]


def rewritten(folder, text, name="in.csv", **options):
    (folder / name).write_text(text)
    summary = job(**options).file(folder / name, folder / f"out-{name}")
    return (folder / f"out-{name}").read_text(), summary


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text())))


@pytest.mark.parametrize("heading", ["name", "x", "Requester", "label"])
def test_a_column_of_names_goes_whole(heading):
    names = [*PEOPLE, "Hope", "River Stone", "Summer Day", "Will Page", "April May"]
    assert set(column(heading, names)) == {"ENTNAME"}


def test_names_that_are_all_ordinary_words_go_too():
    names = ["Grace Church", "Dawn Rivers", "Page Turner", "Sky Walker", "Hunter Green"]
    assert set(column("x", names)) == {"ENTNAME"}


def test_a_column_of_phrases_about_people_is_text():
    subjects = [f"For {name}" for name in PEOPLE]
    assert set(column("subject", subjects)) == {"For ENTNAME"}


def test_a_month_of_birth_in_letters_becomes_another():
    [new] = job()({"birth_month": "March"}).values()
    assert new in set(calendar.month_name) - {"March"}


def test_what_is_no_name_stays_in_a_column_of_names():
    others = ["Not Assigned", "Unassigned", "Acme Inc"]
    assert column("x", [*PEOPLE, "Tom Voss", "Ada Vey", "Bo Lee", *others])[-3:] == others


@pytest.mark.parametrize("names", [["Priya", "Tomasz", "Gwendolyn"], ["priya", "tomasz"]])
@pytest.mark.parametrize("heading", ["x", "status"])
def test_a_few_names_that_repeat_are_no_vocabulary(heading, names):
    assert set(column(heading, names * 20)) == {"ENTNAME"}


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("label", ["ham", "spam"]),
        ("x", ["ham", "spam"]),
        ("x", ["Ham", "Spam"]),
        ("y", ["Gold", "Silver", "Bronze"]),
        ("emotion", ["Joy", "Anger", "Fear", "Sadness"]),
        ("species", ["Setosa", "Versicolor", "Virginica"]),
        ("month", ["Jan", "Feb", "Mar", "April", "May"]),
        ("model", ["claude-sonnet-4-5", "gpt-4o", "Llama 3", "mistral-large"]),
        ("city", ["Madison", "Charlotte", "Florence", "St. John's", "Stoke upon Trent"]),
        ("Wohnort", ["Hagen", "Hanau", "Frankfurt am Main"]),
        ("ville_client", ["Nancy", "Valence", "Albert"]),
        ("x", TOWNS),
        ("state", ["Virginia", "Georgia", "AL"]),
        ("employer", ["John Deere", "Charles Schwab", "Trader Joe's", "Johnson & Johnson"]),
        ("Shipping Method", ["Royal Mail", "DHL"]),
        ("Race", ["White", "Black", "Asian"]),
        ("Lineitem name", ["Emma Mattress", "Harper Armchair"]),
        ("product_name", ["Clara Lamp", "Billy Bookcase"]),
    ],
)
def test_a_vocabulary_stays(heading, values):
    assert column(heading, values * 5) == values * 5


@pytest.mark.parametrize("heading", ["city", "status", "employer", "tag"])
@pytest.mark.parametrize(
    "cell", ["moved in with Maria Okafor", "maria.okafor@bank.fr", "Dr. Maria Okafor", "Mr Black"]
)
def test_a_person_goes_from_a_column_of_a_vocabulary(heading, cell):
    assert not re.search("(?i)okafor|black", column(heading, ["open", "closed"] * 9 + [cell])[-1])


def test_a_vocabulary_beside_a_name():
    row = {"full_name": "Charlotte Okafor", "city": "Charlotte", "employer": "Okafor Consulting"}
    safe = job()(row)
    assert safe["city"] == "Charlotte"
    assert "Okafor" not in safe["employer"]


def test_towns_go_whole_if_they_are_asked_for():
    assert set(column("city", TOWNS, kinds="default,place")) == {"ENTPLACE"}


def test_cards_go_under_any_heading_and_order_numbers_stay():
    chance = Random(0)
    numbers = [f"4539{chance.randrange(10**11):011}" for _ in range(30)]
    assert set(column("ref", [n + luhn.calc_check_digit(n) for n in numbers])) == {"ENTCARD"}
    orders = [number + "7" for number in numbers]
    assert any(map(luhn.is_valid, orders))
    assert column("ref", orders) == orders


def test_a_file_without_a_header(tmp_path):
    lines = [f"{n},{name},198{n}-03-12,4821397{n},170000000{n}\n" for n, name in enumerate(PEOPLE)]
    output, _ = rewritten(tmp_path, "".join(lines), strategy="token")
    assert output.splitlines()[1] == "1,ENTNAME,ENTBIRTHDATE,ENTACCOUNT,1700000001"


def test_short_numbers_go_under_their_headings(tmp_path):
    text = "birth_day,birth_month,lat,lng,imei,plate_number,qty\n"
    text += "7,3,37.748812,-122.415734,490154203237518,7ABC123,7\n"
    output, _ = rewritten(tmp_path, text)
    old, new = (each.splitlines()[1].split(",") for each in (text, output))
    assert [a == b for a, b in zip(old, new, strict=True)] == [False] * 6 + [True]
    assert 1 <= int(new[0]) <= 28
    assert 1 <= int(new[1]) <= 12


@pytest.mark.parametrize("people", ["customers", "crm"])
@pytest.mark.parametrize("strategy", ["pseudonym", "token"])
def test_keys_of_people_still_join_across_files(tmp_path, people, strategy):
    (tmp_path / "in").mkdir()
    lines = [f"{100 + n},{name},x{n}@bank.fr,plan{n}\n" for n, name in enumerate(PEOPLE)]
    (tmp_path / f"in/{people}.csv").write_text("id,name,email,plan\n" + "".join(lines))
    lines = [f"{100 + n},{100 + n % 5},{500 + n}\n" for n in range(20)]
    (tmp_path / "in/orders.csv").write_text("id,customerId,product_id\n" + "".join(lines))
    job(strategy=strategy).file(tmp_path / "in", tmp_path / "out")
    plans = {row["id"]: row["plan"] for row in rows_of(tmp_path / f"out/{people}.csv")}
    assert sorted(plans) != [str(100 + n) for n in range(5)]
    orders = rows_of(tmp_path / "out/orders.csv")
    assert [(row["id"], plans[row["customerId"]], row["product_id"]) for row in orders] == [
        (str(100 + n), f"plan{n % 5}", str(500 + n)) for n in range(20)
    ]


def test_one_key_has_one_stand_in_under_any_heading():
    headings = ["member_no", "user_id", "patientId", "id_client", "Kundennummer", "mrn"]
    headings += ["EmpID", "Kd-Nr", "closed_by", "owner"]
    rows = [dict.fromkeys(headings, "48213977"), {"user_id": "48213977", "text": "see 48213977"}]
    first, second = job()(rows)
    [new] = set(first.values())
    assert new != "48213977"
    assert second == {"user_id": new, "text": f"see {new}"}
    counts = {"num_customers": "48213977", "customers": "48213977", "order_id": "48213977"}
    assert job()(counts) == counts


def test_a_mention_in_slack_points_at_its_user():
    rows = [{"user": "U02KX81ZQ", "text": "<@U03PLM442> ok?"}, {"user": "U03PLM442", "text": "ok"}]
    first, second = job()(rows)
    assert first["text"] == f"<@{second['user']}> ok?" != rows[0]["text"]


def test_an_option_settles_a_column_and_the_reports_say_so(tmp_path):
    text = "a,b,c,city,d,e\nHope,12,Maria Okafor,Ask Tom Voss,7,ham\nDay,34,Tom Voss,Leeds,x,ham\n"
    kinds = {"a": "person", "b": "account", "c": "keep", "city": "text", "d": "drop"}
    source, out, vault, manifest = (tmp_path / name for name in ("a.csv", "b.csv", "v", "m.json"))
    source.write_text(text)
    deidentifier = job(strategy="token", column_kinds=kinds)
    summary = deidentifier.file(source, out, vault=vault, manifest=manifest)
    assert out.read_text().splitlines()[1] == "ENTNAME,ENTACCOUNT,Maria Okafor,Ask ENTNAME,,ham"
    assert set(summary.column_kinds) == {
        ("a", "person", "replace", "option"),
        ("b", "account", "replace", "option"),
        ("c", "text", "keep", "option"),
        ("city", "text", "scan", "option"),
        ("d", "text", "drop", "option"),
        ("e", "category", "keep", "content"),
    }
    assert deidentifier.estimate(source).column_kinds == summary.column_kinds
    listed = json.loads(manifest.read_text())["columns"]
    assert [tuple(each.values()) for each in listed] == list(summary.column_kinds)
    fairveil.restore_file(out, tmp_path / "back.csv", vault=vault, key=KEY)
    assert (tmp_path / "back.csv").read_text() == text


@pytest.mark.parametrize("kind", sorted(KINDS))
def test_any_kind_takes_any_cell(kind):
    cells = ["Okafor", "12", "a b c", "é", "-4.5", "x@y"]
    new = job(column_kinds={"a": kind})([{"a": cell} for cell in cells])
    assert "Okafor" not in str(new)


@pytest.mark.parametrize(
    ("kinds", "message"), [({"a": "nome"}, "must be one of"), ({"b": "drop"}, "no column 'b'")]
)
def test_a_mistyped_option_is_refused(kinds, message):
    with pytest.raises(FairveilError, match=message):
        job(column_kinds=kinds)([{"a": "x"}])


def test_a_report_names_no_key_that_is_a_person(tmp_path):
    _, summary = rewritten(tmp_path, '{"Maria Okafor": {"city": "Leeds"}}', "in.json")
    assert "Okafor" not in str(summary)


OPENAI = {
    "model": "claude-sonnet-4-5",
    "messages": [
        {"role": "user", "content": "I am Claude Okafor."},
        {
            "role": "assistant",
            "tool_calls": [{"id": "call_Maria9", "function": {"name": "ask_tom"}}],
        },
        {"role": "tool", "tool_call_id": "call_Maria9", "name": "ask_claude", "content": "ok"},
    ],
    "tools": [
        {
            "type": "function",
            "function": {
                "name": "ask_claude",
                "description": "Takes a name such as John Smith",
                "parameters": {"properties": {"password": {"type": "string"}}},
            },
        }
    ],
}
ANTHROPIC = {
    "messages": [
        {"role": "user", "content": [{"type": "text", "text": "I am Claude Okafor."}]},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "EqQBCkYIMariaOkafor12=="},
                {"type": "tool_use", "id": "toolu_01Tom", "name": "ask_claude", "input": {}},
            ],
        },
    ],
    "tools": [{"name": "claude", "description": "Ask Mr Lee", "input_schema": {"type": "object"}}],
}


@pytest.mark.parametrize("chat", [OPENAI, ANTHROPIC])
def test_a_chats_schema_survives(chat):
    expected = json.dumps(chat).replace("Claude Okafor", "ENTNAME")
    assert json.dumps(job(strategy="token")(chat)) == expected


def test_a_question_labels_an_answer_some_turns_later():
    def last(*turns):
        chat = {"messages": [{"role": "user", "content": turn} for turn in turns]}
        return [turn["content"] for turn in job(strategy="token")(chat)["messages"][1:]]

    question = "What is your account number?"
    assert last(question, "one sec", "Sure.", "78606786") == ["one sec", "Sure.", "ENTACCOUNT"]
    assert last(question, "Where do I find it?", "78606786")[-1] == "ENTACCOUNT"
    assert last(question, "no", "And the order?", "78606786")[-1] == "78606786"
    assert last(question, "48213977", "78606786") == ["ENTACCOUNT", "78606786"]


MAILS = [
    "From: john.zorblatt@initrode.com\nTo: don.black@initrode.com, ann.weiss@initrode.com",
    "cc: Ann Weiss/HOU/Initrode@Initrode, Don Black/HOU/EES@EES\nInitrode made a gift.",
    "Subject: Salary/Zorblatt\nX-FileName: JZORBLA2.pst\nX-Origin: BLACK-D\nA black box.",
]


def test_people_are_found_in_other_records_and_their_firm_stays():
    _, notes, bare = column("text", MAILS)
    assert notes == "cc: ENTNAME/HOU/Initrode@Initrode, ENTNAME/HOU/EES@EES\nInitrode made a gift."
    assert not re.search("(?i:zorbla)|BLACK", bare)
    assert bare.endswith("A black box.")


def test_a_familys_domain_is_no_firm():
    texts = ["anna.wielgosz@wielgosz.pl and jan.wielgosz@wielgosz.pl", "Mr Wielgosz rang."]
    assert column("text", texts)[1] == "Mr ENTNAME rang."


def test_a_surname_that_is_a_town_or_is_allowed_does_not_spread():
    rows = [{"full_name": "Whitney Houston"}, {"text": "The office in Houston is shut."}]
    assert job()(rows)[1] == rows[1]
    assert "Zorblatt" in column("text", MAILS, allow=["Zorblatt"])[2]


@pytest.mark.parametrize(
    "marked",
    [
        "Call me on x|3-1586| or extension\n|34477|.",
        "Host Code: |661877|. Participant passcode |936 022|. Conf code is |55 10 23|.",
        "[mailto:IMCEANOTES-|+22Voss+2C+20Tom\n+22+20|]",
        "</O=ACME/OU=NA/CN=RECIPIENTS/CN=|Qrobert3|>",
    ],
)
def test_extensions_codes_and_directory_logins_go(marked):
    text = marked.replace("|", "")
    found = [text[span.start : span.end] for span in fairveil.detect_text(text, detector="fast")]
    assert found == marked.split("|")[1::2]


def test_threads_in_pasted_mail_still_link():
    old = "<197504.1075840201539@thyme>"
    first, reply = column("text", [f"Message-ID: {old}", f"Message-ID: <1@a>\nIn-Reply-To: {old}"])
    assert "1075840201539" not in first
    assert first.split()[-1] == reply.split()[-1]


def test_a_file_a_pipe_a_frame_and_workers_agree(tmp_path):
    names = [*PEOPLE, "River Stone", "Summer Day"]
    rows = [
        {"x": names[n % 7], "y": TOWNS[n % 8], "text": MAILS[n % 3] + " and so on" * 20}
        for n in range(300)
    ]
    text = "".join(json.dumps(row) + "\n" for row in rows)
    expected, _ = rewritten(tmp_path, text, "in.jsonl")
    assert not re.search("River Stone|Zorblatt", expected)
    job().file(io.StringIO(text), piped := io.BytesIO())
    job().file(tmp_path / "in.jsonl", tmp_path / "two.jsonl", workers=2)
    assert piped.getvalue().decode() == (tmp_path / "two.jsonl").read_text() == expected
    assert job()(pd.DataFrame(rows)).to_dict("records") == list(
        map(json.loads, expected.splitlines())
    )


def test_an_address_with_no_header_loses_its_postcode_and_keeps_its_town(tmp_path):
    towns = ["Austin", "Charlotte", "Madison", "Boston", "Austin"]
    lines = [f"{n},1{i} Oak Street,{towns[i]},TX,7870{i},5200{i}\n" for i, n in enumerate(PEOPLE)]
    text, _ = rewritten(tmp_path, "".join(lines), strategy="token")
    expected = [f"ENTNAME,ENTADDRESS,{town},TX,ENTADDRESS,5200{i}" for i, town in enumerate(towns)]
    assert text.splitlines() == expected


def test_names_under_contact_go_whole_and_are_reported_as_names(tmp_path):
    names = [*PEOPLE, "River Stone"]
    text, summary = rewritten(tmp_path, "\n".join(["contact", *names]), strategy="token")
    assert text.split() == ["contact"] + ["ENTNAME"] * len(names)
    assert [each.kind for each in summary.column_kinds] == ["person"]


def test_a_class_that_is_a_usual_word_stays_and_a_name_beside_it_goes():
    plans = ["Pro", "Max", "Basic", "Team"]
    assert column("plan", [*plans, "Priya"] * 3) == [*plans, "ENTNAME"] * 3


def test_a_key_in_a_form_gets_the_stand_in_that_it_has_in_a_table(tmp_path):
    form, _ = rewritten(tmp_path, "Surname,Voss\nEmployee ID,40101\nDate of birth,1971-02-04\n")
    [key] = job()({"employee_id": "40101"}).values()
    assert key != "40101"
    assert f"Employee ID,{key}\n" in form


def test_a_bare_name_heads_the_given_names_below_it(tmp_path):
    text, _ = rewritten(tmp_path, "Name,Shift\nMay,early\nJune,late\n", strategy="token")
    assert text == "Name,Shift\nENTNAME,early\nENTNAME,late\n"


def test_a_person_in_a_form_leaves_the_name_of_its_file(tmp_path):
    form = docx.Document()
    table = form.add_table(rows=0, cols=2)
    for row in [("Name", "Hope Walker"), ("Date of birth", "04/03/1981")]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    (tmp_path / "in").mkdir()
    form.save(tmp_path / "in/walker_hope_leave.docx")
    job().file(tmp_path / "in", tmp_path / "out")
    [written] = (tmp_path / "out").iterdir()
    assert not re.search("walker|hope", written.name)


def test_a_british_address_with_no_header_keeps_its_town(tmp_path):
    rows = "Priya Raman,14 Elm Road,York,YO1 7HH\nDerek Olsen,2 High Street,Bath,BA1 1AA\n"
    text, _ = rewritten(tmp_path, rows, strategy="token")
    assert text.split() == [f"ENTNAME,ENTADDRESS,{town},ENTADDRESS" for town in ("York", "Bath")]
