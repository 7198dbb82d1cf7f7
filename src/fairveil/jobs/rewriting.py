"""Carry an object, a file or a folder through a rewrite, whichever rewrite it is."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import TypeVar, cast

from fairveil.formats.listing import Collection
from fairveil.formats.objects.memory import open_object
from fairveil.jobs.runs import Run
from fairveil.jobs.summary import notices_of
from fairveil.pipeline.chunks import chunks
from fairveil.pipeline.folders import Folders, rewrite_folder
from fairveil.pipeline.journal import journal_folder
from fairveil.pipeline.rewriting import Findings, Rewrite, Route
from fairveil.pipeline.tally import Tally
from fairveil.storage.atomic import remove_partials, write_errors
from fairveil.storage.folders import refuse_if_taken
from fairveil.storage.publishing import publish, retract

Data = TypeVar("Data")


@dataclass(frozen=True, slots=True)
class Rewritten:
    """``draft`` is where the output folder lies until the run is over."""

    findings: Findings
    seconds: float
    draft: Path | None = None


def rewrite_object(data: Data, task: Rewrite, *, batched: bool) -> Data:
    source = open_object(data, task.selection, batched=batched)
    tally, texts = Tally(), []
    for chunk in chunks(source.records()):
        for record, outcome in zip(chunk, task.step(chunk, task.scanner.finder), strict=True):
            texts.append(outcome.texts(record))
            tally.counts.update(outcome.counts)
    result = source.rebuild(texts)
    task.check_labels(source.take_labels(), tally)
    for notice in (*source.notices, *notices_of(tally)):
        warnings.warn(notice, stacklevel=3)
    return cast(Data, result)


@contextmanager
def rewrite_files(
    task: Rewrite,
    run: Run,
    output: str | Path,
    settings: Mapping[str, object],
    vault: str | Path | None = None,
) -> Iterator[Rewritten]:
    """Do the work. If the block that reports on it fails, the run can still be resumed."""
    if run.collection:
        folders = Path(output), None if vault is None else Path(vault)
        yield from _rewrite_folder(task, run, run.collection, *folders, settings)
        return
    with run.journal(output, task.key, settings) as journal, run.start(task) as engine:
        if vault and journal.is_resumed:
            remove_partials(vault)
        findings, started = task.new_findings(), perf_counter()
        task.write(Route(run.sources[0], output, vault), findings, engine, journal, run.on_progress)
        yield Rewritten(findings, perf_counter() - started)


def _rewrite_folder(
    task: Rewrite,
    run: Run,
    collection: Collection,
    output: Path,
    vault: Path | None,
    settings: Mapping[str, object],
) -> Iterator[Rewritten]:
    own = journal_folder(output)
    folders = Folders(collection.root, own / "output", vault and own / "vaults", len(run.sources))
    drafts = {folders.vaults: vault} if folders.vaults and vault else {}
    drafts[folders.output] = output
    retract(drafts)
    for folder in drafts.values():
        refuse_if_taken(folder, ignoring=[folder / own.name])
    with write_errors(output):
        own.parent.mkdir(parents=True, exist_ok=True)
    task = replace(task, selection=replace(task.selection, is_one_of_many=True))
    # A finished file is not written again, so it must have been written with these.
    settings = {**settings, "with": [bool(vault), bool(task.review_key), task.is_hashed]}
    with run.journal(output, task.key, settings, is_needed=True) as journal:
        with run.start(task) as engine:
            started = perf_counter()
            findings = rewrite_folder(task, collection, folders, engine, journal, run.on_progress)
        yield Rewritten(findings, perf_counter() - started, folders.output)
        if vault:
            with write_errors(vault):
                vault.mkdir(0o700, parents=True, exist_ok=True)
        publish(drafts)
