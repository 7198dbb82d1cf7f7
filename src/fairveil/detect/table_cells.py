"""Make each labelled cell of an HTML or Markdown table a segment of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fairveil.detect.resolver import joined
from fairveil.io.columns.labels import DATE_PART, beside, is_all_label, is_name_word
from fairveil.text.code import Stretch
from fairveil.text.document import Label, Segment
from fairveil.text.spans import PERSON, Edit, Span, apply_edits

Table = list[list[Stretch]]
"""Rows of cells, without the blanks around them. A cell may be empty."""

_HTML_CELL = re.compile(r"\v\n([^\v\f]*)")
_HTML_ROW = re.compile(r"[^\f]+")
_LINE = re.compile(r"(?m)^.*")
_PIPED_CELL = re.compile(r"(?:^(?!\s*\|)|\|(?!\s*$))((?:\\\||[^|])*+)")
_RULE = re.compile(r"[\s|:-]*")


class SplitRecord:
    """``segments`` has a record's own, with labels and labelled cells blanked, then those cells."""

    def __init__(self, record: Sequence[Segment]) -> None:
        self.segments = list(record)
        self._origins: list[tuple[int, int]] = []
        for number, segment in enumerate(record):
            if segment.is_label:
                self.segments[number] = replace(segment, text="")
            elif not segment.role and (tables := find_tables(segment.text)):
                blanks = []
                for (start, end), cell in (c for t in tables for c in _cells(segment.text, t)):
                    blanks.append(Edit(start, end, " " * (end - start)))
                    if cell:
                        self.segments.append(cell)
                        self._origins.append((number, start))
                self.segments[number] = replace(segment, text=apply_edits(segment.text, blanks))

    def join(self, found: list[list[Span]]) -> list[list[Span]]:
        """Return the spans of ``segments`` as those of the record's own."""
        if not self._origins:
            return found
        own = found[: -len(self._origins)]
        for (number, shift), spans in zip(self._origins, found[len(own) :], strict=True):
            own[number] += [replace(s, start=s.start + shift, end=s.end + shift) for s in spans]
        # A span of the table's own text may reach over a blanked cell, and so hold its spans.
        return list(map(joined, own))


def _cells(text: str, table: Table) -> Iterator[tuple[Stretch, Segment | None]]:
    """Yield, in order, the cells that have a label, and with None those that are one."""
    rows = [[text[start:end] for start, end in row] for row in table]
    across = sum(map(_is_label, rows[0][1:]))
    down = sum(_is_label(row[0]) for row in rows[1:])
    # A form has a label at the left of each row, and so no header.
    is_form = len(rows) == 1 or (not across and down > 0)
    # "Surname | Voss" may open a form, and "Surname | City" a list. The shape of a cell decides.
    is_doubtful = not is_form and not across and len(rows[0]) == 2
    for y, (row, stretches) in enumerate(zip(rows, table, strict=True)):
        for x, (cell, stretch) in enumerate(zip(row, stretches, strict=True)):
            left = row[x - 1] if x and (y or is_form or is_doubtful) else ""
            above = rows[0][x] if y and not is_form and x < len(rows[0]) else ""
            segment = _labelled(above, cell)
            told = _labelled(left, cell)
            is_told = _is_label(left) or told.label == DATE_PART
            segment = told if is_told and (is_form or not segment.label.kinds) else segment
            if is_doubtful and not (x and y):
                segment = replace(segment, role=None)
            if _is_label(cell) and not (segment.role and y and not is_form):
                yield stretch, None
            elif cell and segment.label.kinds:
                yield stretch, segment


def _is_label(text: str) -> bool:
    text = text.rstrip(" :：")
    return bool(text) and (is_name_word(text) or is_all_label(text))


def _labelled(label: str, cell: str) -> Segment:
    label = label.rstrip(" :：")
    if label and is_name_word(label):
        return Segment("", cell, label=Label((PERSON,)))
    return beside(label, Segment("", cell))


def find_tables(text: str) -> list[Table]:
    if "\v" in text:
        return list(_tables(text, _HTML_ROW, _HTML_CELL))
    # Logs and lists of values have pipes too, but no blanks beside them.
    is_piped = "|" in text and (" | " in text or "-|" in text)
    return list(_tables(text, _LINE, _PIPED_CELL)) if is_piped else []


def _tables(text: str, row: re.Pattern[str], cell: re.Pattern[str]) -> Iterator[Table]:
    rows = [
        [_trimmed(line.start() + match.start(1), match[1]) for match in cell.finditer(line[0])]
        for line in row.finditer(text)
        if not ("-" in line[0] and _RULE.fullmatch(line[0]))
    ]
    fewest = 1 if cell is _HTML_CELL else 2
    for is_table, group in groupby(rows, key=lambda cells: len(cells) >= fewest):
        if is_table:
            yield list(group)


def _trimmed(start: int, cell: str) -> Stretch:
    """Leave out the blanks, and Markdown's emphasis."""
    blanks = " \t\r\n\xa0*`"
    start += len(cell) - len(cell.lstrip(blanks))
    return start, start + len(cell.strip(blanks))
