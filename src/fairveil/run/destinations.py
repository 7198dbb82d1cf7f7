"""Refuse, before the work, to write a run's files where they would fail or destroy something."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath

from fairveil.errors import FairveilError
from fairveil.io.listing import Collection
from fairveil.io.registry import FORMATS
from fairveil.io.storage.paths import (
    Place,
    as_path,
    file_digest,
    identity,
    is_file,
    is_folder,
    is_open_file,
    is_stream,
    name_of,
    path_errors,
    refuse_unwritable_file,
)
from fairveil.keys import Key
from fairveil.replace.vault import is_vault

Places = Mapping[str, Place | None]
"""Paths by their role in a message, such as "key file"."""


@path_errors()
def refuse_shared_paths(read: Places, written: Places) -> dict[object, str]:
    """Refuse to write to a file that has another role. Return the roles, by identity."""
    taken = {identity(place): what for what, place in read.items() if place and str(place) != "-"}
    for what, place in written.items():
        # Any number of files may go to a device, such as /dev/null.
        if place is None or (is_stream(place) and str(place) != "-" and not is_open_file(place)):
            continue
        if (other := taken.setdefault(identity(place), what)) != what:
            raise FairveilError(f"The {what} is the same file as the {other}: use another path.")
        if what != "vault" and is_vault(place):
            raise FairveilError(f"The {what} would replace a vault: use another path.")
    return taken


@path_errors()
def refuse_clashes(
    sources: Sequence[Place], key_file: Place | None, **written: Place | None
) -> None:
    """``written`` has the path of the output, and of a vault, a manifest or a review."""
    taken = refuse_shared_paths({"key file": key_file}, written)
    for source in sources:
        if found := taken.get(identity(sys.stdin if str(source) == "-" else source)):
            raise FairveilError(f"The {found} is the same file as the input: use another path.")
    for what in ("manifest", "review"):
        place = written.get(what)
        if place is not None and not is_inside(place, written["output"] or "-"):
            refuse_unwritable_file(what, place)


@path_errors()
def refuse_for_folder(
    collection: Collection,
    output: Place,
    vault: Place | None = None,
    manifest: Place | None = None,
    review: Place | None = None,
) -> None:
    if is_stream(output) or (vault is not None and is_stream(vault)):
        raise FairveilError("Several files need a folder for their output and vault, not stdout.")
    name = name_of(output)
    extension = PurePath(name.removesuffix(".gz")).suffix.removeprefix(".")
    if extension in FORMATS and not is_folder(output) and not name.endswith("/"):
        raise FairveilError(f"Several files need a folder: end {name} with / if it is to be one.")
    folder = as_path(output).resolve()
    for what, place in (("vault", vault), ("review", review)):
        if place is not None and not is_stream(place):
            path = as_path(place).resolve()
            if folder in (path, *path.parents):
                raise FairveilError(f"The {what} holds personal data: put it outside the output.")
    if manifest and is_inside(manifest, output) and as_path(manifest).name in collection.members:
        raise FairveilError("The manifest has the name of one of the files: use another.")


@path_errors()
def refuse_losing_vault(vault: Place, output: Place, key: Key, input_sha256: str | None) -> None:
    """A vault is replaced only if it is that of the same input and of the file at ``output``.

    The hash of a piped input is None until it has been read.
    """
    if not (is_file(vault) and as_path(vault).stat().st_size):
        return
    from fairveil.replace.vault.contents import open_vault

    with suppress(FairveilError), open_vault(vault, key) as opened:
        is_same_input = input_sha256 in (None, opened.sha256.get("input"))
        if is_same_input and is_file(output) and file_digest(output) == opened.sha256.get("output"):
            return
    raise FairveilError(
        f"{name_of(vault)} exists, and may be the only way back for other data: "
        "name a new vault, or give --overwrite-vault."
    )


def is_inside(place: Place, folder: Place) -> bool:
    if is_stream(place) or is_stream(folder):
        return False
    return as_path(place).resolve().parent == as_path(folder).resolve()
