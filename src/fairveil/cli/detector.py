"""The ``fairveil detector`` commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import fairveil
from fairveil.cli import options as cli
from fairveil.cli.main import GroupedHelp
from fairveil.cli.output import print_evaluation, stage_progress
from fairveil.models.detector.config import EvalConfig, TrainConfig
from fairveil.run.config import DetectConfig

app = typer.Typer(no_args_is_help=True)


@app.callback()
def _detector() -> None:
    """Train, score and download detectors.

    \b
    Example: fairveil detector eval mail.conll --detector fast
    """


@app.command(cls=GroupedHelp)
@cli.with_options(TrainConfig)
def train(
    options: cli.Given,
    labelled: cli.LabelledFile,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="A new folder for the detector.")
    ],
) -> None:
    """Train a detector on a labelled file.

    \b
    Example: fairveil detector train mail.conll -o mine --model distilbert-base-uncased
    """
    with stage_progress() as on_progress:
        folder = fairveil.train_detector(labelled, output, on_progress=on_progress, **options)
    _print_scores(json.loads((folder / "fairveil.json").read_bytes()))
    typer.echo(f"Saved. Use it with --detector {folder}", err=True)


def _print_scores(record: dict[str, Any]) -> None:
    typer.echo(f"Learnt: {', '.join(record['kinds'])}.", err=True)
    if not record["held_out"]:
        typer.echo("Too few rows have labels to hold any out, so there is no score.", err=True)
        return
    before, after, rows = record["f1_before"], record["f1_after"], record["held_out"]
    typer.echo(f"F1 on {rows:,} held-out rows: {before:.3f} before, {after:.3f} after.", err=True)
    if after < before:
        typer.echo(
            "Warning: the score fell. Check the labels, add rows, or change --learning-rate.",
            err=True,
        )


@app.command("eval", cls=GroupedHelp)
@cli.with_options(EvalConfig)
def evaluate(
    options: cli.Given,
    labelled: cli.LabelledFile,
    misses: Annotated[
        int, Option(min=0, metavar="N", help="How many misses of each kind to show.")
    ] = 20,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every miss.")] = False,
) -> None:
    """Score a detector, and show what it misses.

    \b
    Example: fairveil detector eval mail.conll --detector fast --parity
    """
    with stage_progress() as on_progress:
        result = fairveil.evaluate_detector(labelled, on_progress=on_progress, **options)
    if as_json:
        typer.echo(json.dumps(asdict(result)))
    else:
        print_evaluation(result, misses)


@app.command(cls=GroupedHelp)
@cli.with_options(DetectConfig, only=("detector", "transformer"))
def fetch(options: cli.Given) -> None:
    """Download a hub model, so that it then runs offline.

    It prints the folder. fast, balanced and thorough need no download.

    \b
    Example: fairveil detector fetch --detector dslim/bert-base-NER
    """
    typer.echo(fairveil.fetch_detector(**options))
