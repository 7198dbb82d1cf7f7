"""Folders that we write whole or not at all, and the versioned record of a model's."""

import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.io.storage.atomic import partial_path, write_errors
from fairveil.io.storage.paths import is_remote, move, name_of, remove_tree

FORMAT_VERSION = 1
MARKER = "UNFINISHED"
_RECORD = "fairveil.json"


def refuse_unwritable(folder: Path) -> None:
    """Raise `FairveilError` before the work, if its result could not be put in ``folder``."""
    if is_remote(folder):
        return
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise FairveilError(f"Cannot write to the folder {folder}: choose another output.")


def refuse_if_taken(folder: Path, ignoring: Collection[Path] = ()) -> None:
    """Like `refuse_unwritable`, for a folder that must be new or empty."""
    if folder.is_file() or any(path not in ignoring for path in folder.glob("*")):
        name = name_of(folder)
        raise FairveilError(f"{name} already holds something; name a new or empty folder.")
    refuse_unwritable(folder)


@contextmanager
def new_folder(path: Path, settings: Mapping[str, object]) -> Iterator[Path]:
    """Like `draft_folder`, and add a versioned record of ``settings``."""
    with draft_folder(path) as draft:
        yield draft
        record = {"format_version": FORMAT_VERSION, **settings}
        (draft / _RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        # safetensors writes for the owner alone, and a model is often served by another user.
        for weights in draft.rglob("*.safetensors"):
            shutil.copymode(draft / _RECORD, weights)


@contextmanager
def draft_folder(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Give a folder to fill, which takes the place of ``path`` only if the block ends well."""
    refuse_if_taken(path)
    with write_errors(path):
        path = path.resolve()
        draft = partial_path(path)
        draft.mkdir(0o700 if private else 0o777, parents=True)
        try:
            yield draft
            # Windows renames no folder onto another, even an empty one.
            if not is_remote(path) and path.is_dir():
                path.rmdir()
            publish({draft: path})
        finally:
            remove_tree(draft)


def publish(drafts: Mapping[Path, Path]) -> None:
    """Move each draft to its folder, in order, so that a kill leaves none looking whole.

    A folder that exists keeps its permissions and may be a mount point, and an object store renames
    nothing. Those are filled entry by entry, and hold `MARKER` until all are full.
    """
    markers = []
    for draft, folder in drafts.items():
        with write_errors(folder):
            for partial in list(draft.rglob(".*.partial")):
                remove_tree(partial)
            if not (is_remote(draft) or is_remote(folder) or folder.exists()):
                draft.rename(folder)
                continue
            folder.mkdir(parents=True, exist_ok=True)
            markers.append(folder / MARKER)
            markers[-1].write_bytes(os.fsencode(str(draft)))
            _move_entries(draft, folder)
    for marker in markers:
        marker.unlink()


def retract(drafts: Mapping[Path, Path]) -> None:
    """Undo a `publish` of the same drafts that was cut short."""
    for draft, folder in drafts.items():
        with write_errors(folder), suppress(FileNotFoundError, NotADirectoryError):
            is_ours = (folder / MARKER).read_bytes() == os.fsencode(str(draft))
            if is_ours and (is_remote(draft) or draft.is_dir()):
                _move_entries(folder, draft)
                (folder / MARKER).unlink()


def _move_entries(source: Path, target: Path) -> None:
    for entry in list(source.iterdir()):
        if entry.name == MARKER or entry.name.startswith("."):
            continue
        # It is in both places if a move from one disk to another was cut short.
        if (target / entry.name).exists():
            remove_tree(entry)
        else:
            move(entry, target / entry.name)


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
