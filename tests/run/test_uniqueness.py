import io
import json
from random import Random

import pandas as pd
import pytest

from fairveil import Deidentifier, FairveilError

COLUMNS = ["age", "smoker", "ward"]
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "csv.gz": lambda table, path: table.to_csv(path, index=False),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "json": lambda table, path: table.to_json(path, orient="records"),
    "parquet": lambda table, path: table.to_parquet(path),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
}


@pytest.fixture(scope="module")
def table():
    random = Random(0)
    return pd.DataFrame(
        {
            "age": random.choice([None, *range(20, 45)]),
            "smoker": random.random() < 0.3,
            "ward": random.choice(["east", "west", "south", None]),
            "note": "Seen by Maria Okafor.",
        }
        for _ in range(300)
    )


@pytest.fixture(scope="module")
def job():
    return Deidentifier(detector="fast", key="sixteen bytes or more")


def in_groups_under(size, table, columns):
    sizes = table.groupby(columns, dropna=False).size()
    return sizes[sizes < size].sum()


def assert_as_pandas_counts(result, table, columns=COLUMNS):
    assert (result.rows, result.unique, result.under_five) == (
        len(table),
        in_groups_under(2, table, columns),
        in_groups_under(5, table, columns),
    )
    for name in columns:
        others = [other for other in columns if other != name]
        assert result.unique_without[name] == in_groups_under(2, table, others)


@pytest.mark.parametrize("format", WRITERS)
def test_the_figures_are_those_of_pandas(tmp_path, job, table, format):
    WRITERS[format](table, source := tmp_path / f"in.{format}")
    [result] = job.file(source, tmp_path / f"out.{format}", quasi_identifiers=COLUMNS).uniqueness
    assert_as_pandas_counts(result, table)
    assert (result.unique > 0, result.cause) == (True, "age")


def test_the_shards_of_a_table_count_as_one(tmp_path, job, table):
    (tmp_path / "in").mkdir()
    for start in (0, 150):
        table[start : start + 150].to_csv(tmp_path / f"in/{start}.csv", index=False)
    (tmp_path / "in/other.csv").write_text("item,price\nlamp,3\n")
    [result] = job.file(tmp_path / "in", tmp_path / "out", quasi_identifiers=COLUMNS).uniqueness
    assert_as_pandas_counts(result, table)


@pytest.mark.parametrize(
    ("strategy", "columns"),
    [("pseudonym", ["Sex", "home_city"]), ("birth_date=generalize", ["Sex", "home_city", "dob"])],
)
def test_headings_tell_the_columns_that_are_left_in_the_output(strategy, columns):
    rows = [f"{'FM'[n % 2]},Leeds,19{50 + n % 9}-03-{10 + n},{n}\n" for n in range(18)]
    source = io.BytesIO("".join(["Sex,home_city,dob,city_tax\n", *rows]).encode())
    job = Deidentifier(detector="fast", strategy=strategy)
    [result] = job.file(source, output := io.BytesIO(), format="csv").uniqueness
    assert list(result.columns) == columns
    assert_as_pandas_counts(result, pd.read_csv(io.BytesIO(output.getvalue())), columns)


def test_the_command_reports_it_and_a_typo_is_refused(fairveil_command, tmp_path, job):
    (tmp_path / "in.csv").write_text("ward,bed\neast,1\neast,2\nwest,1\nwest,1\n")
    flags = ("--quasi-identifier", "ward", "--quasi-identifier", "bed", "--manifest", "m")
    done = fairveil_command("deidentify", "in.csv", "--detector", "fast", *flags)
    assert "On ward, bed: 50.0% of rows are unique (2 of 4)" in done.stderr
    assert json.loads((tmp_path / "m").read_text())["uniqueness"][0]["cause"] == "bed"
    with pytest.raises(FairveilError, match="did you mean 'ward'"):
        job.file(tmp_path / "in.csv", tmp_path / "out.csv", quasi_identifiers="wards")


def test_too_many_combinations_are_not_counted_and_it_says_so(tmp_path, job, table, monkeypatch):
    monkeypatch.setattr("fairveil.run.uniqueness.MOST_COMBINATIONS", 10)
    table.to_csv(tmp_path / "in.csv", index=False)
    summary = job.file(tmp_path / "in.csv", tmp_path / "out.csv", quasi_identifiers=COLUMNS)
    assert summary.uniqueness == ()
    assert any("were not counted" in notice for notice in summary.notices)
