"""The way back: an encrypted record of a run's edits, and how they are undone."""

from fairveil.io.storage.paths import Place, as_path, is_file

MAGIC = b"fairveil vault\n"
SUFFIX = ".vault"
"""Follows the name of its file, in a folder of vaults."""


def is_vault(place: Place) -> bool:
    """Every run asks this of its output, so it loads no cipher."""
    if not is_file(place):
        return False
    with as_path(place).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
