import gzip
import json

import pytest

from fairveil import FairveilError
from fairveil.detect.entity_types import entity_type
from fairveil.models.datasets.labelled import read_labelled

TOKEN_FILES = {
    "iob1": "-DOCSTART- -X- O O\n\nAda NNP I-NP I-PER\nLee NNP I-NP I-PER\nleft VBD I-VP O\n",
    "tabs": "Ada\tB-person\r\nLee\tI-person\r\nleft\tO\r\n \t\r\n",
    "numbered": "# text = Ada Lee left\n1\tAda\tB-PER\t-\tx\n2\tLee\tI-PER\t-\tx\n3\tleft\tO\n",
    "bilou": "\ufeffAda B-PERSON\nLee L-PERSON\nleft O",
    "bare tags": "Ada person\nLee person\nleft O",
}
SPAN_LINES = [
    {"text": "Ada Lee left", "spans": [{"start": 0, "end": 7, "label": "PER"}]},
    {"text": "Ada Lee left", "spans": [{"start": 0, "end": 7, "kind": "person"}]},
    {"text": "Ada Lee left", "label": [[0, 7, "PERSON"]]},
    {"text": "Ada Lee left", "label": [[0.0, 7.0, "ｐｅｒ"]]},
    {
        "text": "Ada Lee left",
        "entities": [{"start_offset": 0, "end_offset": 7, "entity_type": "PERSON"}],
    },
]


@pytest.mark.parametrize("content", [*TOKEN_FILES.values(), *map(json.dumps, SPAN_LINES)])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_layout_gives_the_same_example(tmp_path, content, pack):
    (tmp_path / "f").write_bytes(pack(content.encode()))
    [example] = read_labelled(tmp_path / "f")
    assert example.text == "Ada Lee left"
    assert [(span.start, span.end) for span in example.persons] == [(0, 7)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ada B-PER\nOkafor\n", "line 2 has no tag"),
        ("Okafor B-MISC\n", "labels no person"),
        ("", "labels no person"),
        ('{"text": "Ada", "spans": []}\n{"text": "Okafor", "spans": [[0, 9, "PER"]]}', "line 2"),
        ('{"text": "Okafor"', "line 1"),
        ('[{"text": "Okafor", "spans": []}]', "line 1 is not a JSON object"),
    ],
)
def test_a_bad_file_is_refused_without_quoting_it(tmp_path, content, message):
    (tmp_path / "f").write_text(content)
    with pytest.raises(FairveilError, match=message) as caught:
        read_labelled(tmp_path / "f")
    assert "Okafor" not in str(caught.value)


def test_damaged_gzip_data_is_refused(tmp_path):
    packed = gzip.compress(b"Ada B-PER\n")
    (tmp_path / "f").write_bytes(packed[:10] + b"\xff" + packed[11:])
    with pytest.raises(FairveilError, match="damaged"):
        read_labelled(tmp_path / "f")


def test_the_labels_of_persons():
    names = "B-PER PER-B I-FAMILY_NAME GIVENNAME1 person-artist B-pers.ind U-HCW"
    assert set(map(entity_type, names.split())) == {"person"}
    assert set(map(entity_type, "B-PERCENT person_type B-MISC".split())) == {"other"}


def test_other_labels_become_our_kinds():
    labels = "S-private_person E-private_address I-secret B-account_number USERNAME company_name O"
    kinds = ["person", "address", "secret", "account", "username", "organisation", ""]
    assert list(map(entity_type, labels.split())) == kinds


@pytest.mark.parametrize(
    ("file", "sentences", "persons"),
    [
        ("conll2003/eng.testb", 3453, 1617),
        ("wnut17/wnut17train.conll", 3394, 660),
        ("uner-ewt/en_ewt-ud-train.iob2.gz", 12543, 2873),
        ("uner-ewt/en_ewt-ud-dev.iob2", 2001, 343),
        ("wikineural-fr/test.first1000.conllu", 1000, 451),
        ("conll2002/esp.testb", 1517, 735),
        ("tab/dev_sample.jsonl", 21, 66),
    ],
)
def test_public_sets_have_their_published_sizes(data, file, sentences, persons):
    examples = read_labelled(data / file)
    assert (len(examples), sum(len(e.persons) for e in examples)) == (sentences, persons)
