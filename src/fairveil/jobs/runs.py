"""Set up a run over files: its input, its engine and its journal."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypedDict

from fairveil.formats.listing import (
    Collection,
    Sources,
    collect,
    file_digest,
    naming_faults,
    one_file,
    path_errors,
)
from fairveil.keys import Key
from fairveil.pipeline.engines import Engine, InProcess, Placement, Result
from fairveil.pipeline.journal import Journal, journal_folder, open_journal
from fairveil.pipeline.tally import Tally
from fairveil.pipeline.task import Chunk, Task
from fairveil.progress import OnProgress, rows_read
from fairveil.storage.atomic import remove_partials

# Anything smaller is done again sooner than it is resumed.
_SMALLEST_RESUMED = 1 << 12


class RunOptions(TypedDict, total=False):
    """Each is the command-line flag of the same name."""

    format: str | None
    workers: int | None
    engine: str
    ray_address: str | None
    restart: bool
    on_progress: OnProgress | None


class Run:
    """``sources`` are the input's files. ``collection`` is None if it is a single one.

    A file goes into a folder, like several, if ``output`` plainly names one.
    """

    def __init__(
        self,
        source: Sources,
        output: str | Path = "-",
        *,
        format: str | None = None,
        workers: int | None = None,
        engine: str = "local",
        ray_address: str | None = None,
        restart: bool = False,
        on_progress: OnProgress | None = None,
    ) -> None:
        self._placement = Placement(workers, engine, ray_address)
        self.format = format
        self.on_progress = on_progress
        self._restart = restart
        self.collection: Collection | None = None
        self.sources: Sequence[str | Path]
        single = one_file(source)
        with path_errors():
            is_folder = str(output).endswith(("/", os.sep)) or Path(output).is_dir()
        if single is not None and not (is_folder and Path(single).is_file()):
            self.sources = [single]
        else:
            self.collection = collect(source)
            self.sources = [
                str(self.collection.root / member) for member in self.collection.members
            ]
        self.notices = self.collection.notices() if self.collection else []

    @contextmanager
    def start(self, task: Task[Any]) -> Iterator[Engine]:
        """Give the engine. In this process, its models are loaded, so that they are not timed."""
        first = self.sources[0]
        is_pipe = str(first) == "-" or (Path(first).exists() and not Path(first).is_file())
        if not (self.collection or is_pipe):
            # A wrong path or column shows before the wait for a model or a cluster.
            with task.open(first):
                pass
        with self._placement.start(task) as engine:
            if isinstance(engine, InProcess):
                task.scanner.finder  # noqa: B018
            yield engine

    def read(
        self, task: Task[Result], output: str | Path, engine: Engine, journal: Journal, tally: Tally
    ) -> Iterator[tuple[str | None, int, Chunk, Result]]:
        """For a job with one output, yield each chunk's file, first row, records and result."""
        rows = 0
        for number, path in enumerate(self.sources):
            name = self.collection.members[number] if self.collection else None
            with naming_faults(path) if name else nullcontext(), task.open(path) as source:
                source.refuse_overwriting(output)
                first_row = rows
                for chunk, result in task.results(
                    path, source, engine, journal.within(f"{number}")
                ):
                    yield name, rows - first_row, chunk, result
                    rows += len(chunk)
                    if self.on_progress:
                        share = source.progress()
                        share = share and (number + share) / len(self.sources)
                        self.on_progress(rows_read(rows, share))
            tally.add_file(source)

    @contextmanager
    def journal(
        self,
        output: str | Path,
        key: Key,
        settings: Mapping[str, object],
        *,
        is_needed: bool = False,
    ) -> Iterator[Journal]:
        """Give a journal that keeps nothing, unless the run can be resumed or ``is_needed``."""
        is_left = str(output) != "-" and journal_folder(output).exists()
        if not (is_needed or is_left or (not key.is_random and self._is_worth_resuming(output))):
            yield Journal()
            return
        from importlib.metadata import version

        identity = {
            "release of fairveil": version("fairveil"),
            "input": self._input_digest() if is_left or not key.is_random else "",
            "options": json.dumps({**settings, "format": self.format}, sort_keys=True),
        }
        with open_journal(output, key, identity, restart=self._restart) as journal:
            if is_left:
                remove_partials(output)
            if journal.is_resumed:
                self.notices.append("Resumed an unfinished run.")
            yield journal

    def _is_worth_resuming(self, output: str | Path) -> bool:
        is_stream = str(output) == "-" or (Path(output).exists() and not Path(output).is_file())
        if is_stream or not all(map(_is_seekable, self.sources)):
            return False
        return sum(Path(path).stat().st_size for path in self.sources) >= _SMALLEST_RESUMED

    def _input_digest(self) -> str:
        digest = hashlib.sha256()
        for member in self.collection.members if self.collection else ():
            digest.update(os.fsencode(member) + b"\0")
        for path in filter(_is_seekable, self.sources):
            digest.update(file_digest(path).encode())
        return digest.hexdigest()


def _is_seekable(path: str | Path) -> bool:
    return str(path) != "-" and Path(path).is_file()
