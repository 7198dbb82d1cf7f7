"""Each option of the jobs over datasets, declared once.

A `TypedDict` lists the keywords of a job. The `Option` beside a keyword makes it a flag, a key of
a settings file and an entry of the manifest too. A keyword without one exists in Python alone.
"""

import os
import tomllib
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import msgspec

from fairveil.errors import FairveilError
from fairveil.progress import OnProgress

if TYPE_CHECKING:
    from fairveil.detect.recognizers import Recognizer

Strings = str | Iterable[str]
Phrases = str | Path | Iterable[str | Path]
"""A string is a phrase, and a `Path` a file with one on each line."""

_TYPE_NAMES: dict[object, str] = {
    str: "a string",
    list[str]: "a string or a list of strings",
    dict[str, str]: "a table of strings",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
}


@dataclass(frozen=True, slots=True)
class Option:
    """``type`` is that of the value once it is plain data. ``flag`` defaults to the keyword.

    An option that ``lists_phrases`` also takes files of them, and a manifest only counts them.
    """

    type: Any
    help: str
    default: Any = None
    flag: str | None = None
    metavar: str | None = None
    lists_phrases: bool = False


def _list(help: str, metavar: str, flag: str | None = None) -> Option:
    return Option(list[str], help, (), flag, metavar)


def _phrases(help: str) -> Option:
    return Option(list[str], f"{help}, one on each line.", (), metavar="FILE", lists_phrases=True)


class ModelOptions(TypedDict, total=False):
    detector: Annotated[
        str | Path, Option(str, "fast, balanced, thorough, a hub model or a folder.", "balanced")
    ]
    transformer: Annotated[
        str | Path | None, Option(str, "The hub model or folder behind balanced and thorough.")
    ]
    threshold: Annotated[
        float | None,
        Option(float, "The score, from 0 to 1, that makes a word a name. Lower finds more."),
    ]
    device: Annotated[str, Option(str, "Where a transformer runs: cpu, cuda or mps.", "cpu")]
    locale: Annotated[
        str,
        Option(str, "The language of stand-ins, such as fr, or auto for each record's own.", "en"),
    ]


class ScanOptions(ModelOptions, total=False):
    kinds: Annotated[
        Strings | None,
        Option(
            list[str],
            "What to find, separated by commas. The default is person, email, phone, iban, card, "
            "national_id, address, birth_date, account, secret and username. Also default, all, "
            "and others such as ip, url, handle, date, place and organisation.",
            metavar="LIST",
        ),
    ]
    regions: Annotated[
        Strings | None,
        _list("A country whose national phone numbers are found, such as FR.", "CODE", "--region"),
    ]
    patterns: Annotated[
        Mapping[str, str] | None,
        Option(dict[str, str], "A kind of your own.", {}, "--pattern", "KIND=REGEX"),
    ]
    allow: Annotated[Phrases, _phrases("Phrases that are not names")]
    deny: Annotated[Phrases, _phrases("Phrases that are always names")]
    columns: Annotated[Strings, _list("Scan only this column.", "COLUMN", "--column")]
    skip_columns: Annotated[Strings, _list("Leave this column alone.", "COLUMN", "--skip-column")]
    name_columns: Annotated[
        Strings, _list("Take this column's cells for names.", "COLUMN", "--name-column")
    ]


class DetectOptions(ScanOptions, total=False):
    recognizers: "Iterable[Recognizer]"
    group: Annotated[
        str | None,
        Option(str, "Treat rows with one value here as one conversation.", metavar="COLUMN"),
    ]
    keep_famous: Annotated[
        bool, Option(bool, "Leave the names and birth dates of famous people.", False)
    ]


class DeidentifyOptions(DetectOptions, total=False):
    strategy: Annotated[
        Strings,
        Option(
            list[str],
            "What an identifier becomes: pseudonym (the default, one for each person), random "
            "(another for each mention), token (ENTNAME), numbered (ENTNAME1, for each mention), "
            "linked (one number for each person), mask or remove. Also as1 to as6. "
            "KIND=STRATEGY sets one kind's.",
            ("pseudonym",),
            metavar="STRATEGY",
        ),
    ]
    scope: Annotated[
        str, Option(str, "How far a name keeps its stand-in: record, file or dataset.", "record")
    ]
    gender: Annotated[str, Option(str, "A stand-in's gender: keep or random.", "keep")]
    key: str | bytes | None
    key_file: Annotated[
        str | Path | None,
        Option(
            str,
            "A secret of 16 bytes or more, as from openssl rand -hex 32. "
            "Else FAIRVEIL_KEY, else a random one.",
            metavar="FILE",
        ),
    ]
    as_published: Annotated[
        bool, Option(bool, "Follow the rules of Lothritz et al. (2023).", False)
    ]
    span_columns: Annotated[
        Strings, _list("Offsets to move with the text.", "COLUMN", "--span-column")
    ]


