"""The keys of a study file, and what each may hold."""

import os
import sys
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from fairveil.errors import FairveilError

Table = dict[str, Any]

FILE_KEYS = ("train", "dev", "test")
DATA_KEYS = (*FILE_KEYS, "label", "columns", "group", "attribute")
DETECTION_KEYS = ("detector", "transformer", "threshold", "locale")
GRID_KEYS = ("batch_size", "learning_rate", "epochs", "max_length", "weigh_classes")
PLAIN_KEYS = ("seeds", "device", "train_on", "augment", "margin")
TASK_DEFAULTS = (*DETECTION_KEYS, "metric", "max_rows")
TASK_KEYS = ("name", *DATA_KEYS, *TASK_DEFAULTS)
MODEL_KEYS = ("name", "path", "tasks", "per_task", *GRID_KEYS)
STUDY_KEYS = (
    *("format_version", "tasks", "models", "strategies", "as_published", "scope"),
    *(*PLAIN_KEYS, *TASK_DEFAULTS, *GRID_KEYS),
)

_Text = Annotated[str, Meta(min_length=1)]
_COUNT = Annotated[int, Meta(gt=0)], "a whole number above 0"
_RATE = Annotated[float, Meta(gt=0, le=sys.float_info.max)], "a number above 0"
_TYPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("format_version", "seeds", "max_rows", "max_length"), _COUNT),
    **dict.fromkeys(("batch_size", "epochs"), _COUNT),
    **dict.fromkeys(("learning_rate", "threshold"), _RATE),
    **dict.fromkeys(("tasks", "models"), (_Text | Table, "a name or a table")),
    **dict.fromkeys(("as_published", "weigh_classes"), (bool, "true or false")),
    "per_task": (Table, "a table for each task"),
    "train_on": (Literal["all", "original"], "all or original"),
    "augment": (Literal["gender"], "gender"),
    "margin": (Annotated[float, Meta(ge=0, le=1)], "a number from 0 to 1"),
}
_LISTS = ("tasks", "models", "strategies", "columns", "batch_size", "learning_rate", "epochs")


def checked(table: object, keys: Collection[str], where: str) -> Table:
    """Return ``table`` with paths as strings, and a tuple wherever several values may stand."""
    if not isinstance(table, Mapping):
        raise FairveilError(f"{where} must be a table, such as {{ epochs = 3 }}.")
    result = {}
    for key, value in table.items():
        if key not in keys:
            close = get_close_matches(key, keys, n=1)
            cure = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(keys)}."
            raise FairveilError(f"{where} has an unknown key {key!r}: {cure}")
        kind, expected = _TYPES.get(key, (_Text, "a string"))
        is_list = key in _LISTS
        items = value if is_list and isinstance(value, list | tuple) else [value]
        some: Any = Annotated[tuple[kind, ...], Meta(min_length=int(key != "strategies"))]  # type: ignore[valid-type]
        try:
            plain = msgspec.convert(list(map(_builtin, items)), some)
        except msgspec.ValidationError:
            raise FairveilError(
                f"{where} needs {expected}{', or a list of them,' * is_list} as {key}."
            ) from None
        result[key] = plain if is_list else plain[0]
    return result


def only(table: Table, keys: Collection[str]) -> Table:
    return {key: value for key, value in table.items() if key in keys}


def _builtin(value: object) -> object:
    """A path stands for a string, and NumPy's float64 for a float."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return float(value) if isinstance(value, float) else value
