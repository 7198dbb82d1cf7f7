import json

from typer.testing import CliRunner

from fairveil.cli.main import build_app


def test_the_verdict_goes_to_stdout_and_the_cautions_to_stderr(tmp_path, tickets, write):
    rows = tickets(80)
    rows[0]["bucket"] = ""
    path = write(tmp_path / "rows.csv", rows)
    command = ["study", str(path), "-o", str(tmp_path / "out"), "--label", "bucket"]
    command += ["--detector", "fast", "--seeds", "2", "--strategy", "as1"]
    runner = CliRunner()
    assert "4 runs, 4 still to do" in runner.invoke(build_app(), [*command, "--dry-run"]).stdout

    done = runner.invoke(build_app(), command)
    assert done.stdout.startswith("With token, macro F1 ")
    assert "(majority baseline)" in done.stdout
    assert "the text is grievance" in done.stderr
    assert "Rows without a label, left out: 1." in done.stderr

    assert "Runs done" not in runner.invoke(build_app(), [*command, "--quiet"]).stderr

    again = json.loads(runner.invoke(build_app(), [*command, "--json"]).stdout)
    assert again == json.loads((tmp_path / "out/results.json").read_text())
    assert again["effort"]["reused"] == 4
