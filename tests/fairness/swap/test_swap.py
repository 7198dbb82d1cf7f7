import gzip
import json
import pickle

import pytest

from fairveil.errors import FairveilError
from fairveil.fairness.swap.api import Swapper, swap


@pytest.fixture(scope="module")
def swapper():
    return Swapper(detector="fast")


@pytest.fixture
def jobs(tmp_path):
    path = tmp_path / "jobs.txt"
    path.write_text("nurse\nactor\npilot\n")
    return path


def test_a_string_and_back():
    text = "Mr. John Smith told his sister that he lives on King Street in Manchester."
    twin = swap(text, detector="fast")
    assert twin == "Ms. Jane Smith told her brother that she lives on King Street in Manchester."
    assert swap(twin, detector="fast") == text


def test_a_record_agrees_with_itself(swapper):
    record = {"first_name": "Mary", "last_name": "King", "sex": "F", "size": "M", "age": 40}
    record["bio"] = "Mary is a mother."
    changes = {"first_name": "Mark", "sex": "M", "bio": "Mark is a father."}
    assert pickle.loads(pickle.dumps(swapper))(record) == record | changes


def test_a_file_keeps_its_other_columns(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_bytes(b'id,text,label\r\n1,"Mary Smith is ill, she says.",her\r\n2,Rain.,his\r\n')
    summary = Swapper(detector="fast", columns="text").file(source, output)
    assert output.read_bytes() == source.read_bytes().replace(b"Mary", b"Mark").replace(
        b"she", b"he"
    )
    counts = summary.rows, summary.rows_changed, summary.swapped_words, summary.swapped_names
    assert counts == (2, 1, 1, 1)


def test_a_corpus_has_each_profession_sentence_with_its_twin(swapper, jobs, tmp_path):
    texts = ["The nurse lost her key. He owns a nursery.", "He is an actor. Nurses help nurses."]
    source, output = tmp_path / "in.jsonl", tmp_path / "corpus.txt.gz"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    summary = swapper.corpus(source, output, professions=jobs)
    assert gzip.decompress(output.read_bytes()).decode().splitlines() == [
        *("The nurse lost her key.", "The nurse lost his key."),
        *("He is an actor.", "She is an actor."),
        *("Nurses help nurses.", "Nurses help nurses."),
    ]
    assert (summary.rows, summary.sentences, summary.sentences_changed) == (2, 3, 2)
    assert summary.professions == {"nurse": 2, "actor": 1, "pilot": 0}
    assert summary.notices[-1].endswith(": pilot.")


@pytest.mark.parametrize(
    ("text", "output", "message"),
    [
        ("He slept.", "out.txt", "would be empty"),
        ("", "out.txt", "empty"),
        ("A nurse came.", "out.csv", "plain text"),
        ("A nurse came.", "in.txt", "same file"),
    ],
)
def test_a_refused_corpus_leaves_no_file(swapper, tmp_path, text, output, message):
    source = tmp_path / "in.txt"
    source.write_text(text)
    with pytest.raises(FairveilError, match=message):
        swapper.corpus(source, tmp_path / output)
    assert list(tmp_path.iterdir()) == [source]
    assert source.read_text() == text


def test_only_english():
    with pytest.raises(FairveilError, match="English only"):
        Swapper(locale="fr")
