"""A job's options as plain values: for the manifest and the journal, and from a TOML file."""

import inspect
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Set
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from fairveil.datasets.labelled import read_lines
from fairveil.detect.detectors import PRESETS
from fairveil.errors import FairveilError
from fairveil.formats.listing import file_digest
from fairveil.jobs.options import Phrases
from fairveil.jobs.scanner import Scanner

_TEXT, _TEXTS = "a string", "a string or a list of strings"
_FLAG, _NUMBER, _TABLE = "true or false", "a number", "a table of strings"
_FORMS = {
    **dict.fromkeys(("strategy", "scope", "gender", "key_file", "locale"), _TEXT),
    **dict.fromkeys(("detector", "transformer", "device"), _TEXT),
    **dict.fromkeys(("kinds", "regions", "allow", "deny"), _TEXTS),
    **dict.fromkeys(("columns", "skip_columns", "name_columns", "span_columns"), _TEXTS),
    "as_published": _FLAG,
    "threshold": _NUMBER,
    "patterns": _TABLE,
}


def scan_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return every option of `Scanner`, with its default where none is given, fit for JSON."""
    signature = inspect.signature(Scanner)
    if unknown := next((name for name in options if name not in signature.parameters), None):
        cure = "leave it out." if unknown in _FORMS else _cure(unknown)
        raise TypeError(f"There is no option {unknown!r} here: {cure}")
    bound = signature.bind(**options)
    bound.apply_defaults()
    lists = {name: list(_phrases(name, bound.arguments[name])) for name in ("allow", "deny")}
    return {name: _plain(name, value) for name, value in (bound.arguments | lists).items()}


def _phrases(option: str, given: Phrases) -> Iterator[str]:
    """The paths stay out of the messages: each may be a name, given in place of a file."""
    entries = [given] if isinstance(given, str | Path) else given
    for entry in sorted(entries, key=str) if isinstance(entries, Set) else entries:
        if isinstance(entry, Path):
            try:
                yield from read_lines(entry)
            except FairveilError:
                raise FairveilError(
                    f"Cannot read the --{option} list: give a UTF-8 file with one phrase on each "
                    "line."
                ) from None
        elif entry.endswith((".txt", ".csv")):
            # Taken for a phrase, a file's name would leave its names in the output.
            raise FairveilError(f"{option} takes phrases; give a file as a pathlib.Path.")
        else:
            yield entry


def with_models(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Add the hashes of the files of a detector in a folder, whose name says nothing of them."""
    digests = {
        f"{option}_sha256": {
            path.name: file_digest(path) for path in sorted(folder.glob("[!.]*")) if path.is_file()
        }
        for option in ("detector", "transformer")
        if settings[option] not in (None, *PRESETS) and (folder := Path(settings[option])).is_dir()
    }
    return {**settings, **digests}


def _plain(name: str, value: object) -> object:
    if isinstance(value, str | Path):
        return [value] if _FORMS.get(name) == _TEXTS else str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    return list(value) if isinstance(value, Iterable) else value


def read_settings(path: Path) -> dict[str, Any]:
    """Return the options of `Deidentifier` that a TOML file holds."""
    try:
        table = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise FairveilError(f"Cannot read {path} ({error.strerror}): check its path.") from None
    except ValueError as error:
        # The parser's own message can quote the file, and with it a deny list.
        place = str(error).rpartition("(at ")[2].rstrip(")") if "(at " in str(error) else "UTF-8"
        raise FairveilError(f"{path} is not valid TOML ({place}): mend it.") from None
    settings = {name.replace("-", "_"): value for name, value in table.items()}
    for name, value in settings.items():
        if name not in _FORMS:
            raise FairveilError(f"{path} has an unknown setting, {name!r}: {_cure(name)}")
        if not _fits(value, _FORMS[name]):
            raise FairveilError(f"In {path}, {name} must be {_FORMS[name]}.")
    for name in ("allow", "deny"):
        phrases = settings.get(name, [])
        # Taken for a phrase, a file's name would leave its names in the output.
        if isinstance(phrases, str) or any(each.endswith((".txt", ".csv")) for each in phrases):
            raise FairveilError(
                f"In {path}, {name} must be a list of phrases; a file takes --{name}."
            )
    if "key_file" in settings:
        settings["key_file"] = path.parent / os.path.expanduser(settings["key_file"])  # noqa: PTH111
    return settings


def _cure(unknown: str) -> str:
    close = [known for known in _FORMS if known.startswith(unknown)]
    close += get_close_matches(unknown, _FORMS, 1)
    return f"did you mean {close[0]!r}?" if close else f"use {', '.join(_FORMS)}."


def _fits(value: object, form: str) -> bool:
    match value:
        case bool():
            return form == _FLAG
        case int() | float():
            return form == _NUMBER
        case str():
            return form in (_TEXT, _TEXTS)
        case list():
            return form == _TEXTS and all(isinstance(each, str) for each in value)
        case dict():
            return form == _TABLE and all(isinstance(each, str) for each in value.values())
    return False
