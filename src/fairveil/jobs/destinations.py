"""Refuse, before the work, to write a run's files where they would fail or destroy something."""

import os
from collections.abc import Mapping
from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.formats.listing import Collection, path_errors
from fairveil.formats.registry import FORMATS
from fairveil.jobs.runs import Run
from fairveil.keys import Key
from fairveil.rewrite.vault_format import is_vault

Place = str | Path
Places = Mapping[str, Place | None]
"""Paths by their role in a message, such as "key file"."""


@path_errors()
def refuse_shared_paths(read: Places, written: Places) -> dict[object, str]:
    """Refuse to write to a file that has another role. Return the roles, by identity."""
    taken = {_identity(path): what for what, path in read.items() if path and str(path) != "-"}
    for what, path in written.items():
        if path is None or _is_device(path):
            continue
        if (other := taken.setdefault(_identity(path), what)) != what:
            raise FairveilError(f"The {what} is the same file as the {other}: use another path.")
        if what != "vault" and str(path) != "-" and is_vault(path):
            raise FairveilError(f"The {what} would replace a vault: use another path.")
    return taken


@path_errors()
def refuse_clashes(run: Run, key_file: Place | None, **written: Place | None) -> None:
    """``written`` has the path of the output, and of a vault, a manifest or a review."""
    taken = refuse_shared_paths({"key file": key_file}, written)
    for source in run.sources:
        if str(source) != "-" and (found := taken.get(_identity(source))):
            raise FairveilError(f"The {found} is the same file as the input: use another path.")
    for what, path in written.items():
        if path is None or str(path) == "-":
            continue
        if what in ("manifest", "review") and not is_inside(path, written["output"] or "-"):
            _refuse_unwritable(what, Path(path))


@path_errors()
def refuse_for_folder(
    collection: Collection,
    output: Place,
    vault: Place | None = None,
    manifest: Place | None = None,
    review: Place | None = None,
) -> None:
    if "-" in (str(output), str(vault)):
        raise FairveilError("Several files need a folder for their output and vault, not stdout.")
    extension = Path(str(output).removesuffix(".gz")).suffix.removeprefix(".")
    if extension in FORMATS and not Path(output).is_dir() and not str(output).endswith("/"):
        raise FairveilError(f"Several files need a folder: end {output} with / if it is to be one.")
    for what, path in (("vault", vault), ("review", review)):
        if path is not None and Path(path).resolve().is_relative_to(Path(output).resolve()):
            raise FairveilError(f"The {what} holds personal data: put it outside the output.")
    if manifest and is_inside(manifest, output) and Path(manifest).name in collection.members:
        raise FairveilError("The manifest has the name of one of the files: use another.")


@path_errors()
def refuse_losing_vault(vault: Place, output: Place, key: Key) -> None:
    """A vault may be replaced only together with its own output, as when a command is repeated."""
    from fairveil.pipeline.restoring import restore_one

    if str(vault) != "-":
        _refuse_unwritable("vault", Path(vault))
    if not (Path(vault).is_file() and Path(vault).stat().st_size):
        return
    try:
        restore_one(Path(output).absolute(), os.devnull, vault, key, None, None)
    except FairveilError:
        raise FairveilError(
            f"{vault} exists, and may be the only way back for another output: "
            "name a new vault, or delete that one."
        ) from None


def is_inside(path: Place, folder: Place) -> bool:
    return Path(path).resolve().parent == Path(folder).resolve()


def _refuse_unwritable(what: str, path: Path) -> None:
    parent = path.resolve().parent
    if path.is_dir() or not (_is_device(path) or (parent.is_dir() and os.access(parent, os.W_OK))):
        raise FairveilError(f"Cannot write the {what} to {path}: choose another path.")


def _is_device(path: Place) -> bool:
    return Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())


def _identity(path: Place) -> object:
    """The same for every name of one file, hard links included."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
