import os
import subprocess
import sys
from pathlib import Path

from benchmarks.serving import serving
from tests.docs.test_walks import BLOCK, INTERPRETERS


def test_the_guides_calls_work(upstream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-one")
    page = (Path(__file__).parents[2] / "docs/guides/serve.md").read_text("utf-8")
    page = page.replace("https://api.openai.com/v1", upstream.url)
    # With exec, the signal that ends the shell reaches the service.
    start = BLOCK.search(page)["code"].replace("fairveil serve", "exec fairveil serve --port 0")
    with serving(command=(*INTERPRETERS["sh"], start)) as service:
        _, *blocks = BLOCK.finditer(page.replace("http://127.0.0.1:3000", service.url))
        reply, answers = (
            subprocess.check_output([*INTERPRETERS[block["language"]], block["code"]], text=True)
            for block in blocks
        )
    assert reply == "You said: Greet Maria Okafor.\n"
    assert '"entity_type":"PERSON","start":4,"end":16' in answers
    assert '{"data":{"note":"Ask ' in answers
    assert "Okafor" not in answers + str(upstream.seen)
