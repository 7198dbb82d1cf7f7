"""The ``fairveil study`` and ``fairveil rank`` commands."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from fairveil.cli import options
from fairveil.cli.output import stage_progress
from fairveil.progress import ignore
from fairveil.run.wording import printable
from fairveil.study.report.text import plan_text, ranking_text, study_text


def study(
    source: Annotated[
        str, Argument(metavar="INPUT", help="Labelled rows, a study.toml or a built-in task.")
    ],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="DIR", help="The folder for the report and the runs."),
    ] = Path("study"),
    label: Annotated[str | None, Option(metavar="COLUMN", help="What is to be predicted.")] = None,
    columns: Annotated[
        list[str] | None,
        Option("--column", metavar="COLUMN", help="The text. Repeat it for a pair of texts."),
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Keep rows alike in this on one side of a split.")
    ] = None,
    attribute: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare true-positive rates between its values.")
    ] = None,
    dev: Annotated[Path | None, options.file("The rows on which the grid is searched.")] = None,
    test: Annotated[Path | None, options.file("The test rows, in place of a split.")] = None,
    max_rows: Annotated[int | None, Option(help="Sample this many rows of each file.")] = None,
    metric: Annotated[
        str | None, Option(help="accuracy, f1-macro, f1-weighted, mcc, or pearson for regression.")
    ] = None,
    seeds: Annotated[int | None, Option(help="Runs of each variant; 5 by default.")] = None,
    train_on: Annotated[
        str | None, Option(help="all (the default), or original: train once, test on each variant.")
    ] = None,
    augment: Annotated[
        str | None, Option(help="gender: also train on the rows with their swapped twins.")
    ] = None,
    margin: Annotated[
        float | None, Option(help="The loss of score that you accept; 0.01 by default.")
    ] = None,
    strategies: Annotated[
        list[str] | None,
        options.repeated("--strategy", "NAME", "Only this one, or none to compare models."),
    ] = None,
    as_published: Annotated[
        bool, Option("--as-published", help="Add the pseudonyms of Lothritz et al. (2023).")
    ] = False,
    scope: Annotated[
        str | None, Option(help="How far a name keeps its stand-in: record or dataset.")
    ] = None,
    detector: Annotated[
        str | None, Option(help="fast, balanced (the default), thorough, a hub model or a folder.")
    ] = None,
    transformer: options.Transformer = None,
    threshold: options.Threshold = None,
    locale: Annotated[
        str | None, Option(help="The language of the stand-ins; en by default.")
    ] = None,
    models: Annotated[
        list[str] | None,
        options.repeated("--model", "MODEL", "An encoder to fine-tune, or linear (the default)."),
    ] = None,
    batch_size: Annotated[
        list[int] | None, options.repeated("--batch-size", "N", "16 by default.")
    ] = None,
    learning_rate: Annotated[
        list[float] | None, options.repeated("--learning-rate", "RATE", "2e-5 and 5e-5 by default.")
    ] = None,
    epochs: Annotated[list[int] | None, options.repeated("--epochs", "N", "3 by default.")] = None,
    max_length: Annotated[int | None, Option(help="Tokens in a row; 128 by default.")] = None,
    weigh_classes: Annotated[
        bool, Option("--weigh-classes", help="Weigh all classes alike when fine-tuning.")
    ] = False,
    device: Annotated[str | None, Option(help="Where models run: cpu, cuda or mps.")] = None,
    workers: options.Workers = None,
    engine: options.Engine = "local",
    ray_address: options.RayAddress = None,
    skip_unavailable: Annotated[
        bool, Option("--skip-unavailable", help="Leave out tasks and models that cannot be had.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the input, count the runs and estimate the time.")
    ] = False,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Measure what de-identifying or debiasing costs a task.

    \b
    Example: fairveil study tickets.csv --label topic -o study
    """
    from fairveil.study.api import StudyOptions, plan_study, run_study

    chosen = StudyOptions(
        label=label,
        columns=columns or None,
        group=group,
        attribute=attribute,
        train_on=train_on,
        augment=augment,
        margin=margin,
        dev=dev,
        test=test,
        max_rows=max_rows,
        metric=metric,
        seeds=seeds,
        strategies=[] if strategies == ["none"] else strategies or None,
        as_published=as_published or None,
        scope=scope,
        detector=detector,
        transformer=transformer,
        threshold=threshold,
        locale=locale,
        models=models or None,
        batch_size=batch_size or None,
        learning_rate=learning_rate or None,
        epochs=epochs or None,
        max_length=max_length,
        weigh_classes=weigh_classes or None,
        device=device,
    )
    tell = ignore if quiet else _tell
    if dry_run:
        plan = plan_study(source, output, on_notice=tell, **chosen)
        _print(plan, plan_text(plan), as_json=as_json)
        return
    with nullcontext(None) if quiet else stage_progress() as on_progress:
        results = run_study(
            source,
            output,
            skip_unavailable=skip_unavailable,
            workers=workers,
            engine=engine,
            ray_address=ray_address,
            on_progress=on_progress,
            on_notice=tell,
            **chosen,
        )
    _print(results, study_text(results), as_json=as_json)
    effort = results["effort"]
    tell(
        f"Runs done: {effort['runs']:,}; reused: {effort['reused']:,}. "
        f"Saved {output / 'report.html'} and {output / 'results.json'}."
    )


def rank(
    source: Annotated[
        str, Argument(metavar="SCORES", help="A table of task, variant and score, or - for stdin.")
    ],
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="The scores are errors or losses.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Rank variants by Borda count and instant runoff.

    \b
    Example: fairveil rank scores.csv --json
    """
    from fairveil.study.rank import rank_scores

    ranking = rank_scores(source, lower_is_better=lower_is_better)
    typer.echo(json.dumps(ranking) if as_json else ranking_text(ranking))


def _print(content: dict[str, Any], text: str, *, as_json: bool) -> None:
    typer.echo(json.dumps(content) if as_json else text)
    for caution in content["cautions"]:
        _tell(f"Caution: {caution}")


def _tell(message: str) -> None:
    typer.echo(printable(message), err=True)
