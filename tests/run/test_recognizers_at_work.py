import json
import re
import threading

import pytest

import fairveil
from fairveil import Deidentifier, FairveilError

KEY = "sixteen bytes or more"


@pytest.fixture
def badges():
    """Defined here, the class cannot be imported, like one in a user's script or notebook."""

    class Badges:
        kinds = ("badge",)

        def __init__(self, pattern=r"B-\d+"):
            self.pattern = re.compile(pattern)

        def find(self, texts):
            found = map(self.pattern.finditer, texts)
            return [[fairveil.Span(*match.span(), "badge") for match in own] for own in found]

    return Badges


@pytest.fixture
def source(tmp_path):
    rows = ({"text": f"Maria Okafor has B-{n} and K-{n}.", "pad": "x" * 4000} for n in range(30))
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "in.jsonl"


def job(recognizer):
    options = {"detector": "fast", "key": KEY, "columns": "text", "strategy": "token"}
    return Deidentifier(recognizers=[recognizer], **options)


def interrupt(deidentifier, source, output):
    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        deidentifier.file(source, output, on_progress=stop)


def test_a_recognizer_reaches_the_workers_the_vault_and_the_manifest(tmp_path, source, badges):
    out, vault, manifest = (tmp_path / name for name in ("out.jsonl", "vault", "manifest"))
    job(badges()).file(source, out, vault=vault, manifest=manifest, workers=2)
    assert out.read_text().count("ENTNAME has ENTBADGE and K-") == 30
    written = json.loads(manifest.read_text())
    assert written["counts"]["kinds"] == {"badge": 30, "person": 30}
    [described] = written["settings"]["recognizers"]
    assert (described["class"].endswith("Badges"), described["kinds"]) == (True, ["badge"])
    fairveil.restore_file(out, tmp_path / "back.jsonl", vault=vault, key=KEY)
    assert (tmp_path / "back.jsonl").read_bytes() == source.read_bytes()


def test_a_run_resumes_with_an_equal_recognizer_and_starts_again_with_another(
    tmp_path, source, badges
):
    out = tmp_path / "out.jsonl"
    interrupt(job(badges()), source, out)
    assert job(badges()).file(source, out).notices == ("Resumed an unfinished run.",)
    interrupt(job(badges()), source, out)
    [notice] = job(badges(r"[BK]-\d+")).file(source, out).notices
    assert "done again" in notice
    assert out.read_text().count("ENTBADGE and ENTBADGE") == 30


def test_one_that_cannot_be_pickled_works_in_this_process_only(tmp_path, source, badges):
    recognizer = badges()
    recognizer.lock = threading.Lock()
    assert job(recognizer).file(source, tmp_path / "out.jsonl").kinds["badge"] == 30
    with pytest.raises(FairveilError, match="pickle"):
        job(recognizer).file(source, tmp_path / "two.jsonl", workers=2)
