"""The ``fairveil detector`` commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import fairveil
from fairveil.cli import options
from fairveil.cli.output import print_evaluation, stage_progress

app = typer.Typer(no_args_is_help=True)


@app.callback()
def _detector() -> None:
    """Train, score and download detectors.

    \b
    Example: fairveil detector eval mail.conll --detector fast
    """


@app.command()
def train(
    labelled: options.LabelledFile,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="A new folder for the detector.")
    ],
    model: Annotated[
        str, Option(help="fast, to adapt the built-in tagger, or a Hugging Face encoder.")
    ] = "fast",
    epochs: Annotated[int, Option(help="Passes over the data.")] = 3,
    learning_rate: Annotated[
        float | None, Option(help="By default 5e-4 for the tagger and 5e-5 for an encoder.")
    ] = None,
    batch_size: Annotated[int, Option(help="Texts in each step of an encoder.")] = 16,
    seed: Annotated[int, Option(help="The seed of all that is random in training.")] = 0,
    device: options.Device = "cpu",
) -> None:
    """Train a detector on the persons of a labelled file.

    \b
    Example: fairveil detector train mail.conll -o mine --model distilbert-base-uncased
    """
    with stage_progress() as on_progress:
        folder = fairveil.train_detector(
            labelled,
            output,
            model=model,
            epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
            seed=seed,
            device=device,
            on_progress=on_progress,
        )
    _print_scores(json.loads((folder / "fairveil.json").read_bytes()))
    typer.echo(f"Saved. Use it with --detector {folder}", err=True)


def _print_scores(record: dict[str, float]) -> None:
    if not record["held_out"]:
        typer.echo("Too few rows name someone to hold any out, so there is no score.", err=True)
        return
    before, after, rows = record["f1_before"], record["f1_after"], record["held_out"]
    typer.echo(f"F1 on {rows:,} held-out rows: {before:.3f} before, {after:.3f} after.", err=True)
    if after < before:
        typer.echo(
            "Warning: the score fell. Check the labels, add rows, or change --learning-rate.",
            err=True,
        )


@app.command("eval")
def evaluate(
    labelled: options.LabelledFile,
    detector: options.Detector = "balanced",
    transformer: options.Transformer = None,
    threshold: options.Threshold = None,
    device: options.Device = "cpu",
    locale: options.Locale = "en",
    parity: Annotated[
        bool, Option("--parity", help="Also give recall by the origin and gender of a name.")
    ] = False,
    misses: Annotated[int, Option(min=0, metavar="N", help="How many missed names to show.")] = 20,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every miss.")] = False,
) -> None:
    """Score a detector, and show the names that it misses.

    \b
    Example: fairveil detector eval mail.conll --detector fast --parity
    """
    with stage_progress() as on_progress:
        result = fairveil.evaluate_detector(
            labelled,
            parity=parity,
            on_progress=on_progress,
            detector=detector,
            transformer=transformer,
            threshold=threshold,
            device=device,
            locale=locale,
        )
    if as_json:
        typer.echo(json.dumps(asdict(result)))
    else:
        print_evaluation(result, misses)


@app.command()
def fetch(detector: options.Detector = "balanced", transformer: options.Transformer = None) -> None:
    """Download a hub model, so that it then runs offline.

    It prints the folder. fast, balanced and thorough need no download.

    \b
    Example: fairveil detector fetch --detector dslim/bert-base-NER
    """
    typer.echo(fairveil.fetch_detector(detector, transformer=transformer))
