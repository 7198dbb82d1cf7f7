"""Say where the identifiers are, in a string or in files."""

import json
from collections.abc import Sequence
from functools import partial
from time import perf_counter
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.listing import Sources
from fairveil.io.storage.atomic import packed_output
from fairveil.io.storage.paths import Place
from fairveil.run.config import RunOptions
from fairveil.run.destinations import refuse_clashes
from fairveil.run.journal import Journal
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.steps import detect_chunk, report_chunk
from fairveil.run.summary import Summary, summarise
from fairveil.run.tally import Tally
from fairveil.run.task import Task
from fairveil.text.document import Document, Segment
from fairveil.text.spans import Span


def detect_text(text: str, **options: Any) -> list[Span]:
    """Return the identifiers in ``text``, in order."""
    if not isinstance(text, str):
        raise FairveilError(f"detect_text takes one string, not a {type(text).__name__}.")
    scanner, record = Scanner.of(**options), Document([Segment("text", text)])
    [outcome] = detect_chunk([record], scanner.finder, keep_famous=scanner.config.keep_famous)
    return outcome.spans[0]


def detect_file(source: Sources, output: Place, **options: Any) -> Summary:
    """Write one JSON line of spans for each record of a dataset. "-" is stdin or stdout."""
    run_options = RunOptions.own(options)
    scanner = Scanner.of(**{name: options[name] for name in options.keys() - run_options})
    run = Run(source, "-", RunOptions.parse(run_options))
    refuse_clashes(run.sources, None, output=output)
    step = partial(report_chunk, keep_famous=scanner.config.keep_famous)
    task, tally = run.reading(Task(scanner, step, scanner.selection)), Tally()
    with run.start(task) as engine, packed_output(output) as stream:
        started = perf_counter()
        for name, first_row, chunk, outcomes in run.read(task, output, engine, Journal(), tally):
            lines = []
            for row, (record, outcome) in enumerate(zip(chunk, outcomes, strict=True), first_row):
                lines.append(_line(name, row, record.segments, outcome.spans))
                tally.add(record.segments, outcome)
            stream.write("".join(lines).encode())
    return summarise(tally, perf_counter() - started, *run.notices)


def _line(
    file: str | None, row: int, segments: Sequence[Segment], found: Sequence[Sequence[Span]]
) -> str:
    spans = [
        {
            "column": field.column,
            "start": span.start,
            "end": span.end,
            "kind": span.kind,
            "score": span.score,
        }
        for field, in_field in zip(segments, found, strict=True)
        for span in in_field
    ]
    return json.dumps({**({"file": file} if file else {}), "row": row, "spans": spans}) + "\n"
