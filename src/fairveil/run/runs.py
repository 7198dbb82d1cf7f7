"""Set up a run over files: its input, its engine and its journal."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from fairveil.io.listing import Collection, Sources, collect, naming_faults, one_file
from fairveil.io.storage.atomic import remove_partials
from fairveil.io.storage.paths import (
    Place,
    as_path,
    file_digest,
    is_file,
    is_folder,
    is_stream,
    path_errors,
)
from fairveil.progress import rows_read
from fairveil.run.chunks import Chunk
from fairveil.run.config import RunOptions
from fairveil.run.engines import Engine, InProcess, start_engine
from fairveil.run.journal import Journal, journal_folder, open_journal
from fairveil.run.rewriting import Rewrite
from fairveil.run.tally import Tally
from fairveil.run.task import Task
from fairveil.run.workers import Result

SomeTask = TypeVar("SomeTask", bound=Task[Any])

# Anything smaller is done again sooner than it is resumed.
_SMALLEST_RESUMED = 1 << 12


class Run:
    """``sources`` are the input's files. ``collection`` is None if it is a single one.

    A file goes into a folder, like several, if ``output`` plainly names one.
    """

    def __init__(self, source: Sources, output: Place, options: RunOptions) -> None:
        self._placement, self._restart = options, options.restart
        self.read_settings: dict[str, Any] = {
            "format": options.format,
            "encoding": options.encoding,
        }
        self.on_progress = options.on_progress
        self.collection: Collection | None = None
        self.sources: Sequence[Place]
        single = one_file(source)
        with path_errors():
            is_to_folder = str(output).endswith(("/", os.sep)) or is_folder(output)
        if single is not None and not (is_to_folder and is_file(single)):
            self.sources = [single]
        else:
            self.collection = collect(source)
            self.sources = [str(self.collection.root / name) for name in self.collection.members]
        self.notices = self.collection.notices() if self.collection else []

    def reading(self, task: SomeTask) -> SomeTask:
        """Return ``task`` as it reads this run's input."""
        selection = replace(task.selection, is_one_of_many=bool(self.collection))
        return replace(task, selection=selection, **self.read_settings)

    @contextmanager
    def start(self, task: Task[Any]) -> Iterator[Engine]:
        """Give the engine. In this process, its models are loaded, so that they are not timed."""
        if not (self.collection or is_stream(self.sources[0])):
            # A wrong path or column shows before the wait for a model or a cluster.
            with task.open(self.sources[0]):
                pass
        with start_engine(self._placement, task) as engine:
            if isinstance(engine, InProcess):
                task.scanner.finder  # noqa: B018
            yield engine

    def read(
        self, task: Task[Result], output: Place, engine: Engine, journal: Journal, tally: Tally
    ) -> Iterator[tuple[str | None, int, Chunk, Result]]:
        """For a job with one output, yield each chunk's file, first row, records and result."""
        earlier_rows = 0
        for number, place in enumerate(self.sources):
            name, row = self.collection.members[number] if self.collection else None, 0
            report = partial(self._report, number, earlier_rows)
            with (
                naming_faults(place) if name else nullcontext(),
                task.process(place, engine, journal.within(f"{number}"), report) as opened,
            ):
                source, results = opened
                source.refuse_overwriting(output)
                for chunk, result in results:
                    yield name, row, chunk, result
                    row += len(chunk)
            tally.add_file(source)
            earlier_rows += row

    def _report(self, files: int, earlier_rows: int, rows: int, share: float | None) -> None:
        share = share and (files + share) / len(self.sources)
        self.on_progress(rows_read(earlier_rows + rows, share))

    @contextmanager
    def journal(
        self,
        task: Rewrite,
        output: Place,
        settings: Mapping[str, object],
        *,
        is_needed: bool = False,
    ) -> Iterator[Journal]:
        """Give a journal that keeps nothing, unless the run can be resumed or ``is_needed``."""
        key = task.key
        was_left = not is_stream(output) and journal_folder(output).exists()
        if not (is_needed or was_left or (not key.is_random and self._is_worth_resuming(output))):
            yield Journal()
            return
        from importlib.metadata import version

        code = version("fairveil") + task.scanner.fingerprint
        identity = {
            "input": self._input_digest() if was_left or not key.is_random else "",
            "options": json.dumps({**settings, **self.read_settings}, sort_keys=True),
        }
        with open_journal(output, key, code, identity, restart=self._restart) as journal:
            if was_left:
                remove_partials(output)
            if journal.is_resumed:
                self.notices.append("Resumed an unfinished run.")
            elif journal.was_left and not self._restart:
                self.notices.append(
                    "An unfinished run was done again from its start, because another release of "
                    "fairveil or other recognizers began it."
                )
            yield journal

    def _is_worth_resuming(self, output: Place) -> bool:
        if is_stream(output) or not all(map(is_file, self.sources)):
            return False
        return sum(as_path(place).stat().st_size for place in self.sources) >= _SMALLEST_RESUMED

    def _input_digest(self) -> str:
        digest = hashlib.sha256()
        for member in self.collection.members if self.collection else ():
            digest.update(os.fsencode(member) + b"\0")
        for place in filter(is_file, self.sources):
            digest.update(file_digest(place).encode())
        return digest.hexdigest()
