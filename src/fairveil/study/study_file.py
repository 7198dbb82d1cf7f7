"""Make a study from a study file, or from a data file and options. Options outrank the file."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from fairveil.detect.detectors import PRESETS
from fairveil.errors import FairveilError
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.inputs import open_input
from fairveil.models.datasets.tasks import TASKS, built_in_name
from fairveil.replace.options import Scope
from fairveil.study import schema
from fairveil.study.schema import Table, checked, only
from fairveil.study.settings import (
    LINEAR,
    PUBLISHED,
    STRATEGIES,
    Detection,
    Grid,
    ModelSettings,
    Study,
    TaskSettings,
    parse_metric,
    parse_strategy,
)

FORMAT_VERSIONS = (1, 2)


def make_study(source: str | Path, options: Mapping[str, object]) -> Study:
    """``source`` is a study file, a data file or a built-in task."""
    given = {key: value for key, value in options.items() if value is not None}
    flags = checked(given, (*schema.STUDY_KEYS, *schema.DATA_KEYS), "The study")
    path, data = Path(source), only(flags, schema.DATA_KEYS)
    if path.suffix.lower() == ".toml":
        if data:
            raise FairveilError(f"With a study file, set {next(iter(data))} in its [[tasks]].")
        return _study(_read(path), flags, path.parent)
    is_built_in = not path.is_file() and built_in_name(str(source))
    task = {"name": str(source)} if is_built_in else {"train": str(source)}
    return _study({"tasks": [task | data]}, flags, Path())


def _read(path: Path) -> Table:
    with open_input(path) as opened:
        try:
            table = tomllib.loads("".join(TextInput(opened).chunks()))
        except tomllib.TOMLDecodeError as error:
            raise FairveilError(f"{path} is not valid TOML: {error}.") from None
    if table.get("format_version", 1) not in FORMAT_VERSIONS:
        raise FairveilError(f"{path} is of a later format version; upgrade fairveil.")
    return checked(table, schema.STUDY_KEYS, str(path))


def _study(top: Table, flags: Table, folder: Path) -> Study:
    merged = top | flags
    if "tasks" not in merged:
        raise FairveilError('The study file names no task: add a line such as tasks = ["cola"].')
    tasks = [_task(entry, top, flags, folder) for entry in merged["tasks"]]
    names = [task.name for task in tasks]
    models = [_model(entry, top, flags, folder, names) for entry in merged.get("models", [LINEAR])]
    for kind, listed in (("task", names), ("model", [model.name for model in models])):
        name, count = Counter(listed).most_common(1)[0]
        if count > 1:
            raise FairveilError(f"The {kind} {name} is named twice: give each a name of its own.")
    if idle := [name for name in names if not any(name in model.grids for model in models)]:
        raise FairveilError(f"No model runs on {idle[0]}: add it to a model's tasks, or remove it.")
    if (grid := only(flags, schema.GRID_KEYS)) and all(model.path == LINEAR for model in models):
        raise FairveilError(f"Only fine-tuning takes {next(iter(grid))}: add --model.")
    if "augment" in merged and any(task.detection.locale != "en" for task in tasks):
        raise FairveilError("Genders can be swapped in English only: leave out --augment.")
    strategies = [parse_strategy(name) for name in merged.get("strategies", STRATEGIES)]
    if merged.get("as_published"):
        strategies += ["pseudonym", f"pseudonym{PUBLISHED}"]
    return Study(
        tasks=tuple(tasks),
        models=tuple(models),
        strategies=tuple(dict.fromkeys(strategies)),
        scope=Scope.parse(merged.get("scope", "record")).value,
        **only(merged, schema.PLAIN_KEYS),
    )


def _task(entry: str | Table, top: Table, flags: Table, folder: Path) -> TaskSettings:
    own = checked({"name": entry} if isinstance(entry, str) else entry, schema.TASK_KEYS, "A task")
    table = only(top, schema.TASK_DEFAULTS) | own | only(flags, schema.TASK_DEFAULTS)
    files = {part: Path(_near(own[part], folder)) for part in schema.FILE_KEYS if part in own}
    detection = only(table, schema.DETECTION_KEYS)
    for key in detection.keys() & {"detector", "transformer"} - flags.keys():
        if detection[key] not in PRESETS:
            detection[key] = _near(detection[key], folder)
    if "train" in files:
        name = own.get("name") or files["train"].name.lstrip(".").split(".")[0]
        if "label" not in own:
            raise FairveilError(f"Name the label column of {own['train']}, as in --label topic.")
    elif not (name := built_in_name(own.get("name", ""))):
        raise FairveilError(
            f"The task {own.get('name', 'without a name')} needs a train file, "
            f"or a built-in name: {', '.join(TASKS)}."
        )
    elif data := only(own, schema.DATA_KEYS):
        raise FairveilError(f"The task {name} is built in: leave out its {next(iter(data))}.")
    else:
        detection.setdefault("locale", TASKS[name].locale)
    return TaskSettings(
        name=name,
        files=files,
        metric=parse_metric(table["metric"]) if "metric" in table else None,
        detection=Detection(**detection),
        **only(table, ("label", "columns", "group", "attribute", "max_rows")),
    )


def _model(
    entry: str | Table, top: Table, flags: Table, folder: Path, tasks: list[str]
) -> ModelSettings:
    table = {"name": entry} if isinstance(entry, str) else entry
    own = checked(table, schema.MODEL_KEYS, "A model")
    if not (name := own.get("name") or own.get("path")):
        raise FairveilError("A model needs a name: linear, a hub model or a folder.")

    def task_called(task: object) -> str:
        if (found := task if task in tasks else built_in_name(str(task))) not in tasks:
            raise FairveilError(f"The model {name} names {task}, which is no task of this study.")
        return str(found)

    per_task = {
        task_called(task): checked(grid, schema.GRID_KEYS, f"per_task.{task}")
        for task, grid in own.get("per_task", {}).items()
    }
    grids = {
        task: Grid(**only(top | own | per_task.get(task, {}) | flags, schema.GRID_KEYS))
        for task in map(task_called, own.get("tasks", tasks))
    }
    path = str(own.get("path", name))
    is_as_given = path == LINEAR or "models" in flags
    return ModelSettings(name=name, path=path if is_as_given else _near(path, folder), grids=grids)


def _near(path: str, folder: Path) -> str:
    """A study file's paths are sought beside it first, and then in the working directory."""
    beside = folder / Path(path).expanduser()
    return str(beside) if beside.exists() else path
