"""The ``fairveil`` command, and how it ends when something goes wrong."""

import io
import os
import signal
import sys
import traceback
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from fairveil.cli import audit, datasets, debias, detector, study, swap
from fairveil.errors import OUT_OF_MEMORY, FairveilError, WorkerError, is_out_of_memory

# What a shell reports for a program that SIGPIPE ended.
_CLOSED_PIPE = 141


class _Commands(TyperGroup):
    def invoke(self, context: Any) -> Any:
        """End quietly if the reader of stdout has left, as ``head`` does. Typer would exit 1."""
        try:
            return super().invoke(context)
        except BrokenPipeError:
            # Python flushes stdout once more as it ends.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(_CLOSED_PIPE)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(datasets.deidentify)
app.command()(datasets.detect)
app.command()(datasets.restore)
app.command()(swap.swap)
app.command()(debias.debias)
app.command()(audit.audit)
app.command()(study.study)
app.command()(study.rank)
app.add_typer(detector.app, name="detector")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"fairveil {version('fairveil')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Take people's identifiers out of datasets, and gender stereotypes out of encoders.

    \b
    Example: fairveil deidentify tickets.csv -o safe.csv
    """


def main() -> None:
    _exit_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a redirected stdout a code page that lacks most characters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        app(prog_name="fairveil")
    except Exception as error:
        if isinstance(error, FairveilError) or is_out_of_memory(error):
            message = error if isinstance(error, FairveilError) else OUT_OF_MEMORY
            typer.echo(f"Error: {message}", err=True)
            sys.exit(2)
        # Another library's message may quote the data, so only the place is shown.
        traceback.print_tb(error.__traceback__)
        if isinstance(error, WorkerError):
            typer.echo(error, err=True)
        typer.echo(f"Internal error ({type(error).__name__}); please report it.", err=True)
        sys.exit(1)


def _exit_on_signals() -> None:
    """A scheduler's SIGTERM, or a closed terminal, should remove partial files as Ctrl-C does."""
    for number in signal.Signals:
        # Under nohup, SIGHUP stays ignored.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
