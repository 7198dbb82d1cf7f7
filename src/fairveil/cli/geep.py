"""The ``fairveil geep`` command."""

import json
import shutil
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fairveil.cli import options
from fairveil.cli.audit import print_estimate
from fairveil.cli.output import stage_progress
from fairveil.fairness.audit.report.text import audit_text
from fairveil.run.wording import printable
from fairveil.study.report.text import study_text


def geep(
    source: Annotated[Path, Argument(metavar="INPUT", help="English text, such as Wikipedia.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for every stage's result.")
    ],
    model: Annotated[
        str | None,
        Option(help="A masked language model. By default BERT-base, or DistilBERT if reduced."),
    ] = None,
    professions: Annotated[
        str | None,
        Option(metavar="FILE", help="One on each line. By default the paper's, or 32 if reduced."),
    ] = None,
    reduced: Annotated[
        bool, Option("--reduced", help="Settings for a CPU, in place of the paper's.")
    ] = False,
    device: options.Device = "cpu",
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Repeat the GEEP paper's whole experiment.

    It makes the corpus, debiases by geep, sppa and balance, audits the models with coreference
    after GAP, and studies what they forget. Repeat a killed command to resume it.

    \b
    Example: fairveil geep wikipedia.txt.gz -o geep --reduced
    """
    from fairveil.study.geep import run_geep

    with stage_progress(quiet=quiet) as on_progress:
        results = run_geep(
            source,
            output,
            model=model,
            professions=professions,
            reduced=reduced,
            device=device,
            dry_run=dry_run,
            on_progress=on_progress,
            on_notice=None if quiet else lambda notice: typer.echo(printable(notice), err=True),
        )
    if as_json:
        typer.echo(json.dumps(results))
    elif dry_run:
        stages = results["estimated_seconds"]
        lines = [f"  {stage:<12}{timedelta(seconds=round(s))}" for stage, s in stages.items()]
        print_estimate("\n".join([f"Stages due: {len(stages)}.", *lines]), sum(stages.values()))
    else:
        typer.echo(audit_text(results["audit"], shutil.get_terminal_size().columns))
        typer.echo(f"\n{study_text(results['study'])}")
