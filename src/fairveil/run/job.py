"""Carry the documents of one file, or of a Python object, through a step."""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from fairveil.detect.detectors import PRESETS
from fairveil.detect.finder import Finder
from fairveil.detect.people import People, PeopleCollector
from fairveil.detect.profile import is_prose, people_tables, profiled
from fairveil.errors import FairveilError, PictureError
from fairveil.io.columns.names import Rename
from fairveil.io.columns.selection import Selection
from fairveil.io.objects.memory import ObjectSource, open_object
from fairveil.io.reader import Reader
from fairveil.io.source import open_sink, open_source
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.paths import Place, is_stream, name_of
from fairveil.keys import Key
from fairveil.progress import ignore
from fairveil.replace.rewriter import Rewriter
from fairveil.run.chunks import RECORD_CHARACTERS, Chunk, chunks, digest_of
from fairveil.run.journal import Journal
from fairveil.run.renaming import renamed, renamed_paths
from fairveil.run.scanner import Scanner
from fairveil.run.steps import Group
from fairveil.run.summary import Tally
from fairveil.run.uniqueness import OutputCopy
from fairveil.run.workers import Engine
from fairveil.text.document import Document
from fairveil.text.spans import PERSON

PROFILED_CHARACTERS = 1 << 26
"""People are learned from this much of the input, which bounds the wait before a large job."""

if TYPE_CHECKING:
    from fairveil.run.review import Review

Data = TypeVar("Data")
Step = Callable[[Chunk, Finder], Any]
"""A pure function that pickles. To write files or to group rows, it gives a list of `Outcome`."""
Results = Generator[tuple[Chunk, Any], None, None]
OnRows = Callable[[int, float | None], None]
"""Takes how many rows of a file are done, and their share if that is known."""


class FilePaths(NamedTuple):
    """``name`` is the file's path within a folder, and ``files`` counts those of the run."""

    source: Place
    output: Place
    vault: Place | None = None
    name: str | None = None
    files: int = 1


