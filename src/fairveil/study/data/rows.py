"""Read one file of a task: its labelled rows, and the columns that hold their text."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean

from fairveil.errors import FairveilError
from fairveil.io.columns.labels import name_heading
from fairveil.models.datasets.tables import Row, find_column
from fairveil.study.data.labels import is_missing

# Scripts without spaces count a word for each character.
_WORD = re.compile(r"[\u3040-\u9fff]|(?<!\S)[\"'(]?[^\W\d_]")
_PROSE_WORDS = 3
_LOOKED_AT = 1000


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
