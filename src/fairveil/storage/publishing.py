"""Give finished drafts their folders' names, in a way that a kill cannot leave looking whole."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from fairveil.storage.atomic import write_errors

MARKER = "UNFINISHED"


def publish(drafts: Mapping[Path, Path]) -> None:
    """Move each draft to its folder, in order.

    A folder that exists keeps its permissions and may be a mount point, so it is filled entry by
    entry. Until all are full, it holds `MARKER`.
    """
    marked = []
    for draft, folder in drafts.items():
        with write_errors(folder):
            for partial in list(draft.rglob(".*.partial")):
                partial.unlink()
            if not folder.exists():
                draft.rename(folder)
                continue
            marked.append(folder / MARKER)
            marked[-1].write_bytes(bytes(draft))
            _move_entries(draft, folder)
    for marker in marked:
        marker.unlink()


def retract(drafts: Mapping[Path, Path]) -> None:
    """Undo a `publish` of the same drafts that was cut short."""
    for draft, folder in drafts.items():
        with write_errors(folder), suppress(FileNotFoundError, NotADirectoryError):
            if (folder / MARKER).read_bytes() == bytes(draft) and draft.is_dir():
                _move_entries(folder, draft)
                (folder / MARKER).unlink()


def _move_entries(source: Path, target: Path) -> None:
    for entry in list(source.iterdir()):
        if entry.name == MARKER or entry.name.startswith("."):
            continue
        # It is in both places if a move from one disk to another was cut short.
        if not (target / entry.name).exists():
            shutil.move(entry, target / entry.name)
        elif entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
