"""A dry run: what a job would treat, and how long it would take, measured on a sample."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from random import Random
from time import perf_counter

from fairveil.detect.profile import ColumnDecision
from fairveil.errors import FairveilError
from fairveil.io.listing import naming_faults
from fairveil.io.storage.paths import as_path, is_file
from fairveil.progress import OnShare, estimate_seconds
from fairveil.run.chunks import MOST_CHARACTERS, chunks
from fairveil.run.job import Job
from fairveil.run.renaming import are_suspect
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.workers import Engine
from fairveil.text.document import Document, Segment

_READING_SECONDS = 5.0
_TRIAL_SECONDS = 3.0
_FIRST_TRIAL_CHARACTERS = 3_000
_SAMPLED_CHARACTERS = 8_000_000
_MOST_COLUMNS = 100
_WARM_UP = Document([Segment("text", "Ms. Ada Vey, 020 7946 0018, ada@example.org. " * 2)])
_POSITION = re.compile(r"\[\d+\]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """``columns`` has what was found in each, by kind, in ``sampled_rows``.

    ``rows``, ``words`` and ``seconds`` are for the whole input. They are exact, or scaled from
    the part that was read, or None for a long pipe. ``seconds`` leaves out starting up.
    """

    files: int
    rows: int | None
    words: int | None
    seconds: float | None
    words_per_second: float
    workers: int
    sampled_rows: int
    kinds_sought: tuple[str, ...]
    columns: dict[str, dict[str, int]]
    name_columns: tuple[str, ...]
    notices: tuple[str, ...]
    column_kinds: tuple[ColumnDecision, ...] = ()


def estimate(run: Run) -> Estimate:
    survey, tally = _Survey(run), run.tally
    scale = 1 / survey.share if survey.share else 1
    with run.start(is_profiled=False) as engine:
        # A worker's first call loads lists and compiles patterns.
        list(engine.map(Job.apply, [[_WARM_UP]] * engine.workers))
        working = estimate_seconds(partial(survey.work, engine, scale), patience=_TRIAL_SECONDS)
    # Writing takes about as long as reading, and other workers go on meanwhile.
    handling = 2 * survey.seconds * scale
    seconds = working + handling if engine.workers == 1 else max(working, handling)
    # JSON keys can be data, which must stay out of a report.
    scanner = run.job.scanner if run.job.rewriter else Scanner.of()
    are_hidden = are_suspect(list(survey.columns), scanner.fast_finder)
    return Estimate(
        files=len(run.sources),
        rows=round(tally.rows * scale) if survey.share else None,
        words=round(tally.words * scale) if survey.share else None,
        seconds=seconds if survey.share else None,
        words_per_second=tally.words * scale / seconds,
        workers=engine.workers,
        sampled_rows=survey.rows_done,
        kinds_sought=run.job.scanner.config.kinds_sought,
        columns={
            f"(hidden {at + 1})" if are_hidden[at] else name: dict(found.most_common())
            for at, (name, found) in enumerate(survey.columns.items())
        },
        name_columns=tuple(tally.name_columns),
        notices=(*tally.all_notices(), *run.notices),
        column_kinds=run.column_kinds(),
    )


class _Survey:
    """Reads files in a random order for a few seconds. ``share`` is how much it has read."""

    def __init__(self, run: Run) -> None:
        self._tally, self._random = run.tally, Random(0)
        self._sample: list[Document] = []
        self._characters = self.rows_done = 0
        self.columns: dict[str, Counter[str]] = {}
        sizes = {path: as_path(path).stat().st_size if is_file(path) else 1 for path in run.sources}
        started, done, is_late = perf_counter(), 0.0, False
        for path in self._random.sample(list(sizes), len(sizes)):
            with naming_faults(path), run.job.open(path) as source:
                for document in run.job.judged(source.documents(), run.tally):
                    self._add(Document(document.segments))
                    if is_late := perf_counter() - started > _READING_SECONDS:
                        break
                self.seconds = perf_counter() - started
                run.tally.add_file(source)
                done += sizes[path] * ((source.progress() or 0) if is_late else 1)
            if is_late:
                break
        self.share = done / sum(sizes.values()) if is_late else 1.0
        if not self._characters:
            raise FairveilError(
                "The input has no text to scan: check it, and the choice of columns."
            )
        self._random.shuffle(self._sample)

    def _add(self, document: Document) -> None:
        self._tally.rows += 1
        self._characters += document.size()
        for segment in document.segments:
            self._tally.words += len(segment.text.split())
            if len(self.columns) < _MOST_COLUMNS:
                self.columns.setdefault(_POSITION.sub("[]", segment.column), Counter())
        if self._characters < _SAMPLED_CHARACTERS or not self._sample:
            self._sample.append(document)
        elif (at := self._random.randrange(self._tally.rows)) < len(self._sample):
            self._sample[at] = document

    def work(self, engine: Engine, scale: float, on_share: OnShare) -> None:
        """Treat the sample as if it were the input, in rounds that give each worker one chunk."""
        rows, size = round(self._tally.rows * scale), _FIRST_TRIAL_CHARACTERS
        documents, done = islice(cycle(self._sample), rows), 0
        # Small files make small chunks, which are slower.
        step = partial(_apply_by_file, rows=-(-rows // round(self._tally.files * scale)))
        while loads := list(islice(chunks(documents, size), engine.workers)):
            for load, found in zip(loads, engine.map(step, loads), strict=True):
                self.rows_done += len(load)
                done += sum(document.size() for document in load)
                for column, kind in found:
                    self.columns.get(_POSITION.sub("[]", column), Counter())[kind] += 1
            on_share(done / (self._characters * scale))
            size = min(2 * size, MOST_CHARACTERS)


def _apply_by_file(job: Job, load: Sequence[Document], rows: int) -> list[tuple[str, str]]:
    """Return the column and the kind of each identifier."""
    parts = (load[at : at + rows] for at in range(0, len(load), rows))
    return [
        (segment.column, span.kind)
        for part in parts
        for document, outcome in zip(part, job.apply(part), strict=True)
        for segment, spans in zip(document.segments, outcome.spans, strict=True)
        for span in spans
    ]
