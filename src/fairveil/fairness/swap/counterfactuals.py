"""Copies of a row in which only the genders, or only the names' origin, are different."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from fairveil.detect.finder import Finder
from fairveil.fairness.swap.origins import origins
from fairveil.fairness.swap.partners import Sex
from fairveil.fairness.swap.record import main_gender, swap_record
from fairveil.fairness.swap.renaming import rename_record
from fairveil.replace.record import Marked
from fairveil.text.document import Segment

Row = tuple[str, ...]
_ROWS_AT_ONCE: Final = 128


@dataclass(frozen=True, slots=True)
class Counterfactuals:
    """``gender`` is the main one of the original row. A row without names is its own copy."""

    swapped: Row
    gender: Sex | None
    by_origin: dict[str, Row]


def counterfactuals(
    rows: Sequence[Row], finder: Finder, origin_names: Sequence[str] = ()
) -> Iterator[Counterfactuals]:
    """Yield one result for each row. ``finder`` must find persons alone."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        found = finder.find([[Segment("text", text) for text in row] for row in some])
        for row, spans in zip(some, found, strict=True):
            record = list(map(Marked, row, spans))
            yield Counterfactuals(
                tuple(field.text for field in swap_record(record)),
                main_gender(record),
                {name: tuple(rename_record(record, origins()[name])) for name in origin_names},
            )
