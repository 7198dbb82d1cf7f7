"""Carry an object, a file or a folder through a rewrite, whichever rewrite it is."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from typing import TypeVar, cast

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.io.objects.memory import open_object
from fairveil.io.storage.atomic import locked, remove_partials, write_errors
from fairveil.io.storage.folders import publish, refuse_if_taken, retract
from fairveil.io.storage.paths import Place, as_path
from fairveil.run.destinations import refuse_losing_vault
from fairveil.run.folders import Drafts, rewrite_folder
from fairveil.run.journal import journal_folder
from fairveil.run.rewriting import FilePaths, Rewrite, Totals
from fairveil.run.runs import Run
from fairveil.run.summary import notices_of
from fairveil.run.tally import Tally

Data = TypeVar("Data")
WriteReports = Callable[[Totals, Path | None], None]
"""Takes what a run found, and the draft of its output folder if it has one."""


def rewrite_object(data: Data, task: Rewrite, *, batched: bool) -> Data:
    source = open_object(data, task.selection, batched=batched)
    tally, edits = Tally(), []
    for _, outcomes in task.process_records(list(source.documents())):
        for outcome in outcomes:
            edits.append(outcome.edits)
            tally.counts.update(outcome.counts)
    result = source.rebuild(edits)
    task.check_unscanned(source.take_labels(), tally)
    for notice in (*source.notices, *notices_of(tally)):
        warnings.warn(notice, stacklevel=3)
    return cast(Data, result)


def rewrite_files(
    task: Rewrite,
    run: Run,
    output: Place,
    settings: Mapping[str, object],
    vault: Place | None = None,
    write_reports: WriteReports = lambda *_: None,
) -> Totals:
    """Do the work. If ``write_reports`` fails, no output appears, and the run can be resumed."""
    task = run.reading(task)
    if run.collection:
        vaults = None if vault is None else as_path(vault)
        return _rewrite_folder(task, run, as_path(output), vaults, settings, write_reports)
    with run.journal(task, output, settings) as journal, run.start(task) as engine:
        if vault is not None and journal.was_left:
            remove_partials(vault)
        totals, started = task.new_totals(), perf_counter()

        def before_publishing(totals: Totals) -> None:
            totals.seconds = perf_counter() - started
            if vault is not None:
                _claim(vault, locks, lambda: refuse_losing_vault(vault, output, task.key))
            write_reports(totals, None)

        with ExitStack() as locks:
            paths = FilePaths(run.sources[0], output, vault)
            task.write(paths, totals, engine, journal, run.on_progress, before_publishing)
    return totals


def _rewrite_folder(
    task: Rewrite,
    run: Run,
    output: Path,
    vaults: Path | None,
    settings: Mapping[str, object],
    write_reports: WriteReports,
) -> Totals:
    assert run.collection is not None
    own = journal_folder(output)
    drafts = Drafts(
        run.collection.root, own / "output", vaults and own / "vaults", len(run.sources)
    )
    targets = {drafts.vaults: vaults} if drafts.vaults and vaults else {}
    targets[drafts.output] = output

    def refuse_taken(folder: Path) -> None:
        refuse_if_taken(folder, ignoring=[folder / own.name, *folder.glob(".*.lock")])

    retract(targets)
    for folder in targets.values():
        refuse_taken(folder)
    with write_errors(output):
        own.parent.mkdir(parents=True, exist_ok=True)
    # A finished file is not written again, so it must have been written with these.
    settings = {**settings, "with": [bool(vaults), bool(task.review_key), task.is_hashed]}
    with run.journal(task, output, settings, is_needed=True) as journal, ExitStack() as locks:
        with run.start(task) as engine:
            started = perf_counter()
            totals = rewrite_folder(task, run.collection, drafts, engine, journal, run.on_progress)
            totals.seconds = perf_counter() - started
        write_reports(totals, drafts.output)
        if vaults:
            with write_errors(vaults):
                vaults.mkdir(0o700, parents=True, exist_ok=True)
            _claim(vaults / "vaults", locks, lambda: refuse_taken(vaults))
        publish(targets)
    return totals


def _claim(vault: Place, locks: ExitStack, check: Callable[[], None]) -> None:
    """Another run may have taken the vault's name since this one began."""
    try:
        locks.enter_context(locked(vault))
        check()
    except FairveilError as error:
        # The finished work is kept for a run that names another vault.
        raise InterruptedRunError(str(error)) from None
