"""Put the original values back into a de-identified file or folder."""

from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.formats.listing import naming_faults, one_file
from fairveil.jobs.destinations import refuse_shared_paths
from fairveil.keys import Key, resolve_key
from fairveil.pipeline.folders import VAULT_SUFFIX
from fairveil.pipeline.restoring import RestoreSummary as RestoreSummary
from fairveil.pipeline.restoring import restore_one
from fairveil.progress import OnProgress, rows_read
from fairveil.storage.folders import draft_folder
from fairveil.vault.contents import open_vault


def restore_file(
    source: str | Path,
    output: str | Path,
    *,
    vault: str | Path,
    key: str | bytes | None = None,
    key_file: str | Path | None = None,
    format: str | None = None,
    on_progress: OnProgress | None = None,
) -> RestoreSummary:
    """Undo in ``source`` the run that wrote ``vault``. Only its owner can read ``output``.

    A wrong key, an altered vault, and an altered, missing, added or moved row each raise
    `FairveilError`, and leave no output file. A folder takes the folder of its vaults.
    """
    secret = resolve_key(key, key_file)
    if one_file(source) is None:
        return _restore_folder(Path(source), output, Path(vault), secret, format, on_progress)
    refuse_shared_paths({"vault": vault, "key file": key_file}, {"output": output})
    if str(vault) == str(source) == "-":
        raise FairveilError("Only one of the input and the vault can be stdin: name the other.")
    return restore_one(source, output, vault, secret, format, on_progress)


def _restore_folder(
    source: Path,
    output: str | Path,
    vaults: Path,
    key: Key,
    format: str | None,
    on_progress: OnProgress | None,
) -> RestoreSummary:
    found = sorted(vaults.rglob(f"*{VAULT_SUFFIX}"))
    if not found or str(output) == "-":
        raise FairveilError("A folder needs the folder of its vaults, and a new one after -o.")
    rows = rows_changed = 0
    notices: dict[str, None] = {}
    with draft_folder(Path(output), private=True) as draft:
        for done, vault in enumerate(found, 1):
            member = vault.relative_to(vaults).with_suffix("")
            with naming_faults(source / member):
                with open_vault(vault, key) as opened:
                    target, files = draft / (opened.name or member), opened.files
                if not target.resolve().is_relative_to(draft) or target.exists():
                    raise FairveilError("Its vault belongs to another file: use the run's own.")
                target.parent.mkdir(parents=True, exist_ok=True)
                summary = restore_one(source / member, target, vault, key, format, None)
            rows, rows_changed = rows + summary.rows, rows_changed + summary.rows_changed
            notices |= dict.fromkeys(summary.notices)
            if on_progress:
                on_progress(rows_read(rows, done / len(found)))
    if files != len(found):
        notices[f"The run wrote {files:,} files, but there are vaults of {len(found):,}."] = None
    if spare := sum(path.is_file() for path in source.rglob("[!.]*")) - len(found):
        notices[f"Files left out, as they have no vault: {spare:,}."] = None
    return RestoreSummary(rows=rows, rows_changed=rows_changed, notices=tuple(notices))
