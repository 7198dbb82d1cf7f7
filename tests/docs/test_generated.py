import runpy
from pathlib import Path


def test_the_tables_of_flags_and_kinds_are_those_of_the_code():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/generate_docs.py"))
    stale = [page.name for page, text in script["generated"]() if page.read_text("utf-8") != text]
    assert stale == [], "Run python scripts/generate_docs.py."
