"""CSV attachments, read cell by cell so that their columns of names are known as such."""

import csv
import io
import re

from fairveil.io.columns.labels import announces_number, is_all_label, name_heading
from fairveil.io.columns.rows import RowLabels
from fairveil.io.csv.dialect import SAMPLE_LINES, SEPARATOR_HINT, sniff_dialect
from fairveil.io.csv.header import DEEPEST_HEADER, is_familiar_heading, is_plain_heading
from fairveil.io.csv.rows import Dialect, RowReader
from fairveil.io.mail.fields import Collector, MailValue
from fairveil.io.storage.decoding import split_lines
from fairveil.text.document import NameRole, notify
from fairveil.text.formulas import GUARD, becomes_formula

_LONGEST_HEADING = 40
_NO_CUES = (
    "An attached table has no plain header, so its headings were no cues: check it for dates of "
    "birth, postcodes and account numbers."
)


class AttachedTable:
    """A table, as columns such as "attachment.surname".

    A vault keeps no layout for an attachment, so its header must be found again after rewriting.
    Unless the first row is plainly all headings, it is therefore scanned too, and each cell stands
    under "attachment.table".
    """

    def __init__(self, text: str, collector: Collector, *, newline: str) -> None:
        lines = split_lines(text)
        if collector.columns.selection.every_value:
            self._separator = _stored_separator(text)
        else:
            self._separator = sniff_dialect(lines[:SAMPLE_LINES], ",").separator
        has_hint = bool(lines and SEPARATOR_HINT.fullmatch(lines[0]))
        reader = RowReader(lines[has_hint:], Dialect(self._separator), "an attached table")
        rows = [row.values if row.raw.strip("\r\n") else [] for row in reader]
        self._newline = newline
        looks_headed = bool(rows) and _is_header(rows[0])
        self._header = rows[:1] if next(collector.has_headers, looks_headed) else []
        self._may_gain_header = not (self._header or looks_headed)
        is_form = sum(is_all_label(row[0]) for row in rows[:DEEPEST_HEADER] if row) > 1
        top = (
            cell for row in rows[:DEEPEST_HEADER] for cell in row if len(cell) < _LONGEST_HEADING
        )
        if not (self._header or is_form) and any(announces_number((cell,)) for cell in top):
            notify(collector.columns.notices, _NO_CUES)
        headings = dict(enumerate(rows[0])) if self._header else {}
        for heading in headings.values():
            collector.columns.note_label("column headings", heading)
        names = {at: name.strip() for at, name in headings.items() if name.strip()}
        roles, labels = _roles(list(headings.values())), RowLabels(list(names.values()))
        self._rows: list[list[tuple[MailValue, str]]] = []
        for row in rows[len(self._header) :]:
            cells = [
                (names.get(at, "table"), _unguarded(text), roles.get(at))
                for at, text in enumerate(row)
            ]
            segments = dict(labels.segments(collector.columns, cells))
            values = (
                collector.add(f"attachment.{name}", text, role, cell=segments.get(at))
                for at, (name, text, role) in enumerate(cells)
            )
            self._rows.append(list(zip(values, row, strict=True)))
            # A header that was scanned as data still marks the names below it.
            if not (roles or is_form):
                roles = _roles(row)

    def serialise(self) -> str:
        rows = [[_guarded(value.new, old) for value, old in row] for row in self._rows]
        # Under a blank line, a row of placeholders is not taken for the header.
        opening = [[]] if self._may_gain_header and rows and _is_header(rows[0]) else self._header
        text = "".join(map(self._line, opening + rows))
        is_like_hint = SEPARATOR_HINT.fullmatch(text.partition("\n")[0])
        if _stored_separator(text) == self._separator and not is_like_hint:
            return text
        return f"sep={self._separator}{self._newline}{text}"

    def _line(self, cells: list[str]) -> str:
        # The writer quotes a line break only if its own line end has that character.
        output = io.StringIO()
        csv.writer(output, delimiter=self._separator).writerow(cells)
        return output.getvalue().removesuffix("\r\n") + self._newline


def _stored_separator(text: str) -> str:
    """Return the separator of a table that we wrote. Restoring relies on this rule as it is."""
    if hint := SEPARATOR_HINT.fullmatch(text.partition("\n")[0]):
        return hint[1]
    unquoted = re.sub(r'"[^"]*"', "", text[:2000])
    return max("\t;,|", key=lambda mark: (unquoted.count(mark), mark == ","))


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
    return is_familiar_heading(cell) or (may_be_heading and announces_number((cell,)))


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
