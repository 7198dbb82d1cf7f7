"""The cases of tests/cases/*.jsonl, which follow faults that users of other tools have reported."""

import json
from functools import cache
from pathlib import Path

import pytest

import fairveil

DETECTORS = {
    "names": ["fast", "balanced", "thorough"],
    "identifiers": ["balanced"],
    "reported": ["balanced"],
}
OPTIONS = {"--locale": "locale", "--region": "regions"}


def cases():
    for file, detectors in DETECTORS.items():
        lines = (Path(__file__).parents[1] / f"cases/{file}.jsonl").read_bytes().splitlines()
        for case in map(json.loads, lines):
            for detector in detectors:
                yield pytest.param(case, detector, id=f"{file}-{case['id']}-{detector}")


@cache
def deidentifier(detector, *flags):
    options = {OPTIONS[flag]: value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    return fairveil.Deidentifier(strategy="token", detector=detector, **options)


@pytest.mark.parametrize(("case", "detector"), list(cases()))
def test_a_case_comes_out_right(case, detector):
    output = deidentifier(detector, *case.get("options", ()))(case["text"])
    assert [word for word in case["must_remove"] if word in output] == []
    assert [words for words in case["must_keep"] if words not in output] == []
