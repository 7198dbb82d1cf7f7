"""The ``fairveil debias`` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fairveil.cli import options as cli
from fairveil.cli.audit import print_estimate
from fairveil.cli.output import stage_progress
from fairveil.errors import FairveilError
from fairveil.fairness.config import DebiasConfig
from fairveil.fairness.debias.api import debias_model


@cli.with_options(DebiasConfig, omit=["keep_steps"])
def debias(
    options: cli.Given,
    model: Annotated[str, Argument(metavar="MODEL", help="A hub name or a folder.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="A new folder for the model.")
    ],
    keep_steps: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Steps to keep as models in DIR/step-N, separated by commas."),
    ] = None,
    quiet: cli.Quiet = False,
) -> None:
    """Take bias by gender or origin out of a model.

    It takes classifiers, sentence encoders, and masked or causal language models.
    Repeat a killed geep or sppa command to resume it.

    \b
    Example: fairveil debias bert-base-uncased -o fair-bert
    Or: fairveil debias my-classifier -o fair --data rows.csv --column text
    """
    try:
        options["keep_steps"] = [int(n) for n in ",".join(keep_steps or ()).split(",") if n.strip()]
    except ValueError:
        raise FairveilError("--keep-steps takes whole numbers, such as 20000,50000.") from None
    options["on_notice"] = lambda notice: typer.echo(notice, err=True)
    with stage_progress(quiet=quiet or "dry_run" in options) as on_progress:
        record = debias_model(model, output, on_progress=on_progress, **options)
    if record.estimated_seconds is not None:
        after = " A quick audit would follow, and is not counted." * options.get("audit", True)
        print_estimate(f"The method is {record.method}.{after}", record.estimated_seconds)
