"""Say where the identifiers are, in a string or in files."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.listing import Sources
from fairveil.io.storage.atomic import packed_output
from fairveil.io.storage.paths import Place, as_path, is_remote, is_stream
from fairveil.keys import Key
from fairveil.options import takes
from fairveil.run.config import DetectConfig, RunOptions
from fairveil.run.job import Job
from fairveil.run.journal import Journal
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.steps import detect_chunk, report_chunk
from fairveil.run.summary import Summary
from fairveil.text.document import Document, Segment
from fairveil.text.spans import Span


@takes(DetectConfig)
def detect_text(text: str, **options: Any) -> list[Span]:
    """Return the identifiers in ``text``, in order."""
    if not isinstance(text, str):
        raise FairveilError(f"detect_text takes one string, not a {type(text).__name__}.")
    scanner, record = Scanner.of(**options), Document([Segment("text", text)])
    [outcome] = detect_chunk([record], scanner.finder, keep_famous=scanner.config.keep_famous)
    return outcome.spans[0]


@takes(DetectConfig, RunOptions)
def detect_file(source: Sources, output: Place, **options: Any) -> Summary:
    """Write one JSON line of spans for each record of a dataset. "-" is stdin or stdout."""
    run_options = RunOptions.own(options)
    config = DetectConfig.parse({name: options[name] for name in options.keys() - run_options})
    scanner, step = Scanner(config), partial(report_chunk, keep_famous=config.keep_famous)
    # Nothing is drawn from the key, or kept for resuming.
    job = Job(
        scanner,
        step,
        scanner.selection,
        Key(os.urandom(32), is_random=True),
        is_profiled=True,
        joins_documents=True,
    )
    run = Run(job, source, output, RunOptions.parse(run_options), has_one_output=True)
    origin, source_path = {}, run.collection.root if run.collection else run.sources[0]
    # The spans hold no text, so `detector eval` must be able to find the input.
    if not any(is_stream(each) or is_remote(as_path(each)) for each in (source_path, output)):
        with suppress(ValueError):  # They may lie on two drives.
            folder = as_path(output).absolute().parent
            origin["source"] = os.path.relpath(as_path(source_path), folder)
    with run.start() as engine, packed_output(output) as stream:
        for name, first_row, chunk, outcomes in run.results(engine, Journal()):
            lines = []
            for row, (document, outcome) in enumerate(zip(chunk, outcomes, strict=True), first_row):
                lines.append(_line(name, row, document.segments, outcome.spans) | origin)
                run.tally.add(document.segments, outcome, name, row)
            stream.write("".join(json.dumps(line) + "\n" for line in lines).encode())
    return run.summary()


def _line(
    file: str | None, row: int, segments: Sequence[Segment], found: Sequence[Sequence[Span]]
) -> dict[str, object]:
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
    return {**({"file": file} if file else {}), "row": row, "spans": spans}
