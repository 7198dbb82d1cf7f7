"""The commands that find, replace and restore the identifiers in a dataset."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

import fairveil
from fairveil.cli import options
from fairveil.cli.output import print_estimate, print_lines, print_summary, row_progress
from fairveil.run.config import DeidentifyOptions, DetectFileOptions, RunOptions, select


@options.with_flags(DeidentifyOptions, RunOptions)
def deidentify(
    context: Context,
    sources: options.Sources,
    output: options.Output = "-",
    vault: Annotated[
        str | None,
        Option(metavar="PATH", help="Keep the originals here, encrypted, for fairveil restore."),
    ] = None,
    manifest: Annotated[
        str | None, options.file("Write hashes, settings and counts as JSON.")
    ] = None,
    review: Annotated[
        str | None, options.file("Write an HTML page for checking the result.")
    ] = None,
    config: options.Config = None,
    dry_run: options.DryRun = False,
    quiet: options.Quiet = False,
) -> None:
    """Replace the names and other identifiers in a dataset.

    With a key, repeat a killed command to resume it.

    \b
    Example: fairveil deidentify tickets.csv -o safe.csv --strategy token
    """
    settings = options.chosen(context)
    deidentifier = fairveil.Deidentifier(**select(DeidentifyOptions, settings))
    run: dict[str, Any] = {"vault": vault, "manifest": manifest, "review": review}
    run |= select(RunOptions, settings)
    if dry_run:
        print_estimate(deidentifier.estimate(sources, None if output == "-" else output, **run))
        return
    with row_progress(output, quiet=quiet) as run["on_progress"]:
        summary = deidentifier.file(sources, output, **run)
    print_summary(summary, "Replaced", "changed", quiet=quiet)


@options.with_flags(DetectFileOptions)
def detect(
    context: Context,
    sources: options.Sources,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="A file, or - for stdout.")
    ] = "-",
    config: options.Config = None,
    quiet: options.Quiet = False,
) -> None:
    """Say where the identifiers are.

    It prints one JSON line for each record.

    \b
    Example: fairveil detect tickets.csv --column body
    """
    settings = select(DetectFileOptions, options.chosen(context))
    with row_progress(output, quiet=quiet) as settings["on_progress"]:
        summary = fairveil.detect_file(sources, output, **settings)
    print_summary(summary, "Found", "with an identifier", quiet=quiet)


def restore(
    source: Annotated[
        str, Argument(metavar="INPUT", help="A file, a folder or a URL, or - for stdin.")
    ],
    vault: Annotated[
        str, Option(metavar="PATH", help="The vault, or folder of vaults, that deidentify wrote.")
    ],
    output: options.Output = "-",
    key_file: Annotated[
        Path | None, options.file("The key that deidentify was given; else FAIRVEIL_KEY.")
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Take rows that were filtered, shuffled or split.")
    ] = False,
    format: Annotated[str | None, options.flag("format")] = None,
    quiet: options.Quiet = False,
) -> None:
    """Put the original values back, from a vault.

    \b
    Example: fairveil restore safe.csv -o tickets.csv --vault tickets.vault --key-file key
    """
    with row_progress(output, quiet=quiet) as on_progress:
        summary = fairveil.restore_file(
            source,
            output,
            vault=vault,
            key_file=key_file,
            partial=partial,
            format=format,
            on_progress=on_progress,
        )
    line = f"Rows checked: {summary.rows:,}. Rows restored: {summary.rows_changed:,}."
    print_lines([line], summary.notices, quiet=quiet)
