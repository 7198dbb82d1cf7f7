"""Put the original values back into a de-identified file or folder."""

from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.io.storage.paths import Place, as_path, is_folder, path_errors
from fairveil.keys import resolve_key
from fairveil.progress import OnProgress, ignore
from fairveil.replace.vault.restoring import RestoreSummary, Restoring
from fairveil.run.destinations import refuse_shared_paths


def restore_file(
    source: Place,
    output: Place,
    *,
    vault: Place,
    key: str | bytes | None = None,
    key_file: str | Path | None = None,
    partial: bool = False,
    format: str | None = None,
    on_progress: OnProgress | None = None,
) -> RestoreSummary:
    """Undo in ``source`` the run that wrote ``vault``. Only its owner can read ``output``.

    A wrong key, an altered vault, and an altered, missing, added or moved row each raise
    `FairveilError`, and leave no output file. With ``partial``, rows may be missing, repeated or
    moved, but none may fit several originals. A folder takes the folder of its vaults.
    """
    job = Restoring(resolve_key(key, key_file), partial, format, on_progress or ignore)
    with path_errors():
        is_many = is_folder(source)
    if is_many:
        return job.folder(as_path(source), output, vault)
    refuse_shared_paths({"vault": vault, "key file": key_file}, {"output": output})
    if str(vault) == str(source) == "-":
        raise FairveilError("Only one of the input and the vault can be stdin: name the other.")
    return job.file(source, output, vault)
