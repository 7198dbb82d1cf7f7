"""The ``fairveil study``, ``geep`` and ``rank`` commands."""

import json
import shutil
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import fairveil
from fairveil.cli import options as cli
from fairveil.cli.output import stage_progress
from fairveil.progress import ignore
from fairveil.run.wording import printable
from fairveil.study.config import GeepOptions, StudyOptions
from fairveil.study.report import plan_text, ranking_text, study_text

_Folder = Annotated[
    Path, Option("--output", "-o", metavar="DIR", help="The folder for the results and the runs.")
]


@cli.with_options(StudyOptions)
def study(
    options: cli.Given,
    source: Annotated[
        str, Argument(metavar="INPUT", help="Labelled rows, a study.toml or a built-in task.")
    ],
    output: _Folder = Path("study"),
    dry_run: cli.DryRun = False,
    as_json: cli.AsJson = False,
    quiet: cli.Quiet = False,
) -> None:
    """Measure what de-identifying or debiasing costs a task.

    \b
    Example: fairveil study tickets.csv --label topic -o study
    """
    tell = options["on_notice"] = ignore if quiet else _tell
    job, as_text = (fairveil.plan_study, plan_text) if dry_run else (fairveil.run_study, study_text)
    with stage_progress(quiet=quiet or dry_run) as options["on_progress"]:
        results = job(source, output, **options)
    typer.echo(json.dumps(results) if as_json else as_text(results))
    for caution in results["cautions"]:
        _tell(f"Caution: {caution}")
    if effort := results.get("effort"):
        tell(
            f"Runs done: {effort['runs']:,}; reused: {effort['reused']:,}. "
            f"Saved {output / 'report.html'} and {output / 'results.json'}."
        )


@cli.with_options(GeepOptions)
def geep(
    options: cli.Given,
    source: Annotated[Path, Argument(metavar="INPUT", help="English text, such as Wikipedia.")],
    output: _Folder,
    as_json: cli.AsJson = False,
    quiet: cli.Quiet = False,
) -> None:
    """Repeat the GEEP paper's whole experiment.

    It makes the corpus, debiases by geep and its rivals, audits the models with coreference
    after GAP, and studies what they forget. Repeat a killed command to resume it.

    \b
    Example: fairveil geep wikipedia.txt.gz -o geep --reduced
    """
    from fairveil.cli.audit import print_estimate
    from fairveil.fairness.audit.report.text import audit_text

    with stage_progress(quiet=quiet) as options["on_progress"]:
        results = fairveil.run_geep(source, output, on_notice=ignore if quiet else _tell, **options)
    if as_json:
        typer.echo(json.dumps(results))
    elif (stages := results.get("estimated_seconds")) is not None:
        lines = [f"  {stage:<12}{timedelta(seconds=round(s))}" for stage, s in stages.items()]
        print_estimate("\n".join([f"Stages due: {len(stages)}.", *lines]), sum(stages.values()))
    else:
        typer.echo(audit_text(results["audit"], shutil.get_terminal_size().columns))
        typer.echo(f"\n{study_text(results['study'])}\n\n{results['summary']}")


def rank(
    source: Annotated[
        str, Argument(metavar="SCORES", help="A table of task, variant and score, or - for stdin.")
    ],
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="The scores are errors or losses.")
    ] = False,
    as_json: cli.AsJson = False,
) -> None:
    """Rank variants by Borda count and instant runoff.

    \b
    Example: fairveil rank scores.csv --json
    """
    ranking = fairveil.rank_scores(source, lower_is_better=lower_is_better)
    typer.echo(json.dumps(ranking) if as_json else ranking_text(ranking))


def _tell(message: str) -> None:
    typer.echo(printable(message), err=True)
