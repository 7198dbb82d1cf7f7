import json
from datetime import date, datetime
from importlib.resources import files
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fairveil import Deidentifier, FairveilError, deidentify

NOTE = Path(__file__).parents[1] / "cases/files/safe_harbor.txt"
IDENTIFIERS = """Harold Brennaman 93- 00482913 1931 04/02 03/14 Mercy March April Absarokee
59001 0188 9999 1EG4 MK73 XJW 118273 D1234567 1123A 004352 PJN mychart 88213 69.145 9A:07 Okonkwo
Stillwater 1245319599 BO1234563 41872""".split()


@pytest.fixture(scope="module")
def job():
    return Deidentifier(policy="safe-harbor")


def test_a_clinical_note_loses_its_identifiers_and_keeps_its_medicine(job, tmp_path):
    job.file(NOTE, output := tmp_path / "out.txt", manifest=tmp_path / "manifest.json")
    text = output.read_text()
    assert [each for each in IDENTIFIERS if each in text] == []
    assert text.splitlines()[-1] == NOTE.read_text().splitlines()[-1]
    assert "90+-year-old" in text
    assert "discharged 2024" in text
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["settings"]["policy"] == "safe-harbor"


def test_what_identifies_nobody_stays(job):
    text = "A 68-year-old from Texas with platelets 245000 took 50000 IU in 2021 (NCT04368728)."
    assert job(text) == text


@pytest.mark.parametrize("options", [{}, {"scope": "dataset"}])
def test_no_stand_in_depends_on_the_value_or_the_key(options):
    def hide(name, number, key):
        record = {"patient_name": name, "note": f"MRN {number}, call 415-274-{number[:4]}"}
        return deidentify(record, policy="safe-harbor", detector="fast", key=key * 16, **options)

    assert hide("Maria Okafor", "48213977", "a") == hide("Tom Voss", "55120934", "b")


@pytest.mark.parametrize("strategy", ["pseudonym", "random", "phone=mask", "person_key=pseudonym"])
def test_a_strategy_that_derives_from_the_value_is_refused(strategy):
    with pytest.raises(FairveilError, match="derived from the value"):
        Deidentifier(policy="safe-harbor", strategy=strategy)


def test_options_override_a_policy_but_take_no_kind_away():
    options = {"policy": "safe-harbor", "detector": "fast", "kinds": "email", "strategy": "token"}
    assert deidentify("Call 415-274-8132 on 3 May 2024", **options) == "Call ENTPHONE on 2024"


def test_a_copy_can_be_changed_and_an_unknown_name_is_refused(tmp_path):
    shipped = files("fairveil.run").joinpath("policies/safe-harbor.toml").read_text("utf-8")
    (own := tmp_path / "own.toml").write_text(shipped.replace("date=generalize", "date=token"))
    assert deidentify("on 3 May 2024", policy=own, detector="fast") == "on ENTDATE"
    with pytest.raises(FairveilError, match="must be safe-harbor"):
        Deidentifier(policy="hipaa")


def test_detect_takes_the_policy(fairveil_command):
    done = fairveil_command("detect", NOTE, "--policy", "safe-harbor", "--detector", "fast")
    assert '"age"' in done.stdout


@pytest.mark.parametrize("container", ["parquet", "pandas"])
def test_typed_columns_keep_their_types(job, tmp_path, container):
    table = pa.table(
        {
            "age": [93, 45],
            "zip": [3601, 94110],
            "state": ["NH", "CA"],
            "admitted": [date(2024, 3, 14), date(2023, 5, 1)],
            "discharge_date": [20240319, 20230502],
            "created_at": [1710411720, 1682935200],
            "seen": [datetime(2024, 3, 14, 10, 22), datetime(2023, 5, 1, 9)],
            "glucose": [104, 98],
        }
    )
    if container == "pandas":
        frame = job(table.to_pandas())
        assert frame.dtypes.equals(table.to_pandas().dtypes)
        new = pa.Table.from_pandas(frame, schema=table.schema)
    else:
        pq.write_table(table, tmp_path / "in.parquet")
        job.file(tmp_path / "in.parquet", tmp_path / "out.parquet")
        new = pq.read_table(tmp_path / "out.parquet")
        assert new.schema == table.schema
    columns = new.to_pydict()
    assert [each.date() for each in columns.pop("seen")] == columns["admitted"]
    assert columns == {
        "age": [90, 45],
        "zip": [0, 94100],
        "state": ["NH", "CA"],
        "admitted": [date(2024, 1, 1), date(2023, 1, 1)],
        "discharge_date": [2024, 2023],
        "created_at": [2024, 2023],
        "glucose": [104, 98],
    }


def test_a_column_of_months_or_days_goes(job):
    dates = {"admit_month": "March", "admitDay": "17", "month_of_death": "3"}
    others = {"los_days": "4", "packs_per_day": "2", "day_of_week": "3"}
    assert job([dates | others] * 2) == [dict.fromkeys(dates, "ENTDATE") | others] * 2


def test_keys_and_file_names_depend_on_neither_the_value_nor_the_key(tmp_path):
    def hide(name, key):
        (folder := tmp_path / key).mkdir()
        (folder / f"{name}.json").write_text(json.dumps({name: {"patient_id": f"{ord(key)}123"}}))
        output = tmp_path / f"{key}-out"
        Deidentifier(policy="safe-harbor", detector="fast", key=key * 16).file(folder, output)
        return [(each.name, each.read_text()) for each in output.iterdir()]

    assert hide("Maria Okafor", "a") == hide("Derek Olsen", "b")


def test_a_form_loses_a_great_age_and_keeps_a_lesser(job, tmp_path):
    (tmp_path / "in.csv").write_text("Surname,Voss\nAge,93\nCarer age,58\nZip,55805\n")
    job.file(tmp_path / "in.csv", tmp_path / "out.csv")
    assert "\nAge,90+\nCarer age,58\n" in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(("name", "gap"), [("a.csv", ","), ("a.txt", " | "), ("a.txt", ": ")])
def test_a_form_loses_its_day_and_month(job, tmp_path, name, gap):
    form = "Name,Maria Okafor\nStart month,May\nStart day,12\nDoses per day,2\n".replace(",", gap)
    (path := tmp_path / name).write_text(form)
    job.file(path, output := tmp_path / f"safe-{name}")
    values = [line.partition(gap)[2] for line in output.read_text().splitlines()]
    assert values[1:] == ["ENTDATE", "ENTDATE", "2"]
