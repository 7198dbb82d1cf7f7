"""Attached tables as releases 0.1 and 0.2 wrote them, which only their vaults still need."""

import csv
import io
import re
from collections.abc import Callable

from fairveil.io.compound import Collector
from fairveil.io.csv.dialect import SEPARATOR_HINT
from fairveil.io.csv.header import is_familiar_heading
from fairveil.io.csv.rows import Dialect, RowReader
from fairveil.io.storage.decoding import split_lines
from fairveil.text.formulas import GUARD, becomes_formula


def read_old_table(text: str, collector: Collector, has_header: bool | None) -> Callable[[], str]:
    hint = SEPARATOR_HINT.fullmatch(text.partition("\n")[0])
    unquoted = re.sub(r'"[^"]*"', "", text[:2000])
    separator = hint[1] if hint else max("\t;,|", key=lambda s: (unquoted.count(s), s == ","))
    reader = RowReader(split_lines(text)[bool(hint) :], Dialect(separator), "an attached table")
    rows = [row.values if row.raw.strip("\r\n") else [] for row in reader]
    if has_header is None:
        has_header = any(is_familiar_heading(cell) for row in rows[:1] for cell in row)
    header = rows[:has_header]
    names = {at: cell.strip() for row in header for at, cell in enumerate(row)}
    values = [
        [
            collector.add(f"attachment.{names.get(at) or 'table'}", _unguarded(cell))
            for at, cell in enumerate(row)
        ]
        for row in rows[has_header:]
    ]

    def build() -> str:
        new = [*header, *([value.new for value in row] for row in values)]
        output = io.StringIO()
        newline = "\r\n" if "\r\n" in text else "\n"
        csv.writer(output, delimiter=separator, lineterminator=newline).writerows(new)
        return output.getvalue()

    return build


def _unguarded(cell: str) -> str:
    return cell.removeprefix(GUARD) if becomes_formula("", cell.lstrip(GUARD)) else cell
