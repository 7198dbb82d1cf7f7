"""Make the fields of a table's row, in which one cell may be the label of the next."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairveil.io.columns.label_words import label_words, meanings_of
from fairveil.io.columns.labels import (
    beside,
    classify_column,
    column_content,
    is_all_label,
    is_date_part,
)
from fairveil.io.columns.places import place_of
from fairveil.io.columns.selection import Choice, Columns, is_short_number
from fairveil.text.document import Segment
from fairveil.text.spans import AGE, PERSON

Cell = tuple[str, str, Choice]
"""A cell's column, its text, and how its column is treated."""

_LONGEST_LABEL = 60
# The cells of a street, of a town and perhaps a state, and of a postcode.
_POSTAL = re.compile(
    r"\0\d+\w? [A-Z\d]\S* [^\0]+(?:\0[^\0\d]*){1,2}\0"
    r"(?:\d{4,5}(?:-\d{4})?|[A-Z]\w{1,3} \d[A-Z]\w)\Z"
)


class RowLabels:
    """Knows which cells may be labels in a table with ``headings``.

    Without headings, as in a form, any cell may be. With them, it is the "name" of a "value", or
    else a cell of the first column.
    """

    def __init__(self, headings: Sequence[str]) -> None:
        self._headings = headings
        values = [heading for heading in headings if place_of(heading).is_value]
        names = [heading for heading in headings if place_of(heading).is_name]
        self._name = names[0] if names else None
        self._values = set(values) if names else set()
        self._open = {heading for heading in headings[1:] if _says_nothing(heading)}

    def segments(self, columns: Columns, cells: Sequence[Cell]) -> Iterator[tuple[int, Segment]]:
        """Yield each field of a row with its position among ``cells``."""
        label_at = self._label_positions(cells)
        labels = set(label_at.values())
        postcodes = [at for at in label_at if not self._headings and _ends_address(cells, at)]
        for at in (postcode - step for postcode in postcodes for step in (1, 2)):
            # "9 Oak Street" is no label of the town.
            if not cells[at][1][:1].isdigit():
                label_at.pop(at, None)
        for at, (column, text, role) in enumerate(cells):
            if role is False:
                continue
            if at in postcodes:
                yield at, beside("postcode", columns.segment(column, text, role))
                continue
            is_wanted = columns.is_wanted(text, role, column)
            if at in label_at and len(text) <= 2 and columns.selection.numbers:
                label = cells[label_at[at]][1]
                is_told = is_date_part(label, columns.selection.numbers)
                is_wanted |= text.isdecimal() and (is_told or column_content(label) == AGE)
            if not (is_wanted or (at in label_at and is_short_number(text))):
                continue
            field = columns.segment(column, text, role)
            if at in label_at:
                field = beside(cells[label_at[at]][1], field)
            if at in labels and not field.role and not field.label.kinds and is_all_label(text):
                field = replace(field, is_label=True)
            if is_wanted or field.label.is_identifier:
                yield at, field

    def _label_positions(self, cells: Sequence[Cell]) -> dict[int, int]:
        """Return where the label of each labelled cell stands."""
        if self._values:
            name = next((at for at, cell in enumerate(cells) if cell[0] == self._name), None)
            values = (at for at, cell in enumerate(cells) if cell[0] in self._values)
            return {} if name is None else dict.fromkeys(values, name)
        if self._headings:
            if not (self._open and cells and is_all_label(cells[0][1][: _LONGEST_LABEL + 1])):
                return {}
            return {at: 0 for at, cell in enumerate(cells) if cell[0] in self._open}
        positions: dict[int, int] = {}
        label, is_answered = None, False
        for at, (_, text, _) in enumerate(cells):
            if not text.strip():
                continue
            is_long = len(text) > _LONGEST_LABEL
            is_words = is_long or sum(map(str.isalpha, text)) > sum(map(str.isdecimal, text))
            # A label reaches the next cell that is filled, and on over a run of numbers or dates.
            if label is not None and not (is_answered and is_words):
                positions[at], is_answered = label, True
            if is_words:
                label, is_answered = None if is_long else at, False
        return positions


def under_row_label(label: object, segments: Sequence[Segment]) -> list[Segment]:
    """Label the fields of a data frame's row by its index, or by its first cell."""
    if not (isinstance(label, str) and is_all_label(label)):
        return list(segments)
    told = (beside(label, field) if _says_nothing(field.column) else field for field in segments)
    pairs = zip(segments, told, strict=True)
    return [replace(old, is_label=True) if old.text == label else new for old, new in pairs]


def _ends_address(cells: Sequence[Cell], at: int) -> bool:
    """Tell whether a cell is the postcode of the cells before it."""
    if len(cells[at][1]) > len("94110-1234") or cells[at][1].isalpha():
        return False
    texts = (text[:_LONGEST_LABEL] for _, text, _ in cells[max(0, at - 3) : at + 1])
    return _POSTAL.search("\0".join(["", *texts])) is not None


def _says_nothing(heading: str) -> bool:
    """Tell "Details" or "Applicant 2" from "Phone", and from "text" beside a class's name."""
    is_prose = any("prose" in meanings_of(word) for word in label_words(heading))
    return not is_prose and classify_column(heading).kind in ("", PERSON)
