import gzip
import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pandas
import pytest

from fairveil.errors import DataUnavailableError
from fairveil.models.datasets.audit_sets import read_wikitext
from fairveil.models.datasets.cache import (
    SOURCES,
    data_file,
    download,
)
from fairveil.models.datasets.tasks import TASKS, read_part

CONTENT = b"nurse\npilot\n"
DIGEST = hashlib.sha256(CONTENT).hexdigest()
KEPT_AS = {
    "lothritz-glue-splits/mnli/dev.csv": "glue/MNLI/train_sample_a.csv",
    "lothritz-glue-splits/mnli/test.csv": "glue/MNLI/train_sample_b.csv",
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server's address, and the folder that it serves."""
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "list.txt").write_bytes(CONTENT)
    monkeypatch.setenv("FAIRVEIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


def test_a_file_is_downloaded_once(site, tmp_path):
    address, folder = site
    source = [f"{address}/list.txt", DIGEST]
    assert download("set/list.txt", *source) == tmp_path / "cache/set/list.txt"
    (folder / "list.txt").unlink()
    assert download("set/list.txt", *source).read_bytes() == CONTENT


def test_a_file_without_a_checksum_is_downloaded_too(site):
    assert download("set/list.txt", f"{site[0]}/list.txt").read_bytes() == CONTENT


def test_a_damaged_copy_is_downloaded_again(site):
    source = [f"{site[0]}/list.txt", DIGEST]
    download("set/list.txt", *source).write_bytes(b"nur")
    assert download("set/list.txt", *source).read_bytes() == CONTENT


def test_a_changed_file_is_refused_and_not_kept(site, tmp_path):
    address, folder = site
    (folder / "list.txt").write_bytes(b"something else")
    with pytest.raises(DataUnavailableError, match="checksum"):
        download("set/list.txt", f"{address}/list.txt", DIGEST)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize("content", [b"", b"<html>Please log in.</html>\n<p>", b"PAR1 cut short"])
def test_a_bad_download_without_a_checksum_is_dropped(site, monkeypatch, content):
    address, folder = site
    monkeypatch.delenv("FAIRVEIL_DATA", raising=False)
    monkeypatch.setitem(SOURCES, "fnd/train.json", [f"{address}/train.json"])
    [layout] = TASKS["fnd"].layouts

    def read(content):
        (folder / "train.json").write_bytes(content)
        return list(read_part(layout, "train", data_file("fnd/train.json")))

    with pytest.raises(DataUnavailableError, match="was dropped: try again") as raised:
        read(content)
    assert "FAIRVEIL_DATA" not in str(raised.value)
    assert read(b'[{"text": "Hello", "label": 1}]') == [{"text": "Hello", "label": 1}]


def test_wikitext_comes_from_its_second_source_if_the_first_is_gone(site, monkeypatch):
    address, folder = site
    monkeypatch.delenv("FAIRVEIL_DATA", raising=False)
    for name in ("wiki.test.raw", "wiki.test.parquet"):
        monkeypatch.setitem(SOURCES, f"wikipedia/{name}", [f"{address}/{name}"])
    lines = ["", " = Title = \n", " A well @-@ known nurse . \n"]
    pandas.DataFrame({"text": lines}).to_parquet(folder / "wiki.test.parquet")
    assert read_wikitext() == ["A well-known nurse."]


def test_a_failed_download_names_the_cure(site):
    with pytest.raises(DataUnavailableError, match=r"set/list\.txt.*FAIRVEIL_DATA"):
        download("set/list.txt", f"{site[0]}/gone.txt", DIGEST)


def test_a_data_folder_replaces_downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path))
    with pytest.raises(DataUnavailableError, match="holds no dpr/test"):
        data_file("dpr/test.c.txt")
    (tmp_path / "dpr").mkdir()
    for name in ("dpr/test.c.txt.gz", "dpr/test.c.txt"):
        (tmp_path / name).touch()
        assert data_file("dpr/test.c.txt") == tmp_path / name


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if source[1:]])
def test_checksums_are_those_of_the_published_files(name):
    path = data_file(KEPT_AS.get(name, name))
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    assert hashlib.sha256(content).hexdigest() == SOURCES[name][1]
