"""The command that exchanges genders."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

import fairveil
from fairveil.cli import options
from fairveil.cli.output import (
    print_corpus_summary,
    print_estimate,
    print_swap_summary,
    row_progress,
)
from fairveil.errors import FairveilError
from fairveil.run.config import RunOptions, ScanOptions, select


@options.with_flags(ScanOptions, RunOptions, omit=("kinds", "locale", "regions", "patterns"))
def swap(
    context: Context,
    sources: options.Sources,
    output: options.Output = "-",
    corpus: Annotated[
        bool,
        Option("--corpus", help="Write the sentences with a profession, each with its twin."),
    ] = False,
    professions: options.Professions = None,
    keep_names: Annotated[bool, Option("--keep-names", help="Leave given names alone.")] = False,
    key_file: Annotated[
        Path | None, options.file("A secret that lets a killed run resume; else FAIRVEIL_KEY.")
    ] = None,
    dry_run: options.DryRun = False,
    quiet: options.Quiet = False,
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
    settings = options.chosen(context)
    swapper = fairveil.Swapper(
        keep_names=keep_names, key_file=key_file, **select(ScanOptions, settings)
    )
    run = select(RunOptions, settings)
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
