"""Turn label cells into classes or values. Their spelling goes no further than this module."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.models.datasets.numbers import as_number, refuse_unclear_commas

# "None" and "NA" are left out, since they are also the names of real classes.
_MISSING = frozenset(["", *"nan n/a <na> null #n/a #div/0! #value! #ref! #name? #num!".split()])
_FEW_VALUES = 20
_MOSTLY = 0.8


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
