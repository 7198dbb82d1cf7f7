"""The command that exchanges genders."""

from typing import Annotated

from typer import Option

import fairveil
from fairveil.cli import options as cli
from fairveil.cli.datasets import with_settings
from fairveil.cli.output import (
    print_corpus_summary,
    print_estimate,
    print_swap_summary,
    row_progress,
)
from fairveil.errors import FairveilError
from fairveil.fairness.swap.config import SwapConfig
from fairveil.run.config import RunOptions


@cli.with_options(SwapConfig, RunOptions)
def swap(
    options: cli.Given,
    sources: cli.Sources,
    output: cli.Output = "-",
    corpus: Annotated[
        bool,
        Option("--corpus", help="Write the sentences with a profession, each with its twin."),
    ] = False,
    professions: cli.Professions = None,
    dry_run: cli.DryRun = False,
    quiet: cli.Quiet = False,
) -> None:
    """Exchange male and female in a dataset.

    That covers pronouns, nouns, titles and given names.

    \b
    Example: fairveil swap reviews.csv -o swapped.csv
    """
    if professions is not None and not corpus:
        raise FairveilError("--professions chooses the sentences of a corpus: add --corpus.")
    if corpus and dry_run:
        raise FairveilError("--dry-run times a swap of every sentence: leave out --corpus.")
    settings = with_settings(None, options, output)
    swapper, run = fairveil.Swapper(**SwapConfig.own(settings)), RunOptions.own(settings)
    if corpus:
        with row_progress(output, quiet=quiet) as run["on_progress"]:
            counts = swapper.corpus(sources, output, professions=professions, **run)
        print_corpus_summary(counts, quiet=quiet)
    elif dry_run:
        print_estimate(swapper.estimate(sources, None if output == "-" else output, **run))
    else:
        with row_progress(output, quiet=quiet) as run["on_progress"]:
            summary = swapper.file(sources, output, **run)
        print_swap_summary(summary, quiet=quiet)
