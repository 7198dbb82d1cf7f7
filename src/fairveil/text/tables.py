"""Find the tables in a text: those of Markdown, and those of HTML once its tags are read."""

import re
from collections.abc import Iterator
from itertools import groupby

from fairveil.text.code import Stretch

# The blanks that stand for <tr> or <table>, and for <td> or <th>.
NEW_ROW, NEW_CELL = "\f\n", "\v\n"

Table = list[list[Stretch]]
"""Rows of cells, without the blanks around them. A cell may be empty."""

_HTML_CELL = re.compile(r"\v\n([^\v\f]*)")
_HTML_ROW = re.compile(r"[^\f]+")
_LINE = re.compile(r"(?m)^.*")
_PIPED_CELL = re.compile(r"(?:^(?!\s*\|)|\|(?!\s*$))((?:\\\||[^|])*+)")
_RULE = re.compile(r"[\s|:-]*")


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
