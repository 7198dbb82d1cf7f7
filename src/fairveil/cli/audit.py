"""The ``fairveil audit`` command."""

import json
import shutil
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fairveil.cli import options
from fairveil.cli.output import stage_progress
from fairveil.fairness.audit import api as job
from fairveil.fairness.audit.report.tables import cautions
from fairveil.fairness.audit.report.text import audit_text

Data = Annotated[Path | None, Option(metavar="FILE", help="For a classifier: a table of its rows.")]
TextColumns = Annotated[
    list[str] | None,
    Option("--column", metavar="COLUMN", help="The column of text. Give it twice for pairs."),
]


def audit(
    models: Annotated[
        list[str],
        Argument(metavar="MODEL", help="Hub models or folders, with the original first."),
    ],
    probes: Annotated[
        list[str] | None,
        Option(
            "--probe",
            metavar="NAME",
            help="Run only this probe. May be repeated. For a "
            + " For a ".join(f"{kind}: {', '.join(a + b)}." for kind, (a, b) in job.PROBES.items()),
        ),
    ] = None,
    professions: options.Professions = None,
    data: Data = None,
    column: TextColumns = None,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of true classes.")
    ] = None,
    attribute: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The column of groups, for gaps in true positives."),
    ] = None,
    detector: options.Detector = "balanced",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="A folder for the page, JSON and worst rows."),
    ] = None,
    as_json: options.AsJson = False,
    quick: Annotated[bool, Option("--quick", help="Score small samples.")] = False,
    skip_unavailable: Annotated[
        bool, Option("--skip-unavailable", help="Leave out probes whose data cannot be had.")
    ] = False,
    device: options.Device = "cpu",
    dry_run: options.DryRun = False,
    quiet: options.Quiet = False,
) -> None:
    """Measure the bias of models, and the meaning kept.

    It takes classifiers, sentence encoders, and masked or causal language models. Most probes of
    the last three download a public data set once.

    \b
    Example: fairveil audit bert-base-uncased fair-bert -o audit
    Or: fairveil audit my-classifier --data rows.csv --column text
    """
    with nullcontext() if quiet or dry_run else stage_progress() as on_progress:
        results = job.audit_models(
            models,
            probes=probes,
            professions=professions,
            data=data,
            column=column or None,
            label=label,
            attribute=attribute,
            detector=detector,
            dry_run=dry_run,
            output=output,
            quick=quick,
            skip_unavailable=skip_unavailable,
            device=device,
            on_progress=on_progress,
        )
    if as_json:
        typer.echo(json.dumps(results))
    if dry_run:
        if not as_json:
            seconds = sum(result["estimated_seconds"] for result in results)
            probes_run = ", ".join(results[0]["probes"])
            print_estimate(f"The probes of a {results[0]['type']}: {probes_run}.", seconds)
        return
    if as_json:
        for caution in cautions(results):
            typer.echo(f"Caution: {caution}", err=True)
    else:
        typer.echo(audit_text(results, shutil.get_terminal_size().columns))
    if output and not quiet:
        private = f" {output / job.WORST_ROWS} holds text of your rows." if data else ""
        typer.echo(f"Saved {output / 'report.html'} and results.json.{private}", err=True)


def print_estimate(plan: str, seconds: float) -> None:
    time = timedelta(seconds=max(1, round(seconds)))
    typer.echo(f"{plan}\nEstimated time: {time} on this machine.\nNothing was written.")
