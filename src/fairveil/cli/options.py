"""The arguments and flags that several commands share, and the options that they make."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from fairveil import options as library
from fairveil.errors import FairveilError
from fairveil.run.config import PHRASE_LISTS

Command = Callable[..., None]
Given = dict[str, Any]
"""The options that were typed, as the library's keywords."""


def file(text: str) -> Any:
    return Option(metavar="FILE", help=text)


Sources = Annotated[
    list[str], Argument(metavar="INPUT", help="Files, a folder, a glob or a URL, or - for stdin.")
]
Output = Annotated[
    str,
    Option(
        "--output",
        "-o",
        metavar="PATH",
        help="A file, which is replaced if it exists; a new folder; or - for stdout.",
    ),
]
LabelledFile = Annotated[
    Path,
    Argument(
        metavar="LABELLED",
        help="CoNLL tags, span JSON Lines, corrections, or the output of detect.",
    ),
]
SettingsFile = Annotated[Path | None, file("A TOML file of settings, which flags override.")]
Professions = Annotated[
    str | None, file("One on each line, or bolukbasi for the paper's 303. By default our own list.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Say what would be treated, and how long it would take.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress and no summary.")]


def with_options(
    *schemas: type[library.Options], only: Collection[str] = (), omit: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command a flag for each option of ``schemas``, and those typed as its ``options``."""
    declared = {
        name: each
        for schema in schemas
        for name, each in schema.declared().items()
        if name not in omit and (name in only or not only)
    }

    def decorate(command: Command) -> Command:
        own = {name: p for name, p in signature(command).parameters.items() if name != "options"}

        @wraps(command)
        def run(context: Context, **values: Any) -> None:
            options = {
                name: _keyword(name, each, values[name])
                for name, each in declared.items()
                if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
            }
            command(options=options, **{name: values[name] for name in own})

        context = Parameter("context", Parameter.KEYWORD_ONLY, annotation=Context)
        added = [_parameter(name, each) for name, each in declared.items()]
        parameters = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in own.values()]
        # In the help, the command's own switches, such as --quiet, follow the options.
        switches = [each for each in parameters if each.default is False]
        first = [each for each in parameters if each not in switches]
        run.__signature__ = Signature([context, *first, *added, *switches])  # type: ignore[attr-defined]
        run.__annotations__ = {}
        return run

    return decorate


def _parameter(name: str, declared: library.Option) -> Parameter:
    plain, default = declared.plain_type, declared.default
    if declared.is_repeated:
        plain, default = list[str if plain is dict else plain], None  # type: ignore[misc]
    spelling = declared.flag or f"--{name.replace('_', '-')}"
    flag = Option(
        *(f"{spelling}/--no-{spelling[2:]}" if default is True else spelling).split(),
        metavar=declared.metavar,
        help=declared.help + " May be repeated." * declared.is_repeated,
        rich_help_panel=declared.group,
    )
    annotation = Annotated[plain | None if default is None else plain, flag]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _keyword(name: str, declared: library.Option, value: Any) -> Any:
    if name in PHRASE_LISTS:
        return list(map(Path, value))
    if declared.plain_type is not dict:
        return value
    if not all("=" in entry for entry in value):
        raise FairveilError(f"{declared.flag} takes {declared.metavar}: add the = between them.")
    # A column's name may hold a =, and so may an expression.
    split = str.rsplit if str(declared.metavar).startswith("COLUMN") else str.split
    return dict(split(entry, "=", 1) for entry in value)
