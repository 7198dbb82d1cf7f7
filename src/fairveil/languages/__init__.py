"""What is known of each language: a folder named by its ISO 639-1 code, with a file per topic."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent


@cache
def topic(name: str) -> Mapping[str, Mapping[str, Any]]:
    """Return the contents of ``<code>/<name>.toml`` for each language that has one, by code."""
    files = sorted(_HERE.glob(f"*/{name}.toml"))
    return {file.parent.name: tomllib.loads(file.read_text("utf-8")) for file in files}
