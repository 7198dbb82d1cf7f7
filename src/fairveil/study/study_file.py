"""Make a study from a study file, or from a data file and options. Options outrank the file."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairveil.detect.detectors import PRESETS
from fairveil.errors import FairveilError
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.inputs import open_input
from fairveil.models.datasets.tasks import TASKS, built_in_name
from fairveil.options import Option, listed, suggestion
from fairveil.study.config import DETECTION, LINEAR, StudyOptions

FORMAT_VERSIONS = (1, 2)

_Table = dict[str, Any]
# The keys that each part of a study file may hold.
_DATA = ("train", "dev", "test", "label", "columns", "group", "attribute")
_GRID = ("batch_size", "learning_rate", "epochs", "max_length", "weigh_classes")
_TASK = ("name", *_DATA, *DETECTION, "metric", "max_rows")
_MODEL = ("name", "path", "tasks", "per_task", *_GRID)
_TOP = (
    *("format_version", "tasks", "models", "strategies", "as_published", "scope", "seeds"),
    *("device", "train_on", "augment", "margin", *DETECTION, "metric", "max_rows", *_GRID),
)
_NESTED = ("format_version", "tasks", "models", "per_task")
_STRING = Option(None, "", annotation=str)


@dataclass(frozen=True, slots=True)
class TaskSettings:
    """A task without ``files`` is built in. Otherwise they are its train, dev and test parts."""

    name: str
    files: Mapping[str, Path]
    options: StudyOptions


@dataclass(frozen=True, slots=True)
class ModelSettings:
    """``path`` is a folder, a hub model or `LINEAR`. It runs on the tasks that ``grids`` names."""

    name: str
    path: str
    grids: Mapping[str, StudyOptions]


@dataclass(frozen=True, slots=True)
class Study:
    options: StudyOptions
    tasks: list[TaskSettings]
    models: list[ModelSettings]


def make_study(source: str | Path, given: Mapping[str, Any]) -> Study:
    """``source`` is a study file, a data file or a built-in task."""
    parsed, path = StudyOptions.parse(given), Path(source)
    flags = {key: getattr(parsed, key) for key, value in given.items() if value is not None}
    data = _only(flags, _DATA)
    if path.suffix.lower() == ".toml":
        if data:
            raise FairveilError(f"With a study file, set {next(iter(data))} in its [[tasks]].")
        return _study(_read(path), flags, path.parent)
    is_built_in = not path.is_file() and built_in_name(str(source))
    task = {"name": str(source)} if is_built_in else {"train": str(source)}
    return _study({"tasks": [task | data]}, flags, Path())


def _read(path: Path) -> _Table:
    with open_input(path) as opened:
        try:
            table = tomllib.loads("".join(TextInput(opened).chunks()))
        except tomllib.TOMLDecodeError as error:
            raise FairveilError(f"{path} is not valid TOML: {error}.") from None
    if table.get("format_version", 1) not in FORMAT_VERSIONS:
        raise FairveilError(f"{path} is of a later format version; upgrade fairveil.")
    return _checked(table, _TOP, str(path))


def _study(top: _Table, flags: _Table, folder: Path) -> Study:
    if not top.get("tasks"):
        raise FairveilError('The study file names no task: add a line such as tasks = ["cola"].')
    options = StudyOptions(**StudyOptions.own(top | {"models": ()}) | flags)
    tasks = [_task(entry, top | flags, flags, folder, options) for entry in listed(top["tasks"])]
    names = [task.name for task in tasks]
    entries = options.models or listed(top.get("models", LINEAR))
    models = [_model(entry, flags, folder, options, names) for entry in entries]
    for kind, called in (("task", names), ("model", [model.name for model in models])):
        if twice := [name for name in called if called.count(name) > 1]:
            raise FairveilError(f"The {kind} {twice[0]} is named twice: give each its own name.")
    if idle := [name for name in names if not any(name in model.grids for model in models)]:
        raise FairveilError(f"No model runs on {idle[0]}: add it to a model's tasks, or remove it.")
    if (grid := _only(flags, _GRID)) and all(model.path == LINEAR for model in models):
        raise FairveilError(f"Only fine-tuning takes {next(iter(grid))}: add --model.")
    if options.augment and any(task.options.locale != "en" for task in tasks):
        raise FairveilError("Genders can be swapped in English only: leave out --augment.")
    return Study(options, tasks, models)


def _task(
    entry: object, shared: _Table, flags: _Table, folder: Path, options: StudyOptions
) -> TaskSettings:
    own = _checked(entry, _TASK, "A task")
    table = _only(shared | own | flags, _TASK)
    files = {part: Path(_near(own[part], folder)) for part in _DATA[:3] if part in own}
    for key in table.keys() & {"detector", "transformer"} - flags.keys():
        if table[key] not in PRESETS:
            table[key] = _near(table[key], folder)
    if "train" in files:
        name = own.get("name") or files["train"].name.lstrip(".").split(".")[0]
        if not own.get("label"):
            raise FairveilError(f"Name the label column of {own['train']}, as in --label topic.")
    elif not (name := built_in_name(own.get("name", ""))):
        raise FairveilError(
            f"The task {own.get('name', 'without a name')} needs a train file, "
            f"or a built-in name: {', '.join(TASKS)}."
        )
    elif data := _only(own, _DATA):
        raise FairveilError(f"The task {name} is built in: leave out its {next(iter(data))}.")
    else:
        table.setdefault("locale", TASKS[name].locale)
    return TaskSettings(name, files, replace(options, **StudyOptions.own(table)))


def _model(
    entry: object, flags: _Table, folder: Path, options: StudyOptions, tasks: list[str]
) -> ModelSettings:
    own = _checked(entry, _MODEL, "A model")
    if not (name := own.get("name") or own.get("path")):
        raise FairveilError("A model needs a name: linear, a hub model or a folder.")

    def task_called(task: object) -> str:
        if (found := task if task in tasks else built_in_name(str(task))) not in tasks:
            raise FairveilError(f"The model {name} names {task}, which is no task of this study.")
        return str(found)

    per_task = {
        task_called(task): _checked(grid, _GRID, f"per_task.{task}")
        for task, grid in _table(own.get("per_task", {}), "per_task").items()
    }
    grids = {
        task: replace(options, **_only(own | per_task.get(task, {}) | flags, _GRID))
        for task in map(task_called, listed(own.get("tasks", tasks)))
    }
    path = str(own.get("path", name))
    is_as_given = path == LINEAR or "models" in flags
    return ModelSettings(name, path if is_as_given else _near(path, folder), grids)


def _checked(entry: object, keys: Collection[str], where: str) -> _Table:
    """Return a table with its values converted. A string stands for a table with that name."""
    table = {"name": entry} if isinstance(entry, str) and "name" in keys else _table(entry, where)
    if unknown := [key for key in table if key not in keys]:
        cure = suggestion(unknown[0], keys)
        raise FairveilError(f"{where} has an unknown key {unknown[0]!r}: {cure}")
    declared = StudyOptions.declared()
    return table | {
        key: declared.get(key, _STRING).convert(value, f"{where}: {key}")
        for key, value in table.items()
        if key not in _NESTED
    }


def _table(value: object, where: str) -> _Table:
    if not isinstance(value, dict):
        raise FairveilError(f"{where} must be a table, such as {{ epochs = 3 }}.")
    return value


def _only(table: _Table, keys: Collection[str]) -> _Table:
    return {key: value for key, value in table.items() if key in keys}


def _near(path: str, folder: Path) -> str:
    """A study file's paths are sought beside it first, and then in the working directory."""
    beside = folder / Path(path).expanduser()
    return str(beside) if beside.exists() else path
