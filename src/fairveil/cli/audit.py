"""The ``fairveil audit`` command."""

import json
import shutil
from datetime import timedelta
from typing import Annotated

import typer

from fairveil.cli import options as cli
from fairveil.cli.output import stage_progress
from fairveil.fairness.audit.api import WORST_ROWS, Results, audit_models
from fairveil.fairness.audit.report.tables import cautions
from fairveil.fairness.audit.report.text import audit_text
from fairveil.fairness.config import AuditConfig


@cli.with_options(AuditConfig)
def audit(
    options: cli.Given,
    models: Annotated[
        list[str],
        typer.Argument(metavar="MODEL", help="Hub models or folders, the original first."),
    ],
    as_json: cli.AsJson = False,
    quiet: cli.Quiet = False,
) -> None:
    """Measure the bias of models, and the meaning kept.

    It takes classifiers, prompts behind an API, rerankers, sentence encoders, and masked or causal
    language models. Without --data, most probes download a public data set once.

    \b
    Example: fairveil audit bert-base-uncased fair-bert -o audit
    Or: fairveil audit my-classifier --data rows.csv --column text --attribute sex
    """
    dry_run, output = options.get("dry_run", False), options.get("output")
    with stage_progress(quiet=quiet or dry_run) as on_progress:
        results = audit_models(models, on_progress=on_progress, **options)
    if as_json:
        typer.echo(json.dumps(results))
    if dry_run:
        if not as_json:
            _print_plan(results)
        return
    if as_json:
        for caution in cautions(results):
            typer.echo(f"Caution: {caution}", err=True)
    else:
        typer.echo(audit_text(results, shutil.get_terminal_size().columns))
    if output and not quiet:
        private = f" {output / WORST_ROWS} holds text of your rows." if "data" in options else ""
        typer.echo(f"Saved {output / 'report.html'} and results.json.{private}", err=True)


def _print_plan(results: Results) -> None:
    first = results[0]
    plan = f"The probes of a {first['type']}: {', '.join(first['probes'])}."
    if first["estimated_seconds"] is None:
        calls = sum(result["calls"] for result in results)
        typer.echo(f"{plan}\nThe audit would make {calls} calls.\nNothing was written or sent.")
    else:
        print_estimate(plan, sum(result["estimated_seconds"] for result in results))


def print_estimate(plan: str, seconds: float) -> None:
    time = timedelta(seconds=max(1, round(seconds)))
    typer.echo(f"{plan}\nEstimated time: {time} on this machine.\nNothing was written.")
