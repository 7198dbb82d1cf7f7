"""The record of a run that someone can sign. It holds no text from the data."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from fairveil.keys import SCHEME, Key
from fairveil.kinds import KINDS
from fairveil.run.config import PHRASE_LISTS
from fairveil.run.summary import Summary

FORMAT_VERSION = 3
_LIBRARIES = ("fairveil", "numpy", "onnxruntime", "tokenizers", "phonenumbers", "python-stdnum")


def manifest_of(
    summary: Summary, digests: Sequence[tuple[str, str]], settings: Mapping[str, Any], key: Key
) -> dict[str, Any]:
    inputs, outputs = zip(*digests, strict=True)
    return {
        "format_version": FORMAT_VERSION,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "input": {"files": len(inputs), "sha256": _combined(inputs)},
        "output": {"files": len(outputs), "sha256": _combined(outputs)},
        "versions": {
            **{library: version(library) for library in _LIBRARIES},
            "python": platform.python_version(),
            "stand_ins": SCHEME,
        },
        "settings": {**_without_text(settings), "key": "random" if key.is_random else "given"},
        "counts": {
            "rows": summary.rows,
            "rows_changed": summary.rows_changed,
            "words": summary.words,
            "kinds": summary.kinds,
            "distinct_names": summary.distinct_names,
            "clashes": summary.clashes,
        },
        "columns": [decision._asdict() for decision in summary.column_kinds],
        "uniqueness": list(map(asdict, summary.uniqueness)),
        "languages": summary.languages,
        "skipped": {
            "kinds": [kind for kind in KINDS if kind not in settings["kinds"]],
            "columns": settings["skip_columns"],
            "notices": summary.notices,
        },
    }


def _combined(digests: Sequence[str]) -> str:
    """For several files, the hash of their sorted hashes, one on each line."""
    lines = "".join(f"{digest}\n" for digest in sorted(digests))
    return digests[0] if len(digests) == 1 else sha256(lines.encode()).hexdigest()


def _without_text(settings: Mapping[str, Any]) -> dict[str, object]:
    """Phrases and patterns may be made of people's names."""
    counts = {name: len(settings[name]) for name in PHRASE_LISTS}
    return {**settings, **counts, **{name: list(settings[name]) for name in ("patterns", "keep")}}
