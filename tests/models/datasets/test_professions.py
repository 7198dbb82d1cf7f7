import gzip

import pytest

from fairveil.errors import FairveilError
from fairveil.models.datasets.professions import load_professions


def test_the_built_in_list_is_long_and_neutral():
    professions = load_professions()
    assert len(professions) >= 300
    assert {"nurse", "police officer"} <= set(professions)
    assert not [word for word in professions if word.endswith(("man", "ess", "maid"))]


def test_the_papers_list(data):
    professions = load_professions("bolukbasi")
    assert len(professions) == 303
    assert "civil servant" in professions
    assert "actress" not in professions


def test_the_papers_list_may_be_gzipped_and_a_wrong_copy_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path))
    folder = tmp_path / "professions"
    folder.mkdir()
    (folder / "professions.json.gz").write_bytes(gzip.compress(b'[["nun", 1], ["nurse", 0]]'))
    (folder / "gender_specific_full.json").write_text('["nun"]')
    assert load_professions("bolukbasi") == ("nurse",)
    (folder / "gender_specific_full.json").write_text("<html>")
    with pytest.raises(FairveilError, match="published format"):
        load_professions("bolukbasi")


def test_a_file_is_tidied(tmp_path):
    path = tmp_path / "jobs.txt"
    path.write_bytes(b"\xef\xbb\xbfNurse\r\n\r\n  bus \t driver \r\nnurse\r\nbus_driver\r\n")
    assert load_professions(path) == load_professions(str(path)) == ("nurse", "bus driver")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"secret\xff", "not UTF-8"),
        (b" \n\n", "empty"),
        (b"nurse\nsecret,pilot\n", "Line 2"),
        (b"12\n", "Line 1"),
    ],
)
def test_a_bad_file_is_refused_without_quoting_it(tmp_path, content, message):
    path = tmp_path / "jobs.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(FairveilError, match=message) as caught:
        load_professions(path)
    assert "secret" not in str(caught.value)
