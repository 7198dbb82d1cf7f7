from pathlib import Path

import pytest

import fairveil
from fairveil import Deidentifier, FairveilError

KEY = "sixteen bytes or more"


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, person in (("a", "Maria Okafor"), ("b", "Tom Lindgren")):
        Path(name).mkdir()
        Path(name, "in.txt").write_text(f"Ask {person}.")


@pytest.mark.parametrize("file", ["/in.txt", ""], ids=["files", "folders"])
def test_of_two_overlapping_runs_only_one_gets_the_vault(file):
    def run_the_other(progress):
        if not Path("second").exists():
            job.file(f"b{file}", "second", vault="vault")

    job = Deidentifier(detector="fast", key=KEY)
    with pytest.raises(FairveilError, match="vault"):
        job.file(f"a{file}", "first", vault="vault", on_progress=run_the_other)
    assert not Path("first").exists()
    fairveil.restore_file("second", "back", vault="vault", key=KEY)
    assert Path("back" if file else "back/in.txt").read_text() == "Ask Tom Lindgren."
    job.file(f"a{file}", "first", vault="another")


@pytest.mark.parametrize("source", ["a/in.txt", "a"])
@pytest.mark.parametrize("report", ["review", "manifest"])
def test_a_report_that_cannot_be_written_leaves_no_output(source, report):
    def take_its_folder(progress):
        if Path("reports").exists():
            Path("reports").rmdir()

    Path("reports").mkdir()
    job = Deidentifier(detector="fast", key=KEY)
    with pytest.raises(FairveilError, match="Cannot write reports/"):
        job.file(source, "out", vault="vault", on_progress=take_its_folder, **{report: "reports/r"})
    assert sorted(path.name for path in Path().glob("[!.]*")) == ["a", "b"]
