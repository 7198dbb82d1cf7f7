"""Carry each chunk of a file through one step: on any engine, and only if it is still undone."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol

from fairveil.columns.selection import Selection
from fairveil.detect.finder import Finder
from fairveil.errors import FairveilError
from fairveil.formats.source import Source, open_source
from fairveil.pipeline.chunks import chunks
from fairveil.pipeline.engines import Engine, Result
from fairveil.pipeline.journal import Journal
from fairveil.records import Record

Chunk = Sequence[Record]


class HasFinder(Protocol):
    @property
    def finder(self) -> Finder: ...


class _Address(NamedTuple):
    path: Path
    number: int
    digest: bytes


@dataclass
class Task(Generic[Result]):
    """All that a worker needs. ``step`` is a pure function, and pickles."""

    scanner: HasFinder
    step: Callable[[Chunk, Finder], Result]
    selection: Selection
    format: str | None = None
    _cursor: tuple[Path, int, Iterator[Chunk]] | None = field(default=None, init=False)

    def open(self, path: str | Path) -> AbstractContextManager[Source]:
        return open_source(path, self.selection, format=self.format)

    def apply(self, chunk: Chunk | None) -> Result | None:
        return None if chunk is None else self.step(chunk, self.scanner.finder)

    def results(
        self, path: str | Path, source: Source, engine: Engine, journal: Journal
    ) -> Iterator[tuple[Chunk, Result]]:
        """Yield each chunk of ``source``, which is ``path`` opened, with its result."""
        find = self._from_readers if engine.is_remote else self._from_workers
        for number, (chunk, kept, fresh) in enumerate(find(path, source, engine, journal)):
            if kept is None and journal.key:
                journal.put(number, fresh, _digest(chunk))
            yield chunk, fresh if kept is None else kept

    def _from_workers(
        self, path: str | Path, source: Source, engine: Engine, journal: Journal
    ) -> Iterator[tuple[Chunk, Any, Any]]:
        sent: deque[tuple[Chunk, Any]] = deque()

        def undone() -> Iterator[Chunk | None]:
            for number, chunk in enumerate(chunks(source.records())):
                sent.append((chunk, kept := _kept(journal, number, chunk)))
                # A format's own records hold more than a worker needs.
                yield [Record(record.fields) for record in chunk] if kept is None else None

        for fresh in engine.map(Task.apply, undone()):
            yield *sent.popleft(), fresh

    def _from_readers(
        self, path: str | Path, source: Source, engine: Engine, journal: Journal
    ) -> Iterator[tuple[Chunk, Any, Any]]:
        """Send the workers only the chunks' addresses, which takes a first pass over the file."""
        if str(path) == "-" or not Path(path).is_file():
            raise FairveilError("Ray's workers read the input themselves: give a file, not a pipe.")
        undone = {
            number: _Address(Path(path).resolve(), number, _digest(chunk))
            for number, chunk in enumerate(self._read(Path(path)))
            if _kept(journal, number, chunk) is None
        }
        results = engine.map(Task._apply_at, undone.values())
        for number, chunk in enumerate(chunks(source.records())):
            if number in undone and undone[number].digest == _digest(chunk):
                yield chunk, None, next(results)
            elif (kept := _kept(journal, number, chunk)) is not None:
                yield chunk, kept, None
            else:
                raise _changed()
        # Reaching its end lets the engine release its workers.
        if next(results, None) is not None:
            raise _changed()

    def _apply_at(self, address: _Address) -> Result | None:
        """A worker's addresses mostly ascend, so it reads on from the last one."""
        path, position, rest = self._cursor or (None, 0, iter(()))
        if path != address.path or position > address.number:
            position, rest = 0, self._read(address.path)
        chunk = next(islice(rest, address.number - position, None), None)
        self._cursor = address.path, address.number + 1, rest
        if chunk is None or _digest(chunk) != address.digest:
            raise _changed()
        return self.apply(chunk)

    def _read(self, path: Path) -> Iterator[Chunk]:
        with self.open(path) as source:
            yield from chunks(source.records())


def _kept(journal: Journal, number: int, chunk: Chunk) -> Any:
    return journal.get(number, _digest(chunk)) if journal.is_resumed else None


def _digest(chunk: Chunk) -> bytes:
    """Edits fit only the text that they were made for. On any other they would miss its names."""
    texts = [[field.text for field in record.fields] for record in chunk]
    return sha256(ascii(texts).encode()).digest()


def _changed() -> FairveilError:
    return FairveilError(
        "The input changed during the run, or differs between the nodes: "
        "put it where every node reads the same file."
    )
