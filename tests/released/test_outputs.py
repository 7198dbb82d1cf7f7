"""The same names, options and key give the same output as release 0.1.0 did.

The names come from a deny list, at a threshold that no model reaches, so that a better model
changes nothing here. Edit outputs.json only to correct a wrong result.
"""

import json
from itertools import product
from pathlib import Path

import pytest

import fairveil

HERE = Path(__file__).parent
NAMES = [
    *("Maria Okafor", "Daniel Okafor", "Okafor", "Maria", "D. Whitlock", "Whitlock"),
    *("Hélène Lefèvre", "Hélène", "Jürgen Brandt", "Jürgen", "Brandt", "Lucía Fernández Ortega"),
    "Renée",
]
FIXED = {"key": "the key of the golden outputs", "detector": "fast", "threshold": 1 - 1e-12}
OLD_DEFAULTS = {
    "locale": "en",
    "scope": "record",
    "kinds": "person,email,phone,iban,card,national_id,address,birth_date,account",
}
STRATEGIES = ["token", "numbered", "linked", "remove", "random", "pseudonym"]
EVERY_KIND = {"kinds": "default,ip,url,handle", "patterns": {"badge": r"EMP-\d{5}"}}
RUNS = [
    *((path.name, {}) for path in sorted((HERE / "inputs").iterdir())),
    *(
        ("rows.jsonl", {"strategy": strategy, "scope": scope, "locale": locale})
        for strategy, scope, locale in product(
            STRATEGIES, ["record", "dataset"], ["en", "fr", "de", "es"]
        )
    ),
    *(("rows.jsonl", {"strategy": strategy, **EVERY_KIND}) for strategy in STRATEGIES),
    *(("rows.jsonl", {"strategy": strategy, "as_published": True}) for strategy in STRATEGIES),
    ("rows.jsonl", {"gender": "random"}),
]


def title(name, options):
    return " ".join([name, *(f"{key}={value}" for key, value in options.items())])


def output_lines(name, options, folder):
    output = folder / name
    defaults = {} if options.get("as_published") else OLD_DEFAULTS
    fairveil.Deidentifier(deny=NAMES, **FIXED, **defaults | options).file(
        HERE / "inputs" / name, output
    )
    if output.suffix == ".parquet":
        import pyarrow.parquet

        return list(map(str, pyarrow.parquet.read_table(output).to_pylist()))
    if output.suffix == ".xlsx":
        import openpyxl

        return list(map(str, openpyxl.load_workbook(output).active.values))
    encoding = output.stem if output.stem in ("utf-16", "windows-1252") else "utf-8"
    return output.read_bytes().decode(encoding).split("\n")


@pytest.mark.parametrize(("name", "options"), RUNS, ids=[title(*run) for run in RUNS])
def test_the_output_is_the_released_one(name, options, tmp_path):
    expected = json.loads((HERE / "outputs.json").read_bytes())[title(name, options)]
    assert output_lines(name, options, tmp_path) == expected
