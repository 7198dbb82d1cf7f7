"""The built-in tasks of a study: GLUE, and those of Lothritz et al. (2023)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from fairveil.errors import DataUnavailableError
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.inputs import open_input
from fairveil.models.datasets.cache import data_file, is_sought, parsing
from fairveil.models.datasets.tables import Row, read_table


@dataclass(frozen=True, slots=True)
class Layout:
    """One way in which a task is stored. ``files`` has the path of train, dev and test."""

    files: Mapping[str, str]
    columns: tuple[str, ...]
    label: str = "label"
    headings: tuple[str, ...] = ()
    """The columns of files that have no header."""
    partition: str = ""
    """The column that names a row's part, where one file holds them all."""
    caution: str = ""


@dataclass(frozen=True, slots=True)
class BuiltIn:
    """A task's layouts, the preferred one first."""

    metric: str
    layouts: tuple[Layout, ...]
    locale: str = field(default="en", kw_only=True)


def _glue(name: str, folder: str, metric: str, *columns: str, label: str = "label") -> BuiltIn:
    """GLUE keeps its test labels secret, so its dev set is the test set here."""
    dev, validation = (f"{part}_matched" if name == "mnli" else part for part in _DEV)
    official = Layout(
        {"train": f"glue/{folder}/train.tsv", "test": f"glue/{folder}/{dev}.tsv"},
        _OFFICIAL_COLUMNS.get(name, columns),
        label,
        headings=("source", "label", "mark", "sentence") if name == "cola" else (),
    )
    files = {"train": f"glue/{name}/train.parquet", "test": f"glue/{name}/{validation}.parquet"}
    return BuiltIn(metric, (official, Layout(files, columns), *_SAMPLES.get(name, ())))


def _lothritz(folder: str, extension: str, metric: str, *columns: str) -> BuiltIn:
    files = {part: f"{folder}/{part}.{extension}" for part in _PARTS}
    return BuiltIn(metric, (Layout(files, columns),))


_PARTS = ("train", "dev", "test")
_DEV = ("dev", "validation")
_PAIR = ("sentence1", "sentence2")
_OFFICIAL_COLUMNS = {"mrpc": ("#1 String", "#2 String"), "mnli": _PAIR}
_SAMPLES = {
    "mnli": [
        Layout(
            {"train": "glue/MNLI/train_sample_a.csv", "test": "glue/MNLI/train_sample_b.csv"},
            ("premise", "hypothesis"),
            caution="Two samples of the training set stand in for the official train and dev sets.",
        )
    ],
    "qqp": [
        Layout(
            {"train": "glue/QQP/train_sample.tsv"},
            ("question1", "question2"),
            "is_duplicate",
            caution="A sample of the training set stands in for the official train and dev sets.",
        )
    ],
}
_SPLITS = "lothritz-glue-splits"
_MASSIVE = (
    Layout(
        dict.fromkeys(_PARTS, "massive-fr/fr-FR.jsonl"), ("utt",), "scenario", partition="partition"
    ),
    Layout(
        {part: f"massive-fr/{part.replace(*_DEV)}.parquet" for part in _PARTS}, ("utt",), "scenario"
    ),
)

TASKS = {
    "cola": _glue("cola", "CoLA", "mcc", "sentence"),
    "sst2": _glue("sst2", "SST-2", "accuracy", "sentence"),
    "mrpc": _glue("mrpc", "MRPC", "accuracy", *_PAIR, label="Quality"),
    "stsb": _glue("stsb", "STS-B", "pearson", *_PAIR, label="score"),
    "qqp": _glue("qqp", "QQP", "accuracy", "question1", "question2", label="is_duplicate"),
    "mnli": _glue("mnli", "MNLI", "accuracy", "premise", "hypothesis", label="gold_label"),
    "qnli": _glue("qnli", "QNLI", "accuracy", "question", "sentence"),
    "rte": _glue("rte", "RTE", "accuracy", *_PAIR),
    "wnli": _glue("wnli", "WNLI", "accuracy", *_PAIR),
    "fnd": _lothritz("fnd", "json", "f1-macro", "text"),
    "nbd": _lothritz("nbd", "json", "f1-macro", "text"),
    "fed": _lothritz("fed", "json", "f1-macro", "text"),
    "lothritz-mrpc": _lothritz(f"{_SPLITS}/mrpc", "csv", "f1-macro", *_PAIR),
    "lothritz-rte": _lothritz(f"{_SPLITS}/rte", "csv", "accuracy", *_PAIR),
    "lothritz-wnli": _lothritz(f"{_SPLITS}/wnli", "csv", "f1-macro", *_PAIR),
    "lothritz-cola": _lothritz(f"{_SPLITS}/cola", "csv", "mcc", "sentence"),
    "lothritz-mnli": _lothritz(f"{_SPLITS}/mnli", "csv", "accuracy", "premise", "hypothesis"),
    "massive-fr": BuiltIn("f1-macro", _MASSIVE, locale="fr"),
}


def built_in_name(name: str) -> str | None:
    """Return the key in `TASKS` of a task as people write it: "SST-2", "CoLA"."""
    return {key.replace("-", ""): key for key in TASKS}.get(name.lower().replace("-", ""))


def locate(name: str) -> tuple[Layout, dict[str, Path]]:
    """Return the first layout whose files can all be had, or raise `DataUnavailableError`."""
    errors = []
    for layout in TASKS[name].layouts:
        if all(map(is_sought, layout.files.values())):
            try:
                return layout, {part: data_file(path) for part, path in layout.files.items()}
            except DataUnavailableError as error:
                errors.append(error)
    raise errors[0]


def read_part(layout: Layout, part: str, path: Path) -> Iterator[Row]:
    """Yield the rows of one part, with only the layout's texts and label."""
    separator = {".csv": ",", ".tsv": "\t"}.get(Path(layout.files[part]).suffix)
    rows = _unquoted_rows(path, separator, layout.headings) if separator else read_table(path)
    with parsing(layout.files[part], path):
        # An empty file fails here.
        [first] = islice(rows, 1)
        for row in chain([first], rows):
            if not layout.partition or row[layout.partition] == part:
                yield {column: row[column] for column in (*layout.columns, layout.label)}


def _unquoted_rows(path: Path, separator: str, headings: tuple[str, ...]) -> Iterator[Row]:
    """In these sets a quotation mark is a character like any other, and is often left open."""
    with open_input(path) as opened:
        rows = (line.rstrip("\r\n").split(separator) for line in TextInput(opened).lines())
        columns = list(headings) or next(rows, [])
        # The official QQP has a few rows that a stray line break has cut in two.
        yield from (
            dict(zip(columns, row, strict=False)) for row in rows if len(row) >= len(columns)
        )
