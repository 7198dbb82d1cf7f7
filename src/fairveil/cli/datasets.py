"""The commands that find, replace and restore the identifiers in a dataset."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fairveil
from fairveil.cli import options as cli
from fairveil.cli.output import print_estimate, print_lines, print_summary, row_progress
from fairveil.run.config import (
    PHRASE_LISTS,
    Config,
    DeidentifyRunOptions,
    DetectConfig,
    RunOptions,
    overridden,
    read_settings,
)


def with_settings(path: Path | None, options: cli.Given, output: str) -> cli.Given:
    """Lay the flags over a settings file, and refuse to write to any file that they came from."""
    # Imported late, so that --help does not wait for the readers.
    from fairveil.run.destinations import refuse_shared_paths

    settings = read_settings(path) if path else {}
    read = [("settings file", path), ("key file", settings.get("key_file"))]
    read += [(f"{name} list", each) for name in PHRASE_LISTS for each in options.get(name, ())]
    read.append(("file of corrections", options.get("corrections", settings.get("corrections"))))
    written = {name: options.get(name) for name in ("vault", "manifest", "review")}
    for what, place in read:
        refuse_shared_paths({what: place}, {"output": output, **written})
    return overridden(settings, options)


@cli.with_options(Config, DeidentifyRunOptions)
def deidentify(
    options: cli.Given,
    sources: cli.Sources,
    output: cli.Output = "-",
    config: cli.SettingsFile = None,
    dry_run: cli.DryRun = False,
    quiet: cli.Quiet = False,
) -> None:
    """Replace the names and other identifiers in a dataset.

    With a key, repeat a killed command to resume it.

    \b
    Example: fairveil deidentify tickets.csv -o safe.csv --strategy token
    """
    settings = with_settings(config, options, output)
    deidentifier = fairveil.Deidentifier(**Config.own(settings))
    run = DeidentifyRunOptions.own(settings)
    if dry_run:
        print_estimate(deidentifier.estimate(sources, None if output == "-" else output, **run))
        return
    with row_progress(output, quiet=quiet) as run["on_progress"]:
        summary = deidentifier.file(sources, output, **run)
    print_summary(summary, "Replaced", "changed", quiet=quiet)


@cli.with_options(DetectConfig, RunOptions, omit=("restart",))
def detect(
    options: cli.Given,
    sources: cli.Sources,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="A file, or - for stdout.")
    ] = "-",
    config: cli.SettingsFile = None,
    quiet: cli.Quiet = False,
) -> None:
    """Say where the identifiers are.

    It prints one JSON line for each record.

    \b
    Example: fairveil detect tickets.csv --column body
    """
    settings = with_settings(config, options, output)
    settings = DetectConfig.own(settings) | RunOptions.own(settings)
    with row_progress(output, quiet=quiet) as settings["on_progress"]:
        summary = fairveil.detect_file(sources, output, **settings)
    print_summary(summary, "Found", "with an identifier", quiet=quiet)


@cli.with_options(RunOptions, only=("format",))
def restore(
    options: cli.Given,
    source: Annotated[
        str, Argument(metavar="INPUT", help="A file, a folder or a URL, or - for stdin.")
    ],
    vault: Annotated[
        str, Option(metavar="PATH", help="The vault, or folder of vaults, that deidentify wrote.")
    ],
    output: cli.Output = "-",
    key_file: Annotated[
        Path | None, cli.file("The key that deidentify was given; else FAIRVEIL_KEY.")
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Take rows that were filtered, shuffled or split.")
    ] = False,
    quiet: cli.Quiet = False,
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
            on_progress=on_progress,
            **options,
        )
    line = f"Rows checked: {summary.rows:,}. Rows restored: {summary.rows_changed:,}."
    print_lines([line], summary.notices, quiet=quiet)
