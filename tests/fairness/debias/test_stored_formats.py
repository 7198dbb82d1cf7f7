"""v1/ holds files of format version 1, which every later release must read. Never remake them."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from fairveil import audit_models, debias_model

OPTIONS = {"professions": "jobs.txt", "corpus": "corpus.txt", "audit": False}
OPTIONS |= {"steps": 4, "batch_size": 4, "learning_rate": 0.01, "max_length": 16}


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1"))


@pytest.mark.parametrize("method", ["geep", "sppa"])
def test_a_stored_run_resumes_and_leaves_the_stored_record(method):
    notices = []
    debias_model("model", method, method=method, on_notice=notices.append, **OPTIONS)
    assert notices[0] == "Resuming after step 2."
    debias_model("model", "whole", method=method, **OPTIONS)
    resumed, whole = (load_file(Path(name, "model.safetensors")) for name in (method, "whole"))
    # The gradient of the keys' bias is rounding noise, which Adam magnifies.
    for name in (name for name in whole if not name.endswith("key.bias")):
        torch.testing.assert_close(resumed[name], whole[name], atol=1e-4, rtol=0)
    stored = json.loads(Path(f"{method}.json").read_bytes())
    assert json.loads(Path(method, "fairveil.json").read_bytes()).items() >= stored.items()


def test_an_audit_reads_the_stored_record():
    shutil.copy("geep.json", "model/fairveil.json")
    [result] = audit_models(["model"], probes=["pronoun"], professions="jobs.txt")
    assert (result["method"], result["step"]) == ("geep", 4)
