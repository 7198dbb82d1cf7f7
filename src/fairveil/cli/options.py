"""The arguments and flags that several commands share, and the options that they make."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from fairveil.errors import FairveilError
from fairveil.run.config import OPTIONS, declared, read_settings

Command = Callable[..., None]


def repeated(flag: str, metavar: str | None, text: str) -> Any:
    return Option(flag, metavar=metavar, help=f"{text} May be repeated.")


def file(text: str) -> Any:
    return Option(metavar="FILE", help=text)


def flag(name: str) -> Any:
    """Return the flag for the library's option of this name."""
    option = OPTIONS[name]
    spelling = option.flag or f"--{name.replace('_', '-')}"
    if _is_repeated(name):
        return repeated(spelling, option.metavar, option.help)
    return Option(spelling, metavar=option.metavar, help=option.help)


def _is_repeated(name: str) -> bool:
    return OPTIONS[name].type in (list[str], dict[str, str])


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
    Path, Argument(metavar="LABELLED", help="CoNLL-style tokens and tags, or span JSON Lines.")
]
Detector = Annotated[str, flag("detector")]
Transformer = Annotated[str | None, flag("transformer")]
Threshold = Annotated[float | None, flag("threshold")]
Device = Annotated[str, flag("device")]
Locale = Annotated[str, flag("locale")]
Workers = Annotated[int | None, flag("workers")]
Engine = Annotated[str, flag("engine")]
RayAddress = Annotated[str | None, flag("ray_address")]
Config = Annotated[Path | None, file("A TOML file of settings, which flags override.")]
Professions = Annotated[
    str | None, file("One on each line, or bolukbasi for the paper's 303. By default our own list.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Say what would be treated, and how long it would take.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress and no summary.")]


def with_flags(*schemas: type, omit: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each option of ``schemas``. It reads them with `chosen`."""

    def decorate(command: Command) -> Command:
        own = signature(command).parameters

        @wraps(command)
        def run(**given: Any) -> None:
            command(**{name: given[name] for name in own})

        added = [_parameter(name) for name in declared(*schemas) if name not in omit]
        run.__signature__ = Signature([*own.values(), *added])  # type: ignore[attr-defined]
        return run

    return decorate


def _parameter(name: str) -> Parameter:
    option = OPTIONS[name]
    type, default = (list[str], None) if _is_repeated(name) else (option.type, option.default)
    annotation = Annotated[type | None if default is None else type, flag(name)]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def chosen(context: Context) -> dict[str, Any]:
    """Return the library's options as typed, or else as in ``--config``."""
    # Imported late, so that --help does not wait for the readers.
    from fairveil.run.destinations import refuse_shared_paths

    given = context.params
    settings = read_settings(Path(given["config"])) if given.get("config") else {}
    read = [("settings file", given.get("config")), ("key file", settings.get("key_file"))]
    for name, option in OPTIONS.items():
        source = context.get_parameter_source(name)
        if source is None or source.name == "DEFAULT":
            continue
        value = given[name]
        if option.lists_phrases:
            read += [(f"{name} list", path) for path in value]
            value = [*settings.get(name, ()), *map(Path, value)]
        elif name == "patterns":
            value = settings.get(name, {}) | dict(map(_split_pattern, value))
        elif name == "strategy":
            # A flag overrides the file's strategy for its own kind only.
            kinds = {_kind_of(entry) for entry in value}
            value = [*(old for old in settings.get(name, ()) if _kind_of(old) not in kinds), *value]
        settings[name] = value
    written = {name: given.get(name) for name in ("output", "vault", "manifest", "review")}
    for what, path in read:
        refuse_shared_paths({what: path}, written)
    return settings


def _kind_of(strategy: str) -> str:
    return strategy.rpartition("=")[0]


def _split_pattern(text: str) -> tuple[str, str]:
    kind, equals, expression = text.partition("=")
    if not equals:
        raise FairveilError("--pattern takes a name and an expression, as in 'badge=B-[0-9]{6}'.")
    return kind, expression
