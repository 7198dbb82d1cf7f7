"""Carry each chunk of a file through one step: on any engine, and only if it is still undone."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Generic, NamedTuple

from fairveil.detect.finder import Finder
from fairveil.io.columns.selection import Selection
from fairveil.io.source import Source, open_source
from fairveil.io.storage.paths import Place, as_path, is_stream
from fairveil.run.chunks import Chunk, chunks, digest_of, input_changed
from fairveil.run.engines import Engine, InProcess
from fairveil.run.journal import Journal
from fairveil.run.scanner import Scanner
from fairveil.run.steps import Group
from fairveil.run.workers import Result
from fairveil.text.document import Document

Report = Callable[[int, float | None], None]
"""Takes how many rows of a file are done, and their share if that is known."""


class _Address(NamedTuple):
    path: Path
    number: int
    digest: bytes


@dataclass
class Task(Generic[Result]):
    """All that a worker needs. ``step`` is a pure function, and pickles.

    If rows are grouped, by a column or because of ``is_file_scope``, it gives a list of `Outcome`.
    """

    scanner: Scanner
    step: Callable[[Chunk, Finder], Result]
    selection: Selection
    format: str | None = None
    encoding: str | None = None
    is_file_scope: bool = False
    _cursor: tuple[Path, int, Iterator[Chunk]] | None = field(default=None, init=False)

    @property
    def is_grouped(self) -> bool:
        return bool(self.selection.group) or self.is_file_scope

    def open(self, place: Place) -> AbstractContextManager[Source]:
        return open_source(place, self.selection, format=self.format, encoding=self.encoding)

    def apply(self, chunk: Chunk | None, step: Callable[[Chunk, Finder], Any] | None = None) -> Any:
        return None if chunk is None else (step or self.step)(chunk, self.scanner.finder)

    def process_records(self, records: list[Document]) -> Iterator[tuple[Chunk, Result]]:
        """Yield each chunk of ``records`` with its result, in this process."""
        if self.is_grouped:
            return self._by_group(records, records, InProcess(self), Journal(), lambda *_: None)
        return ((chunk, self.apply(chunk)) for chunk in chunks(records))

    @contextmanager
    def process(
        self, place: Place, engine: Engine, journal: Journal, report: Report
    ) -> Iterator[tuple[Source, Iterator[tuple[Chunk, Result]]]]:
        """Open ``place``, and give it with an iterator over its chunks and their results."""
        with ExitStack() as stack:
            again = place
            if self.is_grouped and is_stream(place):
                from fairveil.io.storage.scratch import encrypted_copy

                reopen = stack.enter_context(encrypted_copy(place))
                place, again = reopen(), reopen()
            source = stack.enter_context(self.open(place))
            results: Any
            if self.is_grouped:
                first_pass = stack.enter_context(closing(self._read(again)))
                results = self._by_group(first_pass, source.documents(), engine, journal, report)
            elif engine.is_remote and not is_stream(place):
                by_address = self._by_address(as_path(place).resolve(), source, engine, journal)
                results = _reported(by_address, source, report)
            else:
                by_value = self._by_value(engine, journal, None, chunks(source.documents()))
                results = _reported(by_value, source, report)
            yield source, stack.enter_context(closing(results))

    def _by_group(
        self,
        first_pass: Iterable[Document],
        second_pass: Iterable[Document],
        engine: Engine,
        journal: Journal,
        report: Report,
    ) -> Iterator[tuple[Chunk, Any]]:
        from fairveil.run.groups import Grouping, outcomes_by_group

        selection = self.selection
        grouping = Grouping(bool(selection.group), self.is_file_scope, selection.is_one_of_many)
        map = partial(self._by_value, engine, journal)
        return outcomes_by_group(first_pass, second_pass, grouping, map, report)

    def _by_value(
        self,
        engine: Engine,
        journal: Journal,
        step: Callable[[Chunk, Finder], Any] | None,
        items: Iterable[Chunk],
    ) -> Iterator[tuple[Chunk, Any]]:
        """Send the workers the chunks themselves."""
        sent: deque[tuple[Chunk, Any]] = deque()
        journal = journal.within(step.__name__) if step else journal

        def undone() -> Iterator[Chunk | None]:
            for number, chunk in enumerate(items):
                sent.append((chunk, kept := _kept(journal, number, chunk)))
                yield list(map(_bare, chunk)) if kept is None else None

        for number, fresh in enumerate(engine.map(partial(Task.apply, step=step), undone())):
            chunk, kept = sent.popleft()
            yield chunk, _keep(journal, number, chunk, fresh) if kept is None else kept

    def _by_address(
        self, path: Path, source: Source, engine: Engine, journal: Journal
    ) -> Iterator[tuple[Chunk, Result]]:
        """Send the workers only the chunks' addresses, which takes a first pass over the file."""
        undone = {
            number: _Address(path, number, digest_of(chunk))
            for number, chunk in enumerate(chunks(self._read(path)))
            if _kept(journal, number, chunk) is None
        }
        results = engine.map(Task._apply_at, undone.values())
        for number, chunk in enumerate(chunks(source.documents())):
            if number in undone and undone[number].digest == digest_of(chunk):
                yield chunk, _keep(journal, number, chunk, next(results))
            elif (kept := _kept(journal, number, chunk)) is not None:
                yield chunk, kept
            else:
                raise input_changed()
        # Reaching its end lets the engine release its workers.
        if next(results, None) is not None:
            raise input_changed()

    def _apply_at(self, address: _Address) -> Any:
        """A worker's addresses mostly ascend, so it reads on from the last one."""
        path, position, rest = self._cursor or (None, 0, iter(()))
        if path != address.path or position > address.number:
            position, rest = 0, chunks(self._read(address.path))
        chunk = next(islice(rest, address.number - position, None), None)
        self._cursor = address.path, address.number + 1, rest
        if chunk is None or digest_of(chunk) != address.digest:
            raise input_changed()
        return self.apply(chunk)

    def _read(self, place: Place) -> Generator[Document, None, None]:
        with self.open(place) as source:
            yield from source.documents()


def _bare(record: Document) -> Document:
    """A format's own records hold more than a worker needs."""
    return record if isinstance(record, Group) else Document(record.segments)


def _reported(
    results: Iterator[tuple[Chunk, Result]], source: Source, report: Report
) -> Iterator[tuple[Chunk, Result]]:
    rows = 0
    for chunk, result in results:
        yield chunk, result
        report(rows := rows + len(chunk), source.progress())


def _kept(journal: Journal, number: int, chunk: Chunk) -> Any:
    return journal.get(number, digest_of(chunk)) if journal.is_resumed else None


def _keep(journal: Journal, number: int, chunk: Chunk, result: Result) -> Result:
    if journal.key:
        journal.put(number, result, digest_of(chunk))
    return result
