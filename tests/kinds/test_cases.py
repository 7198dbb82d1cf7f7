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
# The marks are strict, so a case that comes out right must be taken off this list.
KNOWN_MISSES = {
    "reported-c22a-balanced": "A member's id is replaced as a person's key.",
    "reported-c31a-balanced": "What a password is said to be is taken for the password.",
}


def cases():
    for file, detectors in DETECTORS.items():
        lines = (Path(__file__).parents[1] / f"cases/{file}.jsonl").read_bytes().splitlines()
        for case in map(json.loads, lines):
            for detector in detectors:
                name = f"{file}-{case['id']}-{detector}"
                miss = KNOWN_MISSES.get(name)
                marks = [pytest.mark.xfail(reason=miss, strict=True)] if miss else []
                yield pytest.param(case, detector, id=name, marks=marks)


@cache
def deidentifier(detector, *flags):
    options = {OPTIONS[flag]: value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    return fairveil.Deidentifier(strategy="token", detector=detector, **options)


@pytest.mark.parametrize(("case", "detector"), list(cases()))
def test_a_case_comes_out_right(case, detector):
    output = deidentifier(detector, *case.get("options", ()))(case["text"])
    assert [word for word in case["must_remove"] if word in output] == []
    assert [words for words in case["must_keep"] if words not in output] == []
