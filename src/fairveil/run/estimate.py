"""A dry run: what a job would treat, and how long it would take, measured on a sample."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from time import perf_counter
from typing import NamedTuple

from fairveil.errors import FairveilError
from fairveil.io.listing import naming_faults
from fairveil.io.storage.paths import Place, as_path, is_file
from fairveil.run.chunks import MOST_CHARACTERS, chunks
from fairveil.run.engines import Engine
from fairveil.run.rewriting import Rewrite
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.steps import Outcome
from fairveil.run.summary import notices_of
from fairveil.run.tally import Tally
from fairveil.run.unscanned import are_suspect
from fairveil.text.document import Document, Segment

_READING_SECONDS = 5.0
_TRIAL_SECONDS = (1.5, 4.0)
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


@dataclass(slots=True)
class _Survey:
    """What a few seconds of reading showed. ``share`` is how much of the input that was."""

    tally: Tally = field(default_factory=Tally)
    sample: list[Document] = field(default_factory=list)
    columns: dict[str, Counter[str]] = field(default_factory=dict)
    characters: int = 0
    seconds: float = 0.0
    share: float = 1.0

    def add(self, record: Document, random: Random) -> None:
        bare = Document(record.segments)
        self.tally.rows += 1
        self.characters += bare.size()
        for source in bare.segments:
            self.tally.words += len(source.text.split())
            if len(self.columns) < _MOST_COLUMNS:
                self.columns.setdefault(_POSITION.sub("[]", source.column), Counter())
        if self.characters < _SAMPLED_CHARACTERS or not self.sample:
            self.sample.append(bare)
        elif (place := random.randrange(self.tally.rows)) < len(self.sample):
            self.sample[place] = bare


class _Trial(NamedTuple):
    rows: list[tuple[Document, Outcome]]
    characters_per_second: float
    workers: int


def estimate(task: Rewrite, run: Run, kinds: Sequence[str]) -> Estimate:
    task = run.reading(task)
    survey = _survey(task, run)
    with run.start(task) as engine:
        trial = _trial(survey, _FIRST_TRIAL_CHARACTERS, engine)
        # The first rounds pay for lists and patterns that are loaded when a text needs them.
        for seconds in _TRIAL_SECONDS:
            if len(trial.rows) < len(survey.sample):
                size = min(seconds * trial.characters_per_second, 4 * MOST_CHARACTERS)
                trial = _trial(survey, size, engine)
    for record, outcome in trial.rows:
        for source, spans in zip(record.segments, outcome.spans, strict=True):
            found = survey.columns.get(_POSITION.sub("[]", source.column), Counter())
            found.update(span.kind for span in spans)
    # Writing takes about as long as reading, and other workers go on meanwhile.
    handling = 2 * survey.seconds
    working = survey.characters / trial.characters_per_second / max(1, trial.workers)
    seconds = working + handling if engine.workers == 1 else max(working, handling)
    scale = 1 / survey.share if survey.share else None
    return Estimate(
        files=len(run.sources),
        rows=round(survey.tally.rows * scale) if scale else None,
        words=round(survey.tally.words * scale) if scale else None,
        seconds=seconds * scale if scale else None,
        words_per_second=survey.tally.words / seconds,
        workers=engine.workers,
        sampled_rows=len(trial.rows),
        kinds_sought=tuple(kinds),
        columns=_without_suspects(survey.columns, task),
        name_columns=tuple(survey.tally.name_columns),
        notices=(*notices_of(survey.tally), *run.notices),
    )


def _survey(task: Rewrite, run: Run) -> _Survey:
    """Read files in a random order until the time is up, and keep a sample of their records."""
    survey, random = _Survey(), Random(0)
    sizes = {path: _size(path) for path in run.sources}
    started, done = perf_counter(), 0.0
    for path in random.sample(list(sizes), len(sizes)):
        with naming_faults(path), task.open(path) as source:
            for record in source.documents():
                survey.add(record, random)
                if is_late := perf_counter() - started > _READING_SECONDS:
                    break
            else:
                is_late = False
            survey.seconds = perf_counter() - started
            task.check_unscanned(source.take_labels(), survey.tally)
            survey.tally.add_file(source)
            share = source.progress() if is_late else 1.0
        done += sizes[path] * (share or 0.0)
        survey.share = done / sum(sizes.values()) if is_late else 1.0
        if is_late:
            break
    if not survey.characters:
        raise FairveilError("The input has no text to scan: check it, and the choice of columns.")
    random.shuffle(survey.sample)
    return survey


def _size(path: Place) -> int:
    return max(1, as_path(path).stat().st_size) if is_file(path) else 1


def _trial(survey: _Survey, characters: float, engine: Engine) -> _Trial:
    """Give each worker about that many characters at once, as a real run would."""
    loads: list[list[Document]] = [[]]
    size = 0
    for record in survey.sample:
        if size >= characters:
            if len(loads) == engine.workers:
                break
            loads.append([])
            size = 0
        loads[-1].append(record)
        size += record.size()
    replies = list(
        engine.map(partial(_timed, rows=-(-survey.tally.rows // survey.tally.files)), loads)
    )
    rows = [
        row
        for load, (outcomes, _) in zip(loads, replies, strict=True)
        for row in zip(load, outcomes, strict=True)
    ]
    seconds = sum(seconds for _, seconds in replies)
    return _Trial(rows, sum(record.size() for record, _ in rows) / seconds, len(loads))


def _timed(task: Rewrite, load: Sequence[Document], rows: int) -> tuple[list[Outcome], float]:
    """``rows`` is how many a file has: small files make small chunks, which are slower."""
    finder = task.scanner.finder
    # The first calls load lists and compile patterns.
    task.step([_WARM_UP], finder)
    started = perf_counter()
    parts = (chunk for at in range(0, len(load), rows) for chunk in chunks(load[at : at + rows]))
    outcomes = [outcome for chunk in parts for outcome in task.step(chunk, finder)]
    return outcomes, perf_counter() - started


def _without_suspects(columns: dict[str, Counter[str]], task: Rewrite) -> dict[str, dict[str, int]]:
    """JSON keys can be data, which must stay out of a report."""
    verdicts = are_suspect(
        list(columns),
        Scanner.of(detector="fast").finder if not task.checks_labels else task.scanner.fast_finder,
    )
    hidden = {name for name, is_suspect in zip(columns, verdicts, strict=True) if is_suspect}
    return {
        f"(hidden {number})" if name in hidden else name: dict(found.most_common())
        for number, (name, found) in enumerate(columns.items(), 1)
    }
