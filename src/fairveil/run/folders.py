"""Turn many files into a folder of the same shape. The workers read and write them."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from fairveil.errors import FairveilError, InterruptedRunError, LeftoverError, UnknownColumnError
from fairveil.io.listing import Collection, naming_faults, output_paths
from fairveil.io.registry import output_name, refuse_conversion
from fairveil.io.storage.atomic import write_errors
from fairveil.io.storage.paths import as_path, is_file
from fairveil.progress import ignore
from fairveil.replace.vault import SUFFIX
from fairveil.run.job import FilePaths, Job, OnRows
from fairveil.run.journal import Journal
from fairveil.run.summary import Tally
from fairveil.run.workers import Engine

# Small files travel together, and are too quickly redone to be worth resuming one by one.
_BATCH_BYTES = 1 << 18
_FILE_BYTES = 1 << 10
_FAULTS_TOLD = 5


class _Batch(NamedTuple):
    drafts: FilePaths
    members: list[str]
    renamed: dict[str, str]
    size: int
    journal: Journal

    def files(self) -> Iterator[FilePaths]:
        source, output, vaults, _, files = self.drafts
        for member in self.members:
            name = self.renamed.get(member, member)
            vault = vaults and as_path(vaults) / f"{name}{SUFFIX}"
            yield FilePaths(as_path(source) / member, as_path(output) / name, vault, member, files)

    def kept(self) -> Tally | None:
        """Return what an earlier run found, if it finished these files and they are still there."""
        files = (path for paths in self.files() for path in (paths.output, paths.vault) if path)
        is_there = self.journal.is_resumed and all(map(is_file, files))
        return self.journal.get("done") if is_there else None


def rewrite_folder(
    job: Job,
    collection: Collection,
    drafts: FilePaths,
    engine: Engine,
    journal: Journal,
    on_rows: OnRows,
) -> Tally:
    """``drafts`` has the input's folder, and the folders to fill."""
    tally = Tally()
    plain = output_paths(collection.members)
    names = job.renamed(plain, are_paths=True)
    renamed = {old: new for old, new in zip(collection.members, names, strict=True) if old != new}
    batches = list(_batches(collection, drafts, renamed, journal))
    total, done = sum(batch.size for batch in batches), 0

    def report(size: int, rows: int, share: float | None) -> None:
        on_rows(tally.rows + rows, (done + size * (share or 0)) / total)

    # A file that would keep one worker busy long after the others is shared out chunk by chunk.
    fair_share = total / engine.workers if engine.workers > 1 else 0
    away = {
        number: batch
        for number, batch in enumerate(batches)
        if (engine.is_remote or batch.size <= fair_share) and batch.kept() is None
    }
    returning = engine.map(_rewrite_batch, away.values())
    for number, batch in enumerate(batches):
        found = next(returning) if number in away else batch.kept()
        tally.merge(found or _rewrite_batch(job, batch, engine, partial(report, batch.size)))
        report(batch.size, 0, 1)
        done += batch.size
    # Reaching its end lets the engine release its workers.
    next(returning, None)
    tally.totals["Files renamed, because their paths held an identifier"] = sum(
        map(str.__ne__, plain, names)
    )
    return tally


def _batches(
    collection: Collection, drafts: FilePaths, renamed: Mapping[str, str], journal: Journal
) -> Iterator[_Batch]:
    first = size = 0
    for stop, own_size in enumerate(collection.sizes, 1):
        size += own_size + _FILE_BYTES
        if size >= _BATCH_BYTES or stop == len(collection.members):
            members = collection.members[first:stop]
            own = {member: renamed[member] for member in members if member in renamed}
            yield _Batch(drafts, members, own, size, journal.within(f"files{first}"))
            first, size = stop, 0


def without_faulty(collection: Collection, engine: Engine, journal: Journal) -> Collection:
    """Read every file first, so that a faulty one is left out whole, and a wrong column shows."""
    faults: dict[str, str] | None = journal.get("faults") if journal.is_resumed else None
    if faults is None:
        faults, lacking = {}, Counter[str]()
        batches = _batches(collection, FilePaths(collection.root, collection.root), {}, Journal())
        for own_faults, own_lacking in engine.map(_read_batch, list(batches)):
            faults |= own_faults
            lacking += own_lacking
        if len(faults) == len(collection.members):
            raise FairveilError(" ".join(["No file can be read.", *faults.values()][:_FAULTS_TOLD]))
        for name, files in lacking.items():
            if files == len(collection.members) - len(faults):
                raise FairveilError(f"No file has the column {name!r}: check its spelling.")
        journal.put("faults", faults)
    return collection.without(faults)


def _read_batch(job: Job, batch: _Batch) -> tuple[dict[str, str], Counter[str]]:
    """Return the files' faults, and how many of them lack each skipped column."""
    faults = {}
    lacking: Counter[str] = Counter()
    for member, paths in zip(batch.members, batch.files(), strict=True):
        try:
            with naming_faults(paths.source), job.open(paths.source) as source:
                refuse_conversion(source, output_name(member))
                deque(source.documents(), maxlen=0)
                lacking.update(source.columns.optional_names.unmatched)
        except (UnknownColumnError, InterruptedRunError):
            raise
        except FairveilError as error:
            faults[member] = str(error)
    return faults, lacking


def _rewrite_batch(
    job: Job, batch: _Batch, engine: Engine | None = None, on_rows: OnRows = ignore
) -> Tally:
    tally = Tally()

    def report(_: int, share: float | None) -> None:
        on_rows(tally.rows, share)

    for paths in batch.files():
        with write_errors(batch.journal.folder):
            for path in filter(None, (paths.output, paths.vault)):
                as_path(path).parent.mkdir(parents=True, exist_ok=True)
        old, new = (as_path(path).name for path in (paths.source, paths.output))
        job = replace(job, is_renamed=output_name(old) != new)
        try:
            with naming_faults(paths.source):
                # Only a batch's last file can be large.
                if paths.name == batch.members[-1]:
                    job.rewrite_file(paths, tally, engine or Engine(job), batch.journal, report)
                else:
                    job.rewrite_file(paths, tally, Engine(job), Journal())
        except LeftoverError as error:
            tally.left_out.append(f"{paths.name}: {error}")
            tally.totals["Files left out, as a replaced value stayed in them"] += 1
    batch.journal.put("done", tally)
    return tally
