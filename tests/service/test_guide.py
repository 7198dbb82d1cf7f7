import os
import subprocess
from pathlib import Path

from tests.docs.test_walks import BLOCK, INTERPRETERS


def test_the_guides_calls_work(service, upstream):
    page = (Path(__file__).parents[2] / "docs/guides/serve.md").read_text("utf-8")
    # The first block starts the service, as the fixture has.
    _, *blocks = BLOCK.finditer(page.replace("http://127.0.0.1:3000", service.url))
    reply, answers = (
        subprocess.check_output(
            [*INTERPRETERS[block["language"]], block["code"]],
            env=os.environ | {"OPENAI_API_KEY": "sk-one"},
            text=True,
        )
        for block in blocks
    )
    assert reply == "You said: Greet Maria Okafor.\n"
    assert '"entity_type":"PERSON","start":4,"end":16' in answers
    assert '{"data":{"note":"Ask ' in answers
    assert "Okafor" not in answers + str(upstream.seen)
