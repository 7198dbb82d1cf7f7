"""Say where the identifiers are, in a string or in files."""

import json
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Unpack

from fairveil.errors import FairveilError
from fairveil.formats.listing import Sources
from fairveil.jobs.destinations import refuse_clashes
from fairveil.jobs.options import ScanOptions
from fairveil.jobs.runs import Run
from fairveil.jobs.scanner import Scanner
from fairveil.jobs.settings import scan_settings
from fairveil.jobs.summary import Summary, summarise
from fairveil.pipeline.journal import Journal
from fairveil.pipeline.steps import detect_chunk
from fairveil.pipeline.tally import Tally
from fairveil.pipeline.task import Task
from fairveil.progress import OnProgress
from fairveil.records import Field, Record
from fairveil.storage.atomic import packed_output
from fairveil.text.spans import Span


def detect_text(text: str, **options: Unpack[ScanOptions]) -> list[Span]:
    """Return the identifiers in ``text``, in order."""
    if not isinstance(text, str):
        raise FairveilError(f"detect_text takes one string, not a {type(text).__name__}.")
    [outcome] = detect_chunk(
        [Record([Field("text", text)])], Scanner(**scan_settings(options)).finder
    )
    return outcome.spans[0]


def detect_file(
    source: Sources,
    output: str | Path,
    *,
    format: str | None = None,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[ScanOptions],
) -> Summary:
    """Write one JSON line of spans for each record of a dataset. "-" is stdin or stdout."""
    scanner = Scanner(**scan_settings(options))
    run = Run(source, format=format, workers=workers, on_progress=on_progress)
    refuse_clashes(run, None, output=output)
    task = Task(scanner, detect_chunk, scanner.selection, format)
    tally = Tally()
    with run.start(task) as engine, packed_output(output) as stream:
        started = perf_counter()
        for name, first_row, chunk, outcomes in run.read(task, output, engine, Journal(), tally):
            lines = []
            for row, (record, outcome) in enumerate(zip(chunk, outcomes, strict=True), first_row):
                lines.append(_line(name, row, record.fields, outcome.spans))
                tally.add(record.fields, outcome)
            stream.write("".join(lines).encode())
    return summarise(tally, perf_counter() - started, *run.notices)


def _line(
    file: str | None, row: int, fields: Sequence[Field], found: Sequence[Sequence[Span]]
) -> str:
    spans = [
        {
            "column": field.column,
            "start": span.start,
            "end": span.end,
            "kind": span.kind,
            "score": span.score,
        }
        for field, in_field in zip(fields, found, strict=True)
        for span in in_field
    ]
    return json.dumps({**({"file": file} if file else {}), "row": row, "spans": spans}) + "\n"
