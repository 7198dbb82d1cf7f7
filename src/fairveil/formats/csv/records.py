"""A row as a record, and how a new text is spelled in one of its cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from fairveil.formats.csv.rows import Row
from fairveil.formats.splicing import TextRecord
from fairveil.text.formulas import GUARD, becomes_formula, count_formulas


@dataclass(slots=True)
class RowRecord(TextRecord):
    """``positions`` tells for each field which cell of ``row`` it is."""

    row: Row
    separator: str
    positions: list[int]

    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        starts = [0, *accumulate(len(cell) + 1 for cell in self.row.cells)]
        for number, text in changes.items():
            position = self.positions[number]
            yield starts[position], starts[position + 1] - 1, self._spell(text, position)

    def _spell(self, text: str, position: int) -> str:
        cell, old = self.row.cells[position], self.row.values[position]
        if becomes_formula(old, text):
            text = GUARD + text
        quoted = '"' + text.replace('"', '""') + '"'
        if cell != old:
            return cell[: cell.index('"')] + quoted + cell[cell.rindex('"') + 1 :]
        # Readers skip a blank line, and the row would be lost.
        if len(self.row.cells) == 1 and not text.strip():
            return quoted
        if self.separator in old and self._can_stay_unquoted(old, text):
            return text
        breaks = self.separator + "\r\n"
        if self.row.has_literal_quotes and self.separator not in old:
            return text.translate(dict.fromkeys(map(ord, breaks), " "))
        needs_quotes = text.startswith('"') or any(mark in text for mark in breaks)
        return quoted if needs_quotes else text

    def _can_stay_unquoted(self, old: str, text: str) -> bool:
        """Judge "Hi, Ann" under a single heading, which a spreadsheet splits into two cells."""
        cells = text.split(self.separator)
        has_new_formula = count_formulas(cells) > count_formulas(old.split(self.separator))
        is_one_line = "\n" not in text and "\r" not in text
        return is_one_line and bool("".join(cells[1:]).strip()) and not has_new_formula
