import json
from random import Random

import pytest

import fairveil

PEOPLE = ["Maria Okafor", "Tom Lindgren", "Priya Raman", "Zoé Lefèvre", "Wei Zhang"]
# A skipped column makes a few rows fill many chunks at little cost.
PADDING = "x" * 4000


@pytest.fixture(scope="session")
def settings():
    return {
        "detector": "fast",
        "scope": "dataset",
        "key": "sixteen bytes or more",
        "skip_columns": ["padding"],
    }


@pytest.fixture(scope="session")
def lines():
    random = Random(0)
    rows = (
        {
            "id": number,
            "text": "She told {} to write to {} at desk{}@okafor.net about the gazebo.".format(
                *random.sample(PEOPLE, 2), number
            ),
            "padding": PADDING,
        }
        for number in range(450)
    )
    return [json.dumps(row) + "\n" for row in rows]


@pytest.fixture
def mail(tmp_path, lines):
    """A file of ten chunks."""
    path = tmp_path / "in.jsonl"
    path.write_text("".join(lines))
    return path


@pytest.fixture
def shards(tmp_path, lines):
    """The same rows in five files."""
    folder = tmp_path / "shards"
    folder.mkdir()
    for number in range(5):
        (folder / f"part-{number}.jsonl").write_text("".join(lines[90 * number :][:90]))
    return folder


@pytest.fixture(scope="session")
def expected(tmp_path_factory, lines, settings):
    """What one undisturbed worker makes of them."""
    folder = tmp_path_factory.mktemp("plain")
    (folder / "in.jsonl").write_text("".join(lines))
    fairveil.Deidentifier(**settings).file(folder / "in.jsonl", folder / "out.jsonl")
    result = (folder / "out.jsonl").read_bytes()
    assert b"okafor" not in result.lower()
    return result
