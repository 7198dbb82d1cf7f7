"""Turn one file into another, and feed its vault and its review on the way."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING

from fairveil.io.source import open_sink
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.paths import Place
from fairveil.keys import Key
from fairveil.progress import OnProgress, ignore, rows_read
from fairveil.run.engines import Engine
from fairveil.run.journal import Journal
from fairveil.run.steps import Outcome
from fairveil.run.tally import Tally
from fairveil.run.task import Task
from fairveil.run.unscanned import count_suspect

if TYPE_CHECKING:
    from fairveil.run.review import Review


@dataclass(frozen=True, slots=True)
class FilePaths:
    """Where one file comes from and goes. ``name`` is its path within a folder, if it has one."""

    source: Place
    output: Place
    vault: Place | None = None
    name: str | None = None
    files: int = 1


@dataclass(slots=True)
class Totals:
    """What some files gave. ``digests`` has the hashes of each input and output, if asked for."""

    tally: Tally = field(default_factory=Tally)
    review: Review | None = None
    digests: list[tuple[str, str]] = field(default_factory=list)
    seconds: float = 0.0

    def merge(self, other: Totals) -> None:
        self.tally.merge(other.tally)
        self.digests += other.digests
        if self.review and other.review:
            self.review.merge(other.review)


@dataclass(kw_only=True)
class Rewrite(Task[list[Outcome]]):
    """``checks_labels`` looks for identifiers in the headings, keys and file names.

    ``review_key`` draws the sample of a review, if one is wanted.
    """

    key: Key
    checks_labels: bool = False
    review_key: Key | None = None
    is_hashed: bool = False

    def new_totals(self) -> Totals:
        if self.review_key is None:
            return Totals()
        from fairveil.run.review import Review

        return Totals(review=Review(self.review_key))

    def write(
        self,
        paths: FilePaths,
        totals: Totals,
        engine: Engine,
        journal: Journal,
        on_progress: OnProgress = ignore,
        before_publishing: Callable[[Totals], None] = ignore,
    ) -> None:
        """Add to ``totals``. The output appears only whole, and then its vault."""
        tally, review = totals.tally, totals.review
        first_row, written, vault = tally.rows, sha256(), None

        def report(rows: int, share: float | None) -> None:
            on_progress(rows_read(first_row + rows, share))

        def finish() -> None:
            if vault:
                vault.close()
            self.check_unscanned(source.take_labels(), tally)
            is_plain = source.layout.get("format") == "text"
            if is_plain and paths.name and ".txt" not in paths.name.lower():
                source.notices.append("Files of no known format that were read as plain text: 1.")
            tally.add_file(source)
            if self.is_hashed:
                totals.digests.append((source.sha256(), written.hexdigest()))
            before_publishing(totals)

        with ExitStack() as stack:
            process = self.process(paths.source, engine, journal, report)
            source, results = stack.enter_context(process)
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
            observe = written.update if self.is_hashed else None
            sink = stack.enter_context(
                open_sink(source, paths.output, observe=observe, before_publishing=finish)
            )
            for chunk, outcomes in results:
                for record, outcome in zip(chunk, outcomes, strict=True):
                    sink.write(record, outcome.edits)
                    if vault:
                        vault.add(record, outcome.edits)
                    if review:
                        row, file = tally.rows - first_row, paths.name or ""
                        review.add(
                            record.segments, outcome.spans, outcome.edits, row=row, file=file
                        )
                    tally.add(record.segments, outcome)
                self.check_unscanned(source.take_labels(), tally)

    def check_unscanned(self, texts: list[tuple[str, str]], tally: Tally) -> None:
        if self.checks_labels and texts:
            tally.suspects.update(count_suspect(texts, self.scanner.fast_finder))
