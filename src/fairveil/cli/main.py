"""The ``fairveil`` command, and how it ends when something goes wrong."""

import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from fairveil.errors import OUT_OF_MEMORY, FairveilError, WorkerError, is_out_of_memory

_COMMANDS = {
    "deidentify": "datasets:deidentify",
    "detect": "datasets:detect",
    "restore": "datasets:restore",
    "serve": "serve:serve",
    "swap": "swap:swap",
    "debias": "debias:debias",
    "audit": "audit:audit",
    "study": "study:study",
    "geep": "study:geep",
    "rank": "study:rank",
    "detector": "detector:app",
}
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


class GroupedHelp(TyperCommand):
    def format_options(self, context: Any, formatter: Any) -> None:
        """List the flags under their headings, which Typer does only with Rich's slow import."""
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in self.get_params(context):
            usual = "Arguments" if each.param_type_name == "argument" else "Options"
            if record := each.get_help_record(context):
                title = getattr(each, "rich_help_panel", None) or usual
                sections.setdefault(title, []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"fairveil {version('fairveil')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Take people's identifiers out of datasets, and gender stereotypes out of models.

    \b
    Example: fairveil deidentify tickets.csv -o safe.csv
    """


def build_app(names: Iterable[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        callback=_options,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        command = resolve_name(f"fairveil.cli.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=GroupedHelp)(command)
    return app


def main() -> None:
    # Imports and chunks make many objects and few cycles: the default spends 7% looking for them.
    gc.set_threshold(100_000)
    _exit_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a redirected stdout a code page that lacks most characters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        # Importing and building the other commands would take longer than a small job.
        named = [name for name in sys.argv[1:2] if name in _COMMANDS]
        build_app(named or _COMMANDS)(prog_name="fairveil")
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
