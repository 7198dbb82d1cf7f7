"""Put the original values back into a de-identified file or folder."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.listing import naming_faults, output_paths
from fairveil.io.reader import TextRecord
from fairveil.io.registry import format_by_extension
from fairveil.io.source import open_output, open_sink, open_source
from fairveil.io.storage.folders import draft_folder
from fairveil.io.storage.paths import (
    Place,
    as_path,
    is_file,
    is_folder,
    is_stream,
    name_of,
    path_errors,
)
from fairveil.io.storage.scratch import open_scratch
from fairveil.keys import Key, resolve_key
from fairveil.progress import OnProgress, ignore, rows_read
from fairveil.replace.vault import SUFFIX
from fairveil.replace.vault.contents import Vault, VaultEntry, open_vault
from fairveil.replace.vault.restoring import SCHEMA, PartialRestorer, Restorer
from fairveil.run.destinations import refuse_shared_paths
from fairveil.text.document import NOT_RESTORED, Layout

_ROWS_BETWEEN_REPORTS = 256
_ROWS_TRIED = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class RestoreSummary:
    """Counts alone: it holds no text from the data."""

    rows: int
    rows_changed: int
    notices: tuple[str, ...] = ()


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
    job = RestoreJob(resolve_key(key, key_file), partial, format, on_progress or ignore)
    with path_errors():
        is_many = is_folder(source)
    if is_many:
        return job.folder(as_path(source), output, vault)
    refuse_shared_paths({"vault": vault, "key file": key_file}, {"output": output})
    if str(vault) == str(source) == "-":
        raise FairveilError("Only one of the input and the vault can be stdin: name the other.")
    return job.file(source, output, vault)


@dataclass(frozen=True, slots=True)
class RestoreJob:
    key: Key
    is_partial: bool = False
    format: str | None = None
    on_progress: OnProgress = ignore

    def file(self, source: Place, output: Place, vault: Place) -> RestoreSummary:
        """Partial rows may come from any of a folder of vaults."""
        found: list[Place] = [*_vaults_in(vault)] if self.is_partial else []
        first, *others = found or [vault]
        with open_vault(first, self.key) as opened, open_scratch(SCHEMA) as scratch:
            now = self.format or format_by_extension(name_of(source))
            then = opened.layout.get("format")
            is_converted = now not in (None, then) and (now, then) != ("jsonl", "json")
            layout, other = ({}, opened.layout) if is_converted else (opened.layout, {})
            head = list(islice(opened.entries, _ROWS_TRIED))
            entries = chain(head, opened.entries, *map(self._entries_of, others))
            make = PartialRestorer if self.is_partial else Restorer
            restorer = make(scratch, entries, then if then == "text" else now)
            if then == "text" and not self.is_partial:
                self._plain_text(source, output, opened, restorer)
            else:
                # The file is read as its original was, unless it fits better as a new one.
                if is_file(source) and not self.is_partial:
                    rows = self._rows_that_fit(source, opened, head, layout)
                    if rows < len(head) and self._rows_that_fit(source, opened, head, other) > rows:
                        layout = other
                self._rows(source, output, opened, layout, restorer)
        return RestoreSummary(
            rows=restorer.rows, rows_changed=restorer.rows_changed, notices=tuple(restorer.notices)
        )

    def folder(self, source: Path, output: Place, vaults: Place) -> RestoreSummary:
        if not (found := _vaults_in(vaults)) or is_stream(output):
            raise FairveilError("A folder needs the folder of its vaults, and a new one after -o.")
        rows = rows_changed = restored = 0
        notices: list[str] = []
        with draft_folder(as_path(output), private=True) as draft:
            for done, vault in enumerate(found, 1):
                member = "/".join(vault.parts[len(as_path(vaults).parts) :]).removesuffix(SUFFIX)
                if self.is_partial and not (source / member).exists():
                    continue
                with naming_faults(source / member):
                    with open_vault(vault, self.key) as opened:
                        target, files = (
                            draft / output_paths([opened.name or member])[0],
                            opened.files,
                        )
                    if target.anchor != draft.anchor or target.exists():
                        raise FairveilError("Its vault belongs to another file: use the run's own.")
                    target.parent.mkdir(parents=True, exist_ok=True)
                    summary = replace(self, on_progress=ignore).file(source / member, target, vault)
                rows, rows_changed = rows + summary.rows, rows_changed + summary.rows_changed
                restored += 1
                notices += summary.notices
                self.on_progress(rows_read(rows, done / len(found)))
            if not restored:
                raise FairveilError("No file has a vault of its name: restore each one by itself.")
        if files != len(found):
            notices.append(
                f"The run wrote {files:,} files, but there are vaults of {len(found):,}."
            )
        if spare := sum(path.is_file() for path in source.rglob("[!.]*")) - restored:
            notices.append(f"Files left out, as they have no vault: {spare:,}.")
        return RestoreSummary(
            rows=rows, rows_changed=rows_changed, notices=(*dict.fromkeys(notices),)
        )

    def _entries_of(self, vault: Place) -> Iterator[VaultEntry]:
        with open_vault(vault, self.key) as opened:
            yield from opened.entries

    def _rows_that_fit(
        self, place: Place, vault: Vault, head: Sequence[VaultEntry], layout: Layout
    ) -> int:
        count = 0
        with (
            suppress(FairveilError),
            open_scratch(SCHEMA) as scratch,
            open_source(place, vault.selection, format=self.format, layout=layout) as source,
        ):
            restorer = Restorer(scratch, head, None)
            for record in islice(source.documents(), len(head)):
                restorer.restore(record)
                count += 1
        return count

    def _rows(
        self, place: Place, output: Place, vault: Vault, layout: Layout, restorer: Restorer
    ) -> None:
        with (
            open_source(place, vault.selection, format=self.format, layout=layout) as source,
            open_sink(source, output, private=True) as sink,
        ):
            for record in source.documents():
                sink(*restorer.restore(record))
                if restorer.rows % _ROWS_BETWEEN_REPORTS == 1:
                    self.on_progress(rows_read(restorer.rows, source.progress()))
            restorer.finish(vault.sha256, source.input.sha256())
            restorer.notices += [each for each in source.notices if each.startswith(NOT_RESTORED)]

    def _plain_text(self, place: Place, output: Place, vault: Vault, restorer: Restorer) -> None:
        with (
            open_source(place, Selection(), format="text", layout=vault.layout) as source,
            open_output(source, output, private=True) as write,
        ):
            for piece in restorer.restore_lines(source.input.text.lines()):
                write(TextRecord((), "", piece), ())
                if restorer.rows % _ROWS_BETWEEN_REPORTS == 1:
                    self.on_progress(rows_read(restorer.rows, source.progress()))


def _vaults_in(place: Place) -> list[Path]:
    return sorted(as_path(place).rglob(f"*{SUFFIX}")) if is_folder(place) else []
