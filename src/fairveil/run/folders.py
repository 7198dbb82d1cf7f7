"""Turn many files into a folder of the same shape. The workers read and write them."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from fairveil.errors import FairveilError
from fairveil.io.listing import Collection, naming_faults, plain_path
from fairveil.io.storage.atomic import write_errors
from fairveil.io.storage.paths import as_path, is_file
from fairveil.progress import ignore
from fairveil.replace.vault import SUFFIX
from fairveil.run.job import FilePaths, Job, OnRows
from fairveil.run.journal import Journal
from fairveil.run.renaming import renamed_paths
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
            name = plain_path(self.renamed.get(member, member))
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
    renamed = renamed_paths(collection.members, partial(job.renamed, are_files=True))
    batches = list(_batches(collection, drafts, renamed, journal))
    if not journal.is_resumed:
        _refuse_faults(batches, engine)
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
    tally.totals["Files renamed, because their paths held an identifier"] = len(renamed)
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


def _refuse_faults(batches: list[_Batch], engine: Engine) -> None:
    """Read every file first: mending one changes the input, which no run can resume after."""
    faults: list[str] = []
    lacking: Counter[str] = Counter()
    for own_faults, own_lacking in engine.map(_read_batch, batches):
        faults += own_faults
        lacking += own_lacking
    if faults:
        count = f"{len(faults):,} files cannot be read. " if len(faults) > 1 else ""
        raise FairveilError(count + " ".join(faults[:_FAULTS_TOLD]))
    for name, files in lacking.items():
        if files == batches[0].drafts.files:
            raise FairveilError(f"No file has the column {name!r}: check its spelling.")


def _read_batch(job: Job, batch: _Batch) -> tuple[list[str], Counter[str]]:
    """Return the files' faults, and how many of them lack each skipped column."""
    faults = []
    lacking: Counter[str] = Counter()
    for paths in batch.files():
        try:
            with naming_faults(paths.source), job.open(paths.source) as source:
                source.refuse_conversion(paths.output)
                deque(source.documents(), maxlen=0)
                lacking.update(source.absent_skips())
        except FairveilError as error:
            faults.append(str(error))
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
        with naming_faults(paths.source):
            # Only a batch's last file can be large.
            if paths.name == batch.members[-1]:
                job.rewrite_file(paths, tally, engine or Engine(job), batch.journal, report)
            else:
                job.rewrite_file(paths, tally, Engine(job), Journal())
    batch.journal.put("done", tally)
    return tally
