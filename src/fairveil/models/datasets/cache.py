"""Find a benchmark file under ``FAIRVEIL_DATA``, or download it into the cache."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairveil.errors import DataUnavailableError, FairveilError

_LINES = Path(__file__).with_name("sources.txt").read_text(encoding="utf-8").splitlines()
# By a file's path: its address, and its SHA-256 where that is known.
SOURCES = {line.split()[0]: line.split()[1:] for line in _LINES if line[:1] not in ("", "#")}


def data_file(relative_path: str) -> Path:
    """Return the file that `SOURCES` calls ``relative_path``, or raise `DataUnavailableError`.

    Under ``FAIRVEIL_DATA`` it may be gzipped, with ".gz" after its name.
    """
    folder = os.environ.get("FAIRVEIL_DATA")
    if not folder:
        return download(relative_path, *SOURCES[relative_path])
    for name in (relative_path, f"{relative_path}.gz"):
        if (path := Path(folder, name)).is_file():
            return path
    raise DataUnavailableError(
        f"FAIRVEIL_DATA holds no {relative_path}: put it there, or unset the variable to download."
    )


def is_sought(relative_path: str) -> bool:
    """Tell whether `data_file` has anywhere to look. Some files have no address."""
    return bool(os.environ.get("FAIRVEIL_DATA")) or relative_path in SOURCES


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("FAIRVEIL_CACHE") or pooch.os_cache("fairveil"))


def digest(*values: object) -> str:
    """Return a short, stable name for values that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def download(relative_path: str, url: str, sha256: str | None = None) -> Path:
    """Return the cached copy of ``url``, which is fetched if it is absent or damaged."""
    # Imported late: it brings an HTTP stack that most commands never need.
    import pooch

    path = cache_folder() / relative_path
    cure = "or set FAIRVEIL_DATA to a folder that holds it"
    try:
        pooch.retrieve(url, sha256, path.name, path.parent)
    # The errors of requests are OSErrors, as are those of the disk.
    except OSError as error:
        raise DataUnavailableError(
            f"Cannot download {relative_path} into the cache ({type(error).__name__}); "
            f"check the connection and FAIRVEIL_CACHE, {cure}."
        ) from None
    except ValueError:
        raise DataUnavailableError(
            f"The download of {relative_path} failed its checksum and was dropped; "
            f"try again, {cure}."
        ) from None
    return path


@contextmanager
def parsing(name: str, path: Path | None = None) -> Iterator[None]:
    """Explain a failure to parse the set ``name``.

    Give the ``path`` of a file that has no checksum, so that a bad download of it is dropped.
    """
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        if path and not os.environ.get("FAIRVEIL_DATA"):
            path.unlink(missing_ok=True)
            raise DataUnavailableError(
                f"The download of {name} is not in the published format and was dropped: "
                "try again, and check that no proxy answers in the site's place."
            ) from None
        if isinstance(error, FairveilError):
            raise
        raise FairveilError(
            f"The copy of {name} under FAIRVEIL_DATA is not in the published format: "
            "replace it, or unset the variable to download."
        ) from None
