"""One run of a job over files: its input, its engine, its journal, and what it writes."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from fairveil.detect.profile import ColumnDecision
from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.io.listing import Collection, Sources, collect, naming_faults, one_file
from fairveil.io.reader import Reader
from fairveil.io.storage.atomic import locked, refuse_overwriting, remove_partials, write_errors
from fairveil.io.storage.folders import publish, refuse_if_taken, retract
from fairveil.io.storage.paths import (
    Place,
    as_path,
    file_digest,
    is_file,
    is_folder,
    is_stream,
    path_errors,
    refuse_unwritable_file,
    remove_tree,
)
from fairveil.progress import ignore, rows_read
from fairveil.replace.vault import is_vault
from fairveil.run.chunks import Chunk
from fairveil.run.config import RunOptions
from fairveil.run.destinations import refuse_clashes, refuse_for_folder, refuse_losing_vault
from fairveil.run.folders import rewrite_folder, without_faulty
from fairveil.run.job import FilePaths, Job, rereadable
from fairveil.run.journal import Journal, journal_folder, open_journal
from fairveil.run.renaming import are_suspect
from fairveil.run.summary import Summary, Tally
from fairveil.run.workers import Engine, fewer_collections, start_engine

WriteReports = Callable[[Path | None], None]
"""Takes the draft of the output folder, if the run has one."""

# Anything smaller is done again sooner than it is resumed.
_SMALLEST_RESUMED = 1 << 12


class Run:
    """``sources`` are the input's files. ``collection`` is None if it is a single one.

    A file goes into a folder, like several, if ``output`` plainly names one, unless the job
    ``has_one_output``. Paths that would fail or destroy something are refused at once. A dry run
    may have no ``output``.
    """

    def __init__(
        self,
        job: Job,
        source: Sources,
        output: Place | None,
        options: RunOptions,
        *,
        has_one_output: bool = False,
    ) -> None:
        self.output, self.options = "-" if output is None else output, options
        self.collection: Collection | None = None
        self.sources: Sequence[Place] = [single := one_file(source)]
        with path_errors():
            is_to_folder = str(output).endswith(("/", os.sep)) or is_folder(self.output)
        if single is None or (is_to_folder and is_file(single) and not has_one_output):
            self.collection = collect(source)
            self.sources = [str(self.collection.root / name) for name in self.collection.members]
        self.notices = self.collection.notices() if self.collection else []
        selection = replace(job.selection, is_one_of_many=bool(self.collection))
        self.job = replace(job, selection=selection, **options.reading)
        self.tally, self._started = Tally(), perf_counter()
        self._vault = options.side_files.get("vault")
        self._overwrites_vault = getattr(options, "overwrite_vault", False)
        if output is None:
            return
        refuse_clashes(self.sources, job.key.file, output=output, **options.side_files)
        if self.collection and not has_one_output:
            refuse_for_folder(self.collection, output, **options.side_files)
        if self._vault is not None:
            from fairveil.replace.vault.sealing import require_kept

            require_kept(job.key)
            if not self.collection:
                refuse_unwritable_file("vault", self._vault)
                is_known = is_file(self._vault) and is_file(single)
                self._refuse_losing_vault(file_digest(single) if is_known else None)

    def _refuse_losing_vault(self, input_sha256: str | None) -> None:
        if self._vault is not None and not self._overwrites_vault:
            refuse_losing_vault(self._vault, self.output, self.job.key, input_sha256)

    def summary(self, *notices: str) -> Summary:
        summary = self.tally.summary(perf_counter() - self._started, *self.notices, *notices)
        left_out = (*(self.collection.faults if self.collection else ()), *self.tally.left_out)
        return replace(summary, column_kinds=self.column_kinds(), left_out=left_out)

    def column_kinds(self, *, with_undecided: bool = False) -> tuple[ColumnDecision, ...]:
        """Return what was decided for each column. JSON keys can be data, which a report hides."""
        scanner, decisions = self.job.scanner, list(self.tally.columns)
        if with_undecided:
            # The profile saw no text in these.
            decided = {each.column.partition(".")[0] for each in decisions}
            decisions += (
                ColumnDecision(name, "", "scan" if is_selected else "keep", "content")
                for name, is_selected in self.tally.outermost
                if name not in decided
            )
        config, finder = scanner.config, scanner.fast_finder.knowing(self.job.people)
        given = {*config.column_kinds, *config.name_columns}
        are_hidden = are_suspect([each.column for each in decisions], finder)
        shown = [
            each._replace(
                column="(hidden)" if is_hidden else each.column,
                reason="option" if each.column in given else each.reason,
            )
            for each, is_hidden in zip(decisions, are_hidden, strict=True)
        ]
        shown += (ColumnDecision(name, "text", "keep", "option") for name in scanner.selection.skip)
        return tuple(dict.fromkeys(shown))

    @contextmanager
    def start(self, *, is_profiled: bool = True) -> Iterator[Engine]:
        """Give the engine. In this process, its models are loaded, so that they are not timed."""
        is_profiled &= self.job.is_profiled
        with fewer_collections(), ExitStack() as stack:
            first = self.sources[0]
            opened = stack.enter_context(rereadable(first, is_needed=is_profiled))
            if is_profiled:
                self.job.scanner.fast_finder  # noqa: B018
            started = perf_counter()
            # A wrong path or column shows before the wait for a model or a cluster.
            if is_profiled:
                self.job = self.job.profile_files([opened(), *self.sources[1:]])
                self.sources = [opened(), *self.sources[1:]]
            elif not (self.collection or is_stream(first)):
                with self.job.open(first):
                    pass
            seconds = perf_counter() - started
            engine = stack.enter_context(start_engine(self.options, self.job))
            if self.options.is_in_process:
                self.job.scanner.finder  # noqa: B018
            self._started = perf_counter() - seconds
            yield engine

    def results(
        self, engine: Engine, journal: Journal
    ) -> Iterator[tuple[str | None, int, Chunk, Any]]:
        """For a job with one output, yield each chunk's file, first row, documents and result."""
        earlier_rows = 0
        if self.collection:
            self._leave_out_faulty(self.collection, engine, journal)
        for number, place in enumerate(self.sources):
            name, row = self.collection.members[number] if self.collection else None, 0
            on_rows = partial(self._report_in_file, number, earlier_rows)
            with (
                naming_faults(place) if name else nullcontext(),
                self.job.read(
                    place, engine, journal.within(f"{number}"), on_rows, self.tally
                ) as opened,
            ):
                source, results = opened
                refuse_overwriting(source.input.identity, self.output)
                for chunk, result in results:
                    yield name, row, chunk, result
                    row += len(chunk)
            self.tally.add_file(source)
            earlier_rows += row

    def rewrite(self, settings: Mapping[str, object], write_reports: WriteReports = ignore) -> None:
        """Do the work. If ``write_reports`` fails, no output appears, and the run can resume."""
        if self.collection:
            self._rewrite_folder(self.collection, settings, write_reports)
            return
        output, vault = self.output, self._vault

        def before_publishing(source: Reader) -> None:
            if vault is not None:
                _claim(vault, locks, lambda: self._refuse_losing_vault(source.input.sha256()))
            write_reports(None)

        with self.journal(settings) as journal, self.start() as engine, ExitStack() as locks:
            if vault is not None and journal.was_left:
                remove_partials(vault)
            paths = FilePaths(self.sources[0], output, vault)
            self.job.rewrite_file(
                paths, self.tally, engine, journal, self._report, before_publishing
            )

    def _leave_out_faulty(self, found: Collection, engine: Engine, journal: Journal) -> Collection:
        self.collection = kept = without_faulty(found, engine, journal)
        self.sources = [str(kept.root / name) for name in kept.members]
        self.notices += [notice for notice in kept.notices() if notice not in self.notices]
        return kept

    def _rewrite_folder(
        self, collection: Collection, settings: Mapping[str, object], write_reports: WriteReports
    ) -> None:
        job, output = self.job, as_path(self.output)
        own = journal_folder(output)
        vaults = None if self._vault is None else as_path(self._vault)
        draft = own / "output"
        targets = ({own / "vaults": vaults} if vaults else {}) | {draft: output}

        def old_vaults(folder: Path) -> list[Path]:
            """Return what may be overwritten: vaults, and folders that hold nothing else."""
            return [
                path
                for path in (
                    folder.glob("*") if folder == vaults and self._overwrites_vault else ()
                )
                if all(each.is_dir() or is_vault(each) for each in (path, *path.rglob("*")))
            ]

        def refuse_taken(folder: Path) -> None:
            ignored = [folder / own.name, *folder.glob(".*.lock")]
            refuse_if_taken(folder, ignoring=[*ignored, *old_vaults(folder)])

        retract(targets)
        for folder in targets.values():
            refuse_taken(folder)
        with write_errors(output):
            own.parent.mkdir(parents=True, exist_ok=True)
        # A finished file is not written again, so it must have been written with these.
        settings = {**settings, "with": [bool(vaults), bool(job.new_review), job.is_hashed]}
        with self.journal(settings, is_needed=True) as journal, ExitStack() as locks:
            with self.start() as engine:
                collection = self._leave_out_faulty(collection, engine, journal)
                files = len(collection.members)
                drafts = FilePaths(collection.root, draft, vaults and own / "vaults", files=files)
                self.tally = rewrite_folder(
                    self.job, collection, drafts, engine, journal, self._report
                )
            write_reports(draft)
            if vaults:
                with write_errors(vaults):
                    vaults.mkdir(0o700, parents=True, exist_ok=True)
                _claim(vaults / "vaults", locks, lambda: refuse_taken(vaults))
                for path in old_vaults(vaults):
                    remove_tree(path)
            publish(targets)

    @contextmanager
    def journal(
        self, settings: Mapping[str, object], *, is_needed: bool = False
    ) -> Iterator[Journal]:
        """Give a journal that keeps nothing, unless the run can be resumed or ``is_needed``."""
        key, output, restart = self.job.key, self.output, self.options.restart
        was_left = not is_stream(output) and journal_folder(output).exists()
        if not (is_needed or was_left or (not key.is_random and self._is_worth_resuming())):
            yield Journal()
            return
        from importlib.metadata import version

        code = version("fairveil") + self.job.scanner.fingerprint
        identity = {
            "input": self._input_digest() if was_left or not key.is_random else "",
            "options": json.dumps({**settings, **self.options.reading}, sort_keys=True),
        }
        with open_journal(output, key, code, identity, restart=restart) as journal:
            if was_left:
                remove_partials(output)
            if journal.is_resumed:
                self.notices.append("Resumed an unfinished run.")
            elif journal.was_left and not restart:
                self.notices.append(
                    "An unfinished run was done again from its start, because another release of "
                    "fairveil or other recognizers began it."
                )
            yield journal

    def _is_worth_resuming(self) -> bool:
        if is_stream(self.output) or not all(map(is_file, self.sources)):
            return False
        return sum(as_path(place).stat().st_size for place in self.sources) >= _SMALLEST_RESUMED

    def _input_digest(self) -> str:
        digest = hashlib.sha256()
        for member in self.collection.members if self.collection else ():
            digest.update(os.fsencode(member) + b"\0")
        for place in filter(is_file, self.sources):
            digest.update(file_digest(place).encode())
        return digest.hexdigest()

    def _report(self, rows: int, share: float | None) -> None:
        self.options.on_progress(rows_read(rows, share))

    def _report_in_file(self, files: int, earlier: int, rows: int, share: float | None) -> None:
        self._report(earlier + rows, share and (files + share) / len(self.sources))


def _claim(vault: Place, locks: ExitStack, check: Callable[[], None]) -> None:
    """Another run may have taken the vault's name since this one began."""
    try:
        locks.enter_context(locked(vault))
        check()
    except FairveilError as error:
        # The finished work is kept for a run that names another vault.
        raise InterruptedRunError(str(error)) from None