@dataclass(frozen=True)
class Job:
    """All that a worker needs.

    ``rewriter`` replaces the identifiers in headings, keys and file names, if the job writes any.
    With ``joins_documents``, a file that is one document, as a text is, is treated as one record.
    ``new_review`` is given if one is wanted, and ``generalised`` has the kinds that keep a part.
    If it ``is_profiled``, columns are judged by their content, and a first pass learns the input's
    ``people``, and the files whose "id" is a person's key although their names do not say so.
    """

    scanner: Scanner
    step: Step
    selection: Selection
    key: Key
    is_file_scope: bool = False
    joins_documents: bool = False
    rewriter: Rewriter | None = None
    format: str | None = None
    encoding: str | None = None
    new_review: "Callable[[], Review] | None" = None
    generalised: frozenset[str] = frozenset()
    is_hashed: bool = False
    is_profiled: bool = False
    numbers_are_keys: bool = False
    people_tables: frozenset[str] = frozenset()
    people: People = field(default_factory=People)
    is_renamed: bool = False
    """Whether the file's own name gets stand-ins, which a single document then shares."""

    def open(self, place: Place, rename: Rename | None = None) -> AbstractContextManager[Reader]:
        selection = self.selection
        if selection.table is not None:
            name = name_of(place)
            table = "people" if name in self.people_tables else PurePath(name).name.split(".")[0]
            selection = replace(selection, table=table)
        return open_source(
            place, selection, format=self.format, encoding=self.encoding, rename=rename
        )

    def apply(self, chunk: Chunk | None, step: Step | None = None) -> Any:
        if chunk is None:
            return None
        return (step or self.step)(chunk, self.scanner.finder.knowing(self.people))

    def judged(
        self, documents: Iterable[Document], tally: Tally | None = None
    ) -> Iterator[Document]:
        """Yield one file's documents with the cells labelled that their column gives away."""
        if self.is_profiled:
            finder = self.scanner.fast_finder
            profile, documents = profiled(documents, finder, numbers_are_keys=self.numbers_are_keys)
            if tally:
                tally.add_columns(profile.decisions)
        yield from documents

    def profile_files(self, places: Iterable[Place]) -> "Job":
        """Return this job with what a first pass over the files tells."""
        # Pictures would take as long again to read.
        quick = replace(self, selection=replace(self.selection, removes_pictures=True))
        return self._after_first_pass((name_of(place), quick.open(place)) for place in places)

    def _after_first_pass(
        self, sources: Iterable[tuple[str, AbstractContextManager[Reader | ObjectSource]]]
    ) -> "Job":
        """Learn an input's people, its table of people, and its column of conversations."""
        selection, config, collector = self.selection, self.scanner.config, PeopleCollector()
        kinds, rows, characters = {}, 0, 0
        # Of many files, a faulty one is reported later.
        fault = FairveilError if selection.is_one_of_many else PictureError
        for name, opening in sources:
            with suppress(fault), opening as source:
                tally = Tally()
                for document in self.judged(source.documents(), tally):
                    collector.add(document.segments)
                    rows, characters = rows + 1, characters + document.size() + RECORD_CHARACTERS
                    if characters > PROFILED_CHARACTERS:
                        break
                kinds[name] = {decision.kind for decision in tally.columns}
                is_chat = any(is_prose(decision.column) for decision in tally.columns)
                if is_chat and not (selection.group or self.is_file_scope):
                    selection = replace(selection, group=source.columns.conversation_column)
            if characters > PROFILED_CHARACTERS:
                break
        people = People()
        if PERSON in config.kinds:
            # A user's own model or threshold has the last word on names in prose.
            trusts_prose = rows > 1 and config.detector in PRESETS and not config.threshold
            tagger = self.scanner.fast_finder.tagger
            people = collector.people(tagger, config.allow, trusts_prose=trusts_prose)
        return replace(self, selection=selection, people=people, people_tables=people_tables(kinds))

    def rewrite_object(self, data: Data, *, batched: bool) -> Data:
        job, tally = self, Tally()

        def rename(names: Sequence[str], *, are_paths: bool = False) -> list[str]:
            return job.renamed(names, are_paths=are_paths)

        source = open_object(data, self.selection, batched=batched, rename=rename)
        if self.is_profiled:
            job = self._after_first_pass([("", nullcontext(source))])
        if job.selection != self.selection:
            source = open_object(data, job.selection, batched=batched, rename=rename)
        documents, edits = list(job.judged(source.documents())), []
        for _, outcomes in job._results(documents, documents, Engine(job), Journal(), ignore):
            for outcome in outcomes:
                edits.append(outcome.edits)
                tally.counts.update(outcome.counts)
        result = source.rebuild(edits)
        for notice in (*source.notices, *tally.all_notices()):
            warnings.warn(notice, stacklevel=3)
        return cast(Data, result)

    def rewrite_file(
        self,
        paths: FilePaths,
        tally: Tally,
        engine: Engine,
        journal: Journal,
        on_rows: OnRows = ignore,
        before_publishing: Callable[[Reader], None] = ignore,
    ) -> None:
        """Add to ``tally``. The output appears only whole, and then its vault."""
        first_row, written, vault = tally.rows, sha256(), None
        if self.new_review and not tally.review:
            tally.review = self.new_review()

        def observe(data: bytes) -> None:
            if self.is_hashed or vault:
                written.update(data)
            if self.is_profiled:
                copy.write(data)

        def finish() -> None:
            if vault:
                vault.close(source.input.sha256(), written.hexdigest(), source.names.changed)
            tally.totals["Headings and keys replaced"] += len(source.names.changed)
            is_plain = source.layout.get("format") == "text"
            if is_plain and paths.name and ".txt" not in paths.name.lower():
                source.notices.append("Files of no known format that were read as plain text: 1.")
            tally.add_file(source)
            copy.count(tally.combinations, tally.columns, self.generalised)
            if self.is_hashed:
                tally.digests.append((source.input.sha256(), written.hexdigest()))
            before_publishing(source)

        with ExitStack() as stack:
            source, results = stack.enter_context(
                self.read(paths.source, engine, journal, on_rows, tally)
            )
            if paths.vault is not None:
                from fairveil.replace.vault.contents import VaultWriter

                vault = VaultWriter(
                    stack.enter_context(atomic_output(paths.vault, private=True)),
                    self.key,
                    selection=self.selection,
                    layout=source.layout,
                    name=paths.name,
                    files=paths.files,
                )
            copy = stack.enter_context(closing(OutputCopy(source, self.selection.quasi)))
            sink = stack.enter_context(
                open_sink(source, paths.output, observe=observe, before_publishing=finish)
            )
            for chunk, outcomes in results:
                for document, found in zip(chunk, outcomes, strict=True):
                    outcome = found._replace(edits=sink(document, found.edits))
                    if vault:
                        vault.add(document, outcome.edits)
                    tally.add(document.segments, outcome, paths.name, tally.rows - first_row)

    def renamed(
        self, names: Sequence[str], group: str = "", *, are_paths: bool = False
    ) -> list[str]:
        if self.rewriter is None:
            return list(names)
        finder = self.scanner.fast_finder.knowing(self.people)
        rename = partial(renamed, finder=finder, rewriter=self.rewriter, group=group)
        return renamed_paths(names, partial(rename, are_files=True)) if are_paths else rename(names)

    @contextmanager
    def read(
        self, place: Place, engine: Engine, journal: Journal, on_rows: OnRows, tally: Tally
    ) -> Iterator[tuple[Reader, Results]]:
        """Open ``place``, and give it with an iterator over its chunks and their results."""
        with ExitStack() as stack:
            opened = stack.enter_context(rereadable(place, is_needed=self._is_grouped))

            def rename(names: Sequence[str], *, are_paths: bool = False) -> list[str]:
                return self.renamed(names, source.group or "", are_paths=are_paths)

            source: Reader = stack.enter_context(
                self.open(opened(), rename if self.rewriter else None)
            )
            first_pass = stack.enter_context(closing(self._documents(opened)))

            def report(rows: int, share: float | None) -> None:
                on_rows(rows, source.progress() if share is None else share)

            documents = self.judged(source.documents(), tally)
            if self.is_renamed and self.rewriter and self.rewriter.derived_stand_ins:
                head = list(islice(documents, 2))
                documents = chain(head, documents)
                source.group = "" if source.group or len(head) == 1 else None
            results = self._results(first_pass, documents, engine, journal, report, source)
            yield source, stack.enter_context(closing(results))

    @property
    def _is_grouped(self) -> bool:
        return bool(self.selection.group) or self.is_file_scope

    def _documents(self, opened: Callable[[], Place]) -> Generator[Document, None, None]:
        with self.open(opened()) as source:
            yield from self.judged(source.documents())

    def _results(
        self,
        first_pass: Iterable[Document],
        documents: Iterable[Document],
        engine: Engine,
        journal: Journal,
        on_rows: OnRows,
        source: Reader | None = None,
    ) -> Results:
        """Only groups need a ``first_pass`` over the same documents."""
        map_chunks = partial(_map_chunks, engine, journal)
        if self._is_grouped:
            from fairveil.run.groups import outcomes_by_group

            yield from outcomes_by_group(
                first_pass, documents, self.selection, self.is_file_scope, map_chunks, on_rows
            )
            return
        rows = 0
        results: Iterator[tuple[Chunk, Any]] = map_chunks(None, chunks(documents))
        if self.joins_documents and source and source.group is not None:
            from fairveil.run.groups import outcomes_of_document

            is_shared = source.names.has_changes
            results = outcomes_of_document(iter(documents), source.group, is_shared, map_chunks)
        for chunk, result in results:
            yield chunk, result
            on_rows(rows := rows + len(chunk), None)


