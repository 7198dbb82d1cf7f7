"""CSV attachments, read cell by cell so that their columns of names are known as such."""

import csv
import io
import re

from fairveil.columns.headings import heads_numbers, name_heading
from fairveil.formats.csv.dialect import SEPARATOR_HINT
from fairveil.formats.csv.header import DEEPEST_HEADER, is_familiar_heading, is_plain_heading
from fairveil.formats.mail.slots import Slot, Slots, Texts
from fairveil.records import NameRole, notify
from fairveil.text.formulas import GUARD, becomes_formula

_LONGEST_HEADING = 40
_NO_CUES = (
    "An attached table has no plain header, so its headings were no cues: check it for dates of "
    "birth, postcodes and account numbers."
)


class Sheet:
    """A table, as columns such as "attachment.surname".

    Unless the first row is plainly all headings, it is scanned too, and each cell stands under
    "attachment.table".
    """

    def __init__(
        self, separator: str, rows: list[list[str]], slots: Slots, *, newline: str
    ) -> None:
        self._separator = separator
        self._newline = newline
        self._header = rows[:1] if rows and _is_header(rows[0]) else []
        top = (
            cell for row in rows[:DEEPEST_HEADER] for cell in row if len(cell) < _LONGEST_HEADING
        )
        if not self._header and any(heads_numbers((cell,)) for cell in top):
            notify(slots.columns.notices, _NO_CUES)
        headings = dict(enumerate(rows[0])) if self._header else {}
        for heading in headings.values():
            slots.columns.note_label("column headings", heading)
        columns = {
            at: f"attachment.{name.strip()}" for at, name in headings.items() if name.strip()
        }
        roles = _roles(list(headings.values()))
        self._rows: list[list[tuple[Slot, str]]] = []
        for row in rows[len(self._header) :]:
            cells = []
            for at, cell in enumerate(row):
                column = columns.get(at, "attachment.table")
                cells.append((slots.add(column, _unguarded(cell), roles.get(at)), cell))
            self._rows.append(cells)
            roles = roles or _roles(row)

    def spell(self, texts: Texts) -> str:
        rows = [[_guarded(texts[slot], old) for slot, old in row] for row in self._rows]
        # Under a blank line, a row of placeholders is not taken for the header.
        opening = self._header or ([[]] if rows and _is_header(rows[0]) else [])
        text = "".join(map(self._line, opening + rows))
        if _separator_and_body(text) == (self._separator, text):
            return text
        return f"sep={self._separator}{self._newline}{text}"

    def _line(self, cells: list[str]) -> str:
        # The writer quotes a line break only if its own line end has that character.
        output = io.StringIO()
        csv.writer(output, delimiter=self._separator).writerow(cells)
        return output.getvalue().removesuffix("\r\n") + self._newline


def read_table(text: str) -> tuple[str, list[list[str]]] | None:
    """Return the separator and the rows of ``text``, or None if it is no table."""
    separator, body = _separator_and_body(text)
    try:
        return separator, list(csv.reader(io.StringIO(body, newline=""), delimiter=separator))
    except csv.Error:
        return None


def _separator_and_body(text: str) -> tuple[str, str]:
    first, _, rest = text.partition("\n")
    if hint := SEPARATOR_HINT.fullmatch(first):
        return hint[1], rest
    unquoted = re.sub(r'"[^"]*"', "", text[:2000])
    return max("\t;,|", key=lambda mark: (unquoted.count(mark), mark == ",")), text


def _is_header(row: list[str]) -> bool:
    known = [_is_known(cell, row) for cell in row]
    # "maria" and "1984" are spelled like identifiers too.
    return any(known) and all(
        is_known or not cell or ("_" in cell and is_plain_heading(cell))
        for cell, is_known in zip(row, known, strict=True)
    )


def _is_known(cell: str, row: list[str]) -> bool:
    # Alone in its row, "Peter Pan" or "12 rue Haute" is no heading.
    may_be_heading = len(cell) < _LONGEST_HEADING and (len(row) > 1 or " " not in cell)
    return is_familiar_heading(cell) or (may_be_heading and heads_numbers((cell,)))


def _roles(row: list[str]) -> dict[int, NameRole]:
    headings = {
        at: name_heading((cell,)) for at, cell in enumerate(row) if is_familiar_heading(cell)
    }
    return {position: heading[1] for position, heading in headings.items() if heading}


def _guarded(text: str, old: str) -> str:
    """Put an apostrophe before a new formula, and before text that would lose its own."""
    return GUARD + text if becomes_formula(old, text) or _unguarded(text) != text else text


def _unguarded(cell: str) -> str:
    return cell.removeprefix(GUARD) if becomes_formula("", cell.lstrip(GUARD)) else cell
