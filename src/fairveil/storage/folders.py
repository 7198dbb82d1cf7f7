"""Folders that we write whole or not at all, and the versioned record of a model's."""

import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from fairveil.errors import FairveilError

FORMAT_VERSION = 1
_RECORD = "fairveil.json"


def refuse_unwritable(folder: Path) -> None:
    """Raise `FairveilError` before the work, if its result could not be put in ``folder``."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise FairveilError(f"Cannot write to the folder {folder}: choose another output.")


def refuse_if_taken(folder: Path, ignoring: Collection[Path] = ()) -> None:
    """Like `refuse_unwritable`, for a folder that must be new or empty."""
    if folder.is_file() or any(path not in ignoring for path in folder.glob("*")):
        raise FairveilError(f"{folder} already holds something; name a new or empty folder.")
    refuse_unwritable(folder)


@contextmanager
def new_folder(path: Path, settings: Mapping[str, object]) -> Iterator[Path]:
    """Like `draft_folder`, and add a versioned record of ``settings``."""
    with draft_folder(path) as draft:
        yield draft
        record = {"format_version": FORMAT_VERSION, **settings}
        (draft / _RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        # safetensors writes for the owner alone, and a model is often served by another user.
        for weights in draft.glob("*.safetensors"):
            shutil.copymode(draft / _RECORD, weights)


@contextmanager
def draft_folder(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Give a folder to fill, which takes the place of ``path`` only if the block ends well."""
    refuse_if_taken(path)
    try:
        path = path.resolve()
        draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.partial")
        draft.mkdir(0o700 if private else 0o777, parents=True)
        try:
            yield draft
            # Windows renames no folder onto another, even an empty one.
            if path.is_dir():
                path.rmdir()
            draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise FairveilError(f"Cannot write {path}: {error.strerror}.") from None


def check_version(folder: Path) -> None:
    """Raise `FairveilError` if a later release wrote the folder. Other tools' folders pass."""
    if not (folder / _RECORD).exists():
        return
    try:
        version = json.loads((folder / _RECORD).read_bytes())["format_version"]
    except (KeyError, OSError, TypeError, ValueError):
        raise FairveilError(f"{folder / _RECORD} is damaged.") from None
    if version != FORMAT_VERSION:
        raise FairveilError(f"{folder} has format version {version}; upgrade fairveil to read it.")
