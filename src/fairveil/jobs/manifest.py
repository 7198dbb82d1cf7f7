"""The record of a run that someone can sign. It holds no text from the data."""

import json
import platform
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from fairveil.jobs.summary import Summary
from fairveil.keys import SCHEME, Key
from fairveil.storage.atomic import atomic_output

FORMAT_VERSION = 1
_LIBRARIES = ("fairveil", "numpy", "onnxruntime", "tokenizers", "phonenumbers", "python-stdnum")
# These may be made of people's names.
_COUNTED_SETTINGS = ("allow", "deny")


def write_manifest(
    path: str | Path,
    summary: Summary,
    digests: Sequence[tuple[str, str]],
    settings: Mapping[str, object],
    key: Key,
) -> None:
    inputs, outputs = zip(*digests, strict=True)
    manifest = {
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
        "skipped": {"columns": settings["skip_columns"], "notices": summary.notices},
    }
    with atomic_output(path) as stream:
        stream.write(json.dumps(manifest, indent=2).encode() + b"\n")


def _combined(digests: Sequence[str]) -> str:
    """For several files, the hash of their sorted hashes, one on each line."""
    lines = "".join(f"{digest}\n" for digest in sorted(digests))
    return digests[0] if len(digests) == 1 else sha256(lines.encode()).hexdigest()


def _without_text(settings: Mapping[str, object]) -> dict[str, object]:
    shown = dict(settings)
    for name, value in settings.items():
        if name in _COUNTED_SETTINGS and isinstance(value, Sequence):
            shown[name] = len(value)
        elif name == "patterns" and isinstance(value, Mapping):
            shown[name] = list(value)
    return shown