class ReadOptions(TypedDict, total=False):
    format: Annotated[
        str | None,
        Option(
            str,
            "Such as csv, tsv, jsonl, json, parquet, text, xlsx, eml, mbox, vtt or srt. "
            "By default, guessed.",
        ),
    ]
    encoding: Annotated[
        str | None,
        Option(str, "That of text, such as shift_jis. By default, guessed.", metavar="NAME"),
    ]
    workers: Annotated[
        int | None, Option(int, "The number of processes, or 0 for one on each core. By default 1.")
    ]
    on_progress: OnProgress | None


class RunOptions(ReadOptions, total=False):
    engine: Annotated[str, Option(str, "Where the workers run: local or ray.", "local")]
    ray_address: Annotated[
        str | None, Option(str, "A Ray cluster to join, as HOST:PORT or auto. Else one is started.")
    ]
    restart: Annotated[bool, Option(bool, "Discard an unfinished run of this output.", False)]


class DetectFileOptions(DetectOptions, ReadOptions, total=False):
    pass


def declared(*schemas: type) -> dict[str, Option]:
    """Return the options of some of the classes above, by keyword."""
    return {
        name: annotation.__metadata__[0]
        for schema in schemas
        for name, annotation in schema.__annotations__.items()
        if hasattr(annotation, "__metadata__")
    }


OPTIONS = declared(DeidentifyOptions, RunOptions)


def validate(schema: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return each declared option of ``schema`` as plain data. None stands for the default.

    An unknown keyword raises `TypeError`, and a value of a wrong type `FairveilError`.
    """
    for name in given:
        if name not in schema.__annotations__:
            cure = "leave it out." if name in OPTIONS else _suggestion(name)
            raise TypeError(f"There is no option {name!r} here: {cure}")
    return {
        name: _convert(name, option.default if given.get(name) is None else given[name])
        for name, option in declared(schema).items()
    }


def select(schema: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of ``given`` that are keywords of ``schema``."""
    return {name: value for name, value in given.items() if name in schema.__annotations__}


def read_settings(path: Path) -> dict[str, Any]:
    """Return the options that a TOML file holds."""
    try:
        table = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise FairveilError(f"Cannot read {path} ({error.strerror}): check its path.") from None
    except ValueError as error:
        # The parser's own message can quote the file, and with it a deny list.
        place = str(error).rpartition("(at ")[2].rstrip(")") if "(at " in str(error) else "UTF-8"
        raise FairveilError(f"{path} is not valid TOML ({place}): mend it.") from None
    settings = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in OPTIONS:
            raise FairveilError(f"{path} has an unknown setting, {name!r}: {_suggestion(name)}")
        if OPTIONS[name].lists_phrases and (
            not isinstance(value, list) or any(map(_is_file_name, value))
        ):
            raise FairveilError(
                f"In {path}, {name} must be a list of phrases; a file takes --{name}."
            )
        settings[name] = _convert(name, value, f"In {path}, ")
    if "key_file" in settings:
        settings["key_file"] = path.parent / os.path.expanduser(settings["key_file"])  # noqa: PTH111
    return settings


def _convert(name: str, value: Any, where: str = "The option ") -> Any:
    option = OPTIONS[name]
    if value is None:
        return None
    if option.type == list[str]:
        if isinstance(value, str | os.PathLike):
            value = [value]
        elif isinstance(value, Iterable) and not isinstance(value, Mapping):
            value = sorted(value, key=str) if isinstance(value, Set) else list(value)
        if option.lists_phrases and isinstance(value, list):
            value = [phrase for entry in value for phrase in _read_phrases(name, entry)]
    try:
        return msgspec.convert(_builtin(value), option.type)
    except msgspec.ValidationError:
        raise FairveilError(f"{where}{name} must be {_TYPE_NAMES[option.type]}.") from None


def _builtin(value: Any) -> Any:
    """Paths, and NumPy's scalars, stand for strings, booleans and numbers."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if hasattr(value, "dtype") and not getattr(value, "ndim", 1) else value


def _read_phrases(name: str, entry: object) -> list[object]:
    """The path stays out of the messages: it may be a name, given in place of a file."""
    if _is_file_name(entry):
        raise FairveilError(f"{name} takes phrases; give a file as a pathlib.Path.")
    if not isinstance(entry, Path):
        return [entry]
    from fairveil.models.datasets.labelled import read_lines

    try:
        return list(read_lines(entry))
    except FairveilError:
        raise FairveilError(
            f"Cannot read the --{name} list: give a UTF-8 file with one phrase on each line."
        ) from None


def _is_file_name(entry: object) -> bool:
    """Taken for a phrase, a file's name would leave the names in that file in the output."""
    return isinstance(entry, str) and entry.endswith((".txt", ".csv"))


def _suggestion(unknown: str) -> str:
    known = [*OPTIONS, "recognizers"]
    close = [name for name in known if name.startswith(unknown)]
    close += get_close_matches(unknown, known, 1)
    return f"did you mean {close[0]!r}?" if close else f"use {', '.join(OPTIONS)}."