def rereadable(place: Place, *, is_needed: bool) -> AbstractContextManager[Callable[[], Place]]:
    """Give a function that returns ``place`` at its start. A stream is copied, encrypted."""
    if not (is_needed and is_stream(place)):
        return nullcontext(lambda: place)
    from fairveil.io.storage.scratch import encrypted_copy

    return encrypted_copy(place)


def _map_chunks(
    engine: Engine, journal: Journal, step: Step | None, items: Iterable[Chunk]
) -> Results:
    """Yield each chunk with its result: the journal's, or else that of ``step`` or of the job's."""
    sent: deque[tuple[Chunk, bytes, Any]] = deque()
    journal = journal.within(step.__name__) if step else journal

    def undone() -> Iterator[Chunk | None]:
        for number, chunk in enumerate(items):
            digest = digest_of(chunk) if journal.key else b""
            kept = journal.get(number, digest)
            sent.append((chunk, digest, kept))
            yield list(map(_bare, chunk)) if kept is None else None

    for number, fresh in enumerate(engine.map(partial(Job.apply, step=step), undone())):
        chunk, digest, kept = sent.popleft()
        if kept is None:
            journal.put(number, fresh, digest)
        yield chunk, fresh if kept is None else kept


def _bare(document: Document) -> Document:
    """A format's own documents hold more than a worker needs."""
    return document if isinstance(document, Group) else Document(document.segments)
