"""Store the offsets of names, and predictions, in a study's folder: numbers only."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.folders import refuse_unwritable
from fairveil.models.datasets.cache import digest

FORMAT_VERSION = 1
RESULTS, REPORT = "results.json", "report.html"


class Store:
    """Keeps named arrays under a digest of all that they depend on."""

    def __init__(self, folder: Path) -> None:
        refuse_unwritable(folder)
        self._runs = folder / "runs"
        if not self._runs.is_dir() and any((folder / name).exists() for name in (RESULTS, REPORT)):
            raise FairveilError(f"{folder} holds results that are no study's; name another folder.")

    def load(self, key: str) -> dict[str, NDArray[Any]]:
        """Return what is stored. A damaged file counts as none, so its work is done again."""
        path = self._runs / f"{key}.npz"
        try:
            with np.load(BytesIO(path.read_bytes())) as file:
                arrays = dict(file)
            version = arrays.pop("format_version")
        except (BadZipFile, EOFError, KeyError, OSError, ValueError, ZlibError):
            return {}
        if version != FORMAT_VERSION:
            raise FairveilError(
                f"{path} has format version {version}; upgrade fairveil to read it."
            )
        return arrays

    def save(self, key: str, arrays: Mapping[str, Any]) -> None:
        # A folder that cannot be made is explained by the write below.
        with suppress(OSError):
            self._runs.mkdir(parents=True, exist_ok=True)
        packed = BytesIO()
        np.savez_compressed(packed, format_version=FORMAT_VERSION, **arrays)
        with atomic_output(self._runs / f"{key}.npz") as file:
            file.write(packed.getvalue())


def folder_digest(folder: Path) -> str:
    """Digest a model's files, but not the notes and checkpoints beside them."""
    contents = {}
    try:
        for path in folder.iterdir():
            if path.is_file() and path.suffix not in (".md", ".html"):
                with path.open("rb") as file:
                    contents[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FairveilError(f"Cannot read {folder} ({error.strerror}): check its files.") from None
    return digest(contents)
