"""Read one file of a task: its rows, the columns that hold their text, and their labels."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.io.columns.labels import name_heading
from fairveil.models.datasets.numbers import as_number, refuse_unclear_commas
from fairveil.models.datasets.tables import Row, find_column

# Scripts without spaces count a word for each character.
_WORD = re.compile(r"[\u3040-\u9fff]|(?<!\S)[\"'(]?[^\W\d_]")
_PROSE_WORDS = 3
_LOOKED_AT = 1000
# "None" and "NA" are left out, since they are also the names of real classes.
_MISSING = frozenset(["", *"nan n/a <na> null #n/a #div/0! #value! #ref! #name? #num!".split()])
_FEW_VALUES = 20
_MOSTLY = 0.8


@dataclass(slots=True)
class RowSample:
    """The labelled rows that were kept of a file, and counts of all that it held."""

    path: Path
    rows: list[Row] = field(default_factory=list)
    columns: dict[str, None] = field(default_factory=dict)
    read: int = 0
    unlabelled: int = 0

    def cells(self, name: str | None) -> list[object]:
        if name is None:
            return [None] * len(self.rows)
        column = find_column(name, self.columns, self.path)
        return [row.get(column) for row in self.rows]

    def texts(self, name: str) -> list[str]:
        cells = self.cells(name)
        if any(isinstance(cell, list) for cell in cells):
            raise FairveilError(f"The column {name!r} holds lists: join each into one string.")
        return [_as_text(cell) for cell in cells]


def take_sample(rows: Iterable[Row], path: Path, label: str, most: int | None) -> RowSample:
    """Keep ``most`` labelled rows in their order. A larger sample contains every smaller one."""
    sample, random = RowSample(path), Random(0)

    def labelled() -> Iterator[tuple[float, int, Row]]:
        column = None
        for row in rows:
            sample.read += 1
            if not row.keys() <= sample.columns.keys():
                sample.columns.update(dict.fromkeys(row))
                alike = (name for name in sample.columns if name.casefold() == label.casefold())
                column = label if label in sample.columns else next(alike, None)
            if column is None or is_missing(row.get(column)):
                sample.unlabelled += 1
            else:
                yield random.random(), sample.read, row

    kept = heapq.nsmallest(most, labelled()) if most else labelled()
    sample.rows = [row for _, _, row in sorted(kept, key=lambda item: item[1])]
    if not sample.read:
        raise FairveilError(f"{path} has no rows: give a table with a text and a label in each.")
    find_column(label, sample.columns, path)
    if not sample.rows:
        raise FairveilError(f"No row of {path} has a label: fill in the column {label!r}.")
    return sample


def choose_columns(sample: RowSample, reserved: Sequence[str]) -> tuple[str, ...]:
    """Return the one or two columns with the longest prose, in the file's order."""
    taken = [find_column(name, sample.columns, sample.path) for name in reserved]
    rows = sample.rows[:: max(1, len(sample.rows) // _LOOKED_AT)]
    classes = len({str(row.get(taken[0])) for row in rows})
    words, prose = {}, []
    for column in sample.columns:
        texts = [
            _as_text(c) if isinstance(c := row.get(column), str | bytes) else "" for row in rows
        ]
        length = fmean(len(_WORD.findall(text)) for text in texts)
        if column in taken or not length:
            continue
        words[column] = length
        # A column with as few values as the label may spell the label out.
        is_varied = len(set(texts)) > min(classes, len(rows) / 2)
        if length >= _PROSE_WORDS and is_varied and not name_heading(tuple(column.split("."))):
            prose.append(column)
    if not words:
        raise FairveilError(f"{sample.path} has no column of text beside the label: add one.")
    longest = sorted(prose or words, key=words.__getitem__, reverse=True)[: 2 if prose else 1]
    return tuple(column for column in words if column in longest)


def _as_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if cell is None or (isinstance(cell, float) and is_missing(cell)):
        return ""
    # JSON can spell half of a surrogate pair, which tokenizers refuse.
    return str(cell).encode(errors="replace").decode()


def is_missing(cell: object) -> bool:
    return cell is None or str(cell).strip().lower() in _MISSING


def encode_labels(cells: Sequence[object], metric: str | None) -> tuple[NDArray[Any], int]:
    """Return each row's class and the number of classes, or each row's value and 0.

    ``metric`` decides between the two. Without one, the labels do.
    """
    if any(isinstance(cell, list) for cell in cells):
        raise FairveilError("The labels are lists, and a study takes one for each row: pick one.")
    numbers = [as_number(cell) for cell in cells]
    values = [number for number in numbers if number is not None]
    is_numeric = len(values) == len(cells)
    names = values if is_numeric else [_spelling(cell) for cell in cells]
    if len(set(names)) < 2:
        raise FairveilError("The label has only one class: give rows of two classes or more.")
    is_mostly_numeric = len(values) > _MOSTLY * len(cells)
    if metric == "pearson" or (metric is None and is_mostly_numeric and _are_measures(values)):
        if not is_numeric:
            raise FairveilError(
                f"Regression needs a number in every label, which {len(cells) - len(values):,} "
                "lack: mend or empty them, or choose a --metric for classes."
            )
        refuse_unclear_commas(cells, "the labels")
        return np.array(values), 0
    classes, labels = np.unique(np.array(names, dtype=object), return_inverse=True)
    if len(classes) > len(cells) / 2:
        raise FairveilError(
            f"The label has {len(classes):,} classes in {len(cells):,} rows: name a column of "
            "classes, or one that holds only numbers."
        )
    return labels, len(classes)


def encode_attribute(cells: Sequence[object], cautions: list[str]) -> NDArray[np.intp]:
    """Number the two commonest values 0 and 1, and all others 2."""
    values = [None if is_missing(cell) else _spelling(cell) for cell in cells]
    common = [value for value, _ in Counter(filter(None, values)).most_common(2)]
    if len(common) < 2:
        raise FairveilError("The attribute has only one value: name a column with two or more.")
    numbers = np.array([common.index(value) if value in common else 2 for value in values])
    if others := int((numbers == 2).sum()):
        cautions.append(f"Rows outside the attribute's two commonest values: {others:,}.")
    return numbers


def label_cautions(cells: Sequence[object], labels: NDArray[Any], classes: int) -> list[str]:
    if not classes:
        return []
    cautions = []
    words = {cell.strip() for cell in cells if isinstance(cell, str)}
    if len(set(map(_spelling, words))) < len(words):
        cautions.append("Labels that differ only in case, spacing or a full stop are one class.")
    if rare := sum(count < 5 for count in Counter(labels.tolist()).values()):
        cautions.append(f"Classes with fewer than 5 rows: {rare:,} of {classes:,}.")
    return cautions


def folded(text: str) -> str:
    """Even out what is an accident of typing: case, spacing and Unicode's several forms."""
    return " ".join(normalize("NFKC", text).casefold().split())


def _spelling(cell: object) -> str:
    return folded(str(cell)).rstrip(".") or "."


def _are_measures(values: Sequence[float]) -> bool:
    """Tell prices and ratings from the numbers of classes, which are whole and often repeat."""
    distinct = set(values)
    if not all(value.is_integer() for value in distinct):
        return len(distinct) > 2
    return len(distinct) > max(_FEW_VALUES, len(values) / 5) or (
        len(distinct) > _FEW_VALUES and max(distinct) - min(distinct) >= len(distinct)
    )
