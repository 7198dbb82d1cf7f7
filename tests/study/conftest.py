import csv
from random import Random

import pytest

from fairveil import run_study

PEOPLE = {
    "zebrafish": ["Maria Okafor", "Daniel Whitaker", "Susan Lindqvist"],
    "quokka": ["Peter Abernathy", "Laura Castellano", "Thomas Nakamura"],
}
SUBJECTS = {
    "zebrafish": ["invoice", "refund", "payment", "receipt"],
    "quokka": ["router", "outage", "signal", "cable"],
}
FILLERS = "yesterday today again twice briefly politely urgently late early finally".split()


@pytest.fixture(scope="session")
def tickets():
    """Make rows whose label follows who is named, or else the subject, with some at random."""

    def make(count, *, follows="subject", seed=0):
        random, rows = Random(seed), []
        for _ in range(count):
            cause, other = random.choices(list(PEOPLE), k=2)
            person = random.choice(PEOPLE[cause if follows == "person" else other])
            subject = random.choice(SUBJECTS[cause if follows == "subject" else other])
            first, second, third = random.sample(FILLERS, 3)
            text = f"We heard {first} that {person} called {second} about the {subject} {third}."
            label = cause if random.random() < 0.9 else random.choice(list(PEOPLE))
            rows.append({"grievance": text, "bucket": label})
        return rows

    return make


@pytest.fixture(scope="session")
def write():
    def write_rows(path, rows):
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return path

    return write_rows


@pytest.fixture
def study(tmp_path, write):
    """Run a small study of some rows, always into the same folder."""

    def run(rows, **options):
        small = {"label": "bucket", "detector": "fast", "seeds": 2, "strategies": []}
        return run_study(write(tmp_path / "rows.csv", rows), tmp_path / "out", **small | options)

    return run
