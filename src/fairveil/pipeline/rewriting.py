"""Turn one file into another, and feed its vault and its review on the way."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from fairveil.formats.source import open_sink
from fairveil.keys import Key
from fairveil.pipeline.engines import Engine
from fairveil.pipeline.journal import Journal
from fairveil.pipeline.labels import count_suspect
from fairveil.pipeline.steps import Outcome
from fairveil.pipeline.tally import Tally
from fairveil.pipeline.task import HasFinder, Task
from fairveil.progress import OnProgress, rows_read
from fairveil.storage.atomic import atomic_output

if TYPE_CHECKING:
    from fairveil.pipeline.review import Review


@dataclass(frozen=True, slots=True)
class Route:
    """Where one file comes from and goes. ``name`` is its path within a folder, if it has one."""

    source: str | Path
    output: str | Path
    vault: str | Path | None = None
    name: str | None = None
    files: int = 1


@dataclass(slots=True)
class Findings:
    """What some files gave. ``digests`` has the hashes of each input and output, if asked for."""

    tally: Tally = field(default_factory=Tally)
    review: Review | None = None
    digests: list[tuple[str, str]] = field(default_factory=list)

    def merge(self, other: Findings) -> None:
        self.tally.merge(other.tally)
        self.digests += other.digests
        if self.review and other.review:
            self.review.merge(other.review)


@dataclass(kw_only=True)
class Rewrite(Task[list[Outcome]]):
    """``labels`` checks the text that is copied unscanned, where that matters.

    ``review_key`` draws the sample of a review, if one is wanted.
    """

    key: Key
    labels: HasFinder | None = None
    review_key: Key | None = None
    is_hashed: bool = False

    def new_findings(self) -> Findings:
        if self.review_key is None:
            return Findings()
        from fairveil.pipeline.review import Review

        return Findings(review=Review(self.review_key))

    def write(
        self,
        route: Route,
        findings: Findings,
        engine: Engine,
        journal: Journal,
        on_progress: OnProgress | None = None,
    ) -> None:
        """Add to ``findings``. The output appears only whole, and then its vault."""
        tally, review = findings.tally, findings.review
        first_row, written = tally.rows, sha256()
        with ExitStack() as stack:
            source = stack.enter_context(self.open(route.source))
            vault = None
            if route.vault is not None:
                from fairveil.vault import VaultWriter

                stream = stack.enter_context(atomic_output(route.vault, private=True))
                vault = VaultWriter(
                    stream,
                    self.key,
                    selection=self.selection,
                    layout=source.layout,
                    name=route.name,
                    files=route.files,
                )
            observe = written.update if self.is_hashed else None
            sink = stack.enter_context(open_sink(source, route.output, observe=observe))
            for chunk, outcomes in self.results(route.source, source, engine, journal):
                for record, outcome in zip(chunk, outcomes, strict=True):
                    sink.write(record, outcome.texts(record))
                    if vault:
                        vault.add(record.fields, outcome.edits, record)
                    if review:
                        row, file = tally.rows - first_row, route.name or ""
                        review.add(record.fields, outcome.spans, outcome.edits, row=row, file=file)
                    tally.add(record.fields, outcome)
                self.check_labels(source.take_labels(), tally)
                if on_progress:
                    on_progress(rows_read(tally.rows, source.progress()))
            self.check_labels(source.take_labels(), tally)
            read = source.sha256() if self.is_hashed else ""
            if vault:
                vault.close()
                # A full disk must show before the output takes its name.
                stream.flush()
        if (
            route.name
            and source.layout.get("format") == "text"
            and ".txt" not in route.name.lower()
        ):
            source.notices.append("Files of no known format that were read as plain text: 1.")
        tally.add_file(source)
        if self.is_hashed:
            findings.digests.append((read, written.hexdigest()))

    def check_labels(self, labels: list[tuple[str, str]], tally: Tally) -> None:
        if self.labels and labels:
            tally.labels.update(count_suspect(labels, self.labels.finder))
