"""The cases of tests/cases/identifiers.jsonl, with the default detector."""

import json
from functools import cache
from pathlib import Path

import pytest

import fairveil

LINES = (Path(__file__).parents[1] / "cases/identifiers.jsonl").read_bytes().splitlines()
CASES = list(map(json.loads, LINES))
OPTIONS = {"--locale": "locale", "--region": "regions"}


@cache
def deidentifier(*flags):
    options = {OPTIONS[flag]: value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    return fairveil.Deidentifier(strategy="token", **options)


@pytest.mark.parametrize("case", CASES, ids=[f"{case['id']}-{case['kind']}" for case in CASES])
def test_a_case_comes_out_right(case):
    output = deidentifier(*case["options"])(case["text"])
    assert [word for word in case["must_remove"] if word in output] == []
    assert [words for words in case["must_keep"] if words not in output] == []
