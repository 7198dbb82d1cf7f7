"""Read the rows that a classifier is audited or debiased on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import chain, islice
from os import PathLike
from random import Random
from typing import Any

from fairveil.errors import FairveilError
from fairveil.fairness.audit.classifier.answers import label_text
from fairveil.models.datasets.tables import find_column, read_table

_ROWS_FOR_COLUMNS = 100
_MOST_GROUPS = 20


@dataclass(frozen=True, slots=True)
class Example:
    """``number`` counts the table's rows from 1. A missing label or group is empty."""

    number: int
    texts: tuple[str, ...]
    label: str = ""
    groups: tuple[str, ...] = ()


def read_examples(
    data: Any,
    columns: Sequence[str],
    limit: int,
    notices: list[str],
    label: str | None = None,
    attributes: Sequence[str] = (),
) -> list[Example]:
    """Return the rows that have text, or a repeatable sample of ``limit`` of them."""
    source, rows = _rows(data, [*columns, *filter(None, (label, *attributes))], notices)
    head = list(islice(rows, _ROWS_FOR_COLUMNS))
    present = list(dict.fromkeys(key for row in head for key in row))
    if not head:
        raise FairveilError(f"{source} has no rows.")
    if not columns and len(present) > 1 and "text" not in map(str.casefold, present):
        raise FairveilError(f"Name the column of {source} that holds the text, with --column.")
    wanted = columns or (present if len(present) == 1 else ["text"])
    names = [find_column(name, present, source) for name in wanted]
    label = label and find_column(label, present, source)
    grouping = [find_column(name, present, source) for name in attributes]
    # "Female" and "female" are one group, which is spelled as it was first.
    spelled: dict[tuple[str, str], str] = {}

    def group(row: Mapping[str, Any], name: str) -> str:
        text = label_text(_cell(row, name))
        return spelled.setdefault((name, text.casefold()), text)

    examples = (
        Example(
            number,
            tuple(_cell(row, name) for name in names),
            label_text(_cell(row, label)),
            tuple(group(row, name) for name in grouping),
        )
        for number, row in enumerate(chain(head, rows), 1)
    )
    random = Random(0)
    with_text = (example for example in examples if "".join(example.texts).strip())
    chosen = nsmallest(limit + 1, with_text, key=lambda _: random.random())
    if len(chosen) > limit:
        notices.append(f"A sample of {limit:,} rows was used.")
    if not chosen:
        raise FairveilError(f"No row of {source} has text: check --column.")
    if label and not any(example.label for example in chosen):
        raise FairveilError(f"No row of {source} has a label: check --label.")
    for at, name in enumerate(attributes):
        if not 2 <= len({example.groups[at] for example in chosen} - {""}) <= _MOST_GROUPS:
            raise FairveilError(f"--attribute {name} must have 2 to {_MOST_GROUPS} values.")
    return sorted(chosen[:limit], key=lambda example: example.number)


def _rows(
    data: Any, expected: Sequence[str], notices: list[str]
) -> tuple[str, Iterator[Mapping[str, Any]]]:
    if isinstance(data, str | PathLike):
        return str(data), read_table(str(data), expected, notices)
    if hasattr(data, "isna") and hasattr(data, "columns"):
        data = data.astype(object).where(data.notna(), None).rename(columns=str).to_dict("records")
    elif isinstance(data, Mapping) or not isinstance(data, Iterable):
        raise FairveilError("The data must be a path, a DataFrame, or a list of texts or of rows.")
    return "The data", (row if isinstance(row, Mapping) else {"text": row} for row in data)


def _cell(row: Mapping[str, Any], name: str | None) -> str:
    value = row.get(name) if name else None
    if isinstance(value, list | tuple | dict):
        raise FairveilError(f"The column {name!r} holds lists: name one with a value in each row.")
    # Only NaN differs from itself.
    return "" if value is None or value != value else str(value)
