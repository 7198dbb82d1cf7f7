import json
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from huggingface_hub import constants

from fairveil.detect.transformer.hub import model_folder
from fairveil.errors import DataUnavailableError, FairveilError
from fairveil.study.learners import locate_encoder

NAME = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def fetched():
    return model_folder(NAME)


@pytest.fixture
def offline(fetched, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.mark.usefixtures("offline")
def test_every_way_to_name_a_cached_model_works_offline(fetched):
    for name in (NAME, f"{NAME}@main", f"{NAME}@{fetched.name}", fetched):
        assert model_folder(name) == fetched


def test_a_study_holds_a_model_to_its_commit(fetched, capsys):
    assert locate_encoder(f"{NAME}@main") == (f"{NAME}@{fetched.name}", fetched.name)
    assert "Fetching" not in capsys.readouterr().err


@pytest.mark.usefixtures("offline")
def test_the_few_files_that_transformers_caches_are_enough(fetched, tmp_path, monkeypatch):
    repository = fetched.parents[1]
    copy = tmp_path / repository.name
    shutil.copytree(repository, copy, ignore=shutil.ignore_patterns("blobs", "snapshots"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    snapshot = copy / "snapshots" / fetched.name
    snapshot.mkdir(parents=True)
    (snapshot / "config.json").touch()
    with pytest.raises(DataUnavailableError, match="check the name and the connection"):
        model_folder(NAME)
    (snapshot / "model.safetensors").touch()
    assert model_folder(NAME) == model_folder(f"{NAME}@{fetched.name}") == snapshot


@pytest.mark.usefixtures("offline")
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("./absent", "no folder"),
        ("a/b/c d", "neither a folder"),
        (f"{NAME}@v0", "neither a folder"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(DataUnavailableError, match=message):
        model_folder(name)


def test_a_later_releases_folder_is_refused(tmp_path):
    (tmp_path / "fairveil.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(FairveilError, match="upgrade fairveil"):
        model_folder(tmp_path)


def test_a_gated_model_says_how_to_get_in(tmp_path, monkeypatch):
    class Gate(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(401)
            self.send_header("X-Error-Code", "GatedRepo")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Gate) as server:
        Thread(target=server.handle_request, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        with pytest.raises(DataUnavailableError, match=r"accept its terms .* log in"):
            model_folder("someone/gated")
