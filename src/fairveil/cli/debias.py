"""The ``fairveil debias`` command."""

import time
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from typer import Argument, Option

from fairveil.cli import options
from fairveil.cli.audit import Data, TextColumns, print_estimate
from fairveil.errors import FairveilError
from fairveil.fairness.debias import api as job
from fairveil.progress import Progress

_SECONDS_BETWEEN_LINES = 15


def debias(
    model: Annotated[str, Argument(metavar="MODEL", help="A hub name or a folder.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="A new folder for the model.")
    ],
    method: Annotated[
        str | None,
        Option(
            help="By default balance for a language model, projection for a sentence encoder and "
            "consistency for a classifier. On a corpus, geep trains a language model's rows for "
            "the professions, and sppa all of it."
        ),
    ] = None,
    professions: options.Professions = None,
    data: Data = None,
    column: TextColumns = None,
    detector: options.Detector = "balanced",
    corpus: Annotated[
        Path | None, options.file("For geep and sppa: the output of fairveil swap --corpus.")
    ] = None,
    steps: Annotated[
        int | None,
        Option(help="By default 10,000; 100,000 for RoBERTa; 60 for a classifier."),
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="By default 1e-5, or 5e-5 for a classifier.")
    ] = None,
    batch_size: Annotated[
        int | None,
        Option(help="Sentences in a step, over all processes. By default 256, or 16 rows."),
    ] = None,
    micro_batch_size: Annotated[
        int | None, Option(help="Sentences in a process's memory at once. By default 32.")
    ] = None,
    max_length: Annotated[
        int | None,
        Option(help="Tokens read of each sentence. By default 128, or a classifier's limit."),
    ] = None,
    keep_steps: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Steps to keep as models in DIR/step-N, separated by commas."),
    ] = None,
    checkpoint_every: Annotated[
        int | None, Option(help="Steps between the points that a run resumes from. By default 100.")
    ] = None,
    seed: Annotated[int, Option(help="The seed of all that is random in training.")] = 0,
    device: options.Device = "cpu",
    audit: Annotated[bool, Option(help="Whether the model card gets a quick audit.")] = True,
    dry_run: options.DryRun = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False,
) -> None:
    """Take gender bias out of a model.

    It takes classifiers, sentence encoders, and masked or causal language models.
    Repeat a killed geep or sppa command to resume it.

    \b
    Example: fairveil debias bert-base-uncased -o fair-bert
    Or: fairveil debias my-classifier -o fair --data rows.csv --column text
    """
    record = job.debias_model(
        model,
        output,
        method=method,
        professions=professions,
        data=data,
        column=column or None,
        detector=detector,
        dry_run=dry_run,
        corpus=corpus,
        steps=steps,
        learning_rate=learning_rate,
        batch_size=batch_size,
        micro_batch_size=micro_batch_size,
        max_length=max_length,
        keep_steps=_parse_steps(",".join(keep_steps or ())),
        checkpoint_every=checkpoint_every,
        seed=seed,
        device=device,
        audit=audit,
        on_progress=None if quiet or dry_run else ProgressLines().show,
        on_notice=lambda notice: typer.echo(notice, err=True),
    )
    if record.estimated_seconds is not None:
        after = " A quick audit would follow, and is not counted." if audit else ""
        print_estimate(f"The method is {record.method}.{after}", record.estimated_seconds)


def _parse_steps(text: str) -> list[int]:
    try:
        return [int(step) for step in text.split(",") if step.strip()]
    except ValueError:
        raise FairveilError("--keep-steps takes whole numbers, such as 20000,50000.") from None


class ProgressLines:
    """Prints lines, not a bar, because long runs are read in logs."""

    def __init__(self) -> None:
        self._first: Progress | None = None
        self._started = self._shown = 0.0
        self._losses: list[float] = []
        self._done = 0

    def show(self, progress: Progress) -> None:
        now = time.monotonic()
        is_repeated, self._done = progress.done < self._done, progress.done
        if self._first is None or progress.stage != self._first.stage or is_repeated:
            self._first, self._started, self._shown = progress, now, now
            typer.echo(f"{progress.stage}...", err=True)
        if progress.loss is not None:
            self._losses.append(progress.loss)
        # Only what this run has timed counts: neither loading, nor the steps before a resume.
        share = progress.share or 0.0
        timed = share - (self._first.share or 0.0)
        is_over = share == 1
        if not timed or (now - self._shown < _SECONDS_BETWEEN_LINES and not is_over):
            return
        line = f"{progress.stage}: {share:.0%}"
        if self._losses:
            line += f", step {progress.done:,} of {progress.due:,}, loss {fmean(self._losses):.3f}"
        if not is_over:
            seconds = (now - self._started) / timed * (1 - share)
            line += f", about {timedelta(seconds=round(seconds))} left"
        typer.echo(line, err=True)
        self._shown, self._losses = now, []
